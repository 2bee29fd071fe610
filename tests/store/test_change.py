import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.corpus import records
from kgbuilder.errors import KgbuilderError
from kgbuilder.read import document_from
from kgbuilder.records import Document, Extraction, Failure, Mention, Referent, Statement
from kgbuilder.store import Store, database, derive, steps
from tests.store.graphs import add, build, contents, entity, fact, facts, record

SHARED = fact("Mira Talven", "worked for", "Orbix")
FOUND = Extraction((Referent("Mira Talven", "Person"),), (Statement(0, "worked for", Mention("Orbix")),))
TEXT = Document("a", "Mira Talven worked for Orbix.")


def stored_bytes(store):
    return b"".join(path.read_bytes() for path in store.directory.iterdir()).lower()


def test_only_new_and_edited_texts_need_extraction(tmp_path):
    store = Store(tmp_path, create=True)
    with store.writer() as writer:
        assert writer.plan(TEXT, "one") == "extract"
        writer.add([(TEXT, FOUND)], "one")
        assert writer.plan(TEXT, "one") == writer.plan(TEXT, "two") == "unchanged"
        assert writer.plan(TEXT, "two", reextract=True) == "extract"
        assert writer.plan(replace(TEXT, text="Edited."), "one") == "extract"
        assert writer.plan(replace(TEXT, about="Mira Talven"), "one") == "extract"
        for same_text in (replace(TEXT, id="b"), replace(TEXT, date="1999")):
            assert writer.plan(same_text, "one") == "ready"
            writer.add([(same_text, None)], "one")
        assert [document.id for document in writer.stale("two")] == ["a", "b"]
    assert facts(store) == [("Mira Talven", "WORKED_FOR", "Orbix", None, "ab")]
    with store.snapshot() as snapshot:
        assert (snapshot.status("one").stale, snapshot.status("two").stale) == (0, 2)


def test_building_again_keeps_the_revision(tmp_path):
    store = build(tmp_path, record("a", SHARED))
    with store.snapshot() as before, add(store, record("a", SHARED)).snapshot() as after:
        assert before.revision == after.revision


def test_a_failure_keeps_the_older_version_until_a_success_clears_it(tmp_path):
    store = Store(tmp_path, create=True)
    with store.writer() as writer:
        writer.add([(TEXT, FOUND)], "one")
        writer.fail([Failure("a", "it broke")])
    with store.snapshot() as snapshot:
        assert (snapshot.failures(), snapshot.counts().facts) == ([Failure("a", "it broke")], 1)
    with store.writer() as writer:
        assert writer.plan(TEXT, "one") == "ready"
        writer.add([(TEXT, None)], "one")
    with store.snapshot() as snapshot:
        assert snapshot.failures() == []


def test_a_document_that_cannot_be_stored_fails_alone(tmp_path):
    no_label = replace(FOUND, statements=(Statement(0, "?!", Mention("Orbix")),))
    store = Store(tmp_path, create=True)
    with store.writer() as writer:
        failures = writer.add(
            [(Document("x", "1"), no_label), (Document("y", "\ud800"), FOUND), (TEXT, FOUND)], "one"
        )
    assert ["'?!'" in failures[0].reason, "Unicode" in failures[1].reason] == [True, True]
    with store.snapshot() as snapshot:
        assert ([document.id for document in snapshot.documents()], snapshot.failures()) == (["a"], failures)


def test_removal_leaves_no_word_in_any_file(tmp_path):
    secret = record(
        "qqdocument",
        SHARED,
        entity("Mira Talven", "Person", "Ada Qqalias", same_as=["https://qqhost.example/1"]),
        fact("Mira Talven", "qqlabel 1", "Qqplace"),
        text="Mira Talven, or Ada Qqalias, knew a qqsecret about Qqplace.",
        source={"title": "Qqtitle"},
    )
    store = build(tmp_path, *records(30), secret)
    add(store, record("b", SHARED), *records(30, start=30))
    assert b"qqsecret" in stored_bytes(store)
    with store.writer() as writer:
        writer.remove(["qqdocument"])
        for word in ("document", "alias", "host", "label", "place", "secret", "title"):
            assert f"qq{word}".encode() not in stored_bytes(store)
    assert ("Mira Talven", "WORKED_FOR", "Orbix", None, "b") in facts(store)
    with closing(sqlite3.connect(tmp_path / "graph.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM extractions").fetchone() == (61,)


def test_words_that_a_reader_holds_are_erased_by_the_next_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    store = build(tmp_path, record("a", fact("Ada Qqsecret", "worked for", "Orbix")))
    with store.snapshot(), pytest.raises(KgbuilderError, match="still reading"), store.writer() as writer:
        writer.remove(["a"])
    assert facts(add(store)) == []
    assert b"qqsecret" not in stored_bytes(store)


def test_an_unknown_id_removes_nothing(tmp_path):
    store = build(tmp_path, record("a", SHARED))
    with store.writer() as writer, pytest.raises(KgbuilderError, match="no document 'typo'"):
        writer.remove(["a", "typo"])
    assert len(facts(store)) == 1


def test_one_writer_at_a_time_and_readers_throughout(tmp_path):
    store = build(tmp_path, record("a", SHARED))
    before = contents(store)[:3]
    with store.snapshot() as early, store.writer() as writer:
        with pytest.raises(KgbuilderError, match="another kgbuilder process"):
            Store(tmp_path, create=True).writer()
        writer.add(
            [(document_from(record("a", fact("Jon Arvel", "founded", "Orbix"), text="New.")), None)], None
        )
        seen = []
        writer.fuse(lambda done: seen.append(contents(store)[:3]))
        assert seen == [before]
        assert list(early.facts()) == before[1]
    assert facts(store) == [("Jon Arvel", "FOUNDED", "Orbix", None, "a")]


KILLED_WHILE_FUSING = """
import os, sys
from benchmarks.corpus import records
from kgbuilder.read import document_from
from kgbuilder.store import Store
writer = Store(sys.argv[1], create=True).writer()
writer.add([(document_from(item), None) for item in records(20)], None)
writer.fuse(lambda done: os._exit(9))
"""


def test_a_killed_build_is_finished_by_the_next_writer(tmp_path, monkeypatch):
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_FUSING, tmp_path / "kg"]).returncode == 9
    store = Store(tmp_path / "kg")
    with store.snapshot() as snapshot:
        assert (snapshot.status().unfused, snapshot.counts().facts) == (20, 0)
    unbroken = contents(build(tmp_path / "unbroken", *records(20)))
    monkeypatch.setattr(derive, "SMALLEST_STEP", 3)
    assert contents(add(store)) == unbroken


def test_a_large_job_gives_the_same_graph_with_and_without_its_helper(tmp_path, monkeypatch):
    alone = contents(build(tmp_path / "alone", *records(20)))
    monkeypatch.setattr(derive, "SMALLEST_STEP", 7)
    monkeypatch.setattr(steps, "HELPER_PAYS_FROM", 10)
    with monkeypatch.context() as patch:
        patch.setattr(os, "cpu_count", lambda: 2)
        patch.setattr(steps.Reader, "read", None)  # so only the helper can read
        assert contents(build(tmp_path / "helped", *records(20))) == alone
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert contents(build(tmp_path / "helpless", *records(20))) == alone


def test_a_restored_copy_does_not_know_later_revisions(tmp_path):
    store = build(tmp_path / "kg", record("a", SHARED))
    shutil.copytree(store.directory, tmp_path / "copy")
    with (
        store.snapshot() as shared,
        add(store, record("b", SHARED)).snapshot() as later,
        add(Store(tmp_path / "copy"), record("c", SHARED)).snapshot() as copy,
    ):
        assert copy.graph_id == later.graph_id
        assert (copy.knows(shared.revision), copy.knows(later.revision)) == (True, False)


def test_what_is_no_graph_is_refused_and_left_alone(tmp_path):
    with pytest.raises(KgbuilderError, match="no graph in"):
        Store(tmp_path / "missing")
    assert not (tmp_path / "missing").exists()
    (tmp_path / "graph.sqlite").write_text("Not a database, though long enough to be taken for one. " * 9)
    with pytest.raises(KgbuilderError, match="not a database"):
        Store(tmp_path, create=True)


def test_a_newer_format_is_refused(tmp_path):
    build(tmp_path)
    with closing(sqlite3.connect(tmp_path / "graph.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(KgbuilderError, match=r"format 99.*upgrade"):
        Store(tmp_path, create=True)


def test_a_full_disk_loses_nothing(tmp_path):
    store = build(tmp_path, record("a", SHARED))
    with pytest.raises(KgbuilderError, match="disk is full"), store.writer() as writer:
        writer._db.execute("PRAGMA max_page_count = 1")
        writer.add([(document_from(item), None) for item in records(50)], None)
    assert len(facts(add(store))) == 1
