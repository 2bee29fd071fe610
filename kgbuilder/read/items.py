"""What reading takes and gives, and its limits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.read.formats import FORMAT_NAMES, format_of
from kgbuilder.records import Document, Failure

AboutFrom = Literal["folder", "filename"]
DocredMode = Literal["text", "entities", "facts"]

MAX_FILE_BYTES = 512 << 20  # a JSON, PDF, DOCX or EPUB file, unpacked; lines and rows stream
MAX_TEXT_BYTES = 64 << 20  # a text, Markdown or HTML file, the markup of a DOCX or EPUB, or one line
MAX_TEXT_CHARACTERS = 20_000_000  # one document


class Unreadable(KgbuilderError):
    """A file or record gives no document. The message says why, without naming it."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that is no input. Reasons are few and fixed, so that they can be counted."""

    id: str
    reason: str
    origin: str | None = None


Item = Document | Failure | Skipped

# Where a record stands ("line 3"), and the record or what is wrong there.
Located = tuple[str, Mapping[str, Any] | Unreadable]


def too_large(what: str, limit: int) -> Unreadable:
    return Unreadable(f"{what} is over the limit of {limit >> 20} MiB: split it")


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_field: str | None = None
    id_field: str | None = None
    date_field: str | None = None
    about_from: AboutFrom | None = None
    docred: DocredMode = "text"
    docred_tokenized: bool = False  # tokens joined by spaces, in place of ordinary punctuation
    input_format: str | None = None  # for standard input and for files that lack a known extension
    encoding: str | None = None  # detected when not given
    exclude: tuple[Path, ...] = ()  # folders that are never entered, such as the graph's own
    on_record: Callable[[Document, Mapping[str, Any]], object] | None = None  # hears each record as written

    def __post_init__(self) -> None:
        for option, value, allowed in (
            ("--about-from", self.about_from, get_args(AboutFrom)),
            ("--docred", self.docred, get_args(DocredMode)),
        ):
            if value is not None and value not in allowed:
                raise UsageError(f"{option} is {value!r}; it must be one of: {', '.join(allowed)}")
        if self.input_format is not None and format_of(f".{self.input_format}") is None:
            raise UsageError(f"--input-format is {self.input_format!r}; it must be one of: {FORMAT_NAMES}")
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError:
                raise UsageError(f"--encoding is {self.encoding!r}, which names no encoding") from None
