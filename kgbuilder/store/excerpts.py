"""Bounded reads of a snapshot. Of a much-linked entity, they count in an index and read a page."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from msgspec import json, msgpack

from kgbuilder.fuse.align import Alignment
from kgbuilder.fuse.ids import fact_id
from kgbuilder.fuse.reading import Claim
from kgbuilder.fuse.traits import Traits
from kgbuilder.normalize.names import parse_name
from kgbuilder.normalize.times import Time
from kgbuilder.records import Entity, EntityMention, Fact
from kgbuilder.store.database import EACH, listed
from kgbuilder.store.rows import fact_from, mentions_from
from kgbuilder.store.tables import NEW
from kgbuilder.store.upkeep import load_readings

Direction = Literal["out", "in"]

EVIDENCE_READ = 10  # pieces of a fact; the rest are only counted
_claim = msgpack.Decoder(Claim).decode
_alignment = msgpack.Decoder(Alignment).decode

_AT_END: dict[Direction, str] = {
    "out": "facts f INDEXED BY facts_by_subject WHERE rank = 0 AND subject = :entity",
    "in": "facts f INDEXED BY facts_by_object WHERE rank = 0 AND object != '' AND object = :entity",
}
_EVIDENCE = """facts v CROSS JOIN evidence e ON e.topic = v.topic AND e.variant = v.variant
    WHERE v.topic = {0}topic AND v.tail = {0}tail"""
_SURE_ENOUGH = f" AND EXISTS (SELECT 1 FROM {_EVIDENCE.format('f.')} AND e.confidence >= :least)"
_HEAD = "SELECT topic, tail, shape, subject, object, value, time, conflict"
_COUNTS = """
SELECT id,
    (SELECT count(*) FROM facts WHERE rank = 0 AND subject = entities.id
        AND +shape IN (SELECT number FROM shapes WHERE object_type != ''))
    + (SELECT count(*) FROM facts WHERE rank = 0 AND object != '' AND object = entities.id),
    (SELECT count(DISTINCT document) FROM mentions WHERE entity = entities.id)
FROM entities"""


class Size(NamedTuple):
    edges: int
    documents: int


class Bunch(NamedTuple):
    """The facts that lie side by side in an entity's part of an index."""

    relation: str
    direction: Direction
    other_type: str  # "" for an attribute
    size: int
    shape: int
    on_node: int
    time: str | None  # None for any, and "" for the undated
    skip: int = 0  # for a part of a bunch: how many come before it


class Supported(NamedTuple):
    fact: Fact  # with some of its evidence
    support: int  # the documents that state it


class Excerpts:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        rows = db.execute("SELECT number, relation, subject_type, object_type FROM shapes")
        self._shapes: dict[int, tuple[str, str, str]] = {row[0]: row[1:] for row in rows}

    def bunches(self, entity: str, least: float = 0.0, *, by_time: bool = False) -> list[Bunch]:
        """All the entity's facts, counted. The rarest relations come first."""
        found = []
        for direction, source in _AT_END.items():
            key = f"{'on_node, ' * (direction == 'out')}shape{', time' * by_time}"
            columns = f"shape, {'on_node' if direction == 'out' else 0}, {'time' if by_time else 'NULL'}"
            query = f"SELECT count(*), {columns} FROM {source}{_SURE_ENOUGH * (least > 0)} GROUP BY {key}"
            for size, shape, on_node, time in self._db.execute(query, {"entity": entity, "least": least}):
                relation, subject_type, object_type = self._shapes[shape]
                other_type = object_type if direction == "out" else subject_type
                found.append(Bunch(relation, direction, other_type, size, shape, on_node, time))
        totals = sizes_by_relation(found)
        return sorted(found, key=lambda bunch: (totals[bunch[:2]], bunch[:2]))

    def facts(
        self, entity: str, bunches: Iterable[Bunch], limit: int, offset: int = 0, least: float = 0.0
    ) -> list[Supported]:
        """A page of the facts of these bunches, taken in their order."""
        found: list[Supported] = []
        for bunch in bunches:
            if len(found) >= limit:
                break
            if offset < bunch.size:
                query = (
                    f"{_HEAD} FROM {_AT_END[bunch.direction]} AND shape = :shape"
                    + " AND on_node = :on_node" * (bunch.direction == "out")
                    + " AND time = :time" * (bunch.time is not None)
                    + _SURE_ENOUGH * (least > 0)
                    + " ORDER BY time DESC, topic DESC, tail DESC LIMIT :limit OFFSET :offset"
                )
                page = {"entity": entity, "least": least, "offset": bunch.skip + offset}
                page["limit"] = min(limit - len(found), bunch.size - offset)
                found += map(self._supported, self._db.execute(query, bunch._asdict() | page).fetchall())
            offset = max(0, offset - bunch.size)
        return found

    def edges(self, subject: str, relation: str, objects: Collection[str]) -> list[Supported]:
        query = f"""{_HEAD} FROM {_AT_END["out"]} AND object IN (SELECT value FROM json_each(:objects))
            AND +shape IN (SELECT number FROM shapes WHERE relation = :relation) ORDER BY topic, tail"""
        asked = {"entity": subject, "relation": relation, "objects": listed(objects)[0]}
        return list(map(self._supported, self._db.execute(query, asked).fetchall()))

    def conflicts(self, limit: int, offset: int) -> tuple[int, list[list[Supported]]]:
        """How many disputes there are, and the rival facts of a page of them."""
        disputed = "facts WHERE rank = 0 AND conflict = 1"
        (total,) = self._db.execute(f"SELECT count(DISTINCT topic) FROM {disputed}").fetchone()
        page = f"SELECT DISTINCT topic FROM {disputed} ORDER BY topic LIMIT ? OFFSET ?"
        rivals = f"{_HEAD} FROM {disputed} AND topic = ? ORDER BY value, time, tail"
        topics = self._db.execute(page, (limit, offset)).fetchall()
        return total, [list(map(self._supported, self._db.execute(rivals, t).fetchall())) for t in topics]

    def sizes(self, entities: Collection[str] | None = None) -> Iterator[tuple[str, Size]]:
        """In the order of the ids; with None, of every entity."""
        if entities is None:
            rows = self._db.execute(f"{_COUNTS} ORDER BY id")
        else:
            rows = self._db.execute(f"{_COUNTS} WHERE id IN {EACH} ORDER BY id", listed(entities))
        return ((entity, Size(edges, documents)) for entity, edges, documents in rows)

    def touched(self, revision: int) -> set[str]:
        """The entities whose names or edges may have changed after that revision."""
        query = """SELECT id FROM entities INDEXED BY entities_by_revision WHERE revision > ?1
            UNION SELECT object FROM facts INDEXED BY facts_by_revision
                WHERE rank = 0 AND revision > ?1 AND object != ''"""
        return {entity for (entity,) in self._db.execute(query, (revision,))}

    def neighbours(self, entity: str, limit: int) -> set[str]:
        """Up to `limit` in each direction."""
        query = f"""SELECT * FROM (SELECT object FROM {_AT_END["out"]} LIMIT :limit) WHERE object != ''
            UNION SELECT * FROM (SELECT subject FROM {_AT_END["in"]} LIMIT :limit)"""
        return {other for (other,) in self._db.execute(query, {"entity": entity, "limit": limit})}

    def traits(self, entity: Entity) -> Traits | None:
        """What alignment knows of it. None for a title or an achievement, which is its holder's own."""
        keys = {parse_name(name, entity.type).key for name in (entity.name, *entity.aliases)}
        rows = self._db.execute(f"SELECT alignment FROM forms WHERE key IN {EACH}", listed(keys))
        traits = None
        for (body,) in rows:
            if (cluster := _alignment(body).cluster).id == entity.id:
                return cluster.traits
            traits = Traits(entity.type)
        return traits

    def documents_of(self, entity: str, limit: int, offset: int) -> list[str]:
        query = "SELECT DISTINCT document FROM mentions WHERE entity = ? ORDER BY document LIMIT ? OFFSET ?"
        return [document for (document,) in self._db.execute(query, (entity, limit, offset))]

    def mentions(self, entity: str, document: str) -> list[EntityMention]:
        query = "SELECT document, body FROM mentions WHERE entity = ? AND document = ?"
        return mentions_from(self._db.execute(query, (entity, document)))

    def entities_of(self, document: str) -> list[str]:
        """The most often named first."""
        mentions: Counter[str] = Counter()
        for placed in load_readings(self._db, [document]):
            for party, entity in zip(placed.reading.parties, placed.placement.entities, strict=True):
                mentions.update({entity: len(party.mentions)} if entity else {})
        return [entity for entity, _ in mentions.most_common()]

    def document_ids(self, part: str, limit: int, offset: int) -> tuple[int, list[str]]:
        """How many ids hold this part, and a page of them. SQLite knows the letter case of ASCII only."""
        query = (
            f"SELECT json_group_array(id) FROM (SELECT id FROM documents WHERE +state != {NEW} ORDER BY id)"
        )
        ids = json.decode(self._db.execute(query).fetchone()[0])
        if part := part.casefold():
            ids = [name for name in ids if part in name.casefold()]
        return len(ids), ids[offset : offset + limit]

    def _supported(self, row: Sequence[Any]) -> Supported:
        topic, tail, shape, subject, other, value, time, conflict = row
        own, key = _EVIDENCE.format(":"), {"topic": topic, "tail": tail}
        rows = self._db.execute(f"SELECT document, date, body FROM {own} LIMIT {EVIDENCE_READ}", key)
        sources = [(document, date, _claim(body)) for document, date, body in rows]
        head = (fact_id(topic, tail), subject, self._shapes[shape][0], other or None, value or None)
        fact = fact_from(head, time or None, sources, conflict == 1)
        if len(sources) < EVIDENCE_READ:
            return Supported(fact, len({document for document, _, _ in sources}))
        # Only an undated edge needs the date of its first report.
        dates = "json_group_array(DISTINCT date)" if other and not time else "'[]'"
        query = f"SELECT count(DISTINCT document), max(confidence), {dates} FROM {own}"
        support, confidence, reported = self._db.execute(query, key).fetchone()
        first = min(filter(None, json.decode(reported)), key=_first_day, default=None)
        return Supported(replace(fact, confidence=confidence, reported_from=first, reported_to=None), support)


def sizes_by_relation(bunches: Iterable[Bunch]) -> dict[tuple[str, Direction], int]:
    totals: dict[tuple[str, Direction], int] = {}
    for bunch in bunches:
        totals[bunch[:2]] = totals.get(bunch[:2], 0) + bunch.size
    return totals


@lru_cache(maxsize=1 << 14)
def _first_day(date: str) -> int:
    return Time.from_edtf(date).first or 0
