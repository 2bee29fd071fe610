"""An extractor's findings as one of our records, for a person to correct."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import ExtractorSpec, Sifted, for_schema
from kgbuilder.fuse.drafts import Drafter, DraftParty
from kgbuilder.label.report import LabelReport
from kgbuilder.label.sources import Source
from kgbuilder.read import document_from
from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.run import Extracted, Placement, extract_all
from kgbuilder.schema import THING, Schema


def drafted(
    sources: Sequence[Source],
    spec: ExtractorSpec,
    schema: Schema,
    placement: Placement,
    report: LabelReport,
    progress: Callable[[str, int, int], None],
) -> list[Source]:
    """Each as one of our records. One that a person has labelled stays as they wrote it."""
    plain = [source.document for source in sources if source.document.imported is None]
    found = _extractions(plain, spec, schema, placement, report, progress) if plain else {}
    drafter, kept = Drafter(schema), []
    for source in sources:
        document = source.document
        if isinstance(source.record.get("facts"), list):
            kept.append(source)
        elif extraction := document.imported or found.get(document.id):
            try:
                record = {
                    **_plain_record(document),
                    **source.extras,
                    **labels_of(document, extraction, drafter),
                }
                kept.append(replace(source, document=document_from(record), record=record))
            except KgbuilderError as error:
                report.failures.append(Failure(document.id, str(error), document.origin))
            else:
                if document.imported is None:
                    report.drafted += 1
                    report.drafted_facts += len(record["facts"])
    return kept


def _extractions(
    documents: Sequence[Document],
    spec: ExtractorSpec,
    schema: Schema,
    placement: Placement,
    report: LabelReport,
    progress: Callable[[str, int, int], None],
) -> dict[str, Extraction]:
    found, done = {}, 0
    with closing(extract_all(documents, for_schema(spec, schema), placement)) as batches:
        for results in batches:
            for result in results:
                if isinstance(result, Failure):
                    report.failures.append(result)
                elif isinstance(result, Extracted) and result.extraction is not None:
                    found[result.document.id] = result.extraction
                    if isinstance(result.extraction, Sifted):
                        report.dropped.update(result.extraction.dropped)
            progress("Drafting", done := done + len(results), len(documents))
    return found


def _plain_record(document: Document) -> dict[str, Any]:
    known = {"date": document.date, "about": document.about, "source": dict(document.source)}
    return {"id": document.id, **{key: value for key, value in known.items() if value}, "text": document.text}


def labels_of(document: Document, extraction: Extraction, drafter: Drafter) -> dict[str, Any]:
    """Under the schema's names, in the order of the text, and with times in the text's words."""
    draft = drafter.draft(document, extraction)
    facts: dict[tuple[str, ...], dict[tuple[tuple[str, str], ...], float]] = {}
    pairs = zip(extraction.statements, draft.claims, strict=True)
    for statement, claim in sorted(pairs, key=lambda pair: pair[0].passage or (0, 0)):
        ends = [
            claim.subject.name,
            claim.object.name if claim.object else claim.value or claim.time_text or "",
        ]
        if claim.relation.symmetric and (ends[1], claim.relation.name, ends[0]) in facts:
            ends.reverse()
        roles = ("at", statement.at), ("from", statement.since), ("to", statement.until)
        times = tuple((role, time.text) for role, time in roles if time and claim.relation.value != "date")
        periods = facts.setdefault((ends[0], claim.relation.name, ends[1]), {})
        periods[times] = max(periods.get(times, 0.0), claim.confidence)
    deeds = {claim.object for claim in draft.claims if claim.relation.name == "ACHIEVED"}
    return {
        "entities": [_entity(party) for party in draft.parties if party not in deeds],
        "facts": [
            dict(zip(("subject", "relation", "object"), fact, strict=True))
            | dict(times)
            | ({"confidence": round(confidence, 2)} if confidence < 1 else {})
            for fact, periods in facts.items()
            for times, confidence in periods.items()
            if times or len(periods) == 1
        ],
    }


def _entity(party: DraftParty) -> dict[str, Any]:
    """Without a type where none is known, since a given Thing would stay one."""
    aliases = list(dict.fromkeys(m.text for m in party.mentions if m.text != party.name))
    known = {"type": party.type != THING and party.type, "aliases": aliases, "same_as": list(party.same_as)}
    return {"name": party.name, **{key: value for key, value in known.items() if value}}
