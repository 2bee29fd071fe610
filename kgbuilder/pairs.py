"""Two marked entities in a text, and the label that such a pair can have."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.records import Mention
from kgbuilder.schema import label_key

Span = tuple[int, int]

# Of one sentence. Bounds the work on a list of names, where the pairs would grow as its square.
FARTHEST_NEIGHBOUR = 12

_NO_RELATION = frozenset({"other", "no relation", "na", "n a", "none"})
_DIRECTION = re.compile(r"\(\s*e([12])\s*,\s*e[12]\s*\)\Z", re.IGNORECASE)


class PairLabel(NamedTuple):
    """The subject is the entity that stands first in the text, or with `backward` the other."""

    relation: str
    backward: bool = False

    @classmethod
    def parse(cls, written: str, *, e2_first: bool = False) -> "PairLabel":
        """`Cause-Effect(e2,e1)`. Without the brackets e1 is the subject."""
        direction = _DIRECTION.search(written := written.strip())
        label = cls(written[: direction.start()].strip() if direction else written)
        from_e2 = direction is not None and direction[1] == "2"
        return cls(label.relation, label.is_relation and from_e2 != e2_first)

    @property
    def is_relation(self) -> bool:
        return label_key(self.relation) not in _NO_RELATION

    def __str__(self) -> str:
        return self.relation + ("(e2,e1)" if self.backward else "(e1,e2)") * self.is_relation


@dataclass(frozen=True, slots=True)
class Pair:
    """`first` ends before `second` starts. `ids` tell which other pairs are of the same two entities."""

    text: str
    first: Span
    second: Span
    ids: tuple[str, str]
    context: tuple["Pair", ...] = ()  # related sentences
    notes: tuple[str, ...] = ()  # glosses and facts about the two

    @classmethod
    def named(cls, text: str, first: Span, second: Span) -> "Pair":
        """Where nothing but their words identifies the entities."""
        return cls(text, first, second, (text[slice(*first)].casefold(), text[slice(*second)].casefold()))

    @property
    def names(self) -> tuple[str, str]:
        return self.text[slice(*self.first)], self.text[slice(*self.second)]

    @property
    def bag(self) -> tuple[str, str]:
        """The same for all sentences about these two, whichever comes first."""
        return min(self.ids), max(self.ids)

    def around(self) -> tuple[str, str, str]:
        """The text before, between and after the entities."""
        text, first, second = self.text, self.first, self.second
        return text[: first[0]], text[first[1] : second[0]], text[second[1] :]


class Example(NamedTuple):
    pair: Pair
    label: PairLabel


class Prediction(NamedTuple):
    label: PairLabel | None  # None where a model's answer names no label
    confidence: float


class Meeting(NamedTuple):
    """Two things, by number and in the order of the text, that one passage names."""

    things: tuple[int, int]
    passage: Span
    first: Span
    second: Span

    def pair(self, text: str, ids: tuple[str, str]) -> Pair:
        start = self.passage[0]
        first, second = ((left - start, right - start) for left, right in (self.first, self.second))
        return Pair(text[slice(*self.passage)], first, second, ids)


class Sentences:
    def __init__(self, text: str) -> None:
        self._spans = split_sentences(text)
        self._starts = [start for start, _ in self._spans]

    def meetings(self, things: Sequence[Iterable[Mention]]) -> Iterator[Meeting]:
        """For each sentence and each two things that it names, their nearest mentions."""
        by_sentence = defaultdict(list)
        for span, thing in _in_order(things):
            by_sentence[self._number(span[0])].append((span, thing))
        for mentions in by_sentence.values():
            nearest: dict[frozenset[int], Meeting] = {}
            for index, (first, one) in enumerate(mentions):
                for second, other in mentions[index + 1 : index + 1 + FARTHEST_NEIGHBOUR]:
                    if one != other and first[1] <= second[0]:
                        meeting, key = self._meeting((one, other), first, second), frozenset((one, other))
                        nearest[key] = min(nearest.get(key, meeting), meeting, key=_gap)
            yield from nearest.values()

    def closest(self, one: Iterable[Mention], other: Iterable[Mention]) -> Meeting | None:
        """Of things 0 and 1: in one sentence if they share one, and else across the fewest characters."""
        found = [
            self._meeting((a, b), first, second)
            for (first, a), (second, b) in pairwise(_in_order([one, other]))
            if a != b and first[1] <= second[0]
        ]
        return min(found, key=lambda each: (self._is_split(each), _gap(each)), default=None)

    def _meeting(self, things: tuple[int, int], first: Span, second: Span) -> Meeting:
        start, end = self._spans[self._number(first[0])][0], self._spans[self._number(second[1] - 1)][1]
        return Meeting(things, (min(start, first[0]), max(end, second[1])), first, second)

    def _is_split(self, meeting: Meeting) -> bool:
        return self._number(meeting.first[0]) != self._number(meeting.second[0])

    def _number(self, offset: int) -> int:
        return max(0, bisect_right(self._starts, offset) - 1)


def _in_order(things: Sequence[Iterable[Mention]]) -> list[tuple[Span, int]]:
    return sorted(
        ((mention.start, mention.end), thing)
        for thing, mentions in enumerate(things)
        for mention in mentions
        if mention.start is not None and mention.end is not None
    )


def _gap(meeting: Meeting) -> int:
    return meeting.second[0] - meeting.first[1]
