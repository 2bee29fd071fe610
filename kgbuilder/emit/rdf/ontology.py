"""The OWL ontology and the SHACL shapes: a fixed part, and a part from the graph's schema."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.resources import files

from kgbuilder.emit.rdf.terms import describe, label, local
from kgbuilder.schema import THING, EntityType, Relation, Schema
from kgbuilder.store import Snapshot


def ontology_blocks(snapshot: Snapshot, *, unused: bool) -> Iterator[str]:
    """Every type, and the relations in use; with `unused`, the schema's other relations too."""
    schema = snapshot.schema
    yield _fixed_part("ontology.ttl")
    yield from map(_class, schema.types.values())
    names = {name for _, name, _ in snapshot.relations()}.union(schema.relations if unused else ())
    for name in sorted(names):
        yield from _property(schema.relation(name))


def shape_blocks(snapshot: Snapshot) -> Iterator[str]:
    """A schema's types are only expected, so a shape also admits those that the graph's own facts have."""
    schema = snapshot.schema
    yield _fixed_part("shapes.ttl")
    subjects: defaultdict[str, set[str | None]] = defaultdict(set)
    objects: defaultdict[str, set[str | None]] = defaultdict(set)
    for subject_type, name, object_type in snapshot.relations():
        subjects[name].add(subject_type)
        objects[name].add(object_type)
    for name in sorted({*schema.relations, *subjects}):
        relation = schema.relation(name)
        if relation.is_attribute:
            values = "sh:node shape:date" if relation.value == "date" else "sh:datatype xsd:string"
        else:
            values = _class_constraint(relation.object, objects[name], schema)
        yield describe(
            f"shape:{local(name)}",
            [
                "a sh:NodeShape",
                f"sh:targetSubjectsOf rel:{local(name)}",
                _class_constraint(relation.subject, subjects[name], schema),
                f"sh:property [ sh:path rel:{local(name)} ; {values} ]",
            ],
        )


def _class_constraint(expected: Iterable[str], in_use: set[str | None], schema: Schema) -> str:
    if THING in expected:
        return "sh:class kg:Entity"
    admitted = {THING, *expected, *in_use}
    choices = " ".join(f"[ sh:class type:{local(name)} ]" for name in schema.types if name in admitted)
    return f"sh:or ( {choices} )"


def _class(kind: EntityType) -> str:
    properties = ["a owl:Class", *_words(kind.name, kind.description), "rdfs:subClassOf kg:Entity"]
    if kind.schema_org:
        properties.append(f"rdfs:subClassOf schema:{local(kind.schema_org)}")
    if kind.wikidata:
        properties.append(f"skos:closeMatch wd:{local(kind.wikidata)}")
    return describe(f"type:{local(kind.name)}", properties)


def _property(relation: Relation) -> Iterator[str]:
    """A tie that runs backwards is stated of the relation's inverse."""
    term = f"rel:{local(relation.name)}"
    properties = [
        "a owl:DatatypeProperty" if relation.is_attribute else "a owl:ObjectProperty",
        *(["a owl:SymmetricProperty"] if relation.symmetric else []),
        *_words(relation.name.lower().replace("_", " "), relation.description),
        # Not rdfs:domain and rdfs:range, from which a reasoner would give an entity a second type.
        *(f"schema:domainIncludes type:{local(name)}" for name in relation.subject),
        *(f"schema:rangeIncludes type:{local(name)}" for name in relation.object if not relation.value),
    ]
    backwards: list[str] = []
    for predicate, prefix, ties in (
        ("rdfs:subPropertyOf", "schema", [relation.schema_org] if relation.schema_org else []),
        ("rdfs:subPropertyOf", "wdt", relation.wikidata),
        ("skos:narrowMatch", "wdt", relation.narrower),
    ):
        for tie in ties:
            side = backwards if tie.startswith("^") else properties
            side.append(f"{predicate} {prefix}:{local(tie.lstrip('^'))}")
    yield describe(term, properties)
    if backwards:
        yield describe(f"{term}-inverse", ["a owl:ObjectProperty", f"owl:inverseOf {term}", *backwards])


def _words(name: str, description: str) -> list[str]:
    return [f"rdfs:label {label(name)}", *([f"rdfs:comment {label(description)}"] if description else [])]


def _fixed_part(name: str) -> str:
    return files("kgbuilder.emit.rdf").joinpath(name).read_text(encoding="utf-8")
