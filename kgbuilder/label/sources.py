"""The input of `label`: documents, each with the record that it came from."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kgbuilder.read import ReadOptions, Skipped, read_documents
from kgbuilder.read.layout import layout_of
from kgbuilder.records import Document, Failure

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Source:
    document: Document
    record: Mapping[str, Any]  # as the user wrote it; empty for a file of prose
    extras: Mapping[str, Any]  # its keys that mean nothing to the reader, such as a period
    is_docred: bool = False

    @property
    def is_temporal(self) -> bool:
        return self.is_docred and any("time" in label for label in self.record.get("labels") or ())


def read_sources(data: Any, **reading: Any) -> tuple[list[Source], list[Failure]]:
    records: dict[str, Mapping[str, Any]] = {}
    options = ReadOptions(
        docred="facts", on_record=lambda d, record: records.setdefault(d.id, record), **reading
    )
    sources, failures = [], []
    skipped: Counter[str] = Counter()
    for item in read_documents(data, options):
        if isinstance(item, Skipped):
            skipped[item.reason] += 1
        elif isinstance(item, Failure):
            failures.append(item)
        elif not item.text.strip():
            failures.append(Failure(item.id, "it has no text", item.origin))
        elif record := records.get(item.id):
            layout = layout_of(tuple(record), options)
            used = (
                layout.id,
                layout.text,
                layout.date,
                layout.about,
                layout.source,
                layout.entities,
                layout.facts,
            )
            extras = {k: v for k, v in record.items() if k not in used and layout.kind == "document"}
            sources.append(Source(item, record, extras, layout.kind == "docred"))
        else:
            sources.append(Source(item, {}, {}))
    for reason, count in skipped.most_common():
        log.info(f"Skipped {count:,}: {reason}.")
    return sources, failures
