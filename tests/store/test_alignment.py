import pytest

from kgbuilder.read import document_from
from kgbuilder.records import Document, Extraction, Mention, Referent, Statement
from kgbuilder.store import Store
from tests.store.graphs import add, build, entity, fact, facts, groups, node, record

ORG = "Organization"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (entity("Mira J. Talven"), entity("Mira Talven")),
        (entity("Mira Jane Talven"), entity("M. J. Talven")),
        (entity("Mira Talven", "Person", "Ada Quill"), entity("Ada Quill")),
        (entity("Talven", "Person", "Mira Talven"), entity("Mira Talven")),
        (entity("Jean-Paul Arvel"), entity("Jean Paul Arvel")),
        (entity("Jörg Mählen"), entity("Joerg Maehlen")),
        (entity("Viktor Orlensky"), entity("Victor Orlenski")),
        (entity("Mira J. Talven"), entity("Mira J. Talven", "Thing")),
        (entity("Corvale Institute of Technology", ORG), entity("CIT", ORG)),
        (entity("Corvale Union", ORG, "CU"), entity("C.U.", ORG)),
        (entity("Orbix", ORG, "OX"), entity("OX", ORG)),
        (entity("Orbix Systems", ORG, "Orbix"), entity("Orbix Ltd", ORG)),
        (entity("Corvale Democrats", ORG, "CDP"), entity("Corvale Democratic Party", ORG)),
        (entity("Corvalia", "Place"), entity("Corvalian", "Place")),
        (
            entity("Mira Talven", same_as=["http://a.example/1/"]),
            entity("Ada Quill", same_as=["https://a.example/1"]),
        ),
        (
            entity("Mira Talven", same_as=["https://a.example/1"]),
            entity("Mira Talven", same_as=["https://b.example/2"]),
        ),
    ],
    ids=lambda item: item["name"],
)
def test_one_entity(tmp_path, first, second):
    store = build(tmp_path, record("a", first), record("b", second))
    assert groups(store, first["type"]) == ["ab"]
    found = node(store, second["name"])
    assert {first["name"], second["name"]} <= {found.name, *found.aliases}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (entity("Mira J. Talven"), entity("Mira K. Talven")),
        (entity("Mira Talven"), entity("Mara Talven")),
        (entity("Jean-Paul Arvel"), entity("Jean Arvel")),
        (entity("L. Ron Arvel"), entity("Lucien Arvel")),
        (entity("Mira Talven", "Person", "Talven"), entity("Jon Talven", "Person", "Talven")),
        (entity("Mira Talven", "Person", "Talven"), entity("Talven")),
        (entity("Dr. Talven"), entity("Dr. Talven")),
        (entity("李氏"), entity("李氏")),
        (entity("周慎之", "Person", "伯言"), entity("吴敬山", "Person", "伯言")),
        (entity("Jon Arvel Jr.", "Person", "Jon Arvel"), entity("Jon Arvel")),
        (entity("Corvale"), entity("Corvale", "Place")),
        (entity("北岭 Institute", ORG), entity("南岭 Institute", ORG)),
        (entity("3rd Corvale Regiment", ORG), entity("4th Corvale Regiment", ORG)),
        (entity("North Corvale", "Place", "Corvale"), entity("Corvale", "Place")),
        (entity("Corvale Bar Association", ORG, "CBA"), entity("Corvale Bankers Association", ORG, "CBA")),
        (entity("Corvale Rowing Club A", ORG), entity("Corvale Rowing Club B", ORG)),
        (
            entity("Mira Talven", same_as=["https://a.example/1"]),
            entity("Mira Talven", same_as=["https://a.example/2"]),
        ),
    ],
    ids=lambda item: item["name"],
)
def test_two_entities(tmp_path, first, second):
    with build(tmp_path, record("a", first), record("b", second)).snapshot() as snapshot:
        assert snapshot.counts().entities == 2


PAINTER = record(
    "a", fact("Jon Arvel", "birth date", "1901"), fact("Jon Arvel", "member of", "Corvale Academy")
)
PLAYER = record("b", fact("Jon Arvel", "birth date", "1975"), fact("Jon Arvel", "member of", "Corvale Lynx"))


@pytest.mark.parametrize(
    ("third", "expected"),
    [
        (entity("Jon Arvel"), ["a", "b", "c"]),
        (fact("Jon Arvel", "worked for", "Corvale Lynx"), ["a", "bc"]),
        (fact("Jon Arvel", "worked for", "Orbix", at="1930"), ["ac", "b"]),
        (fact("Jon Arvel", "born in", "Corvale", at="1903"), ["ac", "b"]),
    ],
)
def test_a_third_namesake_joins_only_on_evidence(tmp_path, third, expected):
    assert groups(build(tmp_path, PAINTER, PLAYER, record("c", third))) == expected


def test_nobody_works_long_after_their_death(tmp_path):
    late = record("b", fact("Jon Arvel", "worked for", "Orbix", since="1999"))
    assert groups(build(tmp_path, record("a", fact("Jon Arvel", "death date", "1934")), late)) == ["a", "b"]


def test_a_surname_follows_a_neighbour_until_two_people_fit(tmp_path):
    def worker(document, name):
        return record(document, fact(name, "worked for", "Orbix"))

    store = build(tmp_path, worker("a", "Dr. Talven"), worker("b", "Mira Talven"))
    assert groups(store) == ["ab"]
    assert groups(add(store, record("c", entity("Jon Talven")))) == ["ab", "c"]
    assert groups(add(store, worker("d", "Jon Talven"))) == ["a", "b", "cd"]


def test_an_ambiguous_acronym_or_initial_joins_neither(tmp_path):
    store = build(
        tmp_path,
        record("a", entity("Corvale Bar Association", ORG, "CBA"), entity("Mira Talven")),
        record("b", entity("Central Bank of Arvel", ORG, "CBA"), entity("Marc Talven")),
        record("c", entity("CBA", ORG), entity("M. Talven")),
    )
    assert groups(store, ORG) == groups(store) == ["a", "b", "c"]


def test_among_many_names_three_initials_need_a_neighbour(tmp_path):
    store = build(
        tmp_path, record("a", entity("Corvale Bar Association", ORG)), record("b", entity("CBA", ORG))
    )
    add(store, record("c", *(entity(f"Corvale Boat {word}", ORG) for word in ("Works", "Yard"))))
    assert groups(store, ORG)[:2] == ["a", "b"]
    add(store, record("d", fact("Mira Talven", "worked for", "Corvale Bar Association")))
    add(store, record("b", fact("Mira Talven", "founded", "CBA")))
    assert groups(store, ORG)[0] == "abd"
    add(store, record("b", entity("CBA", ORG)))
    with store.writer() as writer:
        writer.remove(["c"])
    assert groups(store, ORG) == ["abd"]


def test_a_father_is_not_his_son_with_a_middle_name(tmp_path):
    family = record("a", fact("Jon Quill Arvel", "father", "Jon Arvel"))
    store = build(tmp_path, family, record("b", entity("Jon Arvel")), record("c", entity("Jon Q. Arvel")))
    assert groups(store) == ["ab", "ac"]


@pytest.mark.parametrize(("home", "expected"), [("湘乡", ["abc"]), ("绍兴", ["ac", "b"])])
def test_surname_and_courtesy_name(tmp_path, home, expected):
    store = build(
        tmp_path,
        record(
            "a", fact("陈慎之", "ALIAS", "伯言"), fact("陈慎之", "NATIVE_OF", "湖南湘乡"), entity("陈慎之")
        ),
        record("b", fact("陈伯言", "NATIVE_OF", home)),
        record("c", entity("陳慎之")),
    )
    assert groups(store) == expected
    assert "伯言" in node(store, "陈慎之").aliases


def test_events_of_one_name_are_told_apart_by_date(tmp_path):
    years = {"a": "1911", "b": "1927", "c": "1911年4月"}
    records = [
        record(name, fact(name * 3, "PARTICIPATED_IN", "广州起义", at=year)) for name, year in years.items()
    ]
    assert groups(build(tmp_path, *records), "Event") == ["ac", "b"]


@pytest.mark.parametrize(
    ("relation", "name", "nodes"),
    [
        ("HELD_POSITION", "连长", 2),
        ("HELD_POSITION", "副总司令", 2),
        ("HELD_POSITION", "mayor", 2),
        ("HELD_POSITION", "Minister of Finance", 2),
        ("ACHIEVED", "crossed the Corvale Pass", 2),
        ("HELD_POSITION", "Mayor of Corvale", 1),
        ("HELD_POSITION", "两江总督", 1),
    ],
)
def test_a_bare_title_or_a_deed_links_no_strangers(tmp_path, relation, name, nodes):
    both = record("a", fact("Mira Talven", relation, name), fact("Jon Arvel", relation, name))
    store = build(tmp_path, both, record("b", fact("Mira Talven", relation, name)))
    with store.snapshot() as snapshot:
        assert len(snapshot.find(name)) == nodes
    assert [found[-1] for found in facts(store)] == ["a", "ab"]


def test_each_country_has_its_own_senate(tmp_path):
    store = build(
        tmp_path,
        record("a", entity("Senate", ORG), fact("Senate", "located in", "France")),
        record("b", entity("Senate", ORG), fact("Senate", "located in", "Italy")),
        record("c", entity("French Senate", ORG)),
        record("d", entity("Senate", ORG), entity("Italy", "Place")),
    )
    assert groups(store, ORG) == ["ac", "bd"]


def test_towns_of_one_name_in_two_countries(tmp_path):
    def town(document, country, **time):
        return record(document, entity("Corvale", "Place"), fact("Corvale", "country", country, **time))

    store = build(
        tmp_path, town("a", "England"), town("b", "United Kingdom"), town("c", "France", until="1500")
    )
    assert node(store, "Corvale").type == "Place"
    add(store, town("d", "Canada"), record("e", entity("Corvale", "Place"), entity("Canadian", "Place")))
    assert {"ab", "de"} <= set(groups(store, "Place"))
    with store.snapshot() as snapshot:
        assert len(snapshot.find("Corvale")) == 3


def test_a_nationality_is_its_country(tmp_path):
    store = build(tmp_path, record("a", fact("Mira Talven", "nationality", "American")))
    assert facts(store) == [("Mira Talven", "CITIZEN_OF", "United States", None, "a")]
    add(
        store,
        record(
            "b", fact("Mira Talven", "citizen of", "the United States"), fact("American", "country", "USA")
        ),
    )
    assert [found[1::3] for found in facts(store, "CITIZEN_OF")] == [("CITIZEN_OF", "ab")]


def test_one_word_as_a_person_and_a_place(tmp_path):
    store = build(
        tmp_path, record("a", fact("Corvale", "born in", "Corvale")), record("b", entity("Corvale", "Thing"))
    )
    assert (groups(store), groups(store, "Place"), groups(store, "Thing")) == (["a"], ["a"], ["b"])


def test_ids_outlast_new_mentions_and_other_ids_resolve(tmp_path):
    pen_name = node(build(tmp_path / "other", record("a", entity("Adelaide Quill"))), "Adelaide Quill").id
    store = build(tmp_path / "kg", record("a", entity("Mira J. Talven", "Person", "Talven")))
    before = node(store, "Mira J. Talven").id
    add(
        store,
        record("b", entity("Mira Talven", "Person", "Adelaide Quill")),
        record("c", entity("Adelaide Quill")),
    )
    add(store, record("d", entity("Jon Talven", "Person", "Talven")))
    assert node(store, pen_name).id == before
    assert node(store, before).other_ids == (pen_name,)  # and not that of Talven, whom two people are


def extracted(folder, **extractions):
    store = Store(folder, create=True)
    with store.writer() as writer:
        writer.add([(Document(name, name * 99), found) for name, found in extractions.items()], "model")
    return store


def referent(name, type, *others):
    return Referent(name, type, tuple(Mention(text, i, i + 1) for i, text in enumerate((name, *others))))


def test_a_surname_that_the_model_left_apart_joins_within_its_document(tmp_path):
    people = (referent("Mira Talven", "Person"), referent("Dr. Talven", "Person"))
    assert node(extracted(tmp_path, a=Extraction(people)), "Dr. Talven").name == "Mira Talven"


def test_a_slip_of_the_models_coreference_merges_nothing(tmp_path):
    store = extracted(
        tmp_path,
        a=Extraction(
            (referent("Orbix Press", ORG, "Arvel Press"), referent("Corvale City", "Place", "Corvale"))
        ),
        b=Extraction((referent("Arvel Press", ORG), referent("Corvale", "Place"))),
    )
    assert groups(store, ORG) == groups(store, "Place") == ["a", "b"]


def test_a_thing_takes_its_type_from_its_relations(tmp_path):
    things = (referent("Salt Roads", "Thing"), referent("Mira Talven", "Person"), referent("Quill", "Thing"))
    store = extracted(tmp_path, a=Extraction(things, (Statement(0, "P50", 1),)))
    assert [node(store, name).type for name in ("Salt Roads", "Quill")] == ["Work", "Thing"]


def test_a_name_in_every_document_is_aligned_once(tmp_path):
    """SQLite's count of steps stands in for time."""

    def steps_to_add_one(size):
        def visit(number):
            return record(
                f"d{number}",
                fact(f"Mira Talven{number}", "worked for", "Orbix"),
                fact("Orbix", "country", "France"),
            )

        store = build(tmp_path / str(size), *map(visit, range(size)))
        steps = []
        with store.writer() as writer:
            writer._db.set_progress_handler(lambda: steps.append(1), 10)
            writer.add([(document_from(visit(-1)), None)], None)
        return len(steps)

    assert steps_to_add_one(500) < 1.2 * steps_to_add_one(50)
