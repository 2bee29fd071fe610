"""Matches the facts that were found in a document with those that were labelled."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Names = frozenset[str]
SameThing = Callable[[Names, Names], bool]

_INVERSE_OF = {
    "P150": "P131",
    "P527": "P361",
    "P156": "P155",
    "P1366": "P1365",
    "P355": "P749",
    "P1376": "P36",
    "P710": "P1344",
    "participated by": "participated",
    "joined by": "joined",
    "replaced by": "replaced",
}
SYMMETRIC_PROPERTIES = frozenset({"P26", "P3373", "P190"})


class Triple(NamedTuple):
    """Each end is known by all of its names. With `time` it is a quadruple."""

    subject: Names
    label: str
    object: Names
    time: Names = frozenset()
    confidence: float = 1.0


@dataclass(slots=True)
class Score:
    right: int = 0
    found: int = 0
    labelled: int = 0
    seen_in_training: int = 0  # of those that are right

    @property
    def precision(self) -> float:
        return 100 * self.right / max(1, self.found)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(1, self.labelled)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(1, self.found + self.labelled)

    @property
    def ign_f1(self) -> float:
        """DocRED's measure: facts that the training data also states are left out of the precision."""
        precision = 100 * (self.right - self.seen_in_training) / max(1, self.found - self.seen_in_training)
        return 2 * precision * self.recall / max(1e-9, precision + self.recall)


def names_of(words: Iterable[str]) -> Names:
    """Without spaces, since tokenised and plain text differ in nothing else."""
    return frozenset("".join(name.split()) for name in words)


def share_a_name(found: Names, labelled: Names) -> bool:
    return not found.isdisjoint(labelled)


def hold_each_other(found: Names, labelled: Names) -> bool:
    """One name holds the other and is at most twice as long."""
    pairs = (sorted((one.casefold(), other.casefold()), key=len) for one in found for other in labelled)
    return any(short in long and len(long) <= 2 * len(short) for short, long in pairs)


def counted_once(triples: Iterable[Triple], symmetric: frozenset[str] = SYMMETRIC_PROPERTIES) -> list[Triple]:
    """A fact and its inverse become one, with the higher confidence. The surest come first."""
    kept: dict[tuple[object, ...], Triple] = {}
    for triple in sorted(triples, key=lambda triple: -triple.confidence):
        if triple.label in _INVERSE_OF:
            triple = triple._replace(
                subject=triple.object, label=_INVERSE_OF[triple.label], object=triple.subject
            )
        ends = triple.subject, triple.object
        kept.setdefault(
            (frozenset(ends) if triple.label in symmetric else ends, triple.label, triple.time), triple
        )
    return list(kept.values())


def judge(
    found: Sequence[Triple],
    labelled: Sequence[Triple],
    same: SameThing = share_a_name,
    symmetric: frozenset[str] = SYMMETRIC_PROPERTIES,
) -> list[tuple[Triple, Triple | None]]:
    """Each found fact with the labelled one that it states, or None. A second find of one is left out."""
    by_label: dict[str, list[Triple]] = defaultdict(list)
    for triple in labelled:
        by_label[triple.label].append(triple)

    def states(one: Triple, other: Triple) -> bool:
        forward = same(one.subject, other.subject) and same(one.object, other.object)
        backward = (
            one.label in symmetric and same(one.subject, other.object) and same(one.object, other.subject)
        )
        return (forward or backward) and (not other.time or same(one.time, other.time))

    taken: set[Triple] = set()
    verdicts: list[tuple[Triple, Triple | None]] = []
    for triple in found:
        matches = [other for other in by_label[triple.label] if states(triple, other)]
        match = next((other for other in matches if other not in taken), None)
        if match:
            taken.add(match)
        if match or not matches:
            verdicts.append((triple, match))
    return verdicts
