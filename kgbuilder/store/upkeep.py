"""Bringing the derived tables in line with the record, at a cost that follows the change, not the graph."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from msgspec import msgpack

from kgbuilder.fuse.forms import Form
from kgbuilder.fuse.ids import entity_id
from kgbuilder.fuse.placement import Verdict, place, telling_clues
from kgbuilder.fuse.reading import Party, Reading
from kgbuilder.normalize.names import fold
from kgbuilder.schema import Schema
from kgbuilder.store.database import EACH, listed
from kgbuilder.store.form_index import FormIndex
from kgbuilder.store.projection import Placement, Projection

_encode = msgpack.Encoder().encode
_reading = msgpack.Decoder(Reading).decode
_placement = msgpack.Decoder(Placement).decode


@dataclass(slots=True)
class Placed:
    document: str
    reading: Reading
    placement: Placement


def load_readings(db: sqlite3.Connection, documents: Iterable[str]) -> list[Placed]:
    rows = db.execute(
        f"SELECT document, body, placement FROM readings WHERE document IN {EACH}", listed(documents)
    )
    return [Placed(document, _reading(body), _placement(placement)) for document, body, placement in rows]


def documents_of(db: sqlite3.Connection, entities: Iterable[str]) -> set[str]:
    query = f"SELECT DISTINCT document FROM mentions WHERE entity IN {EACH}"
    return {document for (document,) in db.execute(query, listed(entities))}


class Upkeep:
    """One step: some documents leave, some arrive, and the others that this bears on are placed anew."""

    def __init__(self, db: sqlite3.Connection, schema: Schema, revision: int) -> None:
        self._db = db
        self._forms = FormIndex(db)
        self._projection = Projection(db, schema, revision)
        self._verdicts: dict[int, Verdict] = {}
        self._clues: dict[tuple[str, str], int] = defaultdict(int)
        self._doubts: set[tuple[str, str, str]] = set()

    def run(
        self, leaving: Collection[str], arriving: Mapping[str, Reading], forms: Mapping[int, Form]
    ) -> None:
        released = self._retract(leaving)
        self._register(arriving)
        changed, candidates = self._forms.update(forms, released)
        query = f"SELECT DISTINCT document FROM referents WHERE form IN {EACH}"
        unsettled = {document for (document,) in self._db.execute(query, listed(changed))}
        unsettled |= documents_of(self._db, self._watch(candidates))
        older = {placed.document: placed for placed in load_readings(self._db, unsettled)}
        readings = {**arriving, **{document: placed.reading for document, placed in older.items()}}

        # Referents whose entity is certain go first: their neighbours decide the doubtful ones.
        placements = self._place_certain(readings)
        for placed in older.values():
            self._count_clues(placed.reading, placed.placement, -1)
        for document, placement in placements.items():
            self._count_clues(readings[document], placement, 1)
        woken = load_readings(self._db, self._write_clues() - readings.keys())
        older |= {placed.document: placed for placed in woken}
        readings |= {placed.document: placed.reading for placed in woken}
        placements |= self._place_certain({placed.document: placed.reading for placed in woken})

        for document, placement in placements.items():
            self._place_rest(document, readings[document], placement)
            before = older[document].placement if document in older else None
            self._projection.move(document, readings[document], before, placement)
        self._projection.write()
        self._db.execute(f"DELETE FROM doubts WHERE document IN {EACH}", listed(older))
        self._db.executemany("INSERT INTO doubts VALUES (?, ?, ?)", sorted(self._doubts))
        self._db.executemany(
            "UPDATE readings SET placement = ? WHERE document = ?",
            [
                (_encode(placements[name]), name)
                for name in older
                if placements[name] != older[name].placement
            ],
        )
        self._db.executemany(
            "INSERT INTO readings VALUES (?, ?, ?, ?)",
            [(name, read.date, _encode(placements[name]), _encode(read)) for name, read in arriving.items()],
        )

    def _retract(self, documents: Collection[str]) -> set[int]:
        """Returns the forms that they had."""
        leaving = load_readings(self._db, documents)
        for placed in leaving:
            self._projection.move(placed.document, placed.reading, placed.placement, None)
            self._count_clues(placed.reading, placed.placement, -1)
        readings = {placed.document: placed.reading for placed in leaving}
        referents = _referents(readings)
        self._db.executemany("DELETE FROM referents WHERE (form, document) = (?, ?)", referents)
        self._db.executemany(
            "DELETE FROM applied WHERE (correction, selector, document) = (?, ?, ?)", _applied(readings)
        )
        for table in ("readings", "doubts"):
            self._db.execute(f"DELETE FROM {table} WHERE document IN {EACH}", listed(documents))
        return {form for form, _ in referents}

    def _register(self, readings: Mapping[str, Reading]) -> None:
        self._db.executemany("INSERT INTO referents VALUES (?, ?)", _referents(readings))
        self._db.executemany("INSERT INTO applied VALUES (?, ?, ?)", _applied(readings))

    def _watch(self, candidates: set[str]) -> list[str]:
        """Neighbours are counted only for entities that were ever a candidate. Returns the new ones."""
        query = "INSERT OR IGNORE INTO watched SELECT value FROM json_each(?) RETURNING entity"
        return [entity for (entity,) in self._db.execute(query, listed(candidates))]

    def _place_certain(self, readings: Mapping[str, Reading]) -> dict[str, Placement]:
        numbers = {party.form for reading in readings.values() for party in reading.parties if party.form}
        verdicts = self._forms.verdicts(numbers)
        self._verdicts |= verdicts
        homes = listed({verdict.home.id for verdict in verdicts.values()})
        watched = {
            e for (e,) in self._db.execute(f"SELECT entity FROM watched WHERE entity IN {EACH}", homes)
        }
        placements = {}
        for document, reading in readings.items():
            placement = placements[document] = Placement([], [], [])
            for party in reading.parties:
                entity = entity_type = ""
                if party.form is not None and not (verdict := verdicts[party.form]).candidates:
                    entity, entity_type = place(verdict, document, party.active, _no_neighbours)
                placement.entities.append(entity)
                placement.types.append(entity_type)
                placement.clued.append(entity in watched)
        return placements

    def _place_rest(self, document: str, reading: Reading, placement: Placement) -> None:
        entities, types = placement.entities, placement.types
        if all(entities):
            return
        for index, party in enumerate(reading.parties):
            if not entities[index] and party.form is not None:
                verdict = self._verdicts[party.form]
                shares = partial(self._shares_neighbour, document, party, verdict)
                entities[index], types[index] = place(verdict, document, party.active, shares)
        for index, party in enumerate(reading.parties):
            if party.holder is not None:
                entities[index] = entity_id(party.type, fold(party.name), entities[party.holder])
                types[index] = party.type

    def _shares_neighbour(self, document: str, party: Party, verdict: Verdict, entity: str) -> bool:
        """The question is remembered, so that the document is placed anew when the answer changes."""
        clues = telling_clues(verdict, party.clues)
        self._doubts.update((entity, clue, document) for clue in clues)
        query = "SELECT 1 FROM clues WHERE entity = ? AND clue = ?"
        return any(self._db.execute(query, (entity, clue)).fetchone() for clue in clues)

    def _count_clues(self, reading: Reading, placement: Placement, sign: int) -> None:
        for party, entity, clued in zip(reading.parties, placement.entities, placement.clued, strict=True):
            if clued:
                for clue in party.clues:
                    self._clues[entity, clue] += sign

    def _write_clues(self) -> set[str]:
        """Returns the documents that asked about a clue that came or went."""
        woken: set[str] = set()
        for key, change in sorted(item for item in self._clues.items() if item[1]):
            (uses,) = self._db.execute(
                "INSERT INTO clues VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses "
                "RETURNING uses",
                (*key, change),
            ).fetchone()
            if uses == 0:
                self._db.execute("DELETE FROM clues WHERE (entity, clue) = (?, ?)", key)
            if uses in (0, change):
                asked = self._db.execute("SELECT document FROM doubts WHERE (entity, clue) = (?, ?)", key)
                woken.update(document for (document,) in asked)
        return woken


def _no_neighbours(entity: str) -> bool:
    return False


def _referents(readings: Mapping[str, Reading]) -> list[tuple[int, str]]:
    return sorted({(p.form, name) for name, reading in readings.items() for p in reading.parties if p.form})


def _applied(readings: Mapping[str, Reading]) -> set[tuple[str, int, str]]:
    return {(*hit, document) for document, reading in readings.items() for hit in reading.corrections}
