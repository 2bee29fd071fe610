"""From claims between entities to facts.

Claims that could fuse or conflict share a *topic*. Those that say just the same are one *variant* of it, so a
fact that every document states is fused once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from kgbuilder.fuse.ids import digest, number
from kgbuilder.fuse.periods import fuse_dates, fuse_times
from kgbuilder.normalize.times import Time
from kgbuilder.schema import Relation

# Where no source gives the date itself, the time of this edge stands in for it on the node.
DATING = {"BORN_IN": "BIRTH_DATE", "DIED_IN": "DEATH_DATE"}


class Variant(NamedTuple):
    """What a claim says. "" stands for no object, no value or no time."""

    subject: str
    object: str
    value: str
    time: str

    @property
    def key(self) -> str:
        """Tells it from the other variants of its topic, and ends the id of a fact that says the same."""
        return digest(*self, size=5)


class Fused(Struct, gc=False):
    says: Variant
    variants: list[Variant]  # the first has the fact's subject and object
    conflict: bool = False


def topic_of(relation: Relation, variant: Variant) -> int:
    subject, other = variant.subject, variant.object or variant.value.casefold()
    if relation.symmetric:
        if other < subject:
            subject, other = other, subject
    elif relation.single or relation.value == "date":
        other = ""
    return number(f"{subject} {relation.name} {other}".encode())


def fuse(relation: Relation, variants: Sequence[Variant]) -> list[Fused]:
    """The facts of one topic."""
    if len(variants) == 1:
        return [Fused(variants[0], [variants[0]])]
    variants = sorted(variants)
    facts = _dates(variants) if relation.value == "date" else _others(relation, variants)
    if relation.single and not relation.symmetric:
        for fact in facts:
            fact.conflict = any(_conflict(fact.says, other.says) for other in facts)
    return facts


def _dates(variants: list[Variant]) -> list[Fused]:
    fused = fuse_dates([variant.value or None for variant in variants])
    by_value: dict[str, list[Variant]] = defaultdict(list)
    for variant in variants:
        by_value[fused[variant.value or None] or ""].append(variant)
    return [Fused(same[0]._replace(value=value), same) for value, same in by_value.items()]


def _others(relation: Relation, variants: list[Variant]) -> list[Fused]:
    by_object: dict[str, list[Variant]] = defaultdict(list)
    for variant in variants:
        by_object["" if relation.symmetric else variant.object or variant.value.casefold()].append(variant)
    facts = []
    for alike in by_object.values():
        fused = fuse_times({variant.time or None for variant in alike}, lasting=relation.time == "state")
        by_time: dict[str, list[Variant]] = defaultdict(list)
        for variant in alike:
            by_time[fused[variant.time or None] or ""].append(variant)
        facts += [Fused(same[0]._replace(time=time), same) for time, same in by_time.items()]
    return facts


def _conflict(a: Variant, b: Variant) -> bool:
    """Two values that are said to hold at different times do not disagree."""
    first, second = a.object or a.value.casefold(), b.object or b.value.casefold()
    if first == second or not first or not second:
        return False
    return not a.time or not b.time or Time.from_edtf(a.time).overlaps(Time.from_edtf(b.time))
