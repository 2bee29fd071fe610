"""A corpus that grows, changes and shrinks."""

import sys
from pathlib import Path

import pytest

from kgbuilder import Graph, KgbuilderError
from kgbuilder.store import Store
from tests.end_to_end.corpora import cited, exported, stating, write_records, write_texts

MIRA = "Mira Talven joined Orbix in 1991."
JON = "Jon Arvel joined Quillfeather in 1975."
ADA = "Ada Corvale joined Orbix in 2003."

pytestmark = pytest.mark.usefixtures("toy")


def test_a_folder_becomes_a_graph_that_answers(cli):
    built = cli("build", write_texts("docs", a=MIRA, b=JON))
    assert (built.status, built.out) == (0, "")
    assert "2 extracted" in built.err and "4 entities and 2 facts" in built.err
    assert "kgbuilder query --list" in built.err
    cypher = "MATCH (p:Person)-[r:WORKED_FOR]->(o) RETURN o.name, r.time ORDER BY r.year_from"
    assert cli("query", cypher, "--format", "json").json == [
        {"o.name": "Quillfeather", "r.time": "1975/"},
        {"o.name": "Orbix", "r.time": "1991/"},
    ]
    assert sorted(path.name for path in Path("kg").iterdir()) == ["cache", "graph.sqlite", "lock"]


def test_the_same_file_or_the_same_text_is_extracted_once(cli, toy):
    cli("build", write_texts("docs", a=MIRA, b=MIRA))
    again = cli("build", write_texts("docs", c=MIRA))
    assert "1 already extracted, 2 unchanged" in again.err
    assert toy.texts() == [MIRA] and len(toy.logged("loads")) == 1
    assert cited() == {"Mira Talven": ["docs/a.txt", "docs/b.txt", "docs/c.txt"]}


def test_together_one_by_one_and_in_reverse_give_the_same_bytes():
    write_texts("docs", a=MIRA, b=f"{ADA} {MIRA}")
    Graph("together").build("docs")
    for graph, names in (("forwards", "ab"), ("backwards", "ba")):
        for name in names:
            Graph(graph).build(f"docs/{name}.txt")
        assert exported(graph) == exported("together")


def test_an_edited_document_replaces_its_old_form(cli, toy):
    cli("build", write_texts("docs", a=MIRA, b=JON))
    cli("build", write_texts("docs", a=ADA))
    assert cited() == {"Ada Corvale": ["docs/a.txt"], "Jon Arvel": ["docs/b.txt"]}
    assert sorted(toy.texts()) == sorted([MIRA, JON, ADA])


def test_an_edited_record_that_has_no_id_does_too(cli):
    cli("build", write_records("news.jsonl", {"text": MIRA}, {"text": JON}))
    cli("build", write_records("news.jsonl", {"text": ADA}, {"text": JON}))
    assert set(cited()) == {"Ada Corvale", "Jon Arvel"}


def test_a_record_from_another_file_replaces_one_with_its_id_but_not_silently(cli):
    cli("build", write_records("january.jsonl", {"id": 1, "text": MIRA}))
    built = cli("build", write_records("february.jsonl", {"id": 1, "text": JON}))
    assert "Replaced" in built.err and "january.jsonl" in built.err
    assert cited() == {"Jon Arvel": ["1"]}


def test_removal_leaves_no_word_that_only_that_document_had(cli):
    cli("build", write_texts("docs", a=f"{MIRA} {JON}", b=MIRA))
    assert "Quillfeather" in cli("query", "MATCH (o:Organization) RETURN o.name").out
    assert cli("remove", "docs/a.txt").status == 0
    stored = b"".join(path.read_bytes() for path in Path("kg").rglob("*") if path.is_file()).lower()
    assert b"talven" in stored and b"quillfeather" not in stored and b"arvel" not in stored
    assert cited() == {"Mira Talven": ["docs/b.txt"]}
    assert "Quillfeather" not in cli("query", "MATCH (o:Organization) RETURN o.name").out


def test_removing_an_unknown_document_removes_nothing(cli):
    cli("build", write_texts("docs", a=MIRA))
    refused = cli("remove", "docs/a.txt", "docs/z.txt")
    assert refused.status == 1 and "docs/z.txt" in refused.err
    assert set(cited()) == {"Mira Talven"}


def test_prune_removes_what_is_gone_from_the_given_paths_and_no_others(cli):
    cli("build", write_texts("docs", a=MIRA, b=JON), write_texts("docs2", c=ADA))
    Path("docs/a.txt").unlink()
    Path("docs2/c.txt").unlink()
    cli("build", "docs")
    assert len(cited()) == 3
    assert "1 removed" in cli("build", "docs", "--prune").err
    assert set(cited()) == {"Jon Arvel", "Ada Corvale"}


def test_prune_spares_the_documents_of_a_file_that_it_could_not_read_in_full(cli):
    mira, jon = {"id": "mira", "text": MIRA}, {"id": "jon", "text": JON}
    cli("build", write_records("news.jsonl", mira, jon))
    Path("news.jsonl").write_text(Path("news.jsonl").read_text()[:-9])
    assert cli("build", "news.jsonl", "--prune").status == 3
    assert len(cited()) == 2
    assert cli("build", write_records("news.jsonl", mira), "--prune").status == 0
    assert set(cited()) == {"Mira Talven"}
    assert cli("status", "--format", "json").json["failures"] == []


def test_a_document_that_breaks_the_extractor_is_listed_and_tried_again(cli, toy):
    write_texts("docs", a=MIRA, b=JON, c=f"{ADA} RAISE", d="Nothing.", e="Nor here.")
    built = cli("build", "docs")
    assert built.status == 3 and "docs/c.txt: ValueError: cannot cope with this" in built.err
    status = cli("status", "--format", "json").json
    assert status["documents"] == 4 and [failure["id"] for failure in status["failures"]] == ["docs/c.txt"]
    assert "cannot cope" in cli("status").out
    assert "Ada Corvale" not in cited()
    toy.mend()
    again = cli("build", "docs")
    assert again.status == 0 and "1 extracted, 4 unchanged" in again.err
    assert "Ada Corvale" in cited() and "Failed" not in cli("status").out


def test_an_extractor_that_cannot_work_fails_the_build_and_no_document(cli):
    built = cli("build", write_texts("docs", a=MIRA, b="STOP"))
    assert (built.status, built.err) == (1, "error: the base model cannot be downloaded\n")
    assert cli("status", "--format", "json").json["failures"] == []


def test_another_extractor_redoes_nothing_unasked(cli, toy):
    cli("build", write_texts("docs", a=MIRA, b=JON))
    assert "2 unchanged" in cli("build", "docs", "--extractor", "newer").err
    assert "By another extractor: 2 documents" in cli("status", "--extractor", "newer").out
    assert "1 extracted" in cli("build", "docs/a.txt", "--extractor", "newer", "--reextract").err
    Path("docs/b.txt").unlink()
    assert "1 extracted" in cli("build", "--extractor", "newer", "--reextract").err
    assert cli("status", "--extractor", "newer", "--format", "json").json["stale"] == 0
    assert len(toy.texts()) == 4 and len(cited()) == 2


def test_a_users_schema_is_kept_by_the_graph(cli):
    Path("own.toml").write_text(
        'extends = "default"\n[relations.SPONSORED]\nsubject = ["Organization"]\nobject = ["Person"]\n'
        'synonyms = ["bankrolled"]\n'
    )
    cli(
        "build",
        write_records("a.jsonl", stating("a", ("Orbix", "bankrolled", "Jon Arvel"))),
        "--schema",
        "own.toml",
    )
    cli("build", write_records("b.jsonl", stating("b", ("Orbix", "bankrolled", "Mira Talven"))))
    status = cli("status", "--format", "json").json
    assert (status["by_relation"], status["own_relations"]) == ({"SPONSORED": 2}, {})


def test_standard_input_is_a_source(cli, monkeypatch):
    with Path(write_records("piped", {"id": "mira", "text": MIRA})).open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert cli("build", "-").status == 0
    assert cited() == {"Mira Talven": ["mira"]}


def test_a_second_writer_is_refused_while_readers_go_on(cli):
    cli("build", write_texts("docs", a=MIRA))
    with Store("kg").writer():
        second = cli("build", write_texts("docs", b=JON))
        assert second.status == 1 and "another kgbuilder process" in second.err
        assert "Orbix" in cli("timeline", "Mira Talven").out


def test_a_slow_build_shows_in_the_graph_as_it_goes(monkeypatch):
    monkeypatch.setattr("kgbuilder.pipeline.FUSE_EVERY_SECONDS", 0)
    graph, seen = Graph(), []
    texts = [{"text": text + " Filler." * 1000} for text in (MIRA, JON, ADA)]
    graph.build(texts, progress=lambda report: seen.append(graph.status().counts.facts))
    assert seen == [0, 1, 2, 3]


def test_the_python_verbs():
    from langchain_core.documents import Document

    graph = Graph("kg")
    with pytest.raises(KgbuilderError, match="no graph"):
        graph.status()
    loaded = (Document(text, id=id) for id, text in (("mira", MIRA), ("ada", ADA), ("bad", "RAISE")))
    report = graph.build(loaded, stating("born", ("Mira Talven", "birth date", "14 July 1954")))
    assert (report.extracted, report.imported, [failure.id for failure in report.failures]) == (2, 1, ["bad"])
    assert graph.query(
        "MATCH (p:Person {name: $name}) RETURN p.birth_date AS born", {"name": "Mira Talven"}
    ) == [{"born": "1954-07-14"}]
    assert [row["time"] for row in graph.timeline("Orbix")] == ["1991/", "2003/"]
    assert graph.person("Mira Talven").to_json()["date_of_birth"][0]["value"] == "1954-07-14"
    assert "Ada Corvale" in graph.to_rdflib().serialize(format="nt")
    assert len(graph.to_graph_documents()) == 3
    assert graph.remove("ada") == 1 and graph.remove(["mira", "born"]) == 2
    assert graph.status().counts.entities == 0


def test_a_build_keeps_neo4j_up_to_date(cli, neo4j, monkeypatch):
    people = ("query", "MATCH (p:Person) RETURN p.name AS name", "--neo4j", neo4j.uri, "--format", "json")
    assert cli("build", write_texts("docs", a=MIRA, b=JON), "--neo4j", neo4j.uri).status == 0
    Path("docs/b.txt").unlink()
    assert cli("build", "docs", "--prune", "--neo4j", neo4j.uri).status == 0
    assert cli(*people, "--graph", "nowhere").json == [{"name": "Mira Talven"}]
    other = cli("build", "docs", "--graph", "other", "--neo4j", neo4j.uri)
    assert other.status == 1 and "--replace" in other.err
    monkeypatch.setenv("NEO4J_PASSWORD", "a-wrong-one")
    refused = cli("sync", "--neo4j", neo4j.uri)
    assert (refused.status, len(refused.err.splitlines())) == (1, 1) and "a-wrong-one" not in refused.err
