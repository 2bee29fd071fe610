"""Likely duplicates, for a person to review: like names, and nothing known that tells the two apart."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from kgbuilder.fuse.duplicates import OTHER_TYPE, SCORES, Named, alike_by_name
from kgbuilder.fuse.traits import Traits, agree
from kgbuilder.normalize.names import fold, is_han
from kgbuilder.records import Entity
from kgbuilder.schema import THING
from kgbuilder.store import Snapshot
from kgbuilder.store.distinct_pairs import read_distinct_pairs
from kgbuilder.store.search_index import SearchIndex

MOST_PAIRS = 1000
_MOST_EXAMINED = 5 * MOST_PAIRS
_NAMES_PER_WORD = 200
_NEIGHBOURS_COMPARED = 200
_SHARED_NEIGHBOUR = 0.15  # added to the score


class Suspect(NamedTuple):
    a: str
    b: str
    reason: str
    score: float


def suspects(snapshot: Snapshot, index: SearchIndex, entity: Entity | None = None) -> list[Suspect]:
    """The likeliest first, and of equally likely ones the best connected."""
    names = index.names() if entity is None else _names_like(index, entity)
    pairs = alike_by_name(Named(*name[:4]) for name in names)
    dismissed = read_distinct_pairs(snapshot.directory)
    open_pairs = [pair for pair in pairs if pair not in dismissed and (entity is None or entity.id in pair)]
    edges = {name: size.edges for name, size in index.sizes({e for p in open_pairs for e in p}).items()}
    open_pairs.sort(key=lambda pair: (-SCORES[pairs[pair]], -sum(edges.get(e, 0) for e in pair), pair))
    examined = (Suspect(*pair, pairs[pair], SCORES[pairs[pair]]) for pair in open_pairs[:_MOST_EXAMINED])
    return sorted(islice(_plausible(snapshot, examined), MOST_PAIRS), key=lambda suspect: -suspect.score)


def _names_like(index: SearchIndex, entity: Entity) -> set[tuple[str, str, str, bool, str]]:
    name = fold(entity.name)
    words = [name[:2], name[-2:]] if is_han(name) else name.split()
    found = {each for text in (entity.name, *entity.aliases) for each in index.spelled(text, None, 20)}
    for text in {name, *words, *(word[:3] for word in words)}:
        found.update(index.beginning(text, None, _NAMES_PER_WORD))
    return set(found)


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
