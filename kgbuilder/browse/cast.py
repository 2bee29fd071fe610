"""The entities that views show, each read once."""

from collections.abc import Iterable, Sequence

from kgbuilder.browse.views import Brief, FactView, Summary
from kgbuilder.fuse.profile import written_value
from kgbuilder.fuse.years import Life, Years, life, years_of
from kgbuilder.records import Entity
from kgbuilder.store import Snapshot
from kgbuilder.store.excerpts import Size, Supported

_OCCUPATIONS_SHOWN = 3
_MOST_KEPT = 20_000


class Cast:
    def __init__(self, snapshot: Snapshot, min_confidence: float) -> None:
        self._snapshot = snapshot
        self._min_confidence = min_confidence
        self._entities: dict[str, Entity] = {}
        self._lives: dict[str, Life] = {}

    def __getitem__(self, entity_id: str) -> Entity:
        return self._entities[entity_id]

    def catch_up(self, since: str) -> None:
        """Forgets what the snapshot's graph has changed since that revision, or all if that is much."""
        snapshot = self._snapshot
        if since == snapshot.revision and len(self._entities) < _MOST_KEPT:
            return
        can_keep = len(self._entities) < _MOST_KEPT and snapshot.knows(since)
        if not can_keep or len(stale := snapshot.changed_entities(since, _MOST_KEPT)) == _MOST_KEPT:
            stale = list(self._entities)
        for entity_id in stale:
            self._entities.pop(entity_id, None)
            self._lives.pop(entity_id, None)

    def add(self, entity: Entity) -> Entity:
        self._entities[entity.id] = entity
        self._lives[entity.id] = life(entity.attributes)
        return entity

    def load(self, ids: Iterable[str]) -> list[Entity]:
        """Those that exist, once each, in the order given."""
        wanted = list(dict.fromkeys(ids))
        if missing := [name for name in wanted if name not in self._entities]:
            for entity in self._snapshot.entities_among(missing, self._min_confidence).values():
                self.add(entity)
        return [self._entities[name] for name in wanted if name in self._entities]

    def life(self, entity_id: str) -> Life:
        return self._lives[entity_id]

    def summary(self, entity: Entity, size: Size) -> Summary:
        began, ended = self._lives[entity.id]
        occupations = entity.attributes.get("occupation", ())
        return Summary(
            entity.id,
            entity.type,
            entity.name,
            entity.aliases,
            began.edtf if began else None,
            ended.edtf if ended else None,
            began.year_from if began else None,
            ended.year_to if ended else None,
            occupations if isinstance(occupations, str) else ", ".join(occupations[:_OCCUPATIONS_SHOWN]),
            *size,
        )

    def facts(self, facts: Sequence[Supported]) -> list[FactView]:
        self.load(end for fact, _ in facts for end in (fact.subject, fact.object) if end)
        return [self._fact(each) for each in facts]

    def _fact(self, supported: Supported) -> FactView:
        fact, support = supported
        subject, years = self._brief(fact.subject), Years()
        if fact.object or fact.time:
            lives = self._lives[fact.subject], self._lives[fact.object or fact.subject]
            years = years_of(fact.time, fact.reported_from, *lives, of_person=subject.type == "Person")
        return FactView(
            fact.id,
            subject,
            fact.relation,
            self._brief(fact.object) if fact.object else None,
            None if fact.object else written_value(fact),
            fact.time,
            fact.roles,
            fact.confidence,
            support,
            fact.conflict,
            years,
        )

    def _brief(self, entity_id: str) -> Brief:
        entity = self._entities[entity_id]
        return Brief(entity.id, entity.type, entity.name)
