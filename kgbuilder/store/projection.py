"""Writing what documents say of entities into the graph's tables, and taking it out again."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from msgspec import Struct, msgpack

from kgbuilder.fuse.facts import Variant, topic_of
from kgbuilder.fuse.ids import id_of_name
from kgbuilder.fuse.reading import Claim, Reading
from kgbuilder.schema import Schema
from kgbuilder.store.database import EACH, listed
from kgbuilder.store.fact_table import FactTable, Shape

_encode = msgpack.Encoder().encode


class Placement(Struct, array_like=True, gc=False):
    """For each party of a reading: its entity's id and type, and whether its clues are counted."""

    entities: list[str]
    types: list[str]
    clued: list[bool]


def claim_variants(reading: Reading, at: Placement) -> Iterator[tuple[int, Claim, Variant, Shape]]:
    """What each claim says of entities. A loop (American to United States) is left out."""
    entities, types = at.entities, at.types
    for index, claim in enumerate(reading.claims):
        subject, other = claim.subject, claim.object
        if other is None:
            variant = Variant(entities[subject], "", claim.value or "", claim.time or "")
            yield index, claim, variant, (types[subject], claim.relation, "")
        elif entities[subject] != entities[other]:
            variant = Variant(entities[subject], entities[other], "", claim.time or "")
            yield index, claim, variant, (types[subject], claim.relation, types[other])


class Projection:
    """Gathers the changes of many documents, and writes them in key order, which B-trees take fastest."""

    def __init__(self, db: sqlite3.Connection, schema: Schema, revision: int) -> None:
        self._db = db
        self._relation = cache(schema.relation)
        self._revision = revision
        self._types: dict[str, str] = {}  # of the entities touched
        self._losing: set[str] = set()
        self._names: dict[tuple[str, str, int], int] = defaultdict(int)
        self._mentions: dict[int, list[tuple[object, ...]]] = {1: [], -1: []}
        self._evidence: dict[int, list[tuple[object, ...]]] = {1: [], -1: []}
        self._touched: dict[int, dict[str, tuple[Variant, Shape]]] = defaultdict(dict)  # by topic and key

    def move(self, document: str, reading: Reading, old: Placement | None, new: Placement | None) -> None:
        moved = None
        if old and new:
            moved = {index for index, entity in enumerate(new.entities) if entity != old.entities[index]}
        for placement, sign in ((old, -1), (new, 1)):
            if placement and moved != set():
                self._parties(document, reading, placement, sign, moved)
                self._claims(document, reading, placement, sign, moved)

    def write(self) -> None:
        db = self._db
        db.executemany("DELETE FROM mentions WHERE (entity, document, party) = (?, ?, ?)", self._mentions[-1])
        db.executemany("INSERT INTO mentions VALUES (?, ?, ?, ?)", sorted(self._mentions[1]))
        db.executemany(
            "DELETE FROM evidence WHERE (topic, variant, document, claim) = (?, ?, ?, ?)", self._evidence[-1]
        )
        db.executemany("INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?)", sorted(self._evidence[1]))
        FactTable(db, self._relation, self._revision).update(self._touched, self._unsupported())
        self._write_entities()

    def _parties(
        self, document: str, reading: Reading, at: Placement, sign: int, only: set[int] | None
    ) -> None:
        for index, party in enumerate(reading.parties):
            if only is not None and index not in only:
                continue
            entity = at.entities[index]
            self._types[entity] = at.types[index]
            for text, rank in party.names:
                self._names[entity, text, rank] += sign
            if sign > 0:
                self._mentions[1].append((entity, document, index, _encode(party.mentions)))
            else:
                self._mentions[-1].append((entity, document, index))
                self._losing.add(entity)

    def _claims(
        self, document: str, reading: Reading, at: Placement, sign: int, only: set[int] | None
    ) -> None:
        rows, date = self._evidence[sign], reading.date or ""
        for index, claim, variant, shape in claim_variants(reading, at):
            if only is not None and claim.subject not in only and claim.object not in only:
                continue
            self._types[variant.subject] = shape[0]  # its attributes may change
            topic, key = topic_of(self._relation(claim.relation), variant), variant.key
            self._touched[topic][key] = variant, shape
            if sign > 0:
                rows.append((topic, key, document, index, claim.confidence, date, _encode(claim)))
            else:
                rows.append((topic, key, document, index))

    def _unsupported(self) -> set[object]:
        """The variants that lost their last evidence."""
        query = "SELECT 1 FROM evidence WHERE topic = ? AND variant = ? LIMIT 1"
        weakened = {row[:2] for row in self._evidence[-1]}
        return {variant for variant in weakened if self._db.execute(query, variant).fetchone() is None}

    def _write_entities(self) -> None:
        db, types = self._db, self._types
        names = sorted(item for item in self._names.items() if item[1])
        db.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses",
            [
                (entity, text, rank, id_of_name(types[entity], text), uses)
                for (entity, text, rank), uses in names
            ],
        )
        db.execute(f"DELETE FROM names WHERE entity IN {EACH} AND uses = 0", listed(self._losing))
        gone = db.execute(
            f"""DELETE FROM entities WHERE id IN {EACH}
                AND NOT EXISTS (SELECT 1 FROM names WHERE entity = entities.id) RETURNING id""",
            listed(self._losing),
        ).fetchall()
        db.executemany(f"INSERT OR IGNORE INTO removed VALUES ({self._revision}, ?)", gone)
        tally: Counter[str] = Counter()
        for (entity,) in gone:
            tally[types.pop(entity)] -= 1
        known = dict(db.execute(f"SELECT id, revision FROM entities WHERE id IN {EACH}", listed(types)))
        tally.update(entity_type for entity, entity_type in types.items() if entity not in known)
        db.executemany(
            f"INSERT OR REPLACE INTO entities VALUES (?, ?, {self._revision})",
            sorted(item for item in types.items() if known.get(item[0]) != self._revision),
        )
        db.executemany(
            """INSERT INTO types VALUES (?, ?)
                ON CONFLICT DO UPDATE SET entities = entities + excluded.entities""",
            tally.items(),
        )
        db.execute("DELETE FROM types WHERE entities = 0")
