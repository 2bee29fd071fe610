"""A stream of Turtle blocks, written as Turtle, N-Triples, N-Quads or JSON-LD."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import Any

from pyoxigraph import NamedNode, Quad, RdfFormat, parse, serialize

from kgbuilder.emit.rdf.terms import namespaces, prefix_lines

_BLOCKS_AT_ONCE = 1000
_XSD = "http://www.w3.org/2001/XMLSchema#"


def turtle(blocks: Iterable[str], base: str) -> Iterator[str]:
    yield prefix_lines(base)
    yield from _chunks(blocks)


def n_triples(blocks: Iterable[str], base: str) -> Iterator[str]:
    prefixes = prefix_lines(base)
    return (_as_lines(prefixes + chunk) for chunk in _chunks(blocks))


def n_quads(blocks: Iterable[str], base: str) -> Iterator[str]:
    """All in one graph, which the base IRI names."""
    prefixes = prefix_lines(base)
    return (_as_lines(f"{prefixes}<{base}> {{\n{chunk}}}") for chunk in _chunks(blocks))


def json_ld(blocks: Iterable[str], base: str) -> Iterator[str]:
    """Compact form, one node object a line. pyoxigraph writes only the expanded form."""
    context = namespaces(base)
    prefixes = prefix_lines(base)
    prefix_of = {iri: prefix for prefix, iri in context.items()}

    @lru_cache(maxsize=4096)
    def shorten(iri: str) -> str:
        cut = max(iri.rfind("/"), iri.rfind("#")) + 1
        return f"{prefix_of[iri[:cut]]}:{iri[cut:]}" if iri[:cut] in prefix_of else iri

    encode = json.JSONEncoder(ensure_ascii=False).encode
    yield f'{{"@context": {json.dumps(context, indent=1)},\n"@graph": ['
    separator = "\n"
    for chunk in _chunks(blocks):
        triples = parse(prefixes + chunk, RdfFormat.TURTLE)
        for subject, own in groupby(triples, key=lambda triple: str(triple.subject)):
            yield separator + encode(_node_object(subject[1:-1], own, shorten))
            separator = ",\n"
    yield "\n]}\n"


def _node_object(iri: str, triples: Iterable[Quad], shorten: Callable[[str], str]) -> dict[str, Any]:
    values: dict[str, list[Any]] = {"@id": [shorten(iri)]}
    for triple in triples:
        key, value = shorten(triple.predicate.value), _value_object(triple.object, shorten)
        if key == "rdf:type":
            key, value = "@type", value["@id"]
        values.setdefault(key, []).append(value)
    return {key: found[0] if len(found) == 1 else found for key, found in values.items()}


def _value_object(term: Any, shorten: Callable[[str], str]) -> Any:
    if isinstance(term, NamedNode):
        return {"@id": shorten(term.value)}
    if term.language:
        return {"@value": term.value, "@language": term.language}
    datatype = term.datatype.value
    if datatype == _XSD + "string":
        return term.value
    if datatype == _XSD + "integer":
        return int(term.value)
    return {"@value": term.value, "@type": shorten(datatype)}


def _as_lines(trig: str) -> str:
    return (serialize(parse(trig, RdfFormat.TRIG), format=RdfFormat.N_QUADS) or b"").decode()


def _chunks(blocks: Iterable[str]) -> Iterator[str]:
    """Runs of blocks. Each parses alone, since the graph has no blank nodes."""
    remaining = iter(blocks)
    while chunk := "".join(islice(remaining, _BLOCKS_AT_ONCE)):
        yield chunk


SYNTAXES = {"ttl": turtle, "nt": n_triples, "nq": n_quads, "jsonld": json_ld}
