"""How a user's records become what the encoder learns from."""

import json
from random import Random

import pytest

from kgbuilder.extract.encoder.network import load_tokenizer
from kgbuilder.extract.encoder.spans import Kind
from kgbuilder.extract.encoder.windows import TokenizedText
from kgbuilder.schema import load_schema
from kgbuilder.train.data import split
from kgbuilder.train.encoder.batches import window_of
from kgbuilder.train.encoder.pieces import pieces_of
from kgbuilder.train.encoder.records import read_examples
from kgbuilder.train.job import Job
from tests.manual import blocks
from tests.train.tiny import saved


@pytest.fixture
def read(tmp_path):
    def read(*records):
        data = saved(tmp_path / "data.jsonl", *records)
        return read_examples(Job(method="encoder", data=(data,), out=tmp_path, schema=load_schema()))

    return read


def in_words(example):
    return {
        (
            example.names(fact.subject)[0],
            fact.label,
            example.names(fact.object)[0],
            *(f"{role} {example.text[slice(*place)]}" for place, role in fact.times or ()),
        )
        for fact in example.facts
    }


def test_labels_and_times_are_read_as_a_build_reads_them(read):
    text = "Talven, born on 14 July 1954 to Jon Arvel, studied under Ida Brenn from March 1975."
    facts = [
        ["Mira Talven", "born in", "1954-07-14"],
        ["Mira Talven", "father", "Jon Arvel"],
        {"subject": "Mira Talven", "relation": "teacher", "object": "Ida Brenn", "from": "1975-03"},
        ["Mira Talven", "gender", "F"],
    ]
    entities = [{"name": "Mira Talven", "type": "PER", "aliases": ["Talven"]}]
    [example] = read({"text": text, "about": "Mira Talven", "entities": entities, "facts": facts}).examples
    assert in_words(example) == {
        ("Talven", "BIRTH_DATE", "14 July 1954"),
        ("Talven", "P22", "Jon Arvel"),
        ("Ida Brenn", "HAS_STUDENT", "Talven", "since March 1975"),
        ("Talven", "GENDER=female", "Talven"),
    }
    assert example.names(example.about) == ["Talven"]
    assert not example.coverage.labels
    assert example.coverage.about_labels == {"BIRTH_DATE", "P22", "HAS_STUDENT", "GENDER"}


def test_the_manuals_record(tmp_path):
    data = saved(tmp_path / "lives.jsonl", json.loads(*blocks("training.md", "json")))
    (schema := tmp_path / "ships.toml").write_text(*blocks("training.md", "toml"))
    job = Job(method="encoder", data=(data,), out=tmp_path, schema=load_schema(schema))
    assert in_words(*read_examples(job).examples) == {("Jon Arvel", "COMMANDED", "Petrel", "since May 1921")}


def test_a_fact_that_cannot_be_placed_is_named_and_not_taught_as_false(read, caplog):
    first, second = read(
        {"id": "a", "text": "Talven joined Orbix.", "facts": [["Talven", "worked for", "ORBIX"]]},
        {"id": "b", "text": "Brenn joined Halcor.", "facts": [["Brenn", "worked for", "Halcor Ltd"]]},
    ).examples
    assert "b: <Brenn, WORKED_FOR, Halcor Ltd> is left out" in caplog.text
    assert (first.coverage.labels, second.coverage.labels) == ({"WORKED_FOR"}, set())
    assert first.facts[0].times is None  # the data has no times, which says nothing of them


def docred(labels):
    words = ["Talven", "was", "born", "in", "Corvale", "in", "1954"]
    vertices = [(0, "PER"), (4, "LOC"), (6, "TIME")]
    mentions = [[{"name": words[at], "pos": [at, at + 1], "sent_id": 0, "type": t}] for at, t in vertices]
    return {"title": "Talven", "sents": [words], "vertexSet": mentions, "labels": labels}


def test_docred_keeps_its_properties(read):
    data = read(docred([{"h": 0, "t": 1, "r": "P19"}, {"h": 0, "t": 2, "r": "P569"}]))
    assert in_words(data.examples[0]) == {("Talven", "P19", "Corvale"), ("Talven", "P569", "1954")}
    assert [entity.kind for entity in data.examples[0].entities] == [Kind.PERSON, Kind.PLACE, Kind.TIME]
    assert not data.dated_only


def test_tem_docred_lists_only_dated_facts(read):
    data = read(docred([{"h": 0, "t": 1, "r": "T3", "relation": "born in", "time": 2}]))
    assert in_words(data.examples[0]) == {("Talven", "P19", "Corvale", "at 1954")}
    assert data.dated_only


def test_a_long_biography_is_learnt_to_its_end(read, tiny_base):
    text = (
        "Mira Talven was a chemist. " + "The weather was mild that year. " * 150 + "She joined Orbix in 1991."
    )
    facts = [["Mira Talven", "occupation", "chemist"], ["Mira Talven", "worked for", "Orbix", "1991"]]
    [example] = read({"text": text, "about": "Mira Talven", "facts": facts}).examples
    tokenizer = load_tokenizer(str(tiny_base))
    first, *_, last = pieces_of(example, tokenizer)
    assert in_words(first) == {("Mira Talven", "OCCUPATION", "chemist")}
    assert in_words(last) == {("Mira Talven", "WORKED_FOR", "Orbix", "at 1991")}
    window = window_of(last, TokenizedText(tokenizer, last.text))
    assert window.topic == "Mira Talven"
    assert last.text[window.starts[window.body] : window.ends[-2]].startswith("The weather")
    assert window.ends[-2] == len(last.text)


@pytest.mark.parametrize("seed", range(20))
def test_the_split_parts_no_copies_and_ignores_the_order(seed, tmp_path):
    random = Random(seed)
    texts = [str(random.randrange(30)) for _ in range(random.randint(1, 60))]
    job = Job(method="encoder", data=(), out=tmp_path, schema=load_schema(), seed=seed)
    training, held_out = split(texts, job, str)
    assert sorted(training + held_out) == sorted(texts)
    assert training
    assert bool(held_out) == (len(set(texts)) > 1)
    assert set(training).isdisjoint(held_out)
    assert set(split(texts[::-1], job, str)[1]) == set(held_out)
