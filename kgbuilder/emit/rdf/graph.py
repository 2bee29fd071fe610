"""Documents, entities and facts as Turtle blocks."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.emit.rdf.terms import date_literal, describe, label, local, outside_iri, string, xsd_date_type
from kgbuilder.normalize.times import Time
from kgbuilder.records import Document, Entity, Evidence, Fact
from kgbuilder.schema import Schema
from kgbuilder.store import Snapshot

_SOURCE_PROPERTIES = {
    "title": "dc:title",
    "author": "dc:creator",
    "authors": "dc:creator",
    "publisher": "dc:publisher",
    "license": "dc:rights",
    "url": "schema:url",
}
_POSITION_PROPERTIES = {"gYear": "inXSDgYear", "gYearMonth": "inXSDgYearMonth", "date": "inXSDDate"}
# Past this many, a time may be described again, which RDF allows: memory stays flat.
_TIMES_REMEMBERED = 50_000


def graph_blocks(snapshot: Snapshot, options: ExportOptions) -> Iterator[str]:
    for document in snapshot.documents(text=False):
        yield _document(document, snapshot.document_date(document.id))
    schema = snapshot.schema
    for entity in snapshot.entities(min_confidence=options.min_confidence):
        yield _entity(entity, schema)
    yield from _facts(snapshot.facts(min_confidence=options.min_confidence), schema, options)


def entity_blocks(snapshot: Snapshot, entity_id: str, options: ExportOptions) -> Iterator[str]:
    """An entity, the facts that it stands in, the entities at their other ends, and their documents."""
    facts = snapshot.facts_of(entity_id, options.min_confidence)
    ends = {end for fact in facts for end in (fact.subject, fact.object) if end}
    for end in (entity_id, *sorted(ends - {entity_id})):
        if entity := snapshot.entity(end):
            yield _entity(entity, snapshot.schema)
    yield from _facts(facts, snapshot.schema, options)
    for cited in sorted({evidence.document for fact in facts for evidence in fact.evidence}):
        if document := snapshot.document(cited, text=False):
            yield _document(document, snapshot.document_date(cited))


def _facts(facts: Iterable[Fact], schema: Schema, options: ExportOptions) -> Iterator[str]:
    date_relations = {name for name, relation in schema.relations.items() if relation.value == "date"}
    described: set[str] = set()
    for fact in facts:
        is_date = fact.relation in date_relations
        # A date attribute is dated by its own value, so that it too has years to compare.
        time = fact.time or (fact.value if is_date else None)
        if time and time not in described:
            yield from _times(time, described)
        yield _fact(fact, _object(fact, is_date), time, options.quotes)


def _document(document: Document, date: str | None) -> str:
    properties = ["a kg:Document, prov:Entity", f"dc:identifier {string(document.id)}"]
    if date:
        properties.append(f"dc:date {date_literal(date)}")
    if document.source:
        properties += _source_properties(document.source)
    return describe(f"document:{local(document.id)}", properties)


def _source_properties(source: Mapping[str, Any]) -> Iterator[str]:
    for key, given in source.items():
        if predicate := _SOURCE_PROPERTIES.get(key.lower()):
            for value in given if isinstance(given, list) else [given]:
                if value and isinstance(value, str):
                    address = outside_iri(value) if predicate == "schema:url" else None
                    yield f"{predicate} {address or string(value)}"
    whole = json.dumps(source, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    yield f"kg:source {string(whole)}"


def _entity(entity: Entity, schema: Schema) -> str:
    kind = schema.types.get(entity.type)
    outside_class = f", schema:{local(kind.schema_org)}" if kind and kind.schema_org else ""
    properties = [f"a type:{local(entity.type)}{outside_class}", f"rdfs:label {label(entity.name)}"]
    properties += (f"skos:altLabel {label(alias)}" for alias in entity.aliases)
    properties += (f"owl:sameAs entity:{other}" for other in entity.other_ids)
    for identifier in entity.same_as:
        iri = outside_iri(identifier)
        properties.append(f"owl:sameAs {iri}" if iri else f"dc:identifier {string(identifier)}")
    return describe(f"entity:{entity.id}", properties)


def _object(fact: Fact, is_date: bool) -> str | None:
    """None for a date whose words could not be resolved."""
    if fact.object is not None:
        return f"entity:{fact.object}"
    if fact.value is None:
        return None
    return date_literal(fact.value) if is_date else string(fact.value)


def _fact(fact: Fact, object: str | None, time: str | None, quotes: bool) -> str:
    """The direct triple, the statement node and its evidence. Most of an export's time is spent here."""
    subject, predicate = f"entity:{fact.subject}", f"rel:{local(fact.relation)}"
    text = f"{subject} {predicate} {object} .\n" if object else ""
    text += (
        f"fact:{fact.id} a kg:Fact, rdf:Statement ;\n  rdf:subject {subject} ;\n"
        f"  rdf:predicate {predicate} ;\n  kg:confidence {_decimal(fact.confidence)} ;\n"
    )
    if object:
        text += f"  rdf:object {object} ;\n"
    if time:
        text += f"  time:hasTime when:{local(time)} ;\n"
    if fact.wikidata or fact.roles:
        text += _meanings(fact.wikidata, fact.roles)
    if fact.reported_from:
        text += f"  kg:reportedFrom {date_literal(fact.reported_from)} ;\n"
    if fact.reported_to:
        text += f"  kg:reportedTo {date_literal(fact.reported_to)} ;\n"
    if fact.conflict:
        text += "  kg:conflict true ;\n"
    nodes, blocks = [], []
    # Counted within each document, so that other documents leave an evidence's IRI alone.
    document, number = None, 0
    for evidence in fact.evidence:
        number = number + 1 if evidence.document == document else 1
        document = evidence.document
        name = local(document)
        node = f"evidence:{fact.id}-{name}-{number}"
        nodes.append(node)
        blocks.append(
            f"{node} a kg:Evidence ;\n  prov:wasQuotedFrom document:{name}{_details(evidence, quotes)}"
        )
    return f"{text}  prov:wasDerivedFrom {', '.join(nodes)} .\n{''.join(blocks)}"


def _details(evidence: Evidence, quotes: bool) -> str:
    text = f" ;\n  prov:value {string(evidence.text)}" if quotes and evidence.text else ""
    if evidence.start is not None and evidence.end is not None:
        text += f" ;\n  kg:start {evidence.start} ;\n  kg:end {evidence.end}"
    if evidence.page is not None:
        text += f" ;\n  kg:page {evidence.page}"
    if evidence.time_text:
        text += f" ;\n  kg:timeText {string(evidence.time_text)}"
    return text + " .\n"


@lru_cache(maxsize=4096)
def _decimal(number: float) -> str:
    digits = f"{number:.6f}".rstrip("0")
    return digits + "0" if digits.endswith(".") else digits


@lru_cache(maxsize=4096)
def _meanings(wikidata: tuple[str, ...], roles: tuple[str, ...]) -> str:
    ties = (
        f"kg:wikidataInverse wdt:{local(tie[1:])}" if tie[0] == "^" else f"kg:wikidata wdt:{local(tie)}"
        for tie in wikidata
    )
    return "".join(f"  {pair} ;\n" for pair in (*ties, *(f"kg:role {string(role)}" for role in roles)))


def _times(edtf: str, described: set[str]) -> Iterator[str]:
    """A time's node, and those of a period's ends. Facts with the same time share its node."""
    if len(described) >= _TIMES_REMEMBERED:
        described.clear()
    described.add(edtf)
    time = Time.from_edtf(edtf)
    properties = [
        "a time:Instant" if time.kind == "point" else "a time:Interval",
        f"kg:edtf {string(edtf)}^^edtf:EDTF",
    ]
    if xsd_type := xsd_date_type(edtf):
        properties.append(f"time:{_POSITION_PROPERTIES[xsd_type]} {date_literal(edtf)}")
    for side, edge, end, year, day in (
        ("From", "hasBeginning", time.start, time.year_from, time.date_from),
        ("To", "hasEnd", time.end, time.year_to, time.date_to),
    ):
        if year is not None:
            properties.append(f"kg:year{side} {year}")
        if day is not None:
            properties.append(f'kg:date{side} "{day}"^^xsd:date')
        if end and time.kind == "period":
            properties.append(f"time:{edge} when:{local(end.edtf)}")
            if end.edtf not in described:
                yield from _times(end.edtf, described)
    yield describe(f"when:{local(edtf)}", properties)
