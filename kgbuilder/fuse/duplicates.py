"""Entities that alignment left apart, but whose names suggest that they are one.

Names are compared with their neighbours in sorted order, forwards and backwards, at the cost of a sort.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from rapidfuzz.distance import OSA

from kgbuilder.fuse.align import MAX_CANDIDATES
from kgbuilder.fuse.lookup import Named
from kgbuilder.normalize.names import is_han, markers, telling_words
from kgbuilder.schema import THING

SCORES = {
    "the same name": 0.8,
    "the name of one is an alias of the other": 0.7,
    "the same words in another order": 0.7,
    "nearly the same spelling": 0.6,
    "the name of one is part of the other's": 0.5,
    "the same name, but another type": 0.4,
}
SAME, ALIAS, REORDERED, MISSPELT, PART, OTHER_TYPE = SCORES
_NEIGHBOURS = 2
_LETTERS_PER_SLIP = 6  # a shorter name with one letter changed is just another name
_MOST_SLIPS = 2


_Bearers = dict[str, list[Named]]


def alike_by_name(names: Iterable[Named]) -> dict[tuple[str, str], str]:
    """Pairs of ids, the lesser first, each with its best reason."""
    bearers: _Bearers = defaultdict(list)
    for name in names:
        bearers[name.folded].append(name)
    pairs: dict[tuple[str, str], str] = {}
    for one, other, reason in _suspects(bearers):
        if one.type != other.type and THING not in (one.type, other.type):
            if reason != SAME:
                continue
            reason = OTHER_TYPE
        pair = min(one.entity, other.entity), max(one.entity, other.entity)
        if one.entity != other.entity and SCORES[reason] > SCORES.get(pairs.get(pair, ""), 0):
            pairs[pair] = reason
    return pairs


def bearing_on(folded: str, names: Sequence[Named]) -> list[Named]:
    """Those that may be alike to this name, and those that tell whether a part of it is a common word."""
    words = sorted(telling_words(folded))
    parts = {folded, *(name.folded for name in names if name.is_main and name.folded in folded)}
    holds_part = re.compile("|".join(map(re.escape, parts))).search
    return [
        name
        for name in names
        if holds_part(other := name.folded)
        or OSA.distance(folded, other, score_cutoff=_MOST_SLIPS) <= _MOST_SLIPS
        or (words and words[0] in other and sorted(telling_words(other)) == words)
    ]


def _suspects(bearers: _Bearers) -> Iterator[tuple[Named, Named, str]]:
    """An alias that two entities share proves nothing: it is mostly a family's name."""
    mains = {folded: shown for folded, same in bearers.items() if (shown := [n for n in same if n.is_main])}
    for folded, shown in mains.items():
        if 1 < len(same := bearers[folded]) <= MAX_CANDIDATES:
            yield from ((one, other, SAME if other.is_main else ALIAS) for one in shown for other in same)
    for folded, alike, reason in _alike_spellings(list(mains)):
        ones, others = mains[folded], mains[alike]
        if len(ones) * len(others) <= MAX_CANDIDATES and markers(folded) == markers(alike):
            yield from ((one, other, reason) for one in ones for other in others)


def _alike_spellings(names: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    by_words: dict[str, str] = {}
    for name in sorted(names):
        if (
            " " in name
            and (first := by_words.setdefault(" ".join(sorted(telling_words(name))), name)) != name
        ):
            yield first, name, REORDERED
    yield from _neighbours(names, lambda name: name)
    yield from _neighbours(names, lambda name: name[::-1])


def _neighbours(names: Sequence[str], turn: Callable[[str], str]) -> Iterator[tuple[str, str, str]]:
    ordered = sorted(map(turn, names))
    for position, name in enumerate(ordered, 1):
        han = is_han(name)
        following = ordered[position : position + MAX_CANDIDATES + 1]
        beginning = name if han else name + " "
        if len(name) > 1 and following and following[0].startswith(beginning):
            longer = [other for other in following if other.startswith(beginning)]
            if len(longer) <= MAX_CANDIDATES:  # otherwise it is a common word
                yield from ((turn(name), turn(other), PART) for other in longer)
        # In Chinese another character is another word.
        if not han and (slips := min(len(name) // _LETTERS_PER_SLIP, _MOST_SLIPS)):
            for other in following[:_NEIGHBOURS]:
                if OSA.distance(name, other, score_cutoff=slips) <= slips:
                    yield turn(name), turn(other), MISSPELT
