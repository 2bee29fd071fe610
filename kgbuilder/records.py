"""The values that pass between stages. Offsets count characters of the document's text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Mention:
    """Words as written; without offsets when they do not stand in a text."""

    text: str
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, slots=True)
class Referent:
    """One thing as one document knows it. Alignment joins referents into entities."""

    name: str
    type: str | None  # None leaves the type to the relations that it takes part in
    mentions: tuple[Mention, ...] = ()
    same_as: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Statement:
    """One claim of one document, with its label and time words as they came.

    `subject` and `object` index the extraction's referents. Words that name no referent (a date, an
    occupation) are given as a Mention; the schema decides whether they become a value or a node.
    """

    subject: int
    label: str
    object: int | Mention
    at: Mention | None = None
    since: Mention | None = None
    until: Mention | None = None
    passage: tuple[int, int] | None = None  # start and end of the text that states it
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that was found in one text, or that one record listed."""

    referents: tuple[Referent, ...] = ()
    statements: tuple[Statement, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str = ""
    date: str | None = None  # as written
    about: str | None = None  # the person whom the text is about
    source: Mapping[str, Any] = field(default_factory=dict)  # title, author, URL, ...
    origin: str | None = None  # absolute path of the file that held it
    page_starts: tuple[int, ...] = ()
    entities: tuple[Referent, ...] = ()  # known beforehand: the extractor finds the facts between them
    imported: Extraction | None = None  # finished facts: no extractor runs


@dataclass(frozen=True, slots=True)
class Failure:
    """A document or file that gave nothing, and why."""

    id: str
    reason: str
    origin: str | None = None


@dataclass(frozen=True, slots=True)
class EntityMention:
    document: str
    text: str
    start: int | None
    end: int | None


@dataclass(frozen=True, slots=True)
class Entity:
    """A node of the graph."""

    id: str
    type: str
    name: str
    aliases: tuple[str, ...] = ()
    same_as: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()  # the ids that its other names would give
    # By lower-case relation name: the best supported value, or all values where several may hold.
    attributes: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Evidence:
    document: str
    text: str | None
    start: int | None
    end: int | None
    time_text: str | None = None
    page: int | None = None
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Fact:
    """An edge of the graph, or with `value` in place of `object`, an attribute of a node."""

    id: str
    subject: str
    relation: str
    object: str | None
    value: str | None
    time: str | None  # EDTF
    confidence: float
    evidence: tuple[Evidence, ...]
    wikidata: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    reported_from: str | None = None  # EDTF dates of the first and last documents that state it
    reported_to: str | None = None
    conflict: bool = False
