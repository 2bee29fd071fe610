import json
import os
import stat
import threading

import pytest

from kgbuilder.emit.files import FORMATS
from kgbuilder.emit.files.atomic import whole_file, whole_folder
from kgbuilder.errors import KgbuilderError, UsageError
from tests.small_world import RECORDS, SENTENCE, SOURCE, fact, graph_of, small_world

DATA_FORMATS = [name for name in FORMATS if name not in ("ontology", "shapes")]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("world"))


def exported(graph, path, format=None, **options):
    graph.export(path, format, **options)
    return b"".join(map(type(path).read_bytes, sorted(path.iterdir()) if path.is_dir() else [path])).decode()


def test_jsonl_keeps_the_contract(tmp_path):
    record = {
        "id": "talven",
        "text": SENTENCE,
        "facts": [fact("Mira Talven", "worked for", "Orbix", from_="1991")],
    }
    text = exported(graph_of(tmp_path / "kg", record), tmp_path / "out.jsonl")
    *entities, edge = map(json.loads, text.splitlines())
    by_name = {entity["name"]: entity for entity in entities}
    assert by_name["Mira Talven"] == {
        "kind": "entity",
        "id": edge["subject"],
        "type": "Person",
        "name": "Mira Talven",
        "aliases": [],
        "mentions": [{"document": "talven", "text": "Mira Talven", "start": 0, "end": 11}],
    }
    assert edge == {
        "kind": "fact",
        "id": edge["id"],
        "subject": edge["subject"],
        "relation": "WORKED_FOR",
        "object": by_name["Orbix"]["id"],
        "value": None,
        "time": "1991/",
        "wikidata": ["P108"],
        "roles": [],
        "confidence": 1.0,
        "evidence": [{"document": "talven", "text": SENTENCE, "start": 0, "end": 33, "time_text": "1991"}],
    }


def test_jsonl_is_sorted_and_adds_keys_only_where_they_say_something(world, tmp_path):
    lines = [json.loads(line) for line in exported(world, tmp_path / "out.jsonl").splitlines()]
    order = [(line["kind"], line["id"]) for line in lines]
    assert order == sorted(set(order))
    [mira] = [line for line in lines if line.get("name") == "Mira Talven"]
    assert (mira["same_as"], mira["sources"]) == (["urn:isni:0001"], {"talven": SOURCE})
    assert {line["value"] for line in lines if line.get("conflict")} == {"1954-07-14", "1955"}


def test_jsonl_has_no_line_break_of_any_kind_inside_a_line(tmp_path):
    record = {"id": "a\u2028b\x85c", "facts": [fact("Mira Talven", "worked for", "Orbix")]}
    lines = exported(graph_of(tmp_path / "kg", record), tmp_path / "out.jsonl").splitlines()
    assert json.loads(lines[-1])["evidence"][0]["document"] == record["id"]


def test_equal_graphs_give_equal_bytes(world, tmp_path):
    other = small_world(tmp_path / "kg", RECORDS[::-1])
    for format in ("jsonl", "ttl", "nt", "nq", "jsonld", "quadruples", "tem-docred", "ontology", "shapes"):
        assert exported(world, tmp_path / "one", format) == exported(other, tmp_path / "other", format)


@pytest.mark.parametrize("format", DATA_FORMATS)
def test_every_format_carries_sources_and_years_bc_and_heeds_the_confidence(world, tmp_path, format):
    whole = exported(world, tmp_path / "whole", format)
    assert all(words in whole for words in ("A Life of Talven", "Ida Brun", "-0043", "2005/"))
    sure = exported(world, tmp_path / "sure", format, min_confidence=0.5)
    assert "1991/" in sure
    assert "2005/" not in sure


@pytest.mark.parametrize("format", [name for name in DATA_FORMATS if name != "tem-docred"])
def test_no_quotes_leaves_out_every_sentence(world, tmp_path, format):
    text = exported(world, tmp_path / "out", format, quotes=False)
    assert "Orbix" in text
    assert not any(words in text for words in ("joined Orbix", "was born in", "著有"))


@pytest.mark.parametrize(
    ("name", "format", "options", "message"),
    [
        ("out.xyz", None, {}, "tells no format.*quadruples"),
        ("out.json", None, {}, "tells no format"),
        ("out.ttl", "rdfxml", {}, "unknown format 'rdfxml'"),
        ("out.ttl", None, {"base_iri": "my graph"}, "base IRI"),
        ("out.ttl", None, {"min_confidence": 80}, "from 0 to 1"),
        ("out.ttl", None, {"tem_docred_names": True}, "quadruples"),
        ("out.json", "tem-docred", {"quotes": False}, "whole text"),
    ],
)
def test_wrong_usage_is_named_and_writes_nothing(world, tmp_path, name, format, options, message):
    with pytest.raises(UsageError, match=message):
        world.export(tmp_path / name, format, **options)
    assert not list(tmp_path.iterdir())


def test_the_name_of_a_format_wins_over_the_extension(world, tmp_path):
    assert exported(world, tmp_path / "out.jsonl", "Turtle") == exported(world, tmp_path / "new" / "OUT.TTL")


def test_neither_a_corpus_nor_the_graph_is_overwritten(tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(json.dumps(RECORDS[1]))
    graph = graph_of(tmp_path / "kg", corpus)
    for path, cause in (
        (corpus, "were read from it"),
        (graph.directory / "graph.sqlite", "part of the graph"),
    ):
        before = path.read_bytes()
        with pytest.raises(KgbuilderError, match=cause):
            graph.export(path, "jsonl")
        assert path.read_bytes() == before


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out"
    path.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as stream:
        stream.write("half")
        stream.flush()
        assert path.read_text() == "earlier"
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_a_link_and_a_private_mode_survive(tmp_path):
    path, link = tmp_path / "out", tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with whole_file(link) as stream:
        stream.write("new")
    assert (link.is_symlink(), path.read_text(), stat.S_IMODE(path.stat().st_mode)) == (True, "new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    with whole_file(pipe) as stream:
        stream.write("through")
    reader.join(30)
    assert (received, pipe.is_fifo()) == (["through"], True)


def test_a_dash_is_standard_output(world, tmp_path, capfd):
    world.export("-", "jsonl")
    assert capfd.readouterr().out == exported(world, tmp_path / "out.jsonl")


def test_a_path_that_cannot_be_written_is_named(world, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(KgbuilderError, match="it is a folder"):
        world.export(tmp_path, "jsonl")
    with pytest.raises(KgbuilderError, match=r"cannot write .*out\.ttl"):
        world.export(tmp_path / "file" / "out.ttl")


def test_a_folder_is_replaced_whole_and_only_if_an_export_wrote_it(tmp_path):
    folder = tmp_path / "out"
    for name in ("first.csv", "second.csv"):
        with whole_folder(folder, ["*.csv"]) as draft:
            (draft / name).touch()
    with pytest.raises(ZeroDivisionError), whole_folder(folder, ["*.csv"]) as draft:
        (draft / "third.csv").write_text(str(1 / 0))
    (folder / "thesis.docx").touch()
    with pytest.raises(KgbuilderError, match=r"thesis\.docx"), whole_folder(folder, ["*.csv"]):
        pass
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out", "second.csv", "thesis.docx"]


def test_graph_documents_hold_what_each_document_states(world):
    documents = {each.source.id: each for each in world.to_graph_documents(min_confidence=0.5)}
    talven = documents["talven"]
    assert talven.source.page_content.startswith(SENTENCE)
    assert talven.source.metadata == SOURCE | {"n": "[1]", "id": "talven", "date": "1999-06-01"}
    [edge] = [edge for edge in talven.relationships if edge.target.properties["name"] == "Orbix"]
    assert (edge.type, edge.source.type, edge.source.properties["gender"]) == (
        "WORKED_FOR",
        "Person",
        "female",
    )
    assert {"time": "1991/", "year_from": 1991, "evidence": SENTENCE}.items() <= edge.properties.items()
    assert all(edge.source in talven.nodes and edge.target in talven.nodes for edge in talven.relationships)
    assert documents["painter"].nodes[0].id != documents["player"].nodes[0].id
    assert documents["rumour"].relationships == []
    assert "joined Orbix" not in repr(world.to_graph_documents(quotes=False))
