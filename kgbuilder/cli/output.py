"""Results on standard output, messages on standard error. Users' text stays text on both."""

import csv
import json
import logging
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from kgbuilder.emit.files.spreadsheet import as_text

# What a terminal would obey: control characters, and those that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile(r"[ \t]*[\t\r\n][ \t\r\n]*")
_WIDEST_PADDING = 60


def _escaped(text: str) -> str:
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def inert(text: str) -> str:
    """The text on one line, with nothing in it that a terminal would obey."""
    return _escaped(_BREAKS.sub(" ", text))


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


def show(line: str = "") -> None:
    print(inert(line))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_json(value: Any) -> None:
    print(_escaped(json.dumps(value, ensure_ascii=False, indent=2)))


def show_rows(rows: Sequence[Mapping[str, Any]], format: str, columns: Sequence[str] | None = None) -> None:
    columns = columns or list(rows[0] if rows else ())
    if format == "json":
        show_json(rows)
    elif format == "csv":
        _show_csv([columns, *([row[column] for column in columns] for row in rows)] if columns else [])
    elif columns:
        _show_table([[inert(_words(row[column])) for column in columns] for row in rows], columns)


def _words(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _show_csv(lines: Iterable[Sequence[Any]]) -> None:
    protect = _escaped if sys.stdout.isatty() else str
    csv.writer(sys.stdout).writerows(
        [cell if type(cell) in (int, float) else as_text(protect(_words(cell))) for cell in line]
        for line in lines
    )


def _show_table(lines: list[list[str]], columns: Sequence[str]) -> None:
    """One line a row and nothing cut off, so that the table also serves grep and a pager."""
    header = [inert(column) for column in columns]
    widths = [min(_WIDEST_PADDING, max(map(cell_len, cells))) for cells in zip(header, *lines, strict=True)]
    for line in (header, ["-" * width for width in widths], *lines):
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        print("  ".join(cells).rstrip())
