"""What a schema is made of."""

from dataclasses import dataclass
from typing import Literal

THING = "Thing"  # "not sure": fits wherever a type is asked for
DATE = "Date"  # not an entity type: tells `Schema.lookup` that the object is a date


@dataclass(frozen=True, slots=True)
class EntityType:
    name: str
    description: str = ""
    schema_org: str | None = None  # a class, without the namespace
    wikidata: str | None = None  # an item, such as Q5


@dataclass(frozen=True, slots=True)
class Relation:
    """`subject` and `object` are the expected types, the usual one first. Data may break them."""

    name: str
    description: str = ""
    subject: tuple[str, ...] = (THING,)
    object: tuple[str, ...] = (THING,)
    value: Literal["text", "date", "gender"] | None = None  # set for an attribute, None for an edge
    single: bool = False  # a subject has one object or value, so two are a conflict
    symmetric: bool = False
    time: Literal["event", "state", "none"] = "state"  # happens at a moment, lasts, or is timeless
    schema_org: str | None = None  # a property that it implies; `^name` runs from object to subject
    wikidata: tuple[str, ...] = ()  # the properties that mean the same; `^P40` runs backwards
    narrower: tuple[str, ...] = ()  # the narrower properties that fold into it

    @property
    def is_attribute(self) -> bool:
        return self.value is not None


@dataclass(frozen=True, slots=True)
class Meaning:
    """What `head label tail` says. With `inverse`, the fact runs from the tail to the head.

    `wikidata` is ready for the fact: `^P50` runs from its object to its subject. The types are those of
    the statement's own ends, before any inversion.
    """

    relation: str
    inverse: bool = False
    wikidata: str | None = None
    role: str | None = None
    head_types: tuple[str, ...] = (THING,)
    tail_types: tuple[str, ...] = (THING,)

    @property
    def head_type(self) -> str:
        """The type to give a head that has none; Thing where the label does not tell."""
        return self.head_types[0]

    @property
    def tail_type(self) -> str:
        return self.tail_types[0]

    def fit(self, head_type: str | None, tail_type: str | None) -> int:
        """Positive when the known types are the expected ones, negative when one is ruled out."""
        return _fit(head_type, self.head_types) + _fit(tail_type, self.tail_types)


def _fit(actual: str | None, expected: tuple[str, ...]) -> int:
    if actual is None or actual == THING:
        return 0
    if actual in expected:
        return 1
    return 0 if THING in expected and actual != DATE else -2
