"""Facts as CSV rows of subject, relation, object and time."""

import csv
import json
from collections.abc import Iterator, Mapping
from typing import Any

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.emit.files.spreadsheet import as_text
from kgbuilder.emit.files.tem_names import TemNames
from kgbuilder.fuse.profile import written_value
from kgbuilder.records import Fact
from kgbuilder.store import Snapshot

_COLUMNS = ("subject", "relation", "object", "time", "subject_type", "object_type", "confidence", "source")
_CELL_LIMIT = 32_000  # Excel holds 32,767 characters in a cell, and spills the rest into new rows


class _Echo:
    """Makes a CSV writer return each line."""

    write = staticmethod(str)


def quadruple_lines(snapshot: Snapshot, options: ExportOptions) -> Iterator[str]:
    line = csv.writer(_Echo).writerow
    yield line(_COLUMNS)
    for row in _rows(snapshot, options):
        yield line(map(as_text, row))


def _rows(snapshot: Snapshot, options: ExportOptions) -> Iterator[tuple[str, ...]]:
    entities = {entity.id: entity for entity in snapshot.entities(min_confidence=options.min_confidence)}
    citations = {d.id: _citation(d.id, d.source) for d in snapshot.documents(text=False)}
    tem_names = TemNames(snapshot.schema) if options.tem_docred_names else None
    for fact in snapshot.facts(min_confidence=options.min_confidence):
        subject, time = entities[fact.subject], fact.time or ""
        support = f"{fact.confidence:g}", _source_cell(fact, citations)
        if fact.object is None:
            yield subject.name, fact.relation, written_value(fact), time, subject.type, "", *support
            continue
        other = entities[fact.object]
        triples = tem_names.of(fact, subject, other) if tem_names else [(subject, fact.relation, other)]
        for head, relation, tail in triples:
            yield head.name, relation, tail.name, time, head.type, tail.type, *support


def _citation(document: str, source: Mapping[str, Any]) -> str:
    details = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in source.items()
        if value not in (document, None, "")
    ]
    return f"{document} ({', '.join(details)})" if details else document


def _source_cell(fact: Fact, citations: Mapping[str, str]) -> str:
    cell = " | ".join(dict.fromkeys(citations[evidence.document] for evidence in fact.evidence))
    return cell if len(cell) <= _CELL_LIMIT else cell[:_CELL_LIMIT] + "…"
