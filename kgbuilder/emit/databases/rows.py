"""A query's result, in the same plain values from either database."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kgbuilder.errors import KgbuilderError


class Rows(list[dict[str, Any]]):
    """One dictionary a row. The values are those of JSON: a date is ISO text."""

    def __init__(self, columns: Sequence[str], values: Iterable[Sequence[Any]] = ()) -> None:
        super().__init__(dict(zip(columns, row, strict=True)) for row in values)
        self.columns = tuple(columns)


def node(properties: Mapping[str, Any]) -> dict[str, Any]:
    """Its properties, less those of the database's and the sync's own bookkeeping."""
    return {key: value for key, value in sorted(properties.items()) if value is not None and key[:1] != "_"}


def edge(relation: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"relation": relation, **node(properties)}


def path(nodes: Iterable[Any], edges: Iterable[Any]) -> dict[str, Any]:
    return {"nodes": list(nodes), "edges": list(edges)}


def too_many(max_rows: int) -> KgbuilderError:
    return KgbuilderError(f"the query gives over {max_rows:,} rows: narrow it, or add a LIMIT")


def too_slow(timeout: float | None) -> KgbuilderError:
    return KgbuilderError(f"the query was stopped at its time limit{f' of {timeout:g} s' if timeout else ''}")
