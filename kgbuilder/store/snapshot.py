"""One consistent read of a graph, which a running build neither blocks nor changes."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from types import TracebackType
from typing import NamedTuple, Self

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.corrections import Correction
from kgbuilder.fuse.facts import Variant, fuse, topic_of
from kgbuilder.fuse.ids import fact_id, id_of_name, split_fact_id
from kgbuilder.fuse.reading import ALIAS, IDENTIFIER, SHORT_NAME, Claim
from kgbuilder.records import Document, Entity, EntityMention, Fact, Failure
from kgbuilder.schema import Schema
from kgbuilder.store.correction_file import read_corrections
from kgbuilder.store.database import (
    EACH,
    connect,
    explained,
    get_meta,
    listed,
    outdated_indexes,
    stored_schema,
)
from kgbuilder.store.excerpts import Excerpts
from kgbuilder.store.projection import claim_variants
from kgbuilder.store.record import DOCUMENT_COLUMNS, IMPORTED, document_from
from kgbuilder.store.rows import Rows, fact_from, mentions_from
from kgbuilder.store.tables import LIVE, NEW, OLD
from kgbuilder.store.upkeep import load_readings


class Counts(NamedTuple):
    documents: int
    entities: int
    facts: int
    edges: int  # the facts that are not attributes


class Removed(NamedTuple):
    entities: list[str]
    facts: list[str]


@dataclass(frozen=True)
class Status:
    counts: Counts
    by_type: dict[str, int]
    by_relation: dict[str, int]
    own_relations: dict[str, int]  # imported labels that the schema does not know
    by_extractor: dict[str, int]  # documents, by extractor key or "imported"
    stale: int  # documents that another extractor did than the one asked about
    unfused: int
    failures: list[Failure]
    conflicts: list[Fact]
    corrections: list[Correction]
    lapsed: list[Correction]  # those of `corrections` that no longer apply


class Snapshot:
    """`since` is the `revision` of an earlier snapshot, which this one `knows`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        with explained(directory):
            self._db = connect(directory)
            self._db.execute("PRAGMA query_only = ON")
            self._db.execute("PRAGMA cache_size = -32768")
        self.revision = ""
        self.resume()

    def pause(self) -> None:
        """Lets go of the view, which would hold up a removal, and keeps the connection."""
        self._db.rollback()

    def resume(self) -> None:
        """Takes a view of the graph as it is now."""
        with explained(self.directory):
            self._db.execute("BEGIN")
            self.graph_id = get_meta(self._db, "graph_id")
            self.erasure = get_meta(self._db, "erasure")  # changes whenever documents are erased
            (revision,) = self._db.execute("SELECT token FROM revisions ORDER BY number DESC").fetchone()
            if revision != self.revision:
                self.revision, self._rows = revision, Rows(self._db)
                for cached in ("schema", "excerpts"):
                    vars(self).pop(cached, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()
        if isinstance(error, sqlite3.DatabaseError):
            with explained(self.directory):
                raise error

    def close(self) -> None:
        self._db.close()

    @cached_property
    def schema(self) -> Schema:
        return stored_schema(self._db, "graph_schema")

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self._db)

    def is_quick_on_hubs(self) -> bool:
        """False until something is written to a graph that release 0.1.0 made."""
        return not outdated_indexes(self._db)

    def knows(self, revision: str) -> bool:
        """False for a revision of another graph, of a copy that went another way, or of another schema."""
        return self._db.execute("SELECT 1 FROM revisions WHERE token = ?", (revision,)).fetchone() is not None

    def counts(self) -> Counts:
        return Counts(
            *self._db.execute(
                """SELECT (SELECT count(*) FROM readings), (SELECT coalesce(sum(entities), 0) FROM types),
                    coalesce(sum(facts), 0), coalesce(sum(facts * (object_type != '')), 0) FROM shapes"""
            ).fetchone()
        )

    def unfused(self) -> int:
        """Documents whose change a running or interrupted build has not yet brought into the graph."""
        query = f"SELECT count(DISTINCT id) FROM documents INDEXED BY documents_waiting WHERE state != {LIVE}"
        return int(self._db.execute(query).fetchone()[0])

    def relations(self) -> list[tuple[str, str, str | None]]:
        """Each subject type, relation and object type in use. An attribute has no object type."""
        return self._db.execute(
            "SELECT subject_type, relation, nullif(object_type, '') FROM shapes "
            "WHERE facts > 0 ORDER BY 1, 2, 3"
        ).fetchall()

    def entities(self, since: str | None = None, min_confidence: float = 0.0) -> Iterator[Entity]:
        if since is None:
            return self._rows.entities(self.schema, least=min_confidence)
        where = "INDEXED BY entities_by_revision WHERE revision > :since"
        return self._rows.entities(self.schema, where, min_confidence, since=self._number(since))

    def entities_among(self, ids: Collection[str], min_confidence: float = 0.0) -> dict[str, Entity]:
        where = "WHERE id IN (SELECT value FROM json_each(:ids))"
        found = self._rows.entities(self.schema, where, min_confidence, ids=listed(ids)[0])
        return {entity.id: entity for entity in found}

    def spellings(self, ids: Collection[str] | None = None) -> Iterator[tuple[str, str, list[str]]]:
        """The id, type and names of these entities or of all, in the order of the ids."""
        if ids is None:
            return self._rows.spellings("", ())
        return self._rows.spellings(f"WHERE id IN {EACH}", listed(ids))

    def touched(self, since: str) -> set[str]:
        return self.excerpts.touched(self._number(since))

    def changed_entities(self, since: str, limit: int) -> list[str]:
        """Up to `limit` ids, among which are those of the entities that changed or went."""
        query = """SELECT id FROM entities INDEXED BY entities_by_revision WHERE revision > ?1
            UNION ALL SELECT id FROM removed WHERE revision > ?1 LIMIT ?2"""
        return [name for (name,) in self._db.execute(query, (self._number(since), limit))]

    def entities_with_mentions(
        self, min_confidence: float = 0.0
    ) -> Iterator[tuple[Entity, list[EntityMention]]]:
        rows = self._db.execute("SELECT entity, document, body FROM mentions ORDER BY entity")
        for entity, (_, own) in zip(
            self.entities(None, min_confidence), groupby(rows, itemgetter(0)), strict=True
        ):
            yield entity, mentions_from(own)

    def facts(self, since: str | None = None, min_confidence: float = 0.0) -> Iterator[Fact]:
        if since is None:
            return self._rows.facts(least=min_confidence)
        return self._rows.facts("revision > ?", (self._number(since),), min_confidence)

    def abridged_facts(
        self, best: int, since: str | None = None, min_confidence: float = 0.0
    ) -> Iterator[tuple[Fact, int]]:
        """Each with the number of its documents. Evidence beyond that of the `best` ones may be left out."""
        if since is None:
            return self._rows.abridged_facts(best, least=min_confidence)
        return self._rows.abridged_facts(best, "revision > ?", (self._number(since),), min_confidence)

    def removed(self, since: str) -> Removed:
        query = "SELECT DISTINCT id FROM removed WHERE revision > ? ORDER BY id"
        removed = Removed([], [])
        for (name,) in self._db.execute(query, (self._number(since),)):
            if parts := split_fact_id(name):
                if not self._db.execute("SELECT 1 FROM facts WHERE (topic, tail) = (?, ?)", parts).fetchone():
                    removed.facts.append(name)
            elif not self._db.execute("SELECT 1 FROM entities WHERE id = ?", (name,)).fetchone():
                removed.entities.append(name)
        return removed

    def fact_ids(self) -> Iterator[str]:
        rows = self._db.execute("SELECT topic, tail FROM facts WHERE rank = 0 ORDER BY topic, tail")
        return (fact_id(*row) for row in rows)

    def names(self) -> Iterator[tuple[str, str]]:
        """Every name and alias, with its entity's id."""
        return self._db.execute(
            f"SELECT DISTINCT text, entity FROM names WHERE rank >= {ALIAS} ORDER BY entity, text"
        )

    def entity(self, entity_id: str, min_confidence: float = 0.0) -> Entity | None:
        """Also by the id that another of its names would give, unless several entities have that name."""
        for entity in self._rows.entities(self.schema, "WHERE id = :id", min_confidence, id=entity_id):
            return entity
        owners = self._db.execute(
            "SELECT DISTINCT entity FROM names WHERE id = ? LIMIT 2", (entity_id,)
        ).fetchall()
        return self.entity(owners[0][0], min_confidence) if len(owners) == 1 else None

    def find(self, name: str, type: str | None = None) -> list[Entity]:
        """By name, alias, id or outside identifier. Names come before aliases, then the most cited."""
        name = name.encode(errors="replace").decode().strip()
        if entity := self.entity(name):
            return [entity] if type in (None, entity.type) else []
        ids = [id_of_name(entity_type, name) for entity_type in ([type] if type else self.schema.types)]
        rows = self._db.execute(
            f"""SELECT entity FROM names WHERE id IN {EACH} AND (rank != {IDENTIFIER} OR text = ?)
                GROUP BY entity
                ORDER BY max(rank) >= {SHORT_NAME} DESC, max(text = ?) DESC, sum(uses) DESC, entity""",
            (*listed(ids), name, name),
        )
        return [entity for (found,) in rows.fetchall() if (entity := self.entity(found))]

    def mentions(self, entity_id: str) -> list[EntityMention]:
        return mentions_from(
            self._db.execute("SELECT document, body FROM mentions WHERE entity = ?", (entity_id,))
        )

    def fact(self, fact_id: str) -> Fact | None:
        parts = split_fact_id(fact_id)
        return next(self._rows.facts("topic = ? AND tail = ?", parts), None) if parts else None

    def facts_of(self, entity_id: str, min_confidence: float = 0.0) -> list[Fact]:
        as_object = "SELECT topic, tail FROM facts WHERE rank = 0 AND object = ? AND object != ''"
        return list(
            self._rows.facts(f"subject = ? UNION ALL {as_object}", (entity_id, entity_id), min_confidence)
        )

    def conflicts(self) -> list[Fact]:
        return list(self._rows.facts("conflict = 1"))

    def abridged_conflicts(self, best: int, since: str | None = None) -> list[Fact]:
        """With `since`, only those of the entities that changed."""
        changed = "subject IN (SELECT id FROM entities WHERE revision > ?) AND on_node = 1 AND +conflict = 1"
        where = ("conflict = 1", ()) if since is None else (changed, (self._number(since),))
        return [fact for fact, _ in self._rows.abridged_facts(best, *where)]

    def documents(self, text: bool = True) -> Iterator[Document]:
        rows = self._db.execute(f"SELECT {_columns(text)} FROM documents WHERE +state != {NEW} ORDER BY id")
        return (document_from(*row) for row in rows)

    def document(self, document_id: str, text: bool = True) -> Document | None:
        query = f"SELECT {_columns(text)} FROM documents WHERE id = ? AND state != {NEW}"
        row = self._db.execute(query, (document_id,)).fetchone()
        return document_from(*row) if row else None

    def document_date(self, document_id: str) -> str | None:
        row = self._db.execute("SELECT date FROM readings WHERE document = ?", (document_id,)).fetchone()
        return row[0] if row else None

    def document_graph(self, document_id: str) -> tuple[dict[str, list[EntityMention]], list[Fact]]:
        """The document's entities with their mentions in it, and the facts that it would give by itself."""
        mentions: dict[str, list[EntityMention]] = {}
        facts = []
        for placed in load_readings(self._db, [document_id]):
            query = "SELECT document, body FROM mentions WHERE entity = ? AND document = ?"
            for entity in dict.fromkeys(placed.placement.entities):
                mentions[entity] = mentions_from(self._db.execute(query, (entity, document_id)))
            topics: dict[tuple[int, str], dict[Variant, list[Claim]]] = defaultdict(lambda: defaultdict(list))
            for _, claim, variant, _ in claim_variants(placed.reading, placed.placement):
                topic = topic_of(self.schema.relation(claim.relation), variant)
                topics[topic, claim.relation][variant].append(claim)
            for (topic, relation), claims in topics.items():
                for fused in fuse(self.schema.relation(relation), list(claims)):
                    says, date = fused.says, placed.reading.date or ""
                    head = (
                        fact_id(topic, says.key),
                        says.subject,
                        relation,
                        says.object or None,
                        says.value or None,
                    )
                    sources = [(document_id, date, claim) for own in fused.variants for claim in claims[own]]
                    facts.append(fact_from(head, says.time or None, sources, fused.conflict))
        return mentions, facts

    def failures(self) -> list[Failure]:
        return [
            Failure(*row) for row in self._db.execute("SELECT id, reason, origin FROM failures ORDER BY id")
        ]

    def corrections(self) -> list[tuple[Correction, bool]]:
        """Each with whether it still applies."""
        matched = defaultdict(list)
        for name, selector in self._db.execute("SELECT DISTINCT correction, selector FROM applied"):
            matched[name].append(selector)
        with explained(self.directory):
            corrections = read_corrections(self.directory, self.schema)
        return [(correction, correction.applies(matched[correction.id])) for correction in corrections]

    def by_type(self) -> dict[str, int]:
        return self._tally("SELECT name, sum(entities) AS total FROM types")

    def by_relation(self) -> dict[str, int]:
        return self._tally("SELECT relation, sum(facts) AS total FROM shapes")

    def status(self, extractor: str | None = None) -> Status:
        by_relation = self.by_relation()
        by_extractor = self._tally(f"SELECT extractor, count(*) AS total FROM documents WHERE state != {OLD}")
        corrections = self.corrections()
        return Status(
            counts=self.counts(),
            by_type=self.by_type(),
            by_relation=by_relation,
            own_relations={name: n for name, n in by_relation.items() if name not in self.schema.relations},
            by_extractor={key or "imported": n for key, n in by_extractor.items()},
            stale=sum(n for key, n in by_extractor.items() if extractor and key not in (extractor, IMPORTED)),
            unfused=self.unfused(),
            failures=self.failures(),
            conflicts=self.conflicts(),
            corrections=[correction for correction, _ in corrections],
            lapsed=[correction for correction, applies in corrections if not applies],
        )

    def _tally(self, query: str) -> dict[str, int]:
        return dict(self._db.execute(f"{query} GROUP BY 1 HAVING total > 0 ORDER BY 2 DESC, 1"))

    def _number(self, revision: str) -> int:
        row = self._db.execute("SELECT number FROM revisions WHERE token = ?", (revision,)).fetchone()
        if row is None:
            raise KgbuilderError(f"the graph in {self.directory} never had the revision {revision}")
        return int(row[0])


def _columns(text: bool) -> str:
    return f"{DOCUMENT_COLUMNS}, text" if text else DOCUMENT_COLUMNS
