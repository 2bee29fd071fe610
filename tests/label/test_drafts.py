"""Drafts of plain texts, samples, and Alpaca files."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from kgbuilder import Graph
from kgbuilder.label import label
from kgbuilder.label.sampling import drawing_order
from tests.manual import blocks
from tests.toy import Toy, text_number
from tests.train.tiny import saved

JOINED = {"subject": "Mira Talven", "relation": "WORKED_FOR", "object": "Orbix", "from": "1991"}
ENTITIES = [{"name": "Mira Talven", "type": "Person"}, {"name": "Orbix", "type": "Organization"}]
TEXT = "Mira Talven joined Orbix in 1991."


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.fixture
def toy(toy, monkeypatch):
    monkeypatch.setattr("kgbuilder.label.choose_extractor", lambda name: toy)
    return toy


def test_a_draft_keeps_the_record_and_leaves_finished_ones_alone(cli, toy):
    finished = {"text": "Jon Arvel joined Halcor in 1920.", "facts": [], "checked": True}
    plain = {"id": "a", "body": TEXT, "date": "1999", "era": "late"}
    ran = cli(
        "label", saved(Path("texts.jsonl"), plain, finished, {"text": "RAISE"}), "--out", "drafts.jsonl"
    )
    assert ran.status == 3
    assert "Drafted 1 fact in 1 document." in ran.err
    assert "cannot cope" in ran.err
    draft = {"id": "a", "date": "1999", "text": TEXT, "era": "late", "entities": ENTITIES, "facts": [JOINED]}
    assert lines("drafts.jsonl") == [draft, finished]


def test_drafts_of_the_bundled_extractor_build_the_graph_that_it_would():
    Path("curie.txt").write_text(
        "Marie Curie (7 November 1867 – 4 July 1934) was a physicist. She married Pierre Curie in 1895, "
        "and worked at the University of Paris from 1906."
    )
    label("curie.txt", "drafts.jsonl")
    edges = "MATCH (a)-[r]->(b) RETURN a.name, a.birth_date, type(r), b.name, r.time"
    rows = []
    for graph, source in ((Graph("found"), "curie.txt"), (Graph("drafted"), "drafts.jsonl")):
        graph.build(source)
        rows.append({tuple(row.values()) for row in graph.query(edges)})
    assert rows[0] == rows[1]
    assert ("Marie Curie", "1867-11-07", "WORKED_FOR", "University of Paris") in {row[:4] for row in rows[1]}


def test_the_manuals_example(toy, capsys):
    Path("biographies").mkdir()
    for number in range(3):
        Path(f"biographies/{number}.txt").write_text(text_number(number))
    exec(*blocks("labelling.md", "python"), {})
    assert capsys.readouterr().out == "2 2 []\n"


def test_only_the_sample_is_extracted(tmp_path):
    records = [{"text": text_number(n), "era": "Qing" if n < 4 else "Republic"} for n in range(20)]
    data, toy = saved(Path("texts.jsonl"), *records), Toy(tmp_path / "toy")
    label(data, "five.jsonl", extractor=toy, sample=5, by="era")
    assert Counter(record["era"] for record in lines("five.jsonl")) == {"Qing": 1, "Republic": 4}
    assert len(toy.texts()) == 5
    label(data, "ten.jsonl", extractor=toy, sample=10, by="era")
    assert all(record in lines("ten.jsonl") for record in lines("five.jsonl"))


def test_a_sample_of_labelled_records_has_the_rare_relation():
    records = [{"text": text_number(n), "facts": [["a", "founded" if n else "won", "b"]]} for n in range(50)]
    label(saved(Path("labelled.jsonl"), *records), "sample.jsonl", sample=2)
    assert lines("sample.jsonl")[0] == records[0]


@pytest.mark.parametrize("seed", range(20))
def test_any_sample_covers_the_strata_in_proportion(seed):
    random = Random(seed)
    strata = random.choices("abcd", [random.random() for _ in range(4)], k=random.randint(1, 200))
    order, sizes = drawing_order(strata, seed), Counter(strata)
    assert sorted(order) == list(range(len(strata)))
    for size in range(len(sizes), len(strata)):
        drawn = Counter(strata[number] for number in order[:size])
        assert drawn.keys() == sizes.keys()
        assert all(-len(sizes) < drawn[key] - size * sizes[key] / len(strata) <= 1 for key in sizes)


@pytest.mark.parametrize(("task", "answer"), [("quadruples", "Orbix"), ("profile", '"1954"')])
def test_alpaca_holds_the_prompts_and_answers_of_training(cli, task, answer):
    facts = [JOINED, ["Mira Talven", "birth date", "1954"]]
    record = {"text": f"{TEXT} She was born in 1954.", "entities": ENTITIES, "facts": facts}
    ran = cli("label", saved(Path("labelled.jsonl"), record), "--out", "lives.json", "--alpaca", task)
    assert '{"lives": {"file_name": "lives.json"}}' in ran.err
    [lesson] = json.loads(Path("lives.json").read_text())
    assert list(lesson) == ["instruction", "input", "output"]
    assert record["text"] in lesson["input"]
    assert answer in lesson["output"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "texts.jsonl"], "exists: name another file"),
        (["--out", "."], "is a folder"),
        (["--sample", "2"], "has only 1"),
        (["--sample", "1", "--by", "era"], "no record has 'era'"),
        (["--by", "length"], "give --sample too"),
        (["--judge", "nli:a"], "give --judge twice"),
        (["--judge", "nli:a", "--judge", "nli:b"], "--judge dates the facts of a DocRED file"),
        (["--thresholds", "80", "90"], "at most 1"),
    ],
)
def test_wrong_usage_changes_nothing(cli, options, message):
    data = saved(Path("texts.jsonl"), {"text": TEXT})
    ran = cli("label", data, "--out", "drafts.jsonl", *options)
    assert ran.status == 2
    assert message in ran.err
    assert (list(Path().iterdir()), lines(data)) == ([data], [{"text": TEXT}])
