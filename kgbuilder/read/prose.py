"""What a file that holds one text gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    source: Mapping[str, str | None] = field(default_factory=dict)  # title, author, url
    date: str | None = None
    page_starts: tuple[int, ...] = ()
