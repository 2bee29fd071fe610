import json
import pickle
import shutil
from random import Random

import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.encoder.spans import Kind
from kgbuilder.records import Document
from kgbuilder.schema import load_schema
from kgbuilder.train.encoder.filling import filled
from kgbuilder.train.encoder.trainer import train_adapter
from kgbuilder.train.encoder.variation import Variations
from kgbuilder.train.job import Schedule
from tests.train.tiny import TEXT, example


def test_a_trained_adapter_travels_and_gives_back_what_it_was_taught(adapter, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    carried = pickle.dumps(choose_extractor(str(shutil.copytree(adapter, tmp_path / "copy"))))
    shutil.rmtree(tmp_path / "copy")
    [extraction] = pickle.loads(carried).load("cpu", 1).extract([Document("talven", TEXT)])
    names = [referent.name for referent in extraction.referents]
    assert {
        (
            names[s.subject],
            s.label,
            getattr(s.object, "text", None) or names[s.object],
            s.since and s.since.text,
        )
        for s in extraction.statements
    } == {
        ("Mira Talven", "BIRTH_DATE", "1954", None),
        ("Mira Talven", "HELD_POSITION", "director of Orbix", "1991"),
        ("Mira Talven", "WORKED_FOR", "Orbix", "1991"),
    }


def test_training_goes_on_from_an_adapter(adapter, tmp_path):
    lines = []
    options = {
        "schema": load_schema(),
        "languages": ["en"],
        "schedule": Schedule(steps=1),
        "log": lines.append,
    }
    train_adapter(str(adapter), [([example()], 1)], [example()], tmp_path, **options)
    assert "relations 100.0" in lines[-1]


def test_pickled_weights_are_never_loaded(adapter, tmp_path):
    copy = shutil.copytree(adapter, tmp_path / "copy")
    (copy / "adapter_model.safetensors").rename(copy / "adapter_model.bin")
    with pytest.raises(KgbuilderError, match=r"adapter_model\.safetensors"):
        choose_extractor(str(copy))


def test_a_newer_adapter_format_is_refused(adapter, tmp_path):
    settings = shutil.copytree(adapter, tmp_path / "copy") / "extractor.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"format_version": 99}))
    with pytest.raises(KgbuilderError, match="upgrade kgbuilder"):
        choose_extractor(str(settings.parent))


def test_an_unknown_extractor_is_a_usage_error():
    with pytest.raises(UsageError, match="unknown extractor 'nope'"):
        choose_extractor("nope")


def test_variations_keep_spans_on_their_words():
    variations, random = Variations([example()]), Random(0)
    for varied in (variations.vary(example(), random) for _ in range(200)):
        words = {entity.kind: varied.names(number)[0] for number, entity in enumerate(varied.entities)}
        assert (words[Kind.POSITION], words[Kind.ORGANIZATION]) == ("director of Orbix", "Orbix")
        [((start, end), role)] = varied.facts[-1].times
        assert (role, varied.text[:start].split()[-1], varied.text[start:end].isdigit()) == (
            "since",
            "from",
            True,
        )


def test_filling_discounts_what_the_labellers_left_out():
    sparse = example()
    [full] = filled([sparse], [{"talven": {(0, 1, "P17"): 0.8, sparse.facts[0][:3]: 0.6}}])
    assert full.facts[:-1] == sparse.facts
    assert full.facts[-1].label == "P17"
    assert 0.5 < full.facts[-1].chance < 0.8
