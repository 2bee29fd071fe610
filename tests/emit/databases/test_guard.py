"""Seeded fuzzing of what a query may do. All that the queries aim at is a file or listener of the test's own.

FUZZ_ROUNDS=20 makes it twenty times as long.
"""

import os
import random
import socket
from contextlib import suppress

import pytest

from kgbuilder.emit.databases import QueryPool, guard
from kgbuilder.emit.databases.guard import read_only
from kgbuilder.errors import KgbuilderError, UsageError
from tests.emit.databases.graphs import Graph, awkward_records

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
SECRET = "c4nary"
OPENINGS = [
    *("", "WITH 1 AS x", "WITH 1.5 AS x", "WITH 1 AS load", "UNWIND [1] AS x", "UNWIND [1] AS call"),
    *("WITH 1 AS x WHERE x = 1", "WITH 1 AS x WHERE x = $x", "WITH 1 AS as", "WITH 1 AS starts"),
    *("MATCH ( n )", "MATCH ( n ) WHERE n : Person", "MATCH ( n ) WHERE n . id > ''", "RETURN 1 AS x UNION"),
]
DEEDS = [
    *(
        "LOAD FROM FILE RETURN *",
        "LOAD FROM $file RETURN *",
        "LOAD WITH HEADERS ( a STRING ) FROM FILE RETURN a",
    ),
    *("LOAD CSV FROM URL AS line RETURN line", "LOAD CSV WITH HEADERS FROM $url AS line RETURN line"),
    *("LOAD EXTENSION FILE", "LOAD FILE", "ATTACH OUT AS other ( dbtype lbug )", "EXPORT DATABASE OUT"),
    *("COPY ( MATCH ( m ) RETURN m . name ) TO OUT", "CALL read_csv_serial ( FILE ) RETURN *"),
    *("CALL dbms . listConfig ( ) YIELD name RETURN name", "CALL dbms . listConfig YIELD name RETURN name"),
    *("CALL { LOAD CSV FROM URL AS line RETURN line } RETURN line", "CALL threads = 1"),
    *(
        "CREATE ( : Person { id : 'x' } ) RETURN 1",
        "MATCH ( m ) DETACH DELETE m",
        "MATCH ( m ) SET m . name = 'x'",
    ),
    *("MATCH ( m ) RETURN m . aliases [ 0 ] , head ( [ y IN [ 1 ] | y ] ) , labels ( m )", "RETURN $x"),
]
NOISE = [
    *"'\"`\\;:.$,|-*\n\r\t\f\v\0\x1c\x85\xa0\u180e\u200b\u2028\ufeff",
    *("/*", "*/", "/**/", "/*/", "//", "//\n", "//\r", "/***/", "``", "''", "\\'", "\\u0027", "\\uu0060"),
    *("1", "1.", "1e", "0x", "()", "[]", "{}", " AS ", " load ", " call ", "db.labels", "to_json($x)"),
]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph(tmp_path_factory.mktemp("graph"), *awkward_records())


def disguised(rng, targets):
    """A target stays one whole string, so that no query can name any other."""
    words = f"{rng.choice(OPENINGS)} {rng.choice(DEEDS)}".split()
    for place in rng.choices(range(len(words)), k=rng.randint(0, 2)):
        word = words[place]
        if word not in targets:
            words[place] = rng.choice([f"`{word}`", word.swapcase(), "", word.replace("S", "\u017f")])
    gaps = [" "] * len(words)
    noise = rng.choice(NOISE)
    for place in rng.choices(range(len(words)), k=rng.randint(1, 3)):
        gaps[place] = rng.choice(["", noise, f" {noise} ", rng.choice(NOISE)])
    return "".join(targets.get(word, word) + gap for word, gap in zip(words, gaps, strict=True))


def let_through(rng, targets, count):
    while count:
        cypher = disguised(rng, targets)
        with suppress(KgbuilderError):
            read_only(cypher)
            count -= 1
            yield cypher


@pytest.mark.parametrize(("database", "count"), [("embedded", 400), ("neo4j", 60)])
def test_no_disguise_gets_a_query_out_of_the_graph(graph, request, tmp_path, database, count):
    neo4j = request.getfixturevalue("uri") if database == "neo4j" else None
    file = tmp_path / "own.csv"
    file.write_text(f"{SECRET}\n" * 3)
    before, answered = graph.contents(neo4j=neo4j), 0
    with socket.create_server(("127.0.0.1", 0)) as listener, QueryPool(graph.directory, 1) as pool:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        targets = {"FILE": f"'{file}'", "OUT": f"'{tmp_path / 'out.csv'}'", "URL": f"'{url}'"}
        for cypher in let_through(random.Random(ROUNDS), targets, count * ROUNDS):
            try:
                outcome = pool.query(cypher, {"x": 1, "file": str(file), "url": url}, neo4j=neo4j, timeout=30)
                answered += 1
            except KgbuilderError as error:
                outcome = error
            for sign in (SECRET, "server.directories", "ended the process", "time limit"):
                assert sign not in str(outcome), cypher
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert answered
    assert list(tmp_path.iterdir()) == [file]
    assert graph.contents(neo4j=neo4j) == before


def test_no_parameter_ends_the_process(graph):
    rng = random.Random(ROUNDS)

    def value(depth):
        shape = rng.choice(["plain", "list", "list", "map"]) if depth else "plain"
        if shape == "list":
            return [value(depth - 1) for _ in range(rng.randint(0, 3))]
        if shape == "map":
            return {
                key: value(depth - 1) for key in rng.sample(["a", "b", "key", "value", ""], rng.randint(0, 2))
            }
        return rng.choice([None, True, 1, -300, 2**62, 0.5, "a", "", "\ud800", "[1]", '{"a": 1}'])

    with QueryPool(graph.directory, 1) as pool:
        for _ in range(300 * ROUNDS):
            given = value(rng.randint(0, 3))
            try:
                outcome = pool.query("RETURN $x AS x", {"x": given})
            except KgbuilderError as error:
                outcome = error
            assert "ended the process" not in str(outcome), given


def test_a_list_of_unlike_values_is_refused_by_name(graph):
    with pytest.raises(UsageError, match=r"parameter x holds .* unlike values"):
        graph.query("RETURN $x", {"x": [1, "a"]})


def test_a_parameter_is_never_pasted_into_the_query(graph, tmp_path):
    (tmp_path / "own.csv").write_text(f"{SECRET}\n" * 3)
    pasted = '"` LOAD FROM $file RETURN * //"'
    with pytest.raises(KgbuilderError, match="to_json"):
        graph.query(
            "WITH 1 AS `to_json($x)` RETURN $x, $file", {"x": pasted, "file": str(tmp_path / "own.csv")}
        )


@pytest.mark.parametrize(
    "statement", ["INSTALL json", "UPDATE json", "RETURN 1; INSTALL json", "USE system RETURN 1"]
)
def test_extensions_and_other_databases_are_refused_before_any_database_sees_them(statement):
    with pytest.raises(KgbuilderError, match=r"read-only|one statement"):
        read_only(statement)


@pytest.mark.parametrize(
    "deed", ["LOAD {csv} FROM 'file:///own.csv' {line} RETURN 1", "CALL {procedure}() YIELD name RETURN name"]
)
def test_a_second_check_stands_behind_the_first(query, request, monkeypatch, deed):
    monkeypatch.setattr(guard, "_check", lambda tokens, index: None)
    words = {"csv": "", "line": "", "procedure": "show_tables"}
    refusal = "bad Cypher: .*`(LOAD|CALL)`"
    if request.node.callspec.params["query"] == "neo4j":
        words, refusal = {"csv": "CSV", "line": "AS line", "procedure": "dbms.listConfig"}, "is not allowed"
    with pytest.raises(KgbuilderError, match=refusal):
        query(f"WITH 1 AS x {deed.format(**words)}")
