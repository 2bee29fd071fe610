"""What the rest of the pipeline knows of an extractor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.schema import Schema

Device = Literal["cpu", "cuda"]

CUT_OFF = "cut off"  # counts replies, where the other reasons count items


@dataclass(frozen=True, slots=True)
class Sifted(Extraction):
    """What is left of a model's replies, with a count by reason of what is not."""

    dropped: Mapping[str, int] = field(default_factory=dict)


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        """One result a document, in order. It depends on `text`, `about` and `entities` alone."""


class ExtractorSpec(Protocol):
    """An extractor that is not loaded yet. It pickles with all that another machine needs to load it.

    It may also have `habits`, `with_schema` and `folders`, which the functions below look for.
    """

    @property
    def key(self) -> str:
        """Names the extractor and its weights: stored extractions are filed under it."""

    def load(self, device: Device, threads: int) -> Extractor:
        """Safe to call in several processes at once."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Habits:
    """How an extractor is best run, where the user leaves that open."""

    batch_size: int | None = None  # in characters
    spreads_on: tuple[Device, ...] = ("cpu", "cuda")  # where a large job is worth a copy for each actor
    travels: bool = True  # whether it can be sent to an actor at all


def habits_of(spec: ExtractorSpec) -> Habits:
    return getattr(spec, "habits", Habits())


def for_schema(spec: ExtractorSpec, schema: Schema) -> ExtractorSpec:
    """The spec to use with a graph of this schema: a prompt may list its relations."""
    return spec.with_schema(schema) if hasattr(spec, "with_schema") else spec


def folders_of(spec: ExtractorSpec) -> list[Path]:
    """The trained folders that it was read from."""
    return spec.folders() if hasattr(spec, "folders") else []
