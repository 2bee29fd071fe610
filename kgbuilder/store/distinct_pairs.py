"""distinct.json: the likely duplicates that a reviewer found to be two. It changes nothing in the graph."""

from pathlib import Path

from msgspec import Struct, json

from kgbuilder.errors import KgbuilderError
from kgbuilder.store.database import BUSY_SECONDS, explained, write_lock, write_whole

FILE_NAME = "distinct.json"
FORMAT = 1


class _Stored(Struct):
    format: int
    pairs: list[tuple[str, str]]  # of entity ids, the lesser first


def read_distinct_pairs(directory: Path) -> set[tuple[str, str]]:
    try:
        return set(json.decode((directory / FILE_NAME).read_bytes(), type=_Stored).pairs)
    except FileNotFoundError:
        return set()
    except ValueError as error:
        raise KgbuilderError(f"{directory / FILE_NAME}: {error}") from error


def set_distinct(directory: Path, one: str, other: str, distinct: bool) -> None:
    pair = {(min(one, other), max(one, other))}
    with explained(directory), write_lock(directory, BUSY_SECONDS, "cache/distinct.lock"):
        before = read_distinct_pairs(directory)
        pairs = before | pair if distinct else before - pair
        write_whole(directory / FILE_NAME, [json.encode(_Stored(FORMAT, sorted(pairs)))])
