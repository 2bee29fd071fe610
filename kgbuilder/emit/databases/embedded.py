"""Queries on the embedded database, LadybugDB."""

import datetime
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path
from typing import Any

import ladybug

from kgbuilder.emit.databases import rows
from kgbuilder.emit.databases.cache import OpenCache, cache_path, open_cache
from kgbuilder.emit.databases.dialect import to_ladybug
from kgbuilder.emit.databases.patterns import HIDDEN
from kgbuilder.emit.databases.rows import Limits, Rows
from kgbuilder.emit.databases.syntax import Token, column_names, find
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.store import Snapshot

_MANY_ROWS = 5000  # from here on, it pays to load Arrow
_SIMPLE_KINDS = {"STRING", "INT64", "DOUBLE", "BOOL"}


class LastUsed:
    """Keeps one database open, so that a program's next query finds it warm."""

    cache: OpenCache | None = None

    @classmethod
    def get(cls, snapshot: Snapshot, graph_dir: Path, min_confidence: float) -> OpenCache:
        cache = cls.cache
        if cache is None or cache.path != cache_path(snapshot, graph_dir, min_confidence):
            cache = cls.cache = open_cache(snapshot, graph_dir, min_confidence)
        return cache


def query_embedded(
    cache: OpenCache, query: Sequence[Token], parameters: Mapping[str, Any], limits: Limits
) -> Rows:
    # LadybugDB cannot tell the type of a parameter that is null or an empty list.
    literals = {
        name: "NULL" if value is None else "[]" for name, value in parameters.items() if value in (None, [])
    }
    values = {name: value for name, value in parameters.items() if name not in literals}
    for name, value in values.items():
        _check_uniform(name, [value])
    cypher = to_ladybug(query, cache.relations, literals)
    if limits.rows is not None and _may_take_limit(query):
        cypher += f" LIMIT {limits.rows + 1}"  # or else all rows are made before the first is given
    # On a thread, so that Ctrl-C reaches this one; closing the connection then stops the query.
    with ThreadPoolExecutor(1) as thread, ladybug.Connection(cache.database) as connection:
        if limits.seconds:
            connection.set_query_timeout(max(1, round(limits.seconds * 1000)))
        try:
            result: Any = thread.submit(connection.execute, cypher, values).result()
        except RuntimeError as error:
            if str(error).startswith("Interrupted"):
                raise limits.too_slow() from error
            raise KgbuilderError(_one_line(str(error))) from error
        _check_types(result)
        names = result.get_column_names()
        shown = [index for index, name in enumerate(names) if not name.startswith(HIDDEN)]
        columns = column_names(query)
        if columns is None or len(columns) != len(names):
            shown.sort(key=names.__getitem__)  # as Neo4j orders `RETURN *`
            columns = tuple(names[index] for index in shown)
        if len(set(columns)) < len(columns):
            raise KgbuilderError("bad Cypher: two columns have the same name")
        return limits.take(columns, _values(result, shown))


def _values(result: Any, shown: Sequence[int]) -> Iterable[Sequence[Any]]:
    kinds = result.get_column_data_types()
    if result.get_num_tuples() > _MANY_ROWS and _SIMPLE_KINDS.issuperset(kinds):
        return zip(
            *(column.to_pylist() for column in result.get_as_arrow(-1).select(shown).columns), strict=True
        )
    return ([_plain(row[index]) for index in shown] for row in result)


def _may_take_limit(query: Sequence[Token]) -> bool:
    last = find(query, ["RETURN"])
    return last < len(query) == find(query, ["LIMIT", "UNION"], last)


def _check_uniform(name: str, values: Sequence[Any]) -> None:
    """LadybugDB crashes the process on a list of unlike values."""
    present = [value for value in values if value is not None]
    shapes = {tuple(value) if isinstance(value, dict) else type(value) for value in present}
    if () in shapes or (len(shapes) > 1 and shapes != {int, float}):
        raise UsageError(
            f"the parameter {name} holds an empty map or a list of unlike values, which only Neo4j takes"
        )
    if shapes == {list}:
        _check_uniform(name, [item for value in present for item in value])
    elif present and isinstance(present[0], dict):
        for key in present[0]:
            _check_uniform(name, [value[key] for value in present])


def _check_types(result: Any) -> None:
    """LadybugDB crashes the process when it hands Python a date outside the years 1 to 9999, or some MAPs."""
    if any("MAP(" in kind for kind in result.get_column_data_types()):
        raise KgbuilderError("bad Cypher: write a map as {key: value}")
    dated = [i for i, kind in enumerate(result.get_column_data_types()) if re.search("DATE|TIMESTAMP", kind)]
    if dated:
        try:
            result.get_as_arrow().select(dated).to_pylist()
        except (OverflowError, ValueError) as error:
            raise KgbuilderError("the query gives a date outside the years 1 to 9999") from error
        result.reset_iterator()


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        fields = {key: _plain(item) for key, item in value.items()}
        if "_RELS" in fields:
            # The edges of `-[r*]-` come with the nodes between them; a whole path has its ends too.
            is_whole = len(fields["_NODES"]) > len(fields["_RELS"])
            return rows.path(fields["_NODES"], fields["_RELS"]) if is_whole else fields["_RELS"]
        if "_LABEL" in fields:
            return rows.edge(fields["_LABEL"], fields) if "_SRC" in fields else rows.node(fields)
        return fields
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _one_line(message: str) -> str:
    stage, _, detail = message.partition(" exception: ")
    if stage == "Parser":
        # What follows is the grammar's rule names, and offsets in the adapted query.
        line = re.search(r"\(line: (\d+)", detail)
        problem = re.split(r": expected rule| expecting |\(line: ", detail)[0]
        problem = re.sub(
            r"(?s)Invalid input <.*?(\S+(?:\s+\S+){0,3})\s*>$", r"cannot read on after '\1'", problem
        )
        return f"bad Cypher: {' '.join(problem.split())}{f' (line {line[1]})' if line else ''}"
    text = " ".join((detail or message).partition("Supported inputs")[0].split())[:300]
    return f"bad Cypher: {text}" if stage in ("Binder", "Catalog") else f"the query failed: {text}"
