"""Labelled texts as the trainer sees them: spans, facts, and how far the labels can be trusted."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kgbuilder.extract.encoder.spans import Kind

Offsets = tuple[int, int]


class Entity(NamedTuple):
    kind: Kind
    places: tuple[Offsets, ...]
    is_sure: bool = True  # of its kind


class Fact(NamedTuple):
    """A fixed value is part of the label, as in `GENDER=female`, and its object is its subject."""

    subject: int
    object: int
    label: str
    times: tuple[tuple[Offsets, str], ...] | None = None  # with their roles; None where not labelled
    chance: float = 1.0


@dataclass(frozen=True, slots=True)
class Coverage:
    """What it means that something is not labelled. Outside these sets it is only weakly false."""

    kinds: frozenset[Kind] = frozenset()  # every span of these kinds is marked
    labels: frozenset[str] = frozenset()  # every fact with these labels is listed
    about_labels: frozenset[str] = frozenset()  # likewise, for the main person alone
    sparse: bool = False  # only a share of the facts with `labels` is listed


@dataclass(slots=True)
class Example:
    id: str
    text: str
    coverage: Coverage
    entities: list[Entity] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    about: int | None = None
    denied: list[Fact] = field(default_factory=list)  # tempting, but only planned, denied or nearby
    opens_with_topic: bool = False  # a later piece of a long text, after the name of its main person

    def names(self, entity: int) -> list[str]:
        return [self.text[start:end] for start, end in self.entities[entity].places]
