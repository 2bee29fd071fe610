"""The whole graph as JSON Lines: entities, then facts, each in the order of their ids."""

from collections.abc import Iterator
from typing import Any

import msgspec

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.emit.files.sources import Sources
from kgbuilder.records import Evidence
from kgbuilder.store import Snapshot

# JSON allows these bare, but str.splitlines and its like would break a line at them.
_LINE_BREAKS = {character: f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}


def jsonl_lines(snapshot: Snapshot, options: ExportOptions) -> Iterator[str]:
    sources = Sources(snapshot)
    for entity, mentions in snapshot.entities_with_mentions(options.min_confidence):
        yield _line(
            {
                "kind": "entity",
                "id": entity.id,
                "type": entity.type,
                "name": entity.name,
                "aliases": entity.aliases,
                "mentions": mentions,
            },
            same_as=entity.same_as,
            sources=sources.of(mention.document for mention in mentions),
        )
    for fact in snapshot.facts(min_confidence=options.min_confidence):
        yield _line(
            {
                "kind": "fact",
                "id": fact.id,
                "subject": fact.subject,
                "relation": fact.relation,
                "object": fact.object,
                "value": fact.value,
                "time": fact.time,
                "wikidata": fact.wikidata,
                "roles": fact.roles,
                "confidence": fact.confidence,
                "evidence": [_evidence(evidence, options.quotes) for evidence in fact.evidence],
            },
            reported_from=fact.reported_from,
            reported_to=fact.reported_to,
            conflict=fact.conflict,
            sources=sources.of(evidence.document for evidence in fact.evidence),
        )


def _evidence(evidence: Evidence, quotes: bool) -> dict[str, Any]:
    record = {
        "document": evidence.document,
        "text": evidence.text if quotes else None,
        "start": evidence.start,
        "end": evidence.end,
        "time_text": evidence.time_text,
    }
    return record if evidence.page is None else record | {"page": evidence.page}


def _line(record: dict[str, Any], **only_when_set: Any) -> str:
    record.update((key, value) for key, value in only_when_set.items() if value)
    line = msgspec.json.encode(record).decode()
    if not line.isascii():
        for character, escape in _LINE_BREAKS.items():
            line = line.replace(character, escape)
    return line + "\n"
