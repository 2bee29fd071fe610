"""What entities and facts become as nodes and edges: the one mapping that every database shares."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.years import bounds, life
from kgbuilder.normalize.times.values import CACHE_SIZE, Time
from kgbuilder.records import Entity, Evidence, Fact
from kgbuilder.store import Snapshot

Kind = Literal["text", "texts", "integer", "float", "date", "boolean"]
Properties = dict[str, Any]  # a property that would be null is left out
Item = TypeVar("Item")

VERSION = 1  # raise it when the mapping changes: databases that were filled before are then filled again
ENTITY = "Entity"
BEST_SOURCES = 3
MAX_NAME = 1000  # Neo4j cannot index a value of over about 8 kB

# The earliest and latest day on which something may have begun and ended, as numbers such as 19540714.
_BOUNDS: dict[str, Kind] = dict.fromkeys(("start_min", "start_max", "end_min", "end_max"), "integer")
_YEARS: dict[str, Kind] = {"year_from": "integer", "year_to": "integer"}
_NODE: dict[str, Kind] = {
    "id": "text",
    "type": "text",
    "name": "text",
    "aliases": "texts",
    "same_as": "texts",
    "conflicts": "texts",
    **_YEARS,
    **_BOUNDS,
}
# A fact's id fixes its time, and with it the properties that are not listed here.
CHANGING: dict[str, Kind] = {
    "confidence": "float",
    "wikidata": "texts",
    "roles": "texts",
    "reported_from": "text",
    "reported_to": "text",
    "reported_min": "integer",
    "support": "integer",
    "sources": "texts",
    "evidence": "texts",
    "citations": "texts",
    "conflict": "boolean",
}
EDGE_KINDS: dict[str, Kind] = {
    "id": "text",
    "time": "text",
    "time_kind": "text",
    **_YEARS,
    "date_from": "date",
    "date_to": "date",
    **_BOUNDS,
    **CHANGING,
}


class Edge(NamedTuple):
    subject: str
    object: str
    properties: Properties


class Projection:
    """A snapshot as nodes and edges. With `since`, only those that changed after that revision."""

    def __init__(self, snapshot: Snapshot, min_confidence: float = 0.0, *, quotes: bool = True) -> None:
        self.snapshot = snapshot
        self.min_confidence = min_confidence
        self._quotes = quotes
        self._citation = lru_cache(CACHE_SIZE)(self._read_citation)
        self.node_kinds = dict(_NODE)
        for relation in snapshot.schema.relations.values():
            if relation.is_attribute and relation.name != "ALIAS":
                self.node_kinds[_key(relation.name.lower())] = "text" if relation.single else "texts"

    def nodes(self, size: int, since: str | None = None) -> Iterator[tuple[str, list[Properties]]]:
        """Batches of one label."""
        disputed = defaultdict(list)
        for fact in self.snapshot.abridged_conflicts(BEST_SOURCES, since):
            if fact.object is None and fact.confidence >= self.min_confidence:
                disputed[fact.subject].append(fact)
        entities = self.snapshot.entities(since=since, min_confidence=self.min_confidence)
        return _batches(((each.type, _node(each, disputed.get(each.id))) for each in entities), size)

    def edges(self, size: int, since: str | None = None) -> Iterator[tuple[str, list[Edge]]]:
        """Batches of one relation."""
        facts = self.snapshot.abridged_facts(BEST_SOURCES, since, self.min_confidence)
        edges = (
            (fact.relation, Edge(fact.subject, fact.object, self._edge(fact, support)))
            for fact, support in facts
            if fact.object is not None
        )
        return _batches(edges, size)

    def relations(self) -> set[str]:
        """The names of the edges in use, whatever their confidence."""
        return {relation for _, relation, target in self.snapshot.relations() if target is not None}

    def gone(self, since: str) -> tuple[list[str], list[str]]:
        """The ids of the nodes, and of the edges, that may have been there at that revision and are not."""
        removed = self.snapshot.removed(since)
        changed = self.snapshot.abridged_facts(1, since) if self.min_confidence else ()
        doubted = [fact.id for fact, _ in changed if fact.confidence < self.min_confidence]
        return list(removed.entities), [*removed.facts, *doubted]

    def _edge(self, fact: Fact, support: int) -> Properties:
        best = _best_by_document(fact.evidence)[:BEST_SOURCES]
        edge = {
            "id": fact.id,
            "confidence": float(fact.confidence),
            "wikidata": list(fact.wikidata),
            "roles": list(fact.roles),
            "support": support,
            "sources": [each.document for each in best],
            "evidence": _unless_blank([each.text or "" for each in best]) if self._quotes else [],
        }
        if citations := _unless_blank([self._citation(each.document) for each in best]):
            edge["citations"] = citations
        if fact.time:
            edge.update(_time(fact.time))
        if fact.reported_from:
            edge["reported_from"], edge["reported_to"] = fact.reported_from, fact.reported_to
            if not fact.time and (first := Time.from_edtf(fact.reported_from).first) is not None:
                edge["reported_min"] = first
        if fact.conflict:
            edge["conflict"] = True
        return edge

    def _read_citation(self, document_id: str) -> str:
        document = self.snapshot.document(document_id, text=False)
        if document is None or not document.source:
            return ""
        return json.dumps(dict(document.source), ensure_ascii=False, sort_keys=True)


def quoted(name: str) -> str:
    """A label, relation or property, for the text of a query. All else goes in as a parameter."""
    if not f"_{name}".isidentifier():
        raise KgbuilderError(f"{name[:60]!r} cannot be a label, relation or property in a database")
    return f"`{name}`"


def _key(attribute: str) -> str:
    return f"{attribute}_value" if attribute in _NODE else attribute


def _node(entity: Entity, disputed: list[Fact] | None) -> Properties:
    node: Properties = {
        "id": entity.id,
        "type": entity.type,
        "name": entity.name,
        "aliases": list(entity.aliases),
        "same_as": list(entity.same_as),
    }
    if len(entity.name) > MAX_NAME:
        node.update(name=entity.name[: MAX_NAME - 1] + "…", aliases=[entity.name, *entity.aliases])
    if entity.attributes:
        for attribute, value in entity.attributes.items():
            node[_key(attribute)] = value if isinstance(value, str) else list(value)
        began, ended = life(entity.attributes)
        node.update(_life_end(began, ("year_from", "start_min", "start_max")))
        node.update(_life_end(ended, ("year_to", "end_min", "end_max")))
    if disputed:
        node["conflicts"] = sorted(map(_claim, disputed))
    return node


def _life_end(end: Time | None, keys: Iterable[str]) -> Properties:
    time = _time(end.edtf) if end else {}
    return {key: time[key] for key in keys if key in time}


def _claim(fact: Fact) -> str:
    documents = ", ".join(each.document for each in _best_by_document(fact.evidence)[:BEST_SOURCES])
    return f"{fact.relation} {fact.value} ({documents})"


def _best_by_document(evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    """The best piece of each document, best first."""
    if len(evidence) == 1:
        return evidence
    best: dict[str, Evidence] = {}
    for each in sorted(evidence, key=lambda each: (-each.confidence, not each.text)):
        best.setdefault(each.document, each)
    return tuple(best.values())


def _unless_blank(texts: list[str]) -> list[str]:
    return texts if any(texts) else []


@lru_cache(CACHE_SIZE)
def _time(edtf: str) -> Properties:
    time = Time.from_edtf(edtf)
    properties = {
        "time": edtf,
        "time_kind": time.kind,
        "year_from": time.year_from,
        "year_to": time.year_to,
        "date_from": time.date_from,
        "date_to": time.date_to,
        **bounds(time)._asdict(),
    }
    return {key: value for key, value in properties.items() if value is not None}


def _batches(items: Iterable[tuple[str, Item]], size: int) -> Iterator[tuple[str, list[Item]]]:
    waiting: defaultdict[str, list[Item]] = defaultdict(list)
    for name, item in items:
        batch = waiting[name]
        batch.append(item)
        if len(batch) == size:
            yield name, waiting.pop(name)
    yield from sorted(waiting.items())
