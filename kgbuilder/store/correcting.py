"""From what a user points at in today's graph to a correction in terms of names and documents."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.fuse.corrections import Correction, Selector
from kgbuilder.fuse.drafts import plain_value
from kgbuilder.fuse.forms import PARTIAL
from kgbuilder.fuse.ids import id_of_name, split_fact_id
from kgbuilder.fuse.reading import DEMONYM, Party
from kgbuilder.normalize.names import fold
from kgbuilder.normalize.times import Time, parse_time
from kgbuilder.records import Entity, Fact
from kgbuilder.schema import THING, Meaning, own_relation_name
from kgbuilder.store.database import EACH, MissingError, listed
from kgbuilder.store.snapshot import Snapshot
from kgbuilder.store.upkeep import documents_of, load_readings


class Amendment(NamedTuple):
    value: str | None
    time: str | None
    name: str | None
    type: str | None


class Correcting:
    """`documents` choose among namesakes. They also limit what a split, rejection or amendment reaches."""

    def __init__(
        self, snapshot: Snapshot, db: sqlite3.Connection, documents: Sequence[str], note: str
    ) -> None:
        self.snapshot = snapshot
        self.note = note
        self._db = db
        self._schema = snapshot.schema
        self._documents = frozenset(documents)
        for document in documents:
            if snapshot.document(document, text=False) is None:
                raise MissingError(f"the graph has no document {document!r}")

    def merge(self, names: Sequence[str]) -> Correction:
        """One name, or the same twice, stands for all its bearers in the documents given."""
        if len(set(names)) == 1 and self._documents:
            entities = self._candidates(names[0])
        else:
            entities = [self._entity(name, anywhere=True) for name in names]
        ids = list(dict.fromkeys(entity.id for entity in entities))
        if len(ids) < 2:
            raise UsageError("a merge needs two different entities, and these names are of one")
        others = tuple(selector for entity in ids[1:] for selector in self.selectors(entity))
        return Correction("merge", self.selectors(ids[0]), others, note=self.note)

    def split(self, name: str, of: str | None = None) -> Correction:
        entity = self._entity(of or name)
        parties = self._parties(entity.id)
        if self._documents:
            leaving = [(document, party) for document, party in parties if document in self._documents]
            named = [(document, party) for document, party in leaving if fold(party.name) == fold(name)]
            leaving = named if len(leaving) == len(parties) else leaving
        else:
            leaving = [(document, party) for document, party in parties if fold(party.name) == fold(name)]
        if not 0 < len(leaving) < len(parties):
            documents = sorted({document for document, _ in parties})
            raise UsageError(
                f"that would not part {entity.name!r} in two: name the documents that mean another one, "
                f"out of {', '.join(documents[:10])}"
            )
        return Correction("split", self._select(entity.id, leaving, bool(self._documents)), note=self.note)

    def point_at(
        self,
        action: Literal["reject", "amend"],
        subject: str,
        relation: str | None,
        other: str | None,
        time: str | None,
    ) -> Correction:
        """At a fact, by its id or its parts, or with a subject alone, at an entity."""
        if relation is not None:
            fact = self._fact(subject, relation, other, time)
        elif other is not None or time is not None:
            raise UsageError("an object or a time needs a relation")
        elif found := self.snapshot.fact(subject):
            fact = found
        else:
            return Correction(action, self.selectors(self._entity(subject).id, limited=True), note=self.note)
        topic, tail = split_fact_id(fact.id) or (0, "")
        rows = self._db.execute(
            "SELECT tail, own_value, own_time FROM facts WHERE topic = ?", (topic,)
        ).fetchall()
        own = [row for row in rows if row[0] == tail]
        values = {value for _, value, _ in own}
        objects = {party.name for _, party in self._parties(fact.object)} if fact.object else values
        # Without a second fact to spare, the correction also covers what later documents say of the time.
        narrow = time is not None or any(row[0] != tail and row[1] in values for row in rows)
        times = {stated for _, _, stated in own} if narrow else set()
        selectors = self.selectors(fact.subject, limited=True)
        return Correction(
            action, selectors, (), fact.relation, tuple(sorted(objects)), tuple(sorted(times)), note=self.note
        )

    def amend(self, target: Correction, change: Amendment) -> Correction:
        of_fact, of_entity = (change.value, change.time), (change.name, change.type)
        wanted, unwanted = (of_fact, of_entity) if target.relation else (of_entity, of_fact)
        if wanted == (None, None) or unwanted != (None, None):
            raise UsageError(
                "amend takes a new value or time for a fact, or a new name or type for an entity"
            )
        if any(text is not None and not text.strip() for text in (change.value, change.name, change.type)):
            raise UsageError("the new value, name or type is empty")
        if target.relation is None:
            new_type = change.type and self._schema.entity_type(change.type)
            if change.type and not new_type:
                raise UsageError(
                    f"unknown type {change.type!r}; the schema has {', '.join(self._schema.types)}"
                )
            return replace(target, new_name=change.name and change.name.strip(), new_type=new_type)
        relation = self._schema.relation(target.relation)
        if relation.value == "date":
            return replace(target, new_value=_edtf(change.value or change.time or ""))
        return replace(
            target,
            new_value=change.value and plain_value(change.value, relation),
            new_time=change.time and _edtf(change.time),
        )

    def selectors(self, entity: str, limited: bool = False) -> tuple[Selector, ...]:
        """Selectors for all that the entity is made of, and for nothing else."""
        limited = limited and bool(self._documents)
        parties = [item for item in self._parties(entity) if not limited or item[0] in self._documents]
        return self._select(entity, parties, limited)

    def _select(
        self, entity: str, parties: list[tuple[str, Party]], by_document: bool
    ) -> tuple[Selector, ...]:
        spellings: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for document, party in parties:
            spellings[fold(party.name), party.type].append((party.name, document))
        selectors = []
        for (_, entity_type), uses in sorted(spellings.items()):
            name = min(uses)[0]
            shared = by_document or self._is_shared(entity, name, entity_type)
            documents = tuple(sorted({document for _, document in uses})) if shared else ()
            selectors.append(Selector(name, None if entity_type == THING else entity_type, documents))
        return tuple(selectors)

    def _is_shared(self, entity: str, name: str, entity_type: str) -> bool:
        """Whether the name alone could select another entity too, now or as a surname in later documents."""
        types = self._schema.types if entity_type == THING else (entity_type, THING)
        rows = self._db.execute(
            f"SELECT entity, text FROM names WHERE id IN {EACH} AND rank >= {DEMONYM}",
            listed(id_of_name(kind, name) for kind in types),
        )
        if any(owner != entity for owner, _ in rows):
            return True
        query = "SELECT 1 FROM offers WHERE key = ? LIMIT 1"
        return entity_type == "Person" and bool(self._db.execute(query, (PARTIAL + fold(name),)).fetchone())

    def _parties(self, entity: str) -> list[tuple[str, Party]]:
        return [
            (placed.document, party)
            for placed in load_readings(self._db, documents_of(self._db, [entity]))
            for party, owner in zip(placed.reading.parties, placed.placement.entities, strict=True)
            if owner == entity
        ]

    def _candidates(self, name: str, anywhere: bool = False) -> list[Entity]:
        found = self.snapshot.find(name)
        if not found:
            raise MissingError(f"the graph has no entity named {name!r}")
        if self._documents and not (anywhere and len(found) == 1):
            found = [entity for entity in found if self._documents & documents_of(self._db, [entity.id])]
        if not found:
            raise KgbuilderError(f"{name!r} is not in {', '.join(sorted(self._documents))}")
        return found

    def _entity(self, name: str, anywhere: bool = False) -> Entity:
        found = self._candidates(name, anywhere)
        found = [entity for entity in found if fold(entity.name) == fold(name)] or found
        if len(found) > 1:
            choices = "; ".join(
                f"{entity.id} ({entity.type} {entity.name}, in {min(documents_of(self._db, [entity.id]))})"
                for entity in found[:5]
            )
            raise UsageError(
                f"{len(found)} entities are named {name!r}, so give a document or an id: {choices}"
            )
        return found[0]

    def _fact(self, subject: str, label: str, other: str | None, time: str | None) -> Fact:
        others = {entity.id for entity in self.snapshot.find(other)} if other else set()
        found: dict[str, Fact] = {}
        for entity in self._candidates(subject):
            meaning = self._schema.lookup(label, entity.type) or Meaning(
                own_relation_name(label, self._schema.types)
            )
            relation = self._schema.relation(meaning.relation)
            for fact in self.snapshot.facts_of(entity.id):
                near, far = (fact.object, fact.subject) if meaning.inverse else (fact.subject, fact.object)
                if relation.symmetric and far == entity.id:
                    near, far = far, near
                if fact.relation != relation.name or near != entity.id:
                    continue
                if other is not None and far not in others and not self._has_value(fact, other):
                    continue
                if not self._documents or self._documents & {piece.document for piece in fact.evidence}:
                    found[fact.id] = fact
        facts = list(found.values())
        if time is not None:
            wanted = Time.from_edtf(_edtf(time))
            facts = [fact for fact in facts if fact.time == wanted.edtf] or [
                fact for fact in facts if fact.time and Time.from_edtf(fact.time).overlaps(wanted)
            ]
        asked = " ".join(filter(None, (subject, label, other, time)))
        if not facts:
            raise MissingError(f"the graph has no fact {asked!r}")
        if len(facts) > 1:
            choices = "; ".join(f"{fact.id} ({self._ending(fact)})" for fact in facts[:5])
            raise UsageError(
                f"{len(facts)} facts fit {asked!r}, so give the object, the time or an id: {choices}"
            )
        return facts[0]

    def _has_value(self, fact: Fact, words: str) -> bool:
        if self._schema.relation(fact.relation).value != "date":
            return fact.value is not None and fold(fact.value) == fold(words)
        if fact.value == words or any(piece.time_text == words for piece in fact.evidence):
            return True
        time = parse_time(words)
        return bool(time and fact.value and time.contains(Time.from_edtf(fact.value)))

    def _ending(self, fact: Fact) -> str:
        other = self.snapshot.entity(fact.object) if fact.object else None
        return ", ".join(filter(None, (other.name if other else fact.value, fact.time))) or "no value"


def _edtf(words: str) -> str:
    try:
        return Time.from_edtf(words).edtf
    except ValueError:
        time = parse_time(words)
    if time is None:
        raise UsageError(f"{words!r} is not a time; write one like 1954-07-14, 2001/2004 or 'March 1954'")
    return time.edtf
