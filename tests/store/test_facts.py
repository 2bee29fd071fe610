from kgbuilder.records import Document, Evidence, Extraction, Mention, Referent, Statement
from kgbuilder.schema import load_schema
from kgbuilder.store import Store
from tests.store.graphs import add, build, fact, facts, node, record

MIRA = "Mira Talven"


def test_a_vague_birth_date_joins_the_precise_one(tmp_path):
    store = build(
        tmp_path,
        record("a", fact(MIRA, "born", "1954")),
        record("b", fact(MIRA, "birth date", "14 July 1954")),
    )
    assert facts(store) == [(MIRA, "BIRTH_DATE", "1954-07-14", None, "ab")]
    assert node(store, MIRA).attributes == {"birth_date": "1954-07-14"}


def test_sources_that_disagree_both_stay_and_the_better_supported_wins(tmp_path):
    years = {"a": "1954", "b": "1956", "c": "1956"}
    store = build(tmp_path, *(record(name, fact(MIRA, "birth date", year)) for name, year in years.items()))
    assert node(store, MIRA).attributes["birth_date"] == "1956"
    with store.snapshot() as snapshot:
        assert sorted(found.value for found in snapshot.conflicts()) == ["1954", "1956"]
    with store.writer() as writer:
        writer.remove(["b", "c"])
    with store.snapshot() as snapshot:
        assert snapshot.conflicts() == []


def test_a_dated_place_of_death_dates_the_death(tmp_path):
    store = build(tmp_path, record("a", fact(MIRA, "died in", "Corvale", at="1934")))
    assert node(store, MIRA).attributes == {"death_date": "1934"}


def test_words_that_are_no_date_are_kept(tmp_path):
    with build(tmp_path, record("a", fact(MIRA, "birth date", "long ago"))).snapshot() as snapshot:
        (found,) = snapshot.facts()
    assert (found.value, found.evidence[0].time_text) == (None, "long ago")


def test_a_symmetric_fact_is_one_edge_in_its_stated_direction(tmp_path):
    pair = [(MIRA, "Jon Arvel"), ("Jon Arvel", MIRA)]
    for number, (subject, other) in enumerate(pair):
        store = build(tmp_path / str(number), record("a", fact(subject, "spouse", other)))
        assert facts(store) == [(subject, "HAS_SPOUSE", other, None, "a")]
        add(store, record("b", fact(other, "spouse", subject, since="1980")))
        assert [found[3:] for found in facts(store)] == [("1980/", "ab")]


def test_reported_dates_span_the_sources(tmp_path):
    dates = {"a": "1 June 1999", "b": "1987", "c": None}
    store = build(
        tmp_path, *(record(name, fact(MIRA, "worked for", "Orbix"), date=d) for name, d in dates.items())
    )
    with store.snapshot() as snapshot:
        (found,) = snapshot.facts()
    assert (found.reported_from, found.reported_to) == ("1987", "1999-06-01")


def test_a_models_statements_of_one_edge_fold_into_one_piece_of_evidence(tmp_path):
    text = "Cover.\nOrbix, an American firm, has been in the United States since 1991."
    passage, year = (7, len(text)), Mention("1991", len(text) - 5, len(text) - 1)
    referents = (
        Referent("Orbix", "Organization"),
        Referent("United States", "Place"),
        Referent("American", "Place"),
    )
    statements = (
        Statement(0, "P17", 1, passage=passage, confidence=0.9),
        Statement(0, "P131", 1, since=year, passage=passage, confidence=0.6),
        Statement(0, "P17", 2, passage=passage, confidence=0.7),
        Statement(2, "P17", 1, passage=passage, confidence=0.8),
    )
    store = Store(tmp_path, create=True)
    with store.writer() as writer:
        writer.add([(Document("a", text, page_starts=(0, 7)), Extraction(referents, statements))], "model")
    with store.snapshot() as snapshot:
        (found,) = snapshot.facts()
        assert list(snapshot.facts(min_confidence=0.95)) == []
        assert snapshot.document_graph("a")[1] == [found]
    assert (found.time, found.confidence, found.wikidata) == ("1991/", 0.9, ("P131", "P17"))
    assert found.evidence == (Evidence("a", text[7:], *passage, "1991", 2, 0.9),)


def test_attributes_follow_the_least_confidence_asked_for(tmp_path):
    found = Extraction((Referent(MIRA, "Person"),), (Statement(0, "GENDER", Mention("女"), confidence=0.6),))
    store = Store(tmp_path, create=True)
    with store.writer() as writer:
        writer.add([(Document("a", "text"), found)], "model")
    with store.snapshot() as snapshot:
        assert [e.attributes for least in (0.5, 0.7) for e in snapshot.entities(None, least)] == [
            {"gender": "female"},
            {},
        ]


def test_a_documents_own_facts_keep_its_own_times(tmp_path):
    store = build(
        tmp_path,
        record("a", fact(MIRA, "worked for", "Orbix", at="2002")),
        record("b", fact(MIRA, "worked for", "Orbix", since="2001", until="2004")),
    )
    with store.snapshot() as snapshot:
        mentions, (own,) = snapshot.document_graph("a")
    assert own.time == "2002"
    assert [mention.text for mention in mentions[own.subject]] == [MIRA]


def test_a_new_schema_is_kept_and_applies_to_stored_documents(tmp_path):
    path = tmp_path / "schema.toml"
    path.write_text('[relations.LED_BY]\nsingle = true\nsynonyms = ["code 7"]\n')
    store = build(tmp_path / "kg", record("a", fact("Orbix", "code 7", MIRA, since="1990", until="1999")))
    with store.snapshot() as snapshot:
        assert snapshot.status().own_relations == {"CODE_7": 1}
    with store.writer() as writer:
        writer.use_schema(load_schema(path))
    add(
        store,
        record(
            "b",
            fact("Orbix", "code 7", "Jon Arvel", at="1995"),
            fact("Orbix", "code 7", "Ada Quill", at="2005"),
        ),
    )
    with store.snapshot() as snapshot:
        assert snapshot.status().by_relation == {"LED_BY": 3}
        assert sorted(found.time for found in snapshot.conflicts()) == ["1990/1999", "1995"]


def test_an_imported_inception_opens_the_state(tmp_path):
    store = build(tmp_path, record("a", fact("Orbix", "established in", "Corvale", at="1914")))
    assert facts(store) == [("Orbix", "LOCATED_IN", "Corvale", "1914/", "a")]
