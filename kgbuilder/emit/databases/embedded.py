"""Queries on the embedded database, LadybugDB."""

import datetime
import re
from collections.abc import Mapping, Sequence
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
from kgbuilder.errors import KgbuilderError
from kgbuilder.store import Snapshot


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
    values = {name: value for name, value in parameters.items() if value is not None}
    cypher = to_ladybug(query, cache.relations, parameters.keys() - values.keys())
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
        _check_dates(result)
        names = result.get_column_names()
        shown = [index for index, name in enumerate(names) if not name.startswith(HIDDEN)]
        columns = column_names(query)
        if columns is None or len(columns) != len(names):
            shown.sort(key=names.__getitem__)  # as Neo4j orders `RETURN *`
            columns = tuple(names[index] for index in shown)
        return limits.take(columns, ([_plain(row[index]) for index in shown] for row in result))


def _may_take_limit(query: Sequence[Token]) -> bool:
    last = find(query, ["RETURN"])
    return last < len(query) == find(query, ["LIMIT", "UNION"], last)


def _check_dates(result: Any) -> None:
    """LadybugDB crashes the process when it hands Python a date outside the years 1 to 9999."""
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
