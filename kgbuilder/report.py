"""What a build has done: the same value shows its progress, and is its result."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from kgbuilder.records import Failure

if TYPE_CHECKING:
    from kgbuilder.emit.databases import SyncReport


@dataclass(slots=True)
class BuildReport:
    stage: Literal["reading", "fusing", "syncing"] = "reading"
    share_done: float | None = None  # of the input, estimated; None while its size is unknown
    extracted: int = 0
    imported: int = 0  # documents that brought their facts
    reused: int = 0  # new or changed documents whose text had been extracted before
    unchanged: int = 0
    replaced: int = 0  # of the stored documents, those whose id had other content before
    removed: int = 0
    statements: int = 0  # the facts that were found or imported, before fusion
    failures: list[Failure] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    dropped: Counter[str] = field(default_factory=Counter)  # of a language model's replies, by reason
    sync: "SyncReport | None" = None

    @property
    def documents(self) -> int:
        """The documents of the input that are in the graph."""
        return self.extracted + self.imported + self.reused + self.unchanged
