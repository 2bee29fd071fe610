"""What the rest of the pipeline knows of an extractor."""

from collections.abc import Sequence
from typing import Literal, Protocol

from kgbuilder.records import Document, Extraction, Failure

Device = Literal["cpu", "cuda"]


class Extractor(Protocol):
    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        """One result a document, in order. It depends on `text`, `about` and `entities` alone."""


class ExtractorSpec(Protocol):
    """An extractor that is not loaded yet. It pickles with all that another machine needs to load it."""

    @property
    def key(self) -> str:
        """Names the extractor and its weights: stored extractions are filed under it."""

    def load(self, device: Device, threads: int) -> Extractor:
        """Safe to call in several processes at once."""
