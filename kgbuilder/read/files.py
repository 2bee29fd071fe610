"""One file, from its bytes to its documents."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from io import BytesIO
from pathlib import PurePath

from kgbuilder.read.batches import documents_of
from kgbuilder.read.documents import check_length, content_hash
from kgbuilder.read.formats import HEAVY_FORMATS, stem_of
from kgbuilder.read.items import (
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    Item,
    Located,
    ReadOptions,
    Skipped,
    Unreadable,
    too_large,
)
from kgbuilder.read.json_files import json_lines, json_values
from kgbuilder.read.layout import header_score, wanted
from kgbuilder.read.listing import RELATION_NAMES_FILE, SourceFile
from kgbuilder.read.prose import Prose
from kgbuilder.read.quadruples import holds_quadruples, quadruple_records
from kgbuilder.read.streams import Counted, decode, lines, read_whole, unpacked
from kgbuilder.read.tables import parquet_rows, table_rows
from kgbuilder.read.wrapping import clean, unwrap
from kgbuilder.records import Document, Failure

_INDENTED_JSON = re.compile(rb"[\[{][ \r]*\n|\[ *\{")
_SIGNATURES = ((b"%PDF-", "pdf"), (b"PAR1", "parquet"), (b"<!doctype html", "html"), (b"<html", "html"))


@dataclass(frozen=True, slots=True)
class HeavyFile:
    """A file that is slow to parse. It pickles with all that a worker with no shared disk needs."""

    file: SourceFile
    data: bytes
    options: ReadOptions

    @property
    def id(self) -> str:
        return self.file.id

    @property
    def origin(self) -> str | None:
        return self.file.origin

    def parse(self) -> Document | Failure:
        try:
            document = _prose_document(self._prose(), self.file, self.options)
        except Exception as error:
            return _failure(self.file, error)
        return document if document.text else Failure(self.id, "it has no text", self.origin)

    def _prose(self) -> Prose:
        if self.file.format == "pdf":
            from kgbuilder.read.pdf import read_pdf

            return read_pdf(self.data)
        if self.file.format == "html":
            from kgbuilder.read.html import read_html

            return read_html(decode(self.data, self.options.encoding, may_declare=True))
        from kgbuilder.read.archives import read_docx, read_epub

        return read_docx(self.data) if self.file.format == "docx" else read_epub(self.data)


def read_file(
    file: SourceFile, options: ReadOptions, progress: Callable[[int], None]
) -> Iterator[Item | HeavyFile]:
    """Never raises: what cannot be read is a Failure. `progress` hears how many bytes are done."""
    empty = True
    try:
        for item in _items(file, options, progress):
            empty = False
            if isinstance(item, Document):
                item = replace(item, origin=file.origin, about=item.about or _about(file, options))
            yield item
    except Exception as error:  # parsers of other people's files fail in every way
        yield _failure(file, error)
    else:
        if empty:
            yield Skipped(file.id, "empty", file.origin)


def _items(
    file: SourceFile, options: ReadOptions, progress: Callable[[int], None]
) -> Iterator[Item | HeavyFile]:
    documents = partial(
        documents_of, file=file, options=options, relation_names=cache(lambda: _relation_names(file))
    )
    score = partial(header_score, options=options)
    with nullcontext(sys.stdin.buffer) if file.path is None else file.path.open("rb") as raw:
        source = Counted(raw)
        stream = unpacked(source)
        if not stream.peek(1):
            return
        format = file.format or _sniff(stream.peek(100))
        if format == "jsonl" and _INDENTED_JSON.match(_start(stream.peek(100))):
            format = "json"
        if format == "parquet":
            table = (
                BytesIO(read_whole(stream, MAX_FILE_BYTES))
                if file.is_pipe or stream.peek(4)[:4] != b"PAR1"
                else raw
            )
            rows = parquet_rows(table, score, wanted(options), lambda share: progress(int(share * file.size)))
            yield from documents(rows, is_table=True)
        elif format in ("jsonl", "csv", "tsv"):
            text = lines(stream, options.encoding)
            records = json_lines(text) if format == "jsonl" else table_rows(text, score, wanted(options))
            for item in documents(records, is_table=format != "jsonl"):
                progress(source.count)
                yield item
        else:
            limit = MAX_TEXT_BYTES if format in ("txt", "md", "html") else MAX_FILE_BYTES
            if file.size > limit:
                raise too_large("it", limit)
            if format in HEAVY_FORMATS:
                yield HeavyFile(replace(file, format=format), read_whole(stream, limit), options)
            else:
                whole = decode(read_whole(stream, limit), options.encoding)
                yield from _from_text(whole, format, file, options, documents)


def _from_text(
    text: str,
    format: str,
    file: SourceFile,
    options: ReadOptions,
    documents: Callable[[Iterator[Located]], Iterator[Item]],
) -> Iterator[Item]:
    if format == "json":
        yield from documents(json_values(text))
        return
    check_length(text)
    if holds_quadruples(text):
        yield from documents(quadruple_records(clean(text)))
        return
    if format == "md":
        from kgbuilder.read.markdown import read_markdown

        prose = read_markdown(text)
    else:
        prose = Prose(unwrap(text))
    if prose.text:
        yield _prose_document(prose, file, options)


def _prose_document(prose: Prose, file: SourceFile, options: ReadOptions) -> Document:
    check_length(prose.text)
    source = {key: value.strip() for key, value in prose.source.items() if value and value.strip()}
    document = Document(
        file.id, prose.text, prose.date or None, _about(file, options), source, file.origin, prose.page_starts
    )
    return replace(document, id=f"{file.id}#{content_hash(document)}") if file.is_pipe else document


def _start(head: bytes) -> bytes:
    """The first ASCII characters, in whichever encoding."""
    return head[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _sniff(head: bytes) -> str:
    """The format of what has no extension."""
    start = _start(head)
    for signature, format in _SIGNATURES:
        if start.lower().startswith(signature.lower()):
            return format
    if start.startswith(b"PK\x03\x04"):
        return "epub" if b"application/epub" in start else "docx"
    compact = b"".join(start.split())
    if start.startswith(b'{"'):
        return "jsonl"
    return "json" if compact.startswith((b'{"', b"[{", b"[[", b"[]")) else "txt"


def _about(file: SourceFile, options: ReadOptions) -> str | None:
    if options.about_from is None or file.origin is None:
        return None
    path = PurePath(file.origin)
    name = path.parent.name if options.about_from == "folder" else stem_of(path.name)
    return " ".join(clean(name).replace("_", " ").split()) or None


def _relation_names(file: SourceFile) -> Mapping[str, str]:
    path = file.path and file.path.with_name(RELATION_NAMES_FILE)
    if path is None or not path.is_file():
        return {}
    try:
        return {str(code): str(name) for code, name in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError):
        raise Unreadable(f"the {RELATION_NAMES_FILE} beside it is not a JSON object of names") from None


def _failure(file: SourceFile, error: Exception) -> Failure:
    if isinstance(error, Unreadable):
        reason = str(error)
    elif isinstance(error, OSError) and error.strerror:
        reason = f"it cannot be read: {error.strerror}"
    else:
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        reason = f"it is damaged, or not what its name says ({detail})"
    return Failure(file.id, reason, file.origin)
