"""What browsing gives. The HTTP API sends these as they are."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from kgbuilder.fuse.years import Years
from kgbuilder.store.excerpts import Direction

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    total: int
    items: list[Item]


@dataclass(frozen=True)
class Brief:
    id: str
    type: str
    name: str


@dataclass(frozen=True)
class Summary(Brief):
    """Enough to tell namesakes apart. For a thing, `born` and `died` are its beginning and end."""

    aliases: tuple[str, ...]
    born: str | None
    died: str | None
    year_from: int | None
    year_to: int | None
    description: str
    degree: int
    documents: int


@dataclass(frozen=True)
class Hit(Summary):
    matched: str


@dataclass(frozen=True)
class RelationCount:
    relation: str
    direction: Direction
    count: int


@dataclass(frozen=True)
class Details(Summary):
    same_as: tuple[str, ...]
    attributes: Mapping[str, str | tuple[str, ...]]
    relations: list[RelationCount]


@dataclass(frozen=True)
class FactView:
    id: str
    subject: Brief
    relation: str
    object: Brief | None
    value: str | None
    time: str | None
    roles: tuple[str, ...]
    confidence: float
    support: int
    conflict: bool
    years: Years


@dataclass(frozen=True)
class Moment(FactView):
    when: str  # the fact's time, or the value of a date


@dataclass(frozen=True)
class Neighbourhood:
    center: str
    nodes: list[Summary]
    edges: list[FactView]
    total: int  # edges, on all pages


@dataclass(frozen=True)
class Part:
    text: str
    role: Literal["subject", "object", "time"] | None


@dataclass(frozen=True)
class DocumentBrief:
    id: str
    title: str | None
    date: str | None


@dataclass(frozen=True)
class DocumentView(DocumentBrief):
    source: Mapping[str, Any]
    text: str
    entities: list[Summary]  # the first few, the most often named first


@dataclass(frozen=True)
class Quote:
    """`text` states the fact, between `before` and `after`. Its `parts` mark the names and the time."""

    document: str
    title: str | None
    date: str | None
    source: Mapping[str, Any]
    page: int | None
    confidence: float
    time_text: str | None
    start: int | None
    end: int | None
    before: str
    text: str | None
    after: str
    parts: list[Part]


@dataclass(frozen=True)
class SourcedFact(FactView):
    evidence: Page[Quote]


@dataclass(frozen=True)
class Appearance:
    """An entity in one document."""

    document: str
    title: str | None
    names: list[str]
    count: int


@dataclass(frozen=True)
class FieldValue:
    value: str
    relation: str | None
    time: str | None
    confidence: float
    fact: str | None
    entity: str | None
    conflict: bool


@dataclass(frozen=True)
class Field:
    key: str
    key_zh: str
    values: list[FieldValue]


@dataclass(frozen=True)
class ProfileView:
    fields: list[Field]
    truncated: bool


@dataclass(frozen=True)
class Duplicate:
    a: Summary
    b: Summary
    reason: str
    score: float


@dataclass(frozen=True)
class Conflict:
    entity: Brief
    relation: str
    facts: list[FactView]
