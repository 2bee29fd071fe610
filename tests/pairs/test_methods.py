import json
import re
import shlex
import shutil

import pytest
import torch

from kgbuilder.extract.generative.asking import Reply
from kgbuilder.extract.pairs.carme import Carme, instruction
from kgbuilder.extract.pairs.model import PairModel
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.pairs import PairLabel
from kgbuilder.read.pairs import read_pairs
from kgbuilder.train import train
from kgbuilder.train.pairs.encoder import contrastive_loss
from tests.conftest import ROOT
from tests.pairs.corpus import PATTERNS, pair, write_corpus

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_CAUSAL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("svm", {"features": "counts"}),
        ("bilstm-svm", {"steps": 20}),
        ("pair-encoder", {"base": SMALL_ENCODER, "steps": 25, "contrastive": 0.1}),
    ],
)
def test_a_method_learns_relations_and_directions(training, unseen, tmp_path, method, options):
    assert train(training, tmp_path / "model", method=method, **options).scores["F1"] > 90
    assert {file.suffix for file in (tmp_path / "model").iterdir()} <= {
        ".json",
        ".safetensors",
        ".md",
        ".csv",
        ".svg",
    }
    model = PairModel(tmp_path / "model")
    pairs, labels = zip(*read_pairs(unseen), strict=True)
    found = model.classify(pairs)
    assert sum(label == each.label for label, each in zip(labels, found, strict=True)) >= 22
    assert model.classify(pairs[:1]) == [(found[0].label, pytest.approx(found[0].confidence, abs=0.02))]
    odd = [pair("|| ||"), pair(f"{'x' * 9000} |{'北' * 900}| </s> {'y ' * 9000}|@ #|")]
    assert all(0 < each.confidence <= 1 for each in model.classify(odd))


def test_glove_vectors_travel_with_the_model(cli, tmp_path):
    data = write_corpus(tmp_path / "two.txt", 60, 1, [PATTERNS[0], PATTERNS[5]])
    vectors = tmp_path / "glove.txt"
    options = ["--method", "bilstm-svm", "--vectors", vectors, "--steps", 20, "--out", tmp_path / "model"]
    vectors.write_text("born 1 0 0\nnever 0 1\n")
    assert "line 2 must hold a word and 3 numbers" in cli("train", data, *options).err
    vectors.write_text("4 3\nborn 1 0 0\nNever 0 1 0\n. . . 1 1 1\nsaw 0 0.5 -1e-1\n")
    assert cli("train", data, *options).status == 0
    vectors.unlink()
    assert cli("evaluate", data, "--extractor", tmp_path / "model", "-f", "json").json["accuracy"] == 100


def test_carme_tunes_only_query_and_value_matrices(unseen, tmp_path):
    trained = train(unseen, tmp_path / "m", method="carme", base=SMALL_CAUSAL, steps=6, held_out=0)
    assert trained.curve[-1].loss < trained.curve[0].loss
    config = json.loads((tmp_path / "m/adapter_config.json").read_text())
    assert sorted(config["target_modules"]) == ["q_proj", "v_proj"]
    model = PairModel(tmp_path / "m")
    ((label, confidence),) = model.classify([pair("|Ada Lenn| was born in |Oslo|.")])
    assert label in model.settings.pair_labels
    assert 0 < confidence < 1


def test_carme_untuned_is_told_the_relations(unseen, tmp_path):
    (described := tmp_path / "relations.json").write_text('{"born in": "the place of a birth"}')
    options = {"base": SMALL_CAUSAL, "steps": 0, "descriptions": described, "held_out": 0.05}
    assert "accuracy" in train(unseen, tmp_path / "m", method="carme", **options).scores
    assert not list((tmp_path / "m").glob("*.safetensors"))
    assert "\nborn in: the place of a birth\nworked for\n" in instruction(
        ClassifierSettings.load(tmp_path / "m")
    )


@pytest.mark.parametrize(
    ("answer", "strict", "refined"),
    [
        (" born in\n", "born in", "born in"),
        ("worked for reversed", "worked for(e2,e1)", "worked for(e2,e1)"),
        ("([Ada], place_of_birth, [Oslo])", None, "born in"),
        ("Works For, reversed", None, "worked for(e2,e1)"),
        ("?", None, None),
    ],
)
def test_refinement_takes_the_nearest_label(answer, strict, refined):
    carme = Carme(
        None, ClassifierSettings(classifier="carme", labels=[label for _, label in PATTERNS], margin=9)
    )
    found = [carme.read(Reply(answer), refine=refine).label for refine in (False, True)]
    assert found == [each and PairLabel.parse(each) for each in (strict, refined)]


def test_the_contrastive_loss_prefers_labels_that_cluster():
    features = torch.tensor([[1.0, 0], [1, 0.1], [0, 1], [0.1, 1]])
    clustered, mixed, alone = (
        contrastive_loss(features, torch.tensor(labels))
        for labels in ([0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 2, 3])
    )
    assert alone == 0 < clustered < 0.01 < mixed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("svm --glosses", "--glosses does not apply"),
        ("svm --steps 0", "only carme works without training"),
        ("svm --margin 0", "from 1 to 100"),
        ("pair-encoder --top-k 3", "needs --context"),
        ("pair-encoder --epochs 1 --steps 5", "cannot go with"),
        ("pair-encoder --sparql wikidata", "starts with http"),
    ],
)
def test_wrong_options(cli, unseen, tmp_path, options, message):
    ran = cli("train", unseen, "--out", tmp_path / "model", "--method", *options.split())
    assert (ran.status, message in ran.err, (tmp_path / "model").exists()) == (2, True, False)


def test_marked_pairs_are_not_for_the_encoder(cli, unseen, tmp_path):
    assert "need --method svm" in cli("train", unseen, "--out", tmp_path / "model").err
    assert "give a pair classifier's folder" in cli("evaluate", unseen).err


def test_one_label_is_nothing_to_learn(cli, tmp_path):
    data = write_corpus(tmp_path / "one.txt", 9, 1, PATTERNS[:1])
    assert "a classifier needs two" in cli("train", data, "--method", "svm", "--out", tmp_path / "m").err


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("extractor.json", '{"format_version": 2, "method": "pairs"}', "upgrade kgbuilder"),
        ("classifier.safetensors", "cut", "cannot load the classifier"),
    ],
)
def test_a_folder_that_cannot_be_read(cli, svm, unseen, tmp_path, name, content, message):
    (shutil.copytree(svm, tmp_path / "copy") / name).write_text(content)
    ran = cli("evaluate", unseen, "--extractor", tmp_path / "copy")
    assert (ran.status, message in ran.err) == (1, True)


def test_the_examples_of_the_page(cli, training, unseen, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for file in (training, unseen):
        shutil.copy(file, tmp_path)
    (tmp_path / "notes.txt").write_text("Mira Talven was born in Oslo.")
    page = (ROOT / "docs/pairs.md").read_text(encoding="utf-8")
    commands, script = (re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("sh", "python"))
    ran = [cli(*shlex.split(line)[1:]) for line in commands.splitlines()]
    assert [each.status for each in ran] == [0, 0, 0]
    assert "accuracy 100.0, micro F1 100.0, macro F1 100.0" in ran[1].out
    assert (tmp_path / "confusion.png").read_bytes().startswith(b"\x89PNG")
    exec(script, {})
    assert capsys.readouterr().out == "100.0\nborn in(e2,e1)\n"
