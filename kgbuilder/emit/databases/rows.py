"""A query's result, in the same plain values from either database."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from kgbuilder.errors import KgbuilderError


class Rows(list[dict[str, Any]]):
    """One dictionary a row. The values are those of JSON: a date is ISO text."""

    def __init__(self, columns: Sequence[str], values: Iterable[Sequence[Any]] = ()) -> None:
        super().__init__(dict(zip(columns, row, strict=True)) for row in values)
        self.columns = tuple(columns)
        self.truncated = False  # whether a limit on rows left some out


class Limits(NamedTuple):
    seconds: float | None = None
    rows: int | None = None
    truncate: bool = False  # more rows than the limit are left out, and are no error

    def take(self, columns: Sequence[str], values: Iterable[Sequence[Any]]) -> Rows:
        if self.rows is None:
            return Rows(columns, values)
        taken = Rows(columns, islice(values, self.rows + 1))
        if len(taken) > self.rows:
            if not self.truncate:
                raise KgbuilderError(f"the query gives over {self.rows:,} rows: narrow it, or add a LIMIT")
            taken.pop()
            taken.truncated = True
        return taken

    def too_slow(self) -> KgbuilderError:
        limit = f" of {self.seconds:g} s" if self.seconds else ""
        return KgbuilderError(f"the query was stopped at its time limit{limit}")


def node(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Its properties, less those of the database's and the sync's own bookkeeping."""
    return {key: value for key, value in sorted(properties.items()) if value is not None and key[:1] != "_"}


def edge(relation: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"relation": relation, **node(properties)}


def path(nodes: Iterable[Any], edges: Iterable[Any]) -> dict[str, Any]:
    return {"nodes": list(nodes), "edges": list(edges)}
