"""The bundled adapters, on texts that they were not trained on."""

import json

import pytest

from kgbuilder import Graph
from kgbuilder.evaluation import evaluate
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.encoder.spec import BUNDLED_FOLDER, BUNDLED_LANGUAGES
from kgbuilder.records import Document, Failure, Mention, Referent
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def extractor():
    return choose_extractor().load("cpu", 2)


@pytest.fixture
def facts_in(tmp_path):
    def build(text, **record):
        graph = Graph(tmp_path / "kg")
        assert not graph.build([{"id": "a", "text": text, **record}], workers=0, device="cpu").failures
        with graph.snapshot() as snapshot:
            names = {entity.id: entity.name for entity in snapshot.entities()}
            return {
                (names[fact.subject], fact.relation, names.get(fact.object, fact.value), fact.time)
                for fact in snapshot.facts()
            }

    return build


def untimed(facts):
    return {fact[:3] for fact in facts}


@pytest.mark.parametrize("language", BUNDLED_LANGUAGES)
def test_an_adapter_is_small(language):
    assert sum(file.stat().st_size for file in (BUNDLED_FOLDER / language).iterdir()) < 25e6


def test_joining_opens_a_period(facts_in):
    assert ("Mira Talven", "WORKED_FOR", "Orbix", "1991/") in facts_in("Mira Talven joined Orbix in 1991.")


def test_a_surname_is_a_second_mention(tmp_path):
    graph = Graph(tmp_path / "kg")
    graph.build([{"text": "Mira Talven founded Orbix. Dr. Talven led it."}], workers=0, device="cpu")
    with graph.snapshot() as snapshot:
        [person] = [entity for entity in snapshot.entities() if entity.type == "Person"]
        assert (person.name, len(snapshot.mentions(person.id))) == ("Mira Talven", 2)


def test_a_person_and_a_place_may_share_a_name(facts_in):
    facts = untimed(facts_in("Ms Corvale was born in Corvale."))
    assert ("Corvale", "BORN_IN", "Corvale") in {
        (subject.removeprefix("Ms "), *rest) for subject, *rest in facts
    }


def test_two_spells_are_two_facts(facts_in):
    facts = facts_in("Talven worked at Orbix from 2001 to 2004 and again from 2010 to 2012.")
    assert {time for _, relation, _, time in facts if relation == "WORKED_FOR"} == {"2001/2004", "2010/2012"}


def test_a_relative_time_dates_its_own_fact_alone(facts_in):
    facts = facts_in("Orbix moved to Corvale last year. Talven worked there.", date="1999-06-01")
    assert ("Orbix", "LOCATED_IN", "Corvale", "1998/") in facts
    assert not any(time for subject, _, _, time in facts if subject == "Talven")


@pytest.mark.parametrize(
    "text",
    [
        "Talven read an article about Orbix.",
        "Talven never worked for Orbix.",
        "Mira Talven will join Orbix next year.",
        "周慎之从未在北岭公司任职。",
    ],
)
def test_mentions_denials_and_plans_are_not_facts(facts_in, text):
    assert not {relation for _, relation, _, _ in facts_in(text)} & {"WORKED_FOR", "FOUNDED", "MEMBER_OF"}


def test_a_chinese_biography(facts_in):
    facts = facts_in("周慎之（1850年－1921年），字伯言，湖南湘乡人。师从王闿运，1898年任长沙知府。")
    assert facts >= {
        ("周慎之", "BIRTH_DATE", "1850", None),
        ("周慎之", "ALIAS", "伯言", None),
        ("周慎之", "NATIVE_OF", "湖南湘乡", None),
        ("周慎之", "HELD_POSITION", "长沙知府", "1898/"),
        ("王闿运", "HAS_STUDENT", "周慎之", None),
    }


def test_a_pronoun_far_into_a_text_finds_its_person(facts_in):
    filler = "The winters were long, and the roads were often closed for weeks on end. " * 90
    facts = facts_in(f"Mira Talven was a Danish chemist. {filler}She graduated from Leiden University.")
    assert ("Mira Talven", "EDUCATED_AT", "Leiden University") in untimed(facts)


def test_the_only_fact_is_found_at_the_end_of_20000_words(extractor):
    text = (
        "It was a long and a dull day, as the day before it had been. " * 1340 + "Jon Arvel was born in Lyon."
    )
    [found] = extractor.extract([Document("a", text)])
    assert {text[slice(*each.passage)] for each in found.statements} == {"Jon Arvel was born in Lyon."}
    assert all(text[m.start : m.end] == m.text for referent in found.referents for m in referent.mentions)


def test_given_entities_are_kept_as_they_are(extractor):
    given = (
        Referent("M. Talven", "Person", (Mention("Mira Talven", 0, 11),), ("https://example.org/talven",)),
        Referent("Lyon", "Place", (Mention("Lyon", 24, 28),)),
    )
    [found] = extractor.extract([Document("a", "Mira Talven was born in Lyon.", entities=given)])
    assert found.referents == given
    assert (0, "BORN_IN", 1) in {(each.subject, each.label, each.object) for each in found.statements}


def test_each_document_goes_by_its_language_whatever_its_neighbours(extractor):
    texts = [
        "Jon Arvel was born in Lyon.",
        "Il est né à Lyon et a étudié à Paris.",
        "周慎之生于长沙。",
        "…",
        " ",
    ]
    documents = [Document(str(number), text) for number, text in enumerate(texts)]
    together = extractor.extract(documents)
    assert together == [extractor.extract([document])[0] for document in documents]
    assert [isinstance(each, Failure) for each in together] == [False, True, False, False, False]
    assert "language (fr) is not supported" in together[1].reason


def test_evaluate_scores_a_biography(cli, tmp_path):
    biography = (ROOT / "training/data/en-test-long.jsonl").read_text(encoding="utf-8").splitlines()[0]
    (tmp_path / "one.jsonl").write_text(biography, encoding="utf-8")
    result = cli("evaluate", tmp_path / "one.jsonl", "--format", "json").json
    assert 0.8 * len(json.loads(biography)["facts"]) < result["labelled"]
    assert result["f1"] > 40
    assert set(result["profiles"]["weighted"]) == {"equal", "importance", "random-1"}


def test_evaluate_takes_given_entities():
    assert evaluate(ROOT / "training/data/en-test-people.jsonl", given_entities=True).overall.f1 > 40


def test_a_birth_name_does_not_replace_the_usual_one(extractor):
    text = (ROOT / "ingest/sample/marie-curie.txt").read_text(encoding="utf-8")
    [found] = extractor.extract([Document("a", text)])
    assert next(each.name for each in found.referents if each.type == "Person") == "Marie Curie"
