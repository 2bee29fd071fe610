"""The graph as RDF, with its ontology and SHACL shapes."""

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.emit.rdf.graph import entity_blocks, graph_blocks
from kgbuilder.emit.rdf.ontology import ontology_blocks, shape_blocks
from kgbuilder.emit.rdf.syntaxes import SYNTAXES, turtle
from kgbuilder.emit.rdf.terms import base_of, namespaces
from kgbuilder.store import Snapshot

if TYPE_CHECKING:
    import rdflib

_DEFAULTS = ExportOptions()


def rdf_text(snapshot: Snapshot, format: str, options: ExportOptions = _DEFAULTS) -> Iterator[str]:
    """The graph as ttl, nt, nq or jsonld, or its `ontology` or `shapes` as Turtle, piece by piece."""
    base = base_of(options.base_iri)
    if format == "shapes":
        return turtle(shape_blocks(snapshot), base)
    if format == "ontology":
        return turtle(ontology_blocks(snapshot, unused=True), base)
    blocks = chain(ontology_blocks(snapshot, unused=False), graph_blocks(snapshot, options))
    return SYNTAXES[format](blocks, base)


def entity_rdf(
    snapshot: Snapshot, entity_id: str, format: str, options: ExportOptions = _DEFAULTS
) -> Iterator[str]:
    """The export's triples about one entity, its facts and its neighbours. The id is its `Entity.id`."""
    return SYNTAXES[format](entity_blocks(snapshot, entity_id, options), base_of(options.base_iri))


def to_rdflib(snapshot: Snapshot, options: ExportOptions = _DEFAULTS) -> "rdflib.Graph":
    """The triples of the Turtle export, with its prefixes bound for SPARQL."""
    import rdflib

    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, iri in namespaces(base_of(options.base_iri)).items():
        graph.bind(prefix, iri, replace=True)
    pieces = rdf_text(snapshot, "ttl", options)
    prefixes = next(pieces)
    for piece in pieces:
        graph.parse(data=prefixes + piece, format="turtle")
    return graph
