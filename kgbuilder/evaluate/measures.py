"""How each sort of labelled file, and the graph built from its text, become comparable triples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from kgbuilder.emit.files.tem_names import TemNames
from kgbuilder.evaluate.matching import (
    SYMMETRIC_PROPERTIES,
    Names,
    SameThing,
    Triple,
    hold_each_other,
    names_of,
    share_a_name,
)
from kgbuilder.normalize.times import Time, parse_time
from kgbuilder.records import Document, Entity, Fact, Mention, Statement
from kgbuilder.schema import Schema
from kgbuilder.schema.tem_docred import NAMES

# The default schema knows these too, such as gender, but DocRED's annotators were not asked for them.
_NOT_IN_DOCRED = frozenset({"P21", "P66", "P106", "P169", "P184", "P802", "P1038", "P1066", "P2348"})


@dataclass(frozen=True, slots=True)
class Found:
    """The part of the graph that one document gave."""

    facts: Sequence[Fact]
    entities: Mapping[str, Entity]
    names: Mapping[str, Names]  # of each entity, in this document

    def ends(self, fact: Fact) -> tuple[Names, Names]:
        words = [fact.value, *(evidence.time_text for evidence in fact.evidence)]
        return self.names[fact.subject], self.names[fact.object] if fact.object else names_of(
            filter(None, words)
        )


class Measure(Protocol):
    name: str
    same: SameThing
    symmetric: frozenset[str]

    def labelled(self, document: Document) -> Iterator[Triple]: ...

    def found(self, document: Document, found: Found) -> Iterator[Triple]: ...


def measure_for(documents: Sequence[Document], schema: Schema) -> Measure:
    statements = [
        each for document in documents if document.imported for each in document.imported.statements
    ]
    labels = {statement.label for statement in statements}
    if labels <= schema.properties.keys():
        return Properties(labels)
    if labels <= set(NAMES.values()) and all(statement.at for statement in statements):
        return Quadruples(schema)
    return Relations(schema, documents)


class Properties:
    """DocRED: each Wikidata property of a fact is one triple."""

    def __init__(self, used: set[str]) -> None:
        self._unasked = _NOT_IN_DOCRED - used
        self.name = "Wikidata properties"
        self.same: SameThing = share_a_name
        self.symmetric = SYMMETRIC_PROPERTIES

    def labelled(self, document: Document) -> Iterator[Triple]:
        return (triple for _, triple in _stated(document))

    def found(self, document: Document, found: Found) -> Iterator[Triple]:
        for fact in found.facts:
            subject, target = found.ends(fact)
            for tie in fact.wikidata:
                head, tail = (target, subject) if tie.startswith("^") else (subject, target)
                if tie.lstrip("^") not in self._unasked:
                    yield Triple(head, tie.lstrip("^"), tail, confidence=fact.confidence)


class Quadruples:
    """Tem-DocRED: dated facts under its names. A period is right when one of its ends is."""

    def __init__(self, schema: Schema) -> None:
        self.name = "Tem-DocRED quadruples"
        self.same: SameThing = share_a_name
        self.symmetric: frozenset[str] = frozenset()
        self._names = TemNames(schema)

    def labelled(self, document: Document) -> Iterator[Triple]:
        for statement, triple in _stated(document):
            yield triple._replace(time=_with_edtf(statement.at.text if statement.at else ""))

    def found(self, document: Document, found: Found) -> Iterator[Triple]:
        for fact in found.facts:
            words = [evidence.time_text for evidence in fact.evidence if evidence.time_text]
            if not (fact.object and fact.wikidata and (fact.time or words)):
                continue
            time = Time.from_edtf(fact.time) if fact.time else None
            words += [part.edtf for part in (time, time.start, time.end) if part] if time else []
            for head, name, tail in self._names.of(
                fact, found.entities[fact.subject], found.entities[fact.object]
            ):
                if name in NAMES.values():
                    yield Triple(
                        found.names[head.id], name, found.names[tail.id], names_of(words), fact.confidence
                    )


class Relations:
    """Our JSON Lines: the relations that the file uses. With `about`, that person's facts alone."""

    def __init__(self, schema: Schema, documents: Sequence[Document]) -> None:
        self.name = "relations"
        self.same: SameThing = hold_each_other
        self.symmetric = frozenset(name for name, relation in schema.relations.items() if relation.symmetric)
        self._schema = schema
        self._used = {triple.label for document in documents for triple in self.labelled(document)}

    def labelled(self, document: Document) -> Iterator[Triple]:
        assert document.imported is not None
        for statement, triple in _stated(document):
            meaning = self._schema.lookup(triple.label, document.imported.referents[statement.subject].type)
            if meaning and meaning.inverse:
                triple = triple._replace(subject=triple.object, object=triple.subject)
            yield triple._replace(label=meaning.relation if meaning else triple.label)

    def found(self, document: Document, found: Found) -> Iterator[Triple]:
        about = names_of([document.about or ""])
        for fact in found.facts:
            subject, target = found.ends(fact)
            is_personal = fact.object and self._schema.relation(fact.relation).object == ("Person",)
            is_about = share_a_name(subject, about) or (is_personal and share_a_name(target, about))
            if fact.relation in self._used and (is_about or not document.about):
                yield Triple(subject, fact.relation, target, confidence=fact.confidence)


def _stated(document: Document) -> Iterator[tuple[Statement, Triple]]:
    assert document.imported is not None
    names = [names_of([each.name, *(m.text for m in each.mentions)]) for each in document.imported.referents]
    for statement in document.imported.statements:
        end = statement.object
        target = names_of([end.text]) if isinstance(end, Mention) else names[end]
        yield statement, Triple(names[statement.subject], statement.label, target)


def _with_edtf(words: str) -> Names:
    time = parse_time(words)
    return names_of([words, time.edtf] if time else [words])
