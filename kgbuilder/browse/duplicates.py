"""Likely duplicates, for a person to review: like names, and nothing known that tells the two apart."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from kgbuilder.fuse.duplicates import OTHER_TYPE, SCORES, alike_by_name, bearing_on
from kgbuilder.fuse.lookup import Named
from kgbuilder.fuse.traits import Traits, agree
from kgbuilder.normalize.names import fold, is_han
from kgbuilder.records import Entity
from kgbuilder.schema import THING
from kgbuilder.store import Snapshot
from kgbuilder.store.distinct_pairs import read_distinct_pairs
from kgbuilder.store.search_index import SearchIndex

MOST_PAIRS = 1000
_MOST_EXAMINED = 5 * MOST_PAIRS
_COST_OF_ONE = 300  # looking at one entity alone takes as long as so many in a pass over all
_NAMES_PER_WORD = 200
_NEIGHBOURS_COMPARED = 200
_SHARED_NEIGHBOUR = 0.15  # added to the score


class Suspect(NamedTuple):
    a: str
    b: str
    reason: str
    score: float


class Suspicion(NamedTuple):
    """The suspects of a whole graph."""

    revision: str
    pairs: list[Suspect]


def suspicion(
    snapshot: Snapshot, index: SearchIndex, earlier: Suspicion | None, again: set[str]
) -> Suspicion:
    """After a small change to a large graph, only the entities that changed, and `again`, are looked at."""
    if earlier and snapshot.knows(earlier.revision):
        changed = (
            again | snapshot.touched(earlier.revision) | set(snapshot.removed(earlier.revision).entities)
        )
        if len(changed) * _COST_OF_ONE < snapshot.counts().entities:
            pairs = {pair for pair in earlier.pairs if changed.isdisjoint(pair[:2])}
            for entity in snapshot.entities_among(changed).values():
                pairs.update(suspects(snapshot, index, entity))
            return Suspicion(snapshot.revision, _ranked(index, pairs)[:MOST_PAIRS])
    return Suspicion(snapshot.revision, suspects(snapshot, index))


def suspects(snapshot: Snapshot, index: SearchIndex, entity: Entity | None = None) -> list[Suspect]:
    names = index.names() if entity is None else _names_like(index, entity)
    pairs = alike_by_name(names)
    dismissed = read_distinct_pairs(snapshot.directory)
    alike = [
        Suspect(*pair, reason, SCORES[reason])
        for pair, reason in pairs.items()
        if pair not in dismissed and (entity is None or entity.id in pair)
    ]
    plausible = _plausible(snapshot, _ranked(index, alike)[:_MOST_EXAMINED])
    return _ranked(index, list(islice(plausible, MOST_PAIRS)))


def _ranked(index: SearchIndex, pairs: Collection[Suspect]) -> list[Suspect]:
    """The likeliest first, and of equally likely ones the best connected. Each pair stands once."""
    edges = {name: size.edges for name, size in index.sizes({e for p in pairs for e in p[:2]}).items()}
    ranked: dict[tuple[str, str], Suspect] = {}
    for pair in sorted(pairs, key=lambda p: (-p.score, -edges.get(p.a, 0) - edges.get(p.b, 0), p)):
        ranked.setdefault(pair[:2], pair)
    return list(ranked.values())


def _names_like(index: SearchIndex, entity: Entity) -> set[Named]:
    name = fold(entity.name)
    words = [name[:2], name[-2:]] if is_han(name) else name.split()
    texts = {name, *words, *(word[:3] for word in words)}
    begun = [each for text in texts for each in index.beginning(text, None, _NAMES_PER_WORD)]
    equal = [each for text in (entity.name, *entity.aliases) for each in index.spelled(text, None, 20)]
    return {*equal, *bearing_on(name, begun)}


def _plausible(snapshot: Snapshot, pairs: Iterable[Suspect]) -> Iterator[Suspect]:
    @cache
    def traits(entity_id: str) -> Traits | None:
        return snapshot.excerpts.traits(entity) if (entity := snapshot.entity(entity_id)) else None

    @cache
    def neighbours(entity_id: str) -> set[str]:
        return snapshot.excerpts.neighbours(entity_id, _NEIGHBOURS_COMPARED)

    for pair in pairs:
        one, other = traits(pair.a), traits(pair.b)
        if one is None or other is None:
            continue
        if pair.reason == OTHER_TYPE:
            other = replace(other, type=THING, possible_types=())
        # A fact between the two says that they are two.
        if agree(one, other) and pair.a not in neighbours(pair.b) and pair.b not in neighbours(pair.a):
            if shared := len(neighbours(pair.a) & neighbours(pair.b)):
                reason = f"{pair.reason}, and {shared} neighbour{'s' * (shared > 1)} in common"
                yield pair._replace(reason=reason, score=round(pair.score + _SHARED_NEIGHBOUR, 2))
            else:
                yield pair
