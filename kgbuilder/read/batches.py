"""From the records of one file to its documents."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kgbuilder.read.documents import (
    content_hash,
    date_of,
    document_from,
    source_of,
    typed_ends,
    typed_referents,
)
from kgbuilder.read.facts import Claim, claim_from, import_facts
from kgbuilder.read.items import Item, Located, ReadOptions, Skipped, Unreadable
from kgbuilder.read.layout import Layout, layout_of
from kgbuilder.read.listing import SourceFile
from kgbuilder.read.values import is_day_number
from kgbuilder.records import Document, Failure

ROWS_PER_DOCUMENT = 10_000
MAX_LISTED_FAILURES = 100  # of one file; the rest are counted


def documents_of(
    records: Iterable[Located],
    file: SourceFile,
    options: ReadOptions,
    relation_names: Callable[[], Mapping[str, str]],
    *,
    is_table: bool = False,
) -> Iterator[Item]:
    """One document a record, but bare facts are gathered, many rows to a document."""
    rows = _FactRows(file)
    failed = 0
    dated: bool | None = None  # whether any record has the field of its date
    try:
        for where, record in _unwrapped(records, options):
            try:
                if isinstance(record, Unreadable):
                    raise record
                layout = layout_of(tuple(record), options)
                if layout.kind == "export":
                    yield Skipped(file.id, "an export of a graph", file.origin)
                    return
                dated = dated or layout.date is not None
                if layout.kind == "quadruple" and not record.get(layout.text):
                    yield from rows.add(record, layout)
                    continue
                names = relation_names() if layout.kind == "docred" and options.docred == "facts" else None
                # An id column beside facts numbers the rows, which is nothing to cite.
                if layout.kind == "quadruple" and options.id_field is None and layout.id is not None:
                    record = {**record, layout.id: None}
                made = document_from(record, options, holder=file.id, relation_names=names, is_row=is_table)
                if options.on_record:
                    options.on_record(made, record)
                yield made
            except Unreadable as error:
                failed += 1
                if failed <= MAX_LISTED_FAILURES:
                    yield Failure(f"{file.id}, {where}", str(error), file.origin)
    except Exception:
        yield from rows.finish()
        raise
    yield from rows.finish()
    if options.date_field is not None and dated is False:
        yield Failure(file.id, f"no record has {options.date_field!r}, which --date-field names", file.origin)
    if failed > MAX_LISTED_FAILURES:
        yield Failure(file.id, f"{failed - MAX_LISTED_FAILURES:,} more of its records failed", file.origin)


def _unwrapped(records: Iterable[Located], options: ReadOptions) -> Iterator[Located]:
    for where, record in records:
        inner = None if isinstance(record, Unreadable) else _wrapped_list(record, options)
        if inner is None:
            yield where, record
        else:
            yield from ((f"record {number}", entry) for number, entry in enumerate(inner, 1))


def _wrapped_list(record: Mapping[str, Any], options: ReadOptions) -> list[Any] | None:
    try:
        layout_of(tuple(record), options)
    except Unreadable:
        lists = [
            v for v in record.values() if isinstance(v, list) and v and all(isinstance(e, dict) for e in v)
        ]
        return lists[0] if len(lists) == 1 else None
    return None


class _FactRows:
    """Gathers rows of bare facts. Those with another source or date go to another document."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._groups: dict[tuple[str, str | None], tuple[Document, list[Claim], list[tuple[str, str]]]] = {}
        self._waiting = 0
        self._made = 0

    def add(self, record: Mapping[str, Any], layout: Layout) -> list[Document]:
        claim = claim_from(record)
        if day := next(filter(is_day_number, claim[3:]), None):
            raise Unreadable(
                f"its time {day} looks like a spreadsheet's day number: save the column as dates"
            )
        ends = typed_ends(record, layout, claim)
        source = source_of(record, layout, is_row=True) if layout.source or layout.source_columns else {}
        date = date_of(record, layout) if layout.date else None
        key = (repr(source), date)
        if key not in self._groups:
            self._groups[key] = (Document("", date=date, source=source), [], [])
        _, claims, types = self._groups[key]
        claims.append(claim)
        types += ends
        self._waiting += 1
        return self.finish() if self._waiting == ROWS_PER_DOCUMENT else []

    def finish(self) -> list[Document]:
        documents = []
        for empty, claims, types in self._groups.values():
            document = replace(empty, imported=import_facts(claims, typed_referents(types)))
            self._made += 1
            part = content_hash(document) if self._file.is_pipe else self._made
            documents.append(replace(document, id=self._file.id if part == 1 else f"{self._file.id}#{part}"))
        self._groups.clear()
        self._waiting = 0
        return documents
