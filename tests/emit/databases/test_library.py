"""Each query of cypher/ on both databases, against answers worked out without Cypher."""

import random
from itertools import pairwise, permutations, product

import pytest

from kgbuilder.emit.databases import library, list_queries, parse_parameters, run_query
from kgbuilder.emit.databases.guard import read_only
from kgbuilder.emit.databases.syntax import parameter_names
from kgbuilder.errors import KgbuilderError, UsageError
from tests.emit.databases.graphs import Graph, document, fact

ADA, BO, CY, DOV, EVE, FIA = "Ada Quill", "Bo Renn", "Cy Marsh", "Dov Arlen", "Eve Sorn", "Fia Holt"
GAIUS, TITUS, CONSUL, MAYOR = "Gaius Verrus", "Titus Nerva", "Consul of Rome", "Mayor of Corvale"
STORY = [
    document(
        "lives",
        *(fact(ADA, "birth date", "14 July 1870"), fact(ADA, "death date", "1934")),
        *(fact(BO, "birth date", "1900"), fact(BO, "death date", "1980")),
        *(fact(CY, "birth date", "1934"), fact(DOV, "birth date", "1935"), fact(EVE, "death date", "1800")),
        *(fact(GAIUS, "birth date", "100 BC"), fact(GAIUS, "death date", "15 March 44 BC")),
        *(fact(TITUS, "birth date", "63 BC"), fact(TITUS, "death date", "AD 14")),
        entities=[{"name": ADA, "type": "Person", "aliases": ["The Quill"]}],
    ),
    document(
        "careers",
        fact(ADA, "HELD_POSITION", MAYOR, since="1920"),
        fact(BO, "HELD_POSITION", MAYOR, since="1935", until="1939"),
        fact(GAIUS, "HELD_POSITION", CONSUL, since="49 BC", until="44 BC"),
        fact(TITUS, "HELD_POSITION", CONSUL, since="31 BC"),
        fact(ADA, "worked for", "Orbix", since="1901", until="1904"),
        fact(ADA, "worked for", "Orbix", since="1922", until="March 1925"),
        fact(BO, "worked for", "Orbix", since="1923", until="1960"),
        fact(CY, "worked for", "Orbix", since="1960"),
        fact(FIA, "worked for", "Orbix", until="1902"),
        fact(DOV, "founded", "Lumen", at="the 1960s"),
    ),
    document(
        "ties",
        *(fact(BO, "HAS_PARENT", ADA), fact(CY, "HAS_PARENT", BO), fact(DOV, "HAS_PARENT", BO)),
        *(fact(CY, "HAS_SPOUSE", "Gil Tamm"), fact(EVE, "HAS_STUDENT", "Hal Ness")),
        *(fact("Hal Ness", "HAS_STUDENT", "Ines Voll"), fact("Ines Voll", "HAS_STUDENT", "Jo Pell")),
    ),
    document(
        "news",
        fact(DOV, "member of", "Lumen"),
        date="1999-06-01",
        text="It rained. Dov Arlen is a member of Lumen.",
    ),
    document("almanac", fact(DOV, "member of", "Lumen"), fact(BO, "birth date", "1901"), date="2003"),
    document("register", fact(BO, "birth date", "1900")),
]

# Random facts in a century of their own, each with the months in which it may have begun and ended.
RANDOM = random.Random(7)
MONTHS = range(2500 * 12, 2504 * 12)
PEOPLE = [f"{given} Zed{given.lower()}" for given in ("Al", "Bea", "Cal", "Dee", "Ed", "Flo", "Gus")]


def random_date():
    year, month = divmod(RANDOM.choice(MONTHS), 12)
    if RANDOM.random() < 0.5:
        return str(year), range(year * 12, year * 12 + 12)
    return f"{year}-{month + 1:02}", range(year * 12 + month, year * 12 + month + 1)


def random_time():
    """Its keys in a record, and every (first month, last month) that it allows."""
    (one, starts), (other, ends) = sorted((random_date(), random_date()), key=lambda date: date[1][0])
    if starts[-1] >= ends[0]:
        return {"at": one}, [(month, month) for month in starts]
    starts, ends, keys = RANDOM.choice(
        [
            (starts, ends, {"since": one, "until": other}),
            (starts, range(starts[0], MONTHS.stop + 1), {"since": one}),
        ]
    )
    return keys, [(start, end) for start, end in product(starts, ends) if start <= end]


STAFF = {name: random_time() for name in (f"Worker {number}" for number in range(1, 25))}
FRIENDS = {
    pair: random_time() for pair in permutations(PEOPLE, 2) if pair[0] < pair[1] and RANDOM.random() < 0.4
}
GENERATED = document(
    "generated",
    *(fact(name, "worked for", "Futura", **keys) for name, (keys, _) in STAFF.items()),
    *(fact(one, "HAS_FRIEND", other, **keys) for (one, other), (keys, _) in FRIENDS.items()),
)


def status(truths):
    truths = set(truths)
    return None if True not in truths else "possible" if False in truths else "certain"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph(tmp_path_factory.mktemp("graph"), *STORY, GENERATED)


@pytest.fixture
def ask(query):
    """Runs a query with parameters as on the command line, and gives its rows as tuples."""
    return lambda name, *given: [tuple(row.values()) for row in query(name, parse_parameters(given))]


def test_timeline(ask):
    assert [row[:4] for row in ask("timeline", "name=the quill")] == [
        ("1901/1904", ADA, "WORKED_FOR", "Orbix"),
        ("1920/", ADA, "HELD_POSITION", MAYOR),
        ("1922/1925-03", ADA, "WORKED_FOR", "Orbix"),
    ]
    assert [row[:2] for row in ask("timeline", f"name={CONSUL}")] == [
        ("-0048/-0043", GAIUS),
        ("-0030/", TITUS),
    ]


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("45 BC", [(GAIUS, CONSUL, "certain")]),
        ("44 BC", [(GAIUS, CONSUL, "certain")]),
        ("43 BC", []),
        ("AD 10", [(TITUS, CONSUL, "possible")]),
        ("AD 15", []),
        ("1901-02", [(ADA, "Orbix", "possible"), (FIA, "Orbix", "possible")]),
        ("1902", [(ADA, "Orbix", "certain"), (FIA, "Orbix", "certain")]),
        ("1907", []),
        ("1925", [(ADA, MAYOR, "possible"), (ADA, "Orbix", "certain"), (BO, "Orbix", "certain")]),
        ("1925-04-01", [(ADA, MAYOR, "possible"), (BO, "Orbix", "certain")]),
        ("1940", [(BO, "Orbix", "certain")]),
        ("1965", [(CY, "Orbix", "possible"), (DOV, "Lumen", "possible")]),
        ("1999-05", [(CY, "Orbix", "possible")]),
        ("1999-06", [(CY, "Orbix", "possible"), (DOV, "Lumen", "reported")]),
    ],
)
def test_as_of(ask, date, expected):
    found = [(subject, target, status) for subject, _, target, _, status in ask("as-of", f"date={date}")]
    assert found == expected


def test_as_of_with_undated_facts_keeps_to_lifetimes(ask):
    found = [row[:3] for row in ask("as-of", "date=1920", "undated=true") if row[4] == "undated"]
    assert found == [
        (BO, "HAS_PARENT", ADA),
        ("Hal Ness", "HAS_STUDENT", "Ines Voll"),
        ("Ines Voll", "HAS_STUDENT", "Jo Pell"),
    ]


def test_as_of_agrees_with_every_reading_of_the_dates(ask):
    for date, months in (
        ("2500-03", [2]),
        ("2501", range(12, 24)),
        ("2502-12", [35]),
        ("2503", range(36, 48)),
    ):
        first, last = MONTHS[months[0]], MONTHS[months[-1]]
        expected = {
            name: status(start <= last and end >= first for start, end in readings)
            for name, (_, readings) in STAFF.items()
        }
        found = {row[0]: row[4] for row in ask("as-of", f"date={date}") if row[2] == "Futura"}
        assert found == {name: verdict for name, verdict in expected.items() if verdict}


def test_changes(ask):
    assert ask("changes", "from=1925", "to=June 1935") == [
        ("ended", ADA, "WORKED_FOR", "Orbix", "1922/1925-03", "certain"),
        ("began", BO, "HELD_POSITION", MAYOR, "1935/1939", "possible"),
    ]
    assert ask("changes", "from=1965", "to=1975") == [
        ("happened", DOV, "FOUNDED", "Lumen", "196X", "possible")
    ]
    assert [row[:2] for row in ask("changes", "from=50 BC", "to=AD 1")] == [
        ("began", GAIUS),
        ("ended", GAIUS),
        ("began", TITUS),
    ]


def test_position_holders(ask):
    assert ask("position-holders", f"position={MAYOR}") == [
        (ADA, "1920/", 1920, None, 1934),
        (BO, "1935/1939", 1935, 1939, 1939),
    ]


def test_overlaps(ask):
    assert ask("overlaps", "organization=Orbix") == [
        (ADA, "1922/1925-03", BO, "1923/1960", "certain"),
        (ADA, "1901/1904", FIA, "/1902", "certain"),
        (BO, "1923/1960", CY, "1960/", "possible"),
    ]
    assert [row[2] for row in ask("overlaps", "organization=Orbix", f"person={BO}")] == [ADA, CY]


def test_overlaps_agree_with_every_reading_of_the_dates(ask):
    def meet(one, other):
        return status(a <= d and c <= b for (a, b), (c, d) in product(STAFF[one][1], STAFF[other][1]))

    found = {(row[0], row[2]): row[4] for row in ask("overlaps", "organization=Futura")}
    assert found.keys() == {
        (one, other) for one, other in permutations(STAFF, 2) if one < other and meet(one, other)
    }
    # The oracle's unit is the month, so two who share only one are sure to meet there, and not by the day.
    assert all(meet(*pair) == "certain" for pair, verdict in found.items() if verdict == "certain")
    assert set(found.values()) == {"certain", "possible"}


def test_contemporaries(ask):
    assert ask("contemporaries", f"name={ADA}") == [
        (BO, "1900", "1980", "certain"),
        (CY, "1934", None, "possible"),
    ]
    assert ask("contemporaries", f"name={GAIUS}") == [(TITUS, "-0062", "0014", "certain")]
    assert [row[0] for row in ask("contemporaries", f"name={CY}", "limit=1")] == [DOV]


def test_family_tree(ask):
    assert ask("family-tree", f"name={CY}") == [
        ("ancestor", 1, BO, "1900"),
        ("ancestor", 2, ADA, "1870-07-14"),
        ("shares a parent", 0, DOV, "1935"),
        ("spouse", 0, "Gil Tamm", None),
    ]
    assert ask("family-tree", f"name={ADA}", "generations=1") == [("descendant", 1, BO, "1900")]


def test_lineage(ask):
    assert [row[:3] for row in ask("lineage", "name=Hal Ness")] == [
        ("teacher", 1, EVE),
        ("student", 1, "Ines Voll"),
        ("student", 2, "Jo Pell"),
    ]


def test_a_path_goes_forward_in_time(ask):
    assert ask("path", f"from={FIA}", f"to={CY}") == [
        (1, FIA, "WORKED_FOR", "/1902", "Orbix"),
        (2, "Orbix", "WORKED_FOR", "1960/", CY),
    ]
    assert ask("path", f"from={CY}", f"to={FIA}") == [
        (1, CY, "HAS_PARENT", None, BO),
        (2, BO, "HAS_PARENT", None, ADA),
        (3, ADA, "WORKED_FOR", "1901/1904", "Orbix"),
        (4, "Orbix", "WORKED_FOR", "/1902", FIA),
    ]
    assert ask("path", f"from={CY}", f"to={GAIUS}") == []


def test_paths_agree_with_a_search_of_all_chains(ask):
    def can_travel(chain):
        now = 0
        for pair in pairwise(chain):
            _, readings = FRIENDS.get(tuple(sorted(pair)), (None, []))
            now = min((max(now, start) for start, end in readings if end >= now), default=None)
            if now is None:
                return False
        return True

    lengths = set()
    for start, end in list(permutations(PEOPLE, 2))[::3]:
        others = [name for name in PEOPLE if name not in (start, end)]
        chains = [[start, *between, end] for count in range(4) for between in permutations(others, count)]
        possible = list(filter(can_travel, chains))
        shortest = [chain for chain in possible if len(chain) == len(possible[0])]
        steps = ask("path", f"from={start}", f"to={end}")
        assert [start, *(step[4] for step in steps)] in (shortest or [[start]])
        lengths.add(len(steps))
    assert len(lengths) > 2


def test_evidence(ask):
    assert ask("evidence", "subject=Lumen", f"object={DOV}", "relation=member_of") == [
        ("MEMBER_OF", None, 1.0, 2, "news", "Dov Arlen is a member of Lumen."),
        ("MEMBER_OF", None, 1.0, 2, "almanac", ""),
    ]
    assert ask("evidence", f"subject={DOV}", "object=Lumen")[0] == (
        "FOUNDED",
        "196X",
        1.0,
        1,
        "careers",
        None,
    )


def test_conflicts(ask):
    assert ask("conflicts") == [(BO, "BIRTH_DATE 1900 (lives, register)"), (BO, "BIRTH_DATE 1901 (almanac)")]


def test_a_file_runs_unchanged_on_neo4j_with_a_plain_name(uri, neo4j_server, tmp_path):
    direct = neo4j_server.run(library()["timeline"].cypher, name=ADA)
    assert len(direct) == 3
    assert run_query(None, tmp_path, "timeline", {"name": ADA}, neo4j=uri) == direct


def test_each_file_declares_the_parameters_that_it_uses():
    samples = {"time": "1900", "integer": "1", "boolean": "true"}
    for query in library().values():
        given = {each.name: samples.get(each.kind, "x") for each in query.parameters}
        bound = query.bind(given, None)
        used = parameter_names(read_only(query.cypher))
        assert used <= bound.keys()
        assert {name.removesuffix("_first").removesuffix("_last") for name in used} == given.keys()


def test_the_list():
    listed = {row["name"]: row for row in list_queries()}
    assert len(listed) == 11
    assert listed["as-of"]["parameters"] == "date=<time> [undated=false]"
    assert listed["timeline"]["summary"] == "An entity's dated facts, earliest first."


def test_a_program_may_pass_numbers(graph):
    assert graph.query("as-of", {"date": -44}) == graph.query("as-of", {"date": "45 BC"})
    assert graph.query("as-of", {"date": 10}) == graph.query("as-of", {"date": "AD 10"})


@pytest.mark.parametrize(
    ("name", "assignments", "kind", "cause"),
    [
        ("as-of", [], UsageError, "add --param date=VALUE"),
        ("as-of", ["year=1900"], UsageError, "unknown parameter year: as-of takes date=<time>"),
        ("as-of", ["date=soon"], UsageError, "date must be a date such as"),
        ("as-of", ["date"], UsageError, "written name=value"),
        ("as-of", ["date=1900", "date=1901"], UsageError, "given twice"),
        ("as-of", ["date=1900", "undated=perhaps"], UsageError, "true or false"),
        ("lineage", [f"name={ADA}", "generations=-1"], UsageError, "a whole number"),
        ("timeline", ["name=Ada Qiull"], KgbuilderError, "did you mean 'Ada Quill'"),
    ],
)
def test_a_wrong_parameter_is_named(graph, name, assignments, kind, cause):
    with pytest.raises(kind, match=cause):
        graph.query(name, parse_parameters(assignments))
