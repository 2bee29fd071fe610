"""CSV, TSV and Parquet: one row at a time, by the names of the columns."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from kgbuilder.errors import KgbuilderError
from kgbuilder.read.items import MAX_TEXT_BYTES, Located, Unreadable
from kgbuilder.read.streams import Counted, lines, unpacked
from kgbuilder.read.values import plain_key

# How well a row's cells serve as a header; 0 when they do not.
HeaderScore = Callable[[Sequence[str]], int]

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30  # lines
_MAX_OPEN_QUOTES = 100  # each makes the lines after it be read again
_GUARDED_FORMULA = re.compile(r"'+[=+\-@\t\r]")  # the export's quote, which keeps a cell from being run


def read_table(path: Path, columns: Sequence[str]) -> Iterator[dict[str, str]]:
    """The rows of a CSV or TSV file that has one of `columns`. Any fault is an error."""
    wanted = {plain_key(column): column for column in columns}

    def score(cells: Sequence[str]) -> int:
        return sum(plain_key(cell) in wanted for cell in cells)

    try:
        with path.open("rb") as file:
            needs = f"one of the columns {', '.join(columns)}"
            for where, row in table_rows(lines(unpacked(Counted(file)), None), score, needs):
                if isinstance(row, Unreadable):
                    raise Unreadable(f"{where}: {row}")
                yield {wanted.get(plain_key(name), name): cell for name, cell in row.items()}
    except (OSError, Unreadable) as error:
        raise KgbuilderError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def table_rows(source: Iterator[str | Unreadable], score: HeaderScore, needs: str) -> Iterator[Located]:
    """The header is the first line that scores; a title above it and empty rows are passed over."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    first = list(islice(source, _HEADER_WITHIN))
    written = [line if isinstance(line, str) else "" for line in first]
    if not any(line.strip(f"{_DELIMITERS} \n") for line in written):
        yield from ((f"line {n}", line) for n, line in enumerate(first, 1) if isinstance(line, Unreadable))
        if len(first) < _HEADER_WITHIN:
            return
    found = _find_header(written, score)
    if found is None:
        shown = next((line.strip() for line in written if line.strip()), "")[:100]
        raise Unreadable(f"it has no header with {needs}; it begins {shown!r}")
    at, delimiter, header = found
    for name, count in Counter(map(plain_key, header)).items():
        if count > 1 and score([cell for cell in header if plain_key(cell) != name]) != score(header):
            raise Unreadable(f"the column {name!r} is in the header twice")
    numbered = enumerate(chain(first[at + 1 :], source), at + 2)
    for number, row in _rows(numbered, delimiter):
        if isinstance(row, Unreadable):
            yield f"line {number}", row
            continue
        cells = [_cell(cell) for cell in (row if len(header) > 1 else [delimiter.join(row)])]
        if (
            not any(cells)
            or cells == header
            or (cells[0].startswith(("#", "```")) and len(cells) == 1 < len(header))
        ):
            continue
        if any(cells[len(header) :]):
            problem = f"it has {len(cells)} cells under {len(header)} columns: quote any {delimiter!r}"
            yield f"line {number}", Unreadable(problem)
        else:
            cells += [""] * (len(header) - len(cells))
            yield f"line {number}", dict(zip(header, cells, strict=False))


def _cell(written: str) -> str:
    cell = written.strip()
    return cell[1:] if cell[:1] == "'" and _GUARDED_FORMULA.match(cell) else cell


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_header(first: Sequence[str], score: HeaderScore) -> tuple[int, str, list[str]] | None:
    best = None
    best_rank = (0, 0)
    for at, line in enumerate(first):
        for delimiter in _DELIMITERS:
            cells = [cell.strip() for cell in _split(line[:100_000].lstrip("#"), delimiter)]
            rank = (score(cells), min(len(cells), 2))
            if rank[0] and rank > best_rank:
                best, best_rank = (at, delimiter, cells), rank
        if best_rank[1] > 1:  # a single word may yet turn out to be a title
            break
    return best


def _rows(
    numbered: Iterable[tuple[int, str | Unreadable]], delimiter: str
) -> Iterator[tuple[int, list[str] | Unreadable]]:
    """A quote that is never closed costs its own line, and not the rows that it would swallow."""
    source = iter(numbered)
    again: deque[tuple[int, str | Unreadable]] = deque()
    taken: list[tuple[int, str | Unreadable]] = []

    def feed() -> Iterator[str]:
        while entry := (again.popleft() if again else next(source, None)):
            taken.append(entry)
            yield entry[1] if isinstance(entry[1], str) else "\n"

    open_quotes = 0
    while True:
        try:
            for row in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                misencoded = [line for _, line in taken if not isinstance(line, str)]
                yield taken[0][0], misencoded[0] if misencoded else row
                taken.clear()
            return
        except csv.Error:
            (number, line), *swallowed = taken
            taken.clear()
            again.extendleft(reversed(swallowed))
            open_quotes += bool(swallowed)
            if open_quotes > _MAX_OPEN_QUOTES:
                raise Unreadable(
                    f"over {_MAX_OPEN_QUOTES} quotes are never closed, up to line {number}"
                ) from None
            yield number, _loose_row(str(line), delimiter)


def _loose_row(line: str, delimiter: str) -> list[str] | Unreadable:
    """A line from a program that does not double the quotes within a cell."""
    if line.count('"') % 2:
        return Unreadable("a quote in it is never closed")
    padded = re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line.rstrip("\n"))
    try:
        return next(csv.reader([padded], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.split(delimiter)


def parquet_rows(
    file: BinaryIO, score: HeaderScore, needs: str, advance: Callable[[float], None]
) -> Iterator[Located]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except pyarrow.ArrowInvalid:
        raise Unreadable("it is damaged, or not a Parquet file") from None
    names = table.schema_arrow.names
    if not score(names):
        raise Unreadable(f"it lacks {needs}; its columns are {', '.join(names)}")
    number = 0
    for batch in table.iter_batches(batch_size=256, use_threads=False):
        for row in batch.to_pylist(maps_as_pydicts="lossy"):
            number += 1
            yield f"row {number}", row
        advance(number / table.metadata.num_rows)
