"""`kgbuilder train`, with the encoder method."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.spec import BUNDLED_FOLDER
from kgbuilder.train import train
from kgbuilder.train.encoder.start import MULTILINGUAL_BASE, choose_start
from tests.train.tiny import TEXT, saved

SCHEMA = (
    '[types.Ship]\n[relations.COMMANDED]\nsubject = "Person"\nobject = "Ship"\nsynonyms = ["captain of"]\n'
)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ships.toml").write_text(SCHEMA)
    saved(Path("ships.jsonl"), *(voyage(number) for number in range(6)))


def voyage(number):
    text = f"{TEXT} Jon Arvel commanded the Petrel in {1901 + number}."
    return {"id": number, "text": text, "facts": [["Jon Arvel", "captain of", "Petrel", str(1901 + number)]]}


def test_a_new_relation_is_learnt_beside_the_old_ones(cli, adapter, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("kgbuilder.train.encoder.method._BATCH_TOKENS", {"cpu": 64, "cuda": 64})
    options = "--schema", "ships.toml", "--base", adapter, "--steps", 80, "--rate", 5
    ran = cli("train", "ships.jsonl", "--out", "tuned", "--format", "json", *options)
    assert (ran.json["trained_on"], ran.json["held_out"]) == (5, 1)
    assert (ran.json["scores"]["F1 before training"], ran.json["scores"]["F1"]) == (0, 100)
    assert "loss" in ran.err
    assert "held-out F1 100.0" in ran.err
    assert "| COMMANDED | 5 |" in Path("tuned/README.md").read_text()
    assert json.loads(Path("tuned/adapter_config.json").read_text())["peft_type"] == "LORA"
    *_, last = csv.DictReader(Path("tuned/learning_curve.csv").read_text().splitlines())
    assert (last["step"], last["held_out_f1"]) == ("80", "100.0")
    assert len(ElementTree.parse("tuned/learning_curve.svg").findall("{*}circle")) == 25
    assert not list(Path("tuned").glob(".*"))
    assert {path.stat().st_mode for path in Path("tuned").iterdir()} == {Path("ships.toml").stat().st_mode}

    Path("text.txt").write_text(voyage(20)["text"])
    assert cli("build", "text.txt", "--extractor", "tuned").status == 0
    query = "MATCH (a)-[r:COMMANDED]->(b:Ship) RETURN a.name AS who, b.name AS ship, r.time AS time"
    assert cli("query", query, "-f", "json").json == [{"who": "Jon Arvel", "ship": "Petrel", "time": "1921"}]
    old = "MATCH (a {name: 'Mira Talven'})-[:WORKED_FOR]->(b) RETURN b.name AS name"
    assert cli("query", old, "-f", "json").json == [{"name": "Orbix"}]


def test_the_default_start_is_the_bundled_adapter_and_keeps_its_labels():
    trained = train("ships.jsonl", "tuned", schema="ships.toml", steps=1, held_out=0)
    bundled, tuned = AdapterSettings.load(BUNDLED_FOLDER / "en"), AdapterSettings.load(Path("tuned"))
    assert "bundled adapter en" in trained.summary
    assert tuned.labels[:-1] == bundled.labels
    assert (tuned.labels[-1].name, tuned.labels[-1].timed) == ("COMMANDED", True)
    assert (tuned.properties, tuned.relations) == (bundled.properties, bundled.relations)


def test_the_language_picks_the_start():
    assert choose_start(None, ["zh"]) == choose_start(None, ["en", "zh"]) == BUNDLED_FOLDER / "zh"
    assert choose_start(None, ["fr"]) == MULTILINGUAL_BASE


def test_each_bad_record_is_named_before_any_training(cli, tiny_base):
    bad = [
        "{not json",
        {"id": "unlabelled", "text": "Words."},
        {"id": "textless", "facts": [["a", "founded", "b"]]},
        {"text": "Words.", "facts": [{"subject": "a", "relation": "founded"}]},
        {"id": "signs", "text": "Jon met Ida.", "facts": [["Jon", "???", "Ida"]]},
    ]
    saved(Path("data.jsonl"), voyage(0), *bad)
    options = "--out", "tuned", "--schema", "ships.toml", "--base", tiny_base, "--steps", 1
    ran = cli("train", "data.jsonl", *options)
    assert ran.status == 1
    named = [line.split(":")[0] for line in ran.err.splitlines()[:-1]]
    places = "data.jsonl, line 2", "unlabelled", "textless", "data.jsonl, line 5", "signs"
    assert named == [f"Bad record {place}" for place in places]
    assert not Path("tuned").exists()
    assert cli("train", "data.jsonl", *options, "--skip-bad", "-f", "json").json["trained_on"] == 1


def test_the_same_call_goes_on_and_another_is_refused(adapter):
    def stop(point):
        if point.step == 2:
            with pytest.raises(KgbuilderError, match="another run"):
                train("ships.jsonl", "tuned", **options)
            raise KeyboardInterrupt

    options = {"schema": "ships.toml", "base": adapter, "steps": 4}
    with pytest.raises(KeyboardInterrupt):
        train("ships.jsonl", "tuned", progress=stop, **options)
    assert [path.name for path in Path("tuned").iterdir()] == [".unfinished"]
    with pytest.raises(UsageError, match="differs in seed"):
        train("ships.jsonl", "tuned", seed=1, **options)
    shown = []
    trained = train("ships.jsonl", "tuned", progress=shown.append, **options)
    assert [point.step for point in shown] == [3, 4]
    assert [point.step for point in trained.curve] == [1, 2, 3, 4]

    with pytest.raises(UsageError, match="already holds a trained model"):
        train("ships.jsonl", "tuned", **options)
    Path("other.toml").write_text("refine_labels = false\n[types.Boat]")
    with pytest.raises(UsageError, match="defines COMMANDED"):
        train("ships.jsonl", "next", base="tuned", schema="other.toml")
    again = train("ships.jsonl", "tuned", base="tuned", steps=1, overwrite=True)
    assert "from the adapter tuned" in again.summary
    assert Path("tuned/schema.toml").read_text() == SCHEMA


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "magic"], "unknown method 'magic'"),
        (["--task", "profile"], "--task does not apply to the method encoder"),
        (["--steps", "-1"], "--steps is -1"),
        (["--held-out", "15"], "--held-out is 15"),
        (["--out", "ships.toml"], "is a file"),
        (["--out", "."], "and no trained model"),
    ],
)
def test_wrong_usage_changes_nothing(cli, options, message):
    ran = cli("train", "ships.jsonl", "--out", "tuned", *options)
    assert ran.status == 2
    assert message in ran.err
    assert sorted(path.name for path in Path().iterdir()) == ["ships.jsonl", "ships.toml"]
