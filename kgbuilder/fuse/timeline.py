"""An entity's dated facts in order."""

from collections.abc import Mapping
from functools import lru_cache
from math import inf
from typing import TYPE_CHECKING, Any

from kgbuilder.fuse.lookup import find_entity
from kgbuilder.normalize.times import Time

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

# At one time, these open or close a life, and the rest lie between.
_RANKS = {"BIRTH_DATE": -2, "INCEPTION": -2, "BORN_IN": -1, "DIED_IN": 1, "DEATH_DATE": 2, "DISSOLVED": 2}


def timeline(snapshot: "Snapshot", name: str, min_confidence: float = 0.0) -> list[dict[str, Any]]:
    """The dated facts that have the entity with this name, alias or id at either end."""
    entity = find_entity(snapshot, name)
    names: dict[str, str] = {}

    def name_of(entity_id: str) -> str:
        if entity_id not in names and (other := snapshot.entity(entity_id)):
            names[entity_id] = other.name
        return names[entity_id]

    rows: list[dict[str, Any]] = []
    for fact in snapshot.facts_of(entity.id, min_confidence):
        is_date = snapshot.schema.relation(fact.relation).value == "date"
        time = fact.value if is_date else fact.time
        if time:
            rows.append(
                {
                    "time": time,
                    "subject": name_of(fact.subject),
                    "relation": fact.relation,
                    "object": name_of(fact.object) if fact.object else fact.value,
                    "confidence": fact.confidence,
                    "sources": list(dict.fromkeys(evidence.document for evidence in fact.evidence)),
                }
            )
    return sorted(rows, key=_order)


def chronological(edtf: str | None) -> tuple[float, float]:
    """A sort key: by the start, or the end where that alone is known. The undated come last."""
    if edtf is None:
        return inf, inf
    time = Time.from_edtf(edtf)
    known = time.start or time.end
    return known.first if known else inf, inf if time.last is None else time.last


@lru_cache(maxsize=1 << 14)
def timeline_order(edtf: str, relation: str) -> tuple[float, int, float]:
    first, last = chronological(edtf)
    rank = _RANKS.get(relation, 0)
    # A death in 1934 comes after what was done in May 1934.
    return last if rank > 0 else first, rank, last


def _order(row: Mapping[str, Any]) -> tuple[Any, ...]:
    return *timeline_order(row["time"], row["relation"]), row["subject"], row["relation"], row["object"]
