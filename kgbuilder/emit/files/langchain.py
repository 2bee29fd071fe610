"""The graph as LangChain GraphDocuments."""

import json
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.errors import extra
from kgbuilder.normalize.times import Time
from kgbuilder.records import Document, Entity, Evidence, Fact
from kgbuilder.store import Snapshot

if TYPE_CHECKING:
    from langchain_neo4j.graphs.graph_document import GraphDocument

_DEFAULTS = ExportOptions()


def to_graph_documents(snapshot: Snapshot, options: ExportOptions = _DEFAULTS) -> list["GraphDocument"]:
    """One for each document, with the entities that it mentions and the edges that it supports."""
    with extra("langchain"):
        from langchain_core.documents import Document as LangChainDocument
        from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

    nodes: dict[str, Node] = {}
    nodes_in: defaultdict[str, dict[str, Node]] = defaultdict(dict)
    for entity, mentions in snapshot.entities_with_mentions(options.min_confidence):
        nodes[entity.id] = Node(id=entity.id, type=entity.type, properties=_node_properties(entity))
        for mention in mentions:
            nodes_in[mention.document][entity.id] = nodes[entity.id]
    edges_in: defaultdict[str, dict[str, Relationship]] = defaultdict(dict)
    for fact in snapshot.facts(min_confidence=options.min_confidence):
        if fact.object is None:
            continue
        for evidence in fact.evidence:
            nodes_in[evidence.document] |= {end: nodes[end] for end in (fact.subject, fact.object)}
            edges_in[evidence.document][fact.id] = Relationship(
                source=nodes[fact.subject],
                target=nodes[fact.object],
                type=fact.relation,
                properties=_edge_properties(fact, evidence, options.quotes),
            )
    return [
        GraphDocument(
            nodes=list(nodes_in[document.id].values()),
            relationships=list(edges_in[document.id].values()),
            source=LangChainDocument(document.text, id=document.id, metadata=_metadata(document)),
        )
        for document in snapshot.documents(text=options.quotes)
    ]


def _node_properties(entity: Entity) -> dict[str, Any]:
    return _set_ones(name=entity.name, aliases=entity.aliases, same_as=entity.same_as, **entity.attributes)


def _edge_properties(fact: Fact, evidence: Evidence, quotes: bool) -> dict[str, Any]:
    time = Time.from_edtf(fact.time) if fact.time else None
    return _set_ones(
        id=fact.id,
        time=fact.time,
        year_from=time.year_from if time else None,
        year_to=time.year_to if time else None,
        confidence=fact.confidence,
        wikidata=fact.wikidata,
        roles=fact.roles,
        evidence=evidence.text if quotes else None,
    )


def _metadata(document: Document) -> dict[str, Any]:
    """Flat, since graph stores keep it as a node's properties."""
    source = {
        key: json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
        for key, value in document.source.items()
    }
    return _set_ones(**source) | _set_ones(id=document.id, date=document.date)


def _set_ones(**properties: Any) -> dict[str, Any]:
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in properties.items()
        if value not in (None, ())
    }
