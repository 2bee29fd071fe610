"""What the starting adapter adds to a user's labels, and the calibration of the taught ones."""

import json

import pytest
from scipy.special import expit, logit

from kgbuilder.extract.encoder.adapter import AdapterSettings, Calibration
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.torch_runtime import TorchRuntime
from kgbuilder.read.facts import Claim
from kgbuilder.schema import Schema, load_schema
from kgbuilder.train.encoder.examples import Coverage, Example
from kgbuilder.train.encoder.held_out import Verdicts
from kgbuilder.train.encoder.locating import add_claims
from kgbuilder.train.encoder.scoring import Scorer
from kgbuilder.train.encoder.start import with_labels
from kgbuilder.train.encoder.teaching import Teacher
from tests.train.tiny import TEXT, example


@pytest.fixture
def parts(adapter):
    settings = AdapterSettings.load(adapter)
    return Network.load(adapter, settings).eval(), settings, load_tokenizer(settings.base)


@pytest.fixture
def teacher(parts):
    network, settings, tokenizer = parts
    return Teacher(settings, tokenizer, TorchRuntime(network), load_schema())


def founding(*covered):
    made = Example("talven", TEXT, Coverage(labels=frozenset({"FOUNDED", *covered})))
    add_claims(made, [Claim("Mira Talven", "founded", "Orbix")], load_schema())
    return made


def test_the_adapter_fills_in_only_what_the_user_does_not_cover(teacher):
    def taught(labelled):
        return {f.label for f in teacher.completed(labelled, teacher.read(labelled)).facts if f.chance > 0.5}

    assert taught(founding()) == {"FOUNDED", "WORKED_FOR", "HELD_POSITION", "BIRTH_DATE"}
    assert taught(founding("WORKED_FOR")) == {"FOUNDED", "HELD_POSITION", "BIRTH_DATE"}


def test_a_label_that_is_mostly_left_out_is_noticed(teacher):
    whole, lacking = ((each, teacher.read(each)) for each in (example(), founding("WORKED_FOR")))
    assert teacher.seldom_listed([whole] * 4 + [lacking] * 8) == {"WORKED_FOR"}
    assert not teacher.seldom_listed([whole] * 10 + [lacking] * 2)


def test_a_schema_of_ones_own_keeps_only_the_outputs_that_it_knows(parts):
    network, settings, _ = parts
    row = network.relations.score.weight[
        [label.name for label in settings.labels].index("WORKED_FOR")
    ].clone()
    schema = Schema([{"relations": {"EMPLOYED_BY": {"synonyms": ["worked for"]}}}])
    [label] = with_labels(network, settings, [], schema).labels
    assert (label.name, label.relation) == ("WORKED_FOR", "EMPLOYED_BY")
    assert network.relations.score.weight.tolist() == [row.tolist()]


def test_calibration_makes_a_confidence_the_share_that_is_right():
    verdicts = Verdicts()
    verdicts.found = [(0.5, n < 20) for n in range(100)] + [(0.99, n < 70) for n in range(100)]
    verdicts.labelled = 100
    fit = verdicts.calibration()
    assert expit(fit.bias + fit.scale * logit([0.5, 0.99])) == pytest.approx([0.2, 0.7], abs=0.01)


def test_only_the_taught_labels_are_calibrated_and_saved_so(parts, adapter, tmp_path):
    held_out = [example()] * 20
    scores, settings = Scorer(*parts, complete={"WORKED_FOR"}, dated_only=False).scores(
        held_out, calibrate=True
    )
    assert scores["recall"] == 100
    assert [label.name for label in settings.labels if label.calibration] == ["WORKED_FOR"]
    assert settings.relations == Calibration()
    settings.save(tmp_path)
    assert AdapterSettings.load(tmp_path) == settings
    versions = [json.loads((f / "extractor.json").read_text())["format_version"] for f in (adapter, tmp_path)]
    assert versions == [1, 2]
