"""Entities and facts, put together from their rows as they are read.

Nothing that sums over evidence is stored, so one more source of a much-cited fact costs one row.
"""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec import json, msgpack

from kgbuilder.fuse.facts import DATING
from kgbuilder.fuse.ids import fact_id
from kgbuilder.fuse.periods import fuse_dates
from kgbuilder.fuse.reading import ALIAS, IDENTIFIER, Claim
from kgbuilder.normalize.times import Time
from kgbuilder.records import Entity, EntityMention, Evidence, Fact
from kgbuilder.schema import Schema

_claim = msgpack.Decoder(Claim).decode
_mentions = msgpack.Decoder(list[tuple[str, int | None, int | None]]).decode
_document, _date, _body = map(itemgetter, (8, 9, 10))  # of a row of _FACTS
_FEW = 8  # documents, among which it does not pay to choose

_FACTS = """
SELECT f.topic, f.tail, f.shape, f.subject, f.object, f.value, f.time, f.conflict, e.document, e.date, e.body
FROM facts f CROSS JOIN evidence e ON e.topic = f.topic AND e.variant = f.variant
{} ORDER BY f.topic, f.tail, f.rank
"""
_OF_FACT = """FROM facts v CROSS JOIN evidence e ON e.topic = v.topic AND e.variant = v.variant
    WHERE v.topic = f.topic AND v.tail = f.tail"""
_ENTITIES = f"""
SELECT id, type,
    (SELECT json_group_array(json_array(n.rank, n.uses, n.text, CASE
        WHEN n.id != entities.id AND n.rank != {IDENTIFIER}
            AND NOT EXISTS (SELECT 1 FROM entities o WHERE o.id = n.id)
            AND NOT EXISTS (SELECT 1 FROM names o WHERE o.id = n.id AND o.entity != n.entity) THEN n.id END))
     FROM names n WHERE n.entity = entities.id),
    (SELECT json_group_array(json_array(f.shape, f.value, f.time, json(CASE WHEN f.conflict THEN
        (SELECT json_array(count(DISTINCT e.document), max(e.confidence)) {_OF_FACT}) END)))
     FROM facts f WHERE f.subject = entities.id AND f.on_node = 1 AND f.rank = 0
        AND (:least <= 0 OR EXISTS (SELECT 1 {_OF_FACT} AND e.confidence >= :least)))
FROM entities {{}} ORDER BY id
"""


class Rows:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._relations: dict[int, str] = dict(db.execute("SELECT number, relation FROM shapes"))

    def facts(self, where: str = "", parameters: Sequence[Any] = (), least: float = 0.0) -> Iterator[Fact]:
        """`where` picks among the first rows of facts."""
        for rows in self._fact_rows(where, parameters):
            if (fact := self._fact(rows)).confidence >= least:
                yield fact

    def abridged_facts(
        self, best: int, where: str = "", parameters: Sequence[Any] = (), least: float = 0.0
    ) -> Iterator[tuple[Fact, int]]:
        for rows in self._fact_rows(where, parameters):
            support = len(set(map(_document, rows))) if len(rows) > 1 else 1
            if (fact := self._fact(_telling(rows, best) if support > _FEW else rows)).confidence >= least:
                yield fact, support

    def _fact_rows(self, where: str, parameters: Sequence[Any]) -> Iterator[list[Any]]:
        if where:
            where = f"WHERE (f.topic, f.tail) IN (SELECT topic, tail FROM facts WHERE rank = 0 AND {where})"
        rows = self._db.execute(_FACTS.format(where), parameters)
        return (list(same) for _, same in groupby(rows, itemgetter(0, 1)))

    def _fact(self, rows: list[Any]) -> Fact:
        topic, tail, shape, subject, other, value, time, conflict, _, _, _ = rows[0]
        head = (fact_id(topic, tail), subject, self._relations[shape], other or None, value or None)
        return fact_from(
            head, time or None, [(row[8], row[9], _claim(row[10])) for row in rows], conflict == 1
        )

    def entities(
        self, schema: Schema, where: str = "", least: float = 0.0, **parameters: Any
    ) -> Iterator[Entity]:
        rows = self._db.execute(_ENTITIES.format(where), {"least": least, **parameters})
        for entity, entity_type, name_rows, attribute_rows in rows:
            names = json.decode(name_rows)
            name = names[0][2] if len(names) == 1 else max(names, key=_claim_to_be_name)[2]
            yield Entity(
                entity,
                entity_type,
                name,
                tuple(sorted({text for rank, _, text, _ in names if rank >= ALIAS} - {name})),
                tuple(sorted(text for rank, _, text, _ in names if rank == IDENTIFIER)),
                tuple(sorted({other for *_, other in names if other})),
                {} if attribute_rows == "[]" else self._attributes(schema, json.decode(attribute_rows)),
            )

    def spellings(self, where: str, parameters: Sequence[Any]) -> Iterator[tuple[str, str, list[str]]]:
        """Each entity's id, type and names, the one that it is shown by first."""
        names = f"""SELECT json_group_array(json_array(rank, uses, text, NULL)) FROM names
            WHERE entity = entities.id AND rank >= {ALIAS}"""
        query = f"SELECT id, type, ({names}) FROM entities {where} ORDER BY id"
        for entity, entity_type, name_rows in self._db.execute(query, parameters):
            ranked = sorted(json.decode(name_rows), key=_claim_to_be_name, reverse=True)
            yield entity, entity_type, list({row[2]: None for row in ranked})

    def _attributes(self, schema: Schema, rows: list[Any]) -> dict[str, str | tuple[str, ...]]:
        values = defaultdict(list)
        dated_by_edge = defaultdict(set)
        for shape, value, time, support in rows:
            if not value:
                dated_by_edge[DATING[self._relations[shape]]].add(time)
                continue
            documents, confidence = support or (0, 0)
            values[self._relations[shape]].append((-documents, -confidence, -len(value), value))
        for name, times in dated_by_edge.items():
            dates = set(fuse_dates(times).values())
            if name not in values and name in schema.relations and len(dates) == 1:
                values[name] = [(0, 0, 0, dates.pop())]
        return {
            name.lower(): min(found)[-1]
            if schema.relation(name).single
            else tuple(sorted({v[-1] for v in found}))
            for name, found in sorted(values.items())
            if name != "ALIAS"
        }


def fact_from(
    head: tuple[str, str, str, str | None, str | None],
    time: str | None,
    sources: list[tuple[str, str, Claim]],
    conflict: bool,
) -> Fact:
    """`head` is the id, subject, relation, object and value. A source is a document, date and claim."""
    if len(sources) == 1:
        document, date, claim = sources[0]
        evidence = (_evidence(document, claim, claim.confidence),)
        properties, roles = (claim.wikidata,) if claim.wikidata else (), (claim.role,) if claim.role else ()
        return Fact(
            *head, time, claim.confidence, evidence, properties, roles, date or None, date or None, conflict
        )
    passages: dict[tuple[str, int, int], list[Claim]] = defaultdict(list)
    for document, _, claim in sources:
        passages[document, claim.start or 0, claim.end or 0].append(claim)
    pieces = tuple([_one_piece(key[0], passages[key]) for key in sorted(passages)])
    dates = {date for _, date, _ in sources if date}
    return Fact(
        *head,
        time,
        max([piece.confidence for piece in pieces]),
        pieces,
        tuple(sorted({claim.wikidata for _, _, claim in sources if claim.wikidata})),
        tuple(sorted({claim.role for _, _, claim in sources if claim.role})),
        min(dates, key=_beginning, default=None),
        max(dates, key=_ending, default=None),
        conflict,
    )


def _telling(rows: list[Any], best: int) -> list[Any]:
    """The rows of the best documents, and enough others to give the same dates, properties and roles."""
    by_body, by_date = (dict(zip(map(key, rows), rows, strict=True)) for key in (_body, _date))
    claims = {body: _claim(body) for body in by_body}
    merit = {body: (-claim.confidence, not claim.text) for body, claim in claims.items()}
    ranking = list(zip(map(merit.get, map(_body, rows)), map(_document, rows), strict=True))
    heapq.heapify(ranking)
    chosen: set[str] = set()
    while ranking and len(chosen) < best:
        chosen.add(heapq.heappop(ranking)[1])
    kept = [row for row in rows if row[8] in chosen]
    kept += {(claim.wikidata, claim.role): by_body[body] for body, claim in claims.items()}.values()
    if dates := by_date.keys() - {""}:
        kept += by_date[min(dates, key=_beginning)], by_date[max(dates, key=_ending)]
    return kept


def mentions_from(rows: Iterable[Sequence[Any]]) -> list[EntityMention]:
    """From rows that end in a document and the body of a party's mentions."""
    found = {(row[-2], *mention) for row in rows for mention in _mentions(row[-1])}
    ordered = sorted(found, key=lambda m: (m[0], m[2] is None, m[2] or 0, m[3] or 0, m[1]))
    return [EntityMention(*mention) for mention in ordered]


def _claim_to_be_name(row: list[Any]) -> tuple[int, int, int, str]:
    """Of equally full names the most used wins, then the longest. Mixed case is preferred to capitals."""
    rank, uses, text, _ = row
    return rank, uses, len(text) - text.islower(), text


def _one_piece(document: str, claims: list[Claim]) -> Evidence:
    if len(claims) == 1:
        return _evidence(document, claims[0], claims[0].confidence)
    fullest = max(claims, key=lambda claim: (len(claim.time_text or ""), claim.time_text or ""))
    return _evidence(document, fullest, max(claim.confidence for claim in claims))


def _evidence(document: str, claim: Claim, confidence: float) -> Evidence:
    return Evidence(document, claim.text, claim.start, claim.end, claim.time_text, claim.page, confidence)


@lru_cache(maxsize=1 << 16)
def _beginning(date: str) -> tuple[int, str]:
    return Time.from_edtf(date).first or 0, date


@lru_cache(maxsize=1 << 16)
def _ending(date: str) -> tuple[int, str]:
    return Time.from_edtf(date).last or 0, date
