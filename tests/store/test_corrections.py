import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from tests.store.graphs import add, build, contents, entity, fact, facts, groups, node, record

MIRA = "Mira Talven"


@pytest.fixture
def store(tmp_path):
    return build(
        tmp_path,
        record(
            "a",
            fact("Mira J. Talven", "worked for", "Orbix", since="2001", until="2004"),
            fact("Mira J. Talven", "born", "1954"),
        ),
        record(
            "b",
            fact(MIRA, "worked for", "Orbix", since="2010", until="2012"),
            fact(MIRA, "born", "14 July 1954"),
        ),
        record("c", fact("Ada Quill", "born in", "Corvale"), fact("Ada Quill", "spouse", MIRA)),
    )


def correct(store, action, *arguments, **options):
    with store.writer() as writer:
        return getattr(writer, action)(*arguments, **options)


@pytest.mark.parametrize(
    ("action", "arguments", "options"),
    [
        ("merge", [[MIRA, "Ada Quill"]], {}),
        ("split", ["Mira J. Talven"], {}),
        ("split", [MIRA], {"documents": ["c"]}),
        ("reject", ["Orbix"], {}),
        ("reject", [MIRA, "spouse", "Ada Quill"], {}),
        ("amend", ["Corvale"], {"new_type": "org"}),
        ("amend", [MIRA, "birth date"], {"new_value": "1955"}),
    ],
)
def test_a_correction_changes_the_graph_until_it_is_undone(store, action, arguments, options):
    before = contents(store)
    made = correct(store, action, *arguments, note='Said "so",\nin 2020', **options)
    assert contents(store)[:2] != before[:2]
    with store.snapshot() as snapshot:
        assert snapshot.corrections() == [(made, True)]
    correct(store, "undo", made.id)
    assert contents(store) == before


def test_a_merge_covers_later_documents_and_a_later_split_wins(store):
    correct(store, "merge", [MIRA, "Ada Quill"])
    assert groups(add(store, record("d", entity("Ada Quill")))) == ["abcd"]
    correct(store, "split", "Ada Quill", documents=["d"])
    assert groups(store) == ["abc", "d"]


def test_namesakes_are_chosen_by_document(store):
    add(store, record("d", fact("Jon Arvel", "born", "1901")), record("e", fact("Jon Arvel", "born", "1975")))
    with pytest.raises(UsageError, match="2 entities are named 'Jon Arvel'"):
        correct(store, "merge", ["Jon Arvel", "Ada Quill"])
    correct(store, "merge", ["Jon Arvel", "Ada Quill"], documents=["d"])
    assert groups(store) == ["abc", "cd", "e"]
    correct(store, "merge", ["Jon Arvel"], documents=["d", "e"])
    assert groups(store) == ["abc", "cde"]


def test_rejecting_one_period_spares_the_other(store):
    with pytest.raises(UsageError, match="2 facts fit"):
        correct(store, "reject", MIRA, "worked for", "Orbix")
    correct(store, "reject", MIRA, "worked for", "Orbix", time="2002")
    assert [found[3] for found in facts(store, "WORKED_FOR")] == ["2010/2012"]


def test_a_rejected_fact_stays_out_when_another_document_states_it(store):
    correct(store, "reject", "Ada Quill", "BORN_IN")
    assert (
        facts(add(store, record("d", fact("Ada B. Quill", "born in", "Corvale", at="1950"))), "BORN_IN") == []
    )


def test_rejecting_a_wrong_birth_date_joins_the_namesakes(store):
    assert groups(add(store, record("d", fact(MIRA, "born", "1854")))) == ["ab", "c", "c", "d"]
    correct(store, "reject", MIRA, "birth date", "1854")
    assert groups(store) == ["abcd", "c"]


def test_amending_values_times_and_names(store):
    before = node(store, MIRA).id
    correct(store, "amend", MIRA, "birth date", new_value="15 July 1955")
    correct(store, "amend", MIRA, "worked for", time="2010/2012", new_time="2010/2013")
    correct(store, "amend", "Ada Quill", "born in", new_value="Arvelby")
    correct(store, "amend", MIRA, new_name="Mira Talven-Quill")
    assert {
        ("Mira Talven-Quill", "BIRTH_DATE", "1955-07-15", None, "ab"),
        ("Mira Talven-Quill", "WORKED_FOR", "Orbix", "2010/2013", "b"),
        ("Ada Quill", "BORN_IN", "Arvelby", None, "c"),
    } <= set(facts(store))
    assert (node(store, MIRA).id, node(store, "Arvelby").type) == (before, "Place")


def test_status_lists_a_correction_that_no_longer_applies(store):
    made = correct(store, "merge", [MIRA, "Ada Quill"])
    correct(store, "remove", ["c"])
    assert contents(store)[-1].lapsed == [made]


def test_the_file_can_be_edited_by_hand(store):
    path = store.directory / "corrections.toml"
    path.write_text(
        '\ufeff# mine\r\n[[correction]]\r\naction = "reject"\r\nentities = [{name = "orbix"}]\r\n'
    )
    assert facts(add(store), "WORKED_FOR") == []
    correct(store, "undo", correct(store, "split", "Mira J. Talven").id)
    assert "# mine" in path.read_text()
    assert facts(store, "WORKED_FOR") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('action = "reject"\nentities = [{name = "Orbix"}]\nrelaton = "X"', "correction 1.*relaton"),
        ('action = "reject"\nentities = [{name = "Orbix"}]\nobjects = ["X"]', "`objects` does not go"),
        ('action = "amend"\nentities = [{name = "Orbix"}]\nrelation = "X"\nnew_time = "soon"', "'soon'"),
        ("action = reject", "line 2"),
    ],
)
def test_a_mistake_in_the_file_is_named(store, text, message):
    before = facts(store)
    (store.directory / "corrections.toml").write_text(f"[[correction]]\n{text}\n")
    with pytest.raises(KgbuilderError, match=message):
        store.writer()
    assert facts(store) == before


def test_link_takes_the_sure_matches_and_leaves_the_rest(store):
    add(store, record("d", entity("Jon Arvel"), entity("P. Orlen"), fact("Ivo Brandt", "born", "1900")))
    lines = [
        "1|Talven, Mira, 1954-|",
        "2|Talven, Mira|1801-1870",
        "3|Mira Talven|",
        "4|Jon Arvel|1901-1970",
        "5|Jon Arvel|b. 1975",
        "6|Orlen, Pia|",
        "7|Ivo Brandt|1906-",
        "8|Orbix Ltd|",
    ]
    rows = [
        dict(zip(("URI", "Name", "Dates"), f"https://a.example/{line}".split("|"), strict=True))
        for line in lines
    ]
    report = correct(store, "link", rows)
    assert [(match.iri[-1], match.reason) for match in report.linked] == [
        ("1", "name and dates"),
        ("8", "name"),
    ]
    assert [match.iri[-1] for match in report.doubtful] == ["4", "5", "6", "7"]
    assert node(store, MIRA).same_as == ("https://a.example/1",)
    assert correct(store, "link", rows).linked[1].entity == node(store, "https://a.example/8").id
    assert len(contents(store)[-1].corrections) == 2


@pytest.mark.parametrize(
    ("born", "reason"), [("1954.0", "name and dates"), ("1,954", "name and dates"), ("18?4x", "cannot read")]
)
def test_link_never_passes_over_a_date(store, born, reason):
    report = correct(store, "link", [{"iri": "https://a.example/1", "name": MIRA, "born": born}])
    assert (report.linked + report.doubtful)[0].reason.startswith(reason)


def test_link_names_a_missing_column(store):
    with pytest.raises(KgbuilderError, match="needs a column 'iri'; it has who"):
        correct(store, "link", [{"who": MIRA}])
