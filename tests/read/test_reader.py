import gzip
import io
import json
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.sample_files import docx_bytes, pdf_bytes
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.read import Reader, ReadOptions, read_documents
from kgbuilder.read.items import MAX_TEXT_BYTES
from kgbuilder.records import Document


def outcomes(sources, **options):
    return [
        (item.id, getattr(item, "reason", "read")) for item in read_documents(sources, ReadOptions(**options))
    ]


def test_a_folder(write):
    for name in ("b.txt", "a/c.md", ".git/d.txt", "~$e.docx", "f.png", "kg/g.txt", "rel_info.json"):
        write(f"in/{name}", "Text.")
    write("in/empty.txt", " \n")
    Path("in/a/loop").symlink_to("..")
    Path("in/gone.txt").symlink_to("nowhere")
    os.mkfifo("in/pipe.txt")
    assert outcomes(["./in/", Path("in/b.txt").absolute()], exclude=(Path("in/kg"),)) == [
        ("in/.git", "hidden"),
        ("in/a/c.md", "read"),
        ("in/b.txt", "read"),
        ("in/empty.txt", "empty"),
        ("in/f.png", "unsupported format"),
        ("in/pipe.txt", "not a regular file"),
        ("in/rel_info.json", "DocRED's relation names"),
        ("in/~$e.docx", "hidden"),
        ("in/gone.txt", "it cannot be read: No such file or directory"),
    ]


def test_globs_and_what_they_cover(write, tmp_path):
    for name in ("in/a.txt", "in/x/b.txt", "in/x/c.md", "in/kg/x/d.txt", "[1].txt"):
        write(name, "Text.")
    reader = Reader(["in/**/*.txt", "[1].txt"], ReadOptions(exclude=(Path("in/kg"),)))
    assert [item.id for item in reader] == ["in/a.txt", "in/x/b.txt", "[1].txt"]
    assert reader.covers(str(tmp_path / "in/y/gone.txt"))
    assert not any(map(reader.covers, [str(tmp_path / "in/x/c.md"), str(tmp_path / "inner/a.txt"), None]))


def test_a_file_outside_the_working_folder_has_its_whole_path(write, tmp_path, monkeypatch):
    write("a.txt", "Text.")
    monkeypatch.chdir(Path(write("sub/b.txt", "")).parent)
    assert outcomes("../a.txt") == [(str(tmp_path / "a.txt"), "read")]


@pytest.mark.parametrize("source", ["missing.txt", "*.pdf", ""])
def test_a_missing_path_fails_before_any_work(write, source):
    with pytest.raises(KgbuilderError, match=r"no such file|no file matches"):
        Reader([write("a.txt", "Text."), source])


@pytest.mark.parametrize("option", ["about_from", "docred", "input_format", "encoding"])
def test_a_wrong_option_is_named(option):
    with pytest.raises(UsageError, match=f"--{option.replace('_', '-')} is 'odd'"):
        ReadOptions(**{option: "odd"})


def test_a_named_file_of_unknown_format(read):
    assert "--input-format" in read("a.log", "Text.")[0].reason
    assert read("a.log", "Text.", input_format="txt")[0].text == read("NOTES", "Text.")[0].text == "Text."


def test_a_file_over_the_limit_is_refused(write):
    os.truncate(write("a.txt", "Text."), MAX_TEXT_BYTES + 1)
    assert outcomes("a.txt") == [("a.txt", "it is over the limit of 64 MiB: split it")]


@pytest.mark.parametrize(("about_from", "about"), [("folder", "周慎之"), ("filename", "Mira J. Talven")])
def test_about_from(read, about_from, about):
    [document] = read("周慎之/Mira_J._Talven.txt.gz", gzip.compress(b"Text."), about_from=about_from)
    assert document.about == about


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"One.", {}),
        (gzip.compress(b'{"text": "One."}\n'), {}),
        ('[\n {"text": "One."}]'.encode("utf-16"), {}),
        (b"text\nOne.", {"input_format": "csv"}),
        (pdf_bytes([["One."]]), {}),
        (docx_bytes(["One."]), {}),
    ],
    ids=["txt", "jsonl", "json", "csv", "pdf", "docx"],
)
def test_standard_input(monkeypatch, content, options):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    [document] = read_documents("-", ReadOptions(**options))
    assert (document.text, document.id[:6], document.origin) == ("One.", "stdin#", None)


def test_records_and_langchain_documents_are_taken_lazily():
    def sources():
        yield SimpleNamespace(page_content="One.", metadata={"source": Path("a.pdf"), "page": 2}, id=None)
        yield {"id": "b", "text": "Two."}
        yield {"story": "Three."}
        yield Document("d", "Four.")
        raise AssertionError("read too far")

    items = read_documents([sources()])
    page, record, failure, document = (next(items) for _ in range(4))
    assert (page.id[:6], page.source) == ("a.pdf#", {"source": "a.pdf", "page": 2})
    assert (record.id, failure.id, document.id) == ("b", "record 3", "d")


def test_a_heavy_file_is_parsed_without_the_disk(write):
    [heavy] = Reader(write("a.pdf", pdf_bytes([["One."]]))).deferring()
    Path("a.pdf").unlink()
    document = pickle.loads(pickle.dumps(heavy)).parse()
    assert (document.id, document.text, document.origin) == ("a.pdf", "One.", str(Path("a.pdf").absolute()))


def test_a_big_file_streams_and_shows_progress(write):
    lines = (json.dumps({"id": number, "text": "word " * 2000}) for number in range(400))
    reader = Reader(write("a.jsonl", "\n".join(lines)))
    done = [reader.done_bytes for _ in reader]
    assert 0 < done[0] < reader.total_bytes / 2
    assert reader.done_bytes == reader.total_bytes


def test_a_cut_gzip_gives_the_lines_before_the_cut(read):
    packed = gzip.compress("".join(f'{{"id": {n}, "text": "Text {n * n}."}}\n' for n in range(3000)).encode())
    *documents, failure = read("a.jsonl.gz", packed[:-100])
    assert (len(documents) > 2900, "damaged" in failure.reason) == (True, True)


def test_a_gzip_s_encoding_is_judged_by_more_than_its_first_block(read):
    filler = "".join(f'{{"text": "{random.Random(n).randbytes(500).hex()}"}}\n' for n in range(400))
    text = "周慎之，字伯言，湖南湘乡人，曾任知府。"
    packed = gzip.compress(f'{filler}{{"text": "{text}"}}'.encode("gbk"))
    assert read("a.jsonl.gz", packed)[-1].text == text


def test_an_edited_record_supersedes_its_old_form(read, write):
    kept, old = read("a.jsonl", '{"text": "One."}\n{"text": "Two."}')
    for ending, expected in (("", True), ("\n{", False)):
        reader = Reader(write("a.jsonl", '{"text": "One."}\n{"text": "Three."}' + ending))
        list(reader)
        assert reader.supersedes(old.id, old.origin) is expected
        assert not reader.supersedes(kept.id, kept.origin)
        assert not reader.supersedes("named", old.origin)


def test_format_libraries_load_only_when_needed():
    code = "import sys, kgbuilder.read; print({'lxml', 'pypdfium2', 'pyarrow', 'yaml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
