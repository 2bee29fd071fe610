import json

import pytest

from kgbuilder import Graph, KgbuilderError
from kgbuilder.evaluate.matching import Score, Triple, counted_once, hold_each_other, judge, names_of
from kgbuilder.evaluate.report import score_graph
from kgbuilder.evaluate.seen import hashes_of
from kgbuilder.evaluation import evaluate
from kgbuilder.read import document_from
from kgbuilder.schema import load_schema

TEXT = "Mira Talven joined Orbix in 1991. Orbix is in Corvale. Jon Arvel taught her and was born in Lyon."


def triple(subject, label, target):
    return Triple(names_of(subject.split("|")), label, names_of(target.split("|")))


def record(*facts, **more):
    keys = ("subject", "relation", "object", "at")
    return {"id": "a", "text": TEXT, "facts": [dict(zip(keys, fact, strict=False)) for fact in facts], **more}


def scored(tmp_path, found, labelled, seen=frozenset()):
    graph = Graph(tmp_path / "kg")
    graph.build([found])
    with graph.snapshot() as snapshot:
        return score_graph(snapshot, [document_from(labelled)], seen).overall


def test_inverse_and_symmetric_facts_count_once():
    facts = [
        triple("a", "P131", "b"),
        triple("b", "P150", "a"),
        triple("c", "P26", "d"),
        triple("d", "P26", "c"),
    ]
    assert [fact.label for fact in counted_once(facts)] == ["P131", "P26"]


def test_a_found_fact_earns_at_most_one_labelled_fact():
    labelled = [triple("Ann", "P27", "American"), triple("Ann", "P27", "United States")]
    assert len(judge([triple("Ann", "P27", "American|United States")], labelled)) == 1


def test_values_match_when_one_holds_the_other_and_is_at_most_twice_as_long():
    assert hold_each_other(names_of(["长沙"]), names_of(["湖南长沙"]))
    assert not hold_each_other(names_of(["长沙"]), names_of(["湖南省长沙"]))


def test_properties_and_ign_f1(tmp_path):
    found = record(
        ("Mira Talven", "P108", "Orbix"), ("Corvale", "P150", "Orbix"), ("Jon Arvel", "P20", "Lyon")
    )
    labelled = record(
        ("Mira Talven", "P108", "Orbix"), ("Orbix", "P131", "Corvale"), ("Jon Arvel", "P19", "Lyon")
    )
    seen = frozenset(hashes_of(triple("Orbix", "P131", "Corvale"), load_schema()))
    score = scored(tmp_path, found, labelled, seen)
    assert score == Score(right=2, found=3, labelled=3, seen_in_training=1)
    assert (round(score.f1, 1), round(score.ign_f1, 1)) == (66.7, 57.1)


@pytest.mark.parametrize(("time", "right"), [("1991", 1), ("1992", 0)])
def test_a_quadruple_needs_its_time(tmp_path, time, right):
    found = record(("Mira Talven", "P108", "Orbix", time), ("Jon Arvel", "P19", "Lyon"))
    labelled = record(("Mira Talven", "worked for", "Orbix", "1991"))
    assert scored(tmp_path, found, labelled) == Score(right=right, found=1, labelled=1)


def test_a_biography_is_scored_on_its_main_person_alone(tmp_path):
    found = record(("Jon Arvel", "student", "Mira Talven"), ("Jon Arvel", "worked_for", "Orbix"))
    labelled = record(
        ("Mira Talven", "teacher", "Jon Arvel"), ("Mira Talven", "worked_for", "Orbix"), about="Mira Talven"
    )
    assert scored(tmp_path, found, labelled) == Score(right=1, found=1, labelled=2)


def test_unlabelled_data_is_refused(tmp_path):
    (tmp_path / "plain.jsonl").write_text(json.dumps({"id": "plain", "text": TEXT}))
    with pytest.raises(KgbuilderError, match="plain cannot be scored"):
        evaluate(tmp_path / "plain.jsonl")
