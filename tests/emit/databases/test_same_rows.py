"""The same Cypher gives the same rows from the embedded database and from a real Neo4j."""

import datetime

import pytest

from kgbuilder.emit.databases import parse_parameters
from kgbuilder.errors import KgbuilderError
from tests.emit.databases.graphs import AWKWARD, Graph, awkward_records, document, fact

MIRA = "(p:Person {name: 'Mira Talven'})"
QUERIES = [
    f"MATCH {MIRA}-[r:WORKED_FOR]->(o) RETURN o.name, r.time ORDER BY r.year_from",
    "MATCH (n) RETURN count(n), count(*), count(DISTINCT n.type)",
    "MATCH (n:Entity) RETURN n ORDER BY n.id",
    "MATCH ()-[r]->() RETURN r, type(r), r.date_from, r.date_to ORDER BY r.id",
    "MATCH (n:Entity:Person) RETURN DISTINCT n.name ORDER BY n.name DESC SKIP 1 LIMIT 2;",
    "MATCH (n:Person|Organization) RETURN n.name AS `the name` ORDER BY `the name`",
    "MATCH (:Person|Work)-[r]->(:Work|Organization) RETURN count(r)",
    "MATCH (n:Person:Work) RETURN count(n)",
    "MATCH (n:Person {type: 'Work'}) RETURN count(n)",
    "MATCH (n:Person {type: 'Person', name: 'Jon Talven'}) RETURN n.name",
    "MATCH (n) WHERE n:Organization OR (n:Person AND NOT n.name STARTS WITH 'M') RETURN n ORDER BY n.id",
    "MATCH (n) WHERE (n:Organization) RETURN {name: n.name, is: n:Person} AS map ORDER BY n.name",
    "MATCH ()-[r]->() WHERE r:FOUNDED OR r:NO_SUCH RETURN r.time, r.year_from, r.date_from",
    "MATCH (n) WHERE 'Person' IN labels(n) RETURN [l IN labels(n) WHERE l <> 'Entity'][0] AS label, count(*)",
    "MATCH (p:Person)-[:WON_AWARD]->(x:Event) RETURN p.name, p.death_date, x.start_date",
    "MATCH (p:person)-[:worked_for]->(x) RETURN count(*)",
    "MATCH (p)-[:WORKED_FOR|NO_SUCH|资助]->(x) RETURN count(*)",
    "MATCH (a)-[:WORKED_FOR]->(o)<-[:WORKED_FOR]-(b) RETURN a.name, b.name ORDER BY a.name, b.name",
    "MATCH (a:Person)-->(o)<--(b) WHERE a.name = 'x' OR o.name = 'Orbix' RETURN count(*)",
    "MATCH (a:Person)-[:FOUNDED]->(o), (o)<-[:FOUNDED|MEMBER_OF]-(b) RETURN *",
    f"MATCH {MIRA} OPTIONAL MATCH (p)-[:HAS_PARENT]->(x)<-[:HAS_PARENT]-(y) RETURN p.name, x, y.name",
    f"MATCH {MIRA}-[*1..3]-(x) RETURN x.name, count(*) ORDER BY x.name",
    f"MATCH walk = {MIRA}-[:HAS_PARENT]->() RETURN walk",
    f"MATCH walk = {MIRA}-[r:HAS_PARENT*1..2]->() RETURN walk, r, [n IN nodes(walk) | n.name]",
    f"MATCH {MIRA}, (b:Person {{name: 'Ivo Lenn'}}), s = shortestPath((p)-[*..5]-(b)) RETURN length(s)",
    f"MATCH {MIRA}-[r]-(x) RETURN r.id, startNode(r) = p, endNode(r) = p ORDER BY r.id",
    "MATCH (n:Person) WHERE EXISTS { (n)-[:FOUNDED]->(:Organization) } RETURN n.name",
    "MATCH (n:Person) WHERE NOT (n)-[:CREATED]->(:Work) RETURN n.id, COUNT { (n)--() } AS k ORDER BY n.id",
    "MATCH ()-[r]->() RETURN r.sources[0], r.sources[1], r.sources[-1], r.evidence[0] ORDER BY r.id",
    "WITH [1, 2, 3] AS l RETURN l[0..2], l[1..], l[..-1], l[-2..], l[5], head(l), last(l), 2 IN [2]",
    "RETURN substring('abcd', 1, 2), substring('abcd', 2), split('a/b', '/'), toString(12), toFloat('1.5')",
    "RETURN toInteger('12'), toInteger(1.9), toInteger(-1.9), round(2.5), 'a\\'b', \"\\u00e9\"",
    "MATCH ()-[r]->() WHERE r.date_from >= date('1991-01-01') RETURN r.date_from.year AS y ORDER BY y",
    "MATCH ()-[r]->() RETURN sum(r.support), avg(r.confidence), min(r.year_from), max(r.date_to)",
    "MATCH ()-[r:WON_AWARD]->() RETURN sum(r.support), collect(r.time)",
    "MATCH ()-[r]->() RETURN r.year_from ORDER BY r.year_from DESC",
    "match (n:Person) /* LOAD CSV */ where n.name contains 'CREATE (' // SET x\n return count(n) as delete",
]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    more = document("e", fact("Ivo Lenn", "worked for", "Orbix", since="1980", until="1985"))
    return Graph(tmp_path_factory.mktemp("graph"), *awkward_records(), more)


@pytest.mark.parametrize("cypher", QUERIES)
def test_same_rows(graph, uri, cypher):
    embedded, neo4j = graph.query(cypher), graph.query(cypher, neo4j=uri)
    assert embedded.columns == neo4j.columns
    assert embedded == neo4j


def test_an_edge_has_the_documented_properties(query):
    (row,) = query(f"MATCH {MIRA}-[r:WORKED_FOR]->() RETURN r")
    assert "joined Orbix in 1991" in row["r"].pop("evidence")[0]
    assert row["r"].pop("id")
    assert row["r"] == {
        "relation": "WORKED_FOR",
        "time": "1991/",
        "time_kind": "period",
        "year_from": 1991,
        "date_from": "1991-01-01",
        "start_min": 19910101,
        "start_max": 19911231,
        "confidence": 1.0,
        "wikidata": ["P108"],
        "roles": [],
        "reported_from": "1999-06-01",
        "reported_to": "1999-06-01",
        "support": 1,
        "sources": ["a;b.txt"],
        "citations": ['{"title": "It\'s \\"quoted\\"", "url": "https://example.org/a"}'],
    }


def test_a_year_before_christ_has_no_native_date(query):
    rows = query("MATCH ()-[r:FOUNDED]->() RETURN r.time AS time, r.year_to AS year, r.date_to AS day")
    assert rows == [{"time": "-0043", "year": -43, "day": None}]


@pytest.mark.parametrize("name", AWKWARD)
def test_a_name_is_data(query, name):
    assert query("MATCH (w:Work {name: $name}) RETURN w.name", {"name": name}) == [{"w.name": name}]


def test_parameters(query):
    given = parse_parameters(["year=1991", 'text="1991"', "plain=a=b", 'names=["x"]', "id=12e45", "spare=1"])
    given |= {"day": datetime.date(2000, 1, 2), "nothing": None, "digits": "7", "bare": []}
    names = [name for name in given if name != "spare"]
    (row,) = query("RETURN " + ", ".join(f"${name} AS {name}" for name in names), given)
    assert list(row.values()) == [1991, "1991", "a=b", ["x"], "12e45", "2000-01-02", None, "7", []]


@pytest.mark.parametrize(
    ("cypher", "cause"),
    [
        ("MATCH (n RETURN n", r"bad Cypher: a \( is never closed"),
        ("MATCH (n)\nRETRUN n", "bad Cypher: .*RETRUN.*line 2"),
        ("MATCH (n) RETURN m", "bad Cypher: Variable `?m`? "),
        ("RETURN nope(1)", "(?i)bad Cypher: .*nope"),
        ("RETURN 'open", "never closed"),
        ("RETURN ‘curly’", "unexpected character"),
        ("RETURN $absent", "needs a value for absent"),
        ("RETURN 1 / 0", "(?i)by zero"),
        ("", "expected one statement, found 0"),
        ("RETURN 1 AS a, 2 AS a", "same name"),
        ("RETURN '\\ud800'", "escapes"),
        ("RETURN '\ud800'", "unexpected character"),
        ("RETURN map([[1]], [2])", "bad Cypher: .*map"),
        ("timelin", "did you mean timeline"),
    ],
)
def test_bad_cypher_gets_one_line(query, cypher, cause):
    with pytest.raises(KgbuilderError, match=cause) as error:
        query(cypher)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Person {name: 'x'})",
        "MATCH (n) DETACH DELETE n",
        "MATCH (n) SET n.name = 'x' RETURN n",
        "MATCH (n) CALL { WITH n REMOVE n.name } RETURN 1",
        "RETURN 1; MATCH (n) DELETE n",
        "LOAD FROM '{file}' RETURN *",
        "WITH 1 AS x LOAD /* */ FROM '{file}' RETURN *",
        "UNWIND [1] AS x load csv FROM 'file://{file}' AS line RETURN line",
        "WITH 1 AS x \\u004cOAD CSV FROM 'file://{file}' AS line RETURN line",
        "WITH 1 AS x LOAD\u180eFROM '{file}' RETURN *",
        "COPY (MATCH (n) RETURN n.name) TO '{file}.out.csv'",
        "EXPORT DATABASE '{file}.out'",
        "ATTACH '{file}' AS other (dbtype lbug)",
        "CALL read_csv_serial('{file}') RETURN *",
        "WITH 1 AS x CALL `dbms`.listConfig() YIELD name RETURN name",
        "CALL threads = 1",
        "RETURN apoc.version()",
        "SHOW USERS",
    ],
)
def test_a_query_only_reads_the_graph(query, cypher, tmp_path):
    (tmp_path / "own.csv").write_text("a,b\n1,2\n")
    before = query("MATCH (n) RETURN n ORDER BY n.id")
    with pytest.raises(KgbuilderError, match=r"read-only|one statement|escapes|unexpected character"):
        query(cypher.replace("{file}", str(tmp_path / "own.csv")))
    assert query("MATCH (n) RETURN n ORDER BY n.id") == before
    assert [file.name for file in tmp_path.iterdir()] == ["own.csv"]


def test_the_database_itself_refuses_to_write(query, monkeypatch):
    monkeypatch.setattr("kgbuilder.emit.databases.guard._WRITES", set())
    with pytest.raises(KgbuilderError, match=r"read.only|read access mode"):
        query("MATCH (n) SET n.name = 'x'")


def test_limits(query):
    assert len(query("UNWIND range(1, 5) AS i RETURN i", max_rows=5)) == 5
    with pytest.raises(KgbuilderError, match="over 4 rows"):
        query("UNWIND range(1, 5) AS i RETURN i", max_rows=4)
    for ending, kept, truncated in (("", 4, True), ("LIMIT 5", 4, True), ("SKIP 1", 4, False)):
        rows = query(f"UNWIND range(1, 5) AS i RETURN i ORDER BY i {ending}", max_rows=4, truncate=True)
        assert (len(rows), rows.truncated) == (kept, truncated)
    endless = "UNWIND range(1, 9999) AS i UNWIND range(1, 9999) AS j UNWIND range(1, 9999) AS k"
    with pytest.raises(KgbuilderError, match=r"time limit of 0\.2 s"):
        query(f"{endless} RETURN max(i + j + k)", timeout=0.2)


def test_full_text_search_finds_a_name(graph, uri):
    search = (
        "CALL db.index.fulltext.queryNodes('kgbuilder_names', 'orbx~') YIELD node RETURN node.name AS name"
    )
    assert graph.query(search, neo4j=uri) == [{"name": "Orbix"}]
