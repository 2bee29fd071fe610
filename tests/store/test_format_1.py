"""Release 0.1.0 wrote the files in format_1/. Never write them again: add a folder for a new format."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from kgbuilder import Graph
from kgbuilder.store import Store

FIXTURE = Path(__file__).with_name("format_1")


def unpack(folder):
    (folder / "graph.sqlite").write_bytes(gzip.decompress((FIXTURE / "graph.sqlite.gz").read_bytes()))
    shutil.copy(FIXTURE / "corrections.toml", folder)
    return Graph(folder)


@pytest.fixture
def graph(tmp_path):
    return unpack(tmp_path)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_it_opens_whole(graph, tmp_path):
    graph.export(tmp_path / "now.jsonl")
    assert lines(tmp_path / "now.jsonl") == lines(FIXTURE / "export.jsonl")
    with graph.snapshot() as snapshot:
        status = snapshot.status()
        assert snapshot.document("rome").text.startswith("Gaius Verro founded")
        assert len(snapshot.find("Jon Arvel")) == 2
    assert status.counts == (8, 19, 28, 17)
    assert [failure.id for failure in status.failures] == ["record 2"]
    assert sorted(fact.value for fact in status.conflicts) == ["1954-07-14", "1955"]
    assert [correction.action for correction in status.corrections] == ["merge", "reject", "amend"]
    assert not status.lapsed


def test_its_narrower_indexes_serve_until_a_writer_widens_them(graph, tmp_path):
    def read():
        with graph.browse() as browser:
            return browser.snapshot.is_quick_on_hubs(), browser.facts("Orbix"), browser.timeline("Orbix")

    was_quick, *before = read()
    with Store(tmp_path).writer():
        pass
    is_quick, *after = read()
    assert (was_quick, is_quick, before) == (False, True, after)
    test_it_opens_whole(graph, tmp_path)


def test_it_can_be_built_on_corrected_and_removed_from(graph):
    graph.build({"id": "new", "facts": [{"subject": "Ivo Senn", "relation": "birth date", "object": "1960"}]})
    graph.undo("fe3c494cfc")
    graph.remove("rome")
    assert graph.timeline("Ivo Senn")[0]["time"] == "1960"
    assert [row["time"] for row in graph.timeline("Ada Rhee")] == ["/2002"]
    with graph.snapshot() as snapshot:
        assert not snapshot.find("Gaius Verro")
        assert snapshot.find("Mira Talvén-Rhee") == snapshot.find("Mira Talven")
