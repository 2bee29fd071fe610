"""What reading takes and gives, and its limits."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.records import Document, Failure

AboutFrom = Literal["folder", "filename"]
DocredMode = Literal["text", "entities", "facts"]

MAX_FILE_BYTES = 256 << 20  # for what is read whole, after decompression; lines and rows stream
MAX_TEXT_CHARACTERS = 20_000_000  # for one document


class Unreadable(KgbuilderError):
    """A file or record gives no document. The message says why, without naming it."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is no input. Reasons are few and fixed, so that they can be counted."""

    id: str
    reason: str


Item = Document | Failure | Skipped


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_field: str | None = None
    id_field: str | None = None
    date_field: str | None = None
    about_from: AboutFrom | None = None
    docred: DocredMode = "text"
    docred_tokenized: bool = False  # tokens joined by spaces, in place of ordinary punctuation
    input_format: str | None = None  # an extension, for standard input and for files that lack a known one
    encoding: str | None = None  # detected when not given
    exclude: tuple[Path, ...] = ()  # folders that are never entered, such as the graph's own

    def __post_init__(self) -> None:
        for option, value, allowed in (
            ("--about-from", self.about_from, get_args(AboutFrom)),
            ("--docred", self.docred, get_args(DocredMode)),
        ):
            if value is not None and value not in allowed:
                raise UsageError(f"{option} is {value!r}; it must be one of: {', '.join(allowed)}")
