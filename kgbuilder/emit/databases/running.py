"""From a user's query to its rows, in two steps: the first reads the store, and the second no longer does."""

import difflib
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuilder.emit.databases.guard import read_only
from kgbuilder.emit.databases.parameters import cypher_parameters
from kgbuilder.emit.databases.query_library import LibraryQuery, library
from kgbuilder.emit.databases.rows import Limits, Rows
from kgbuilder.emit.databases.syntax import Token, parameter_names
from kgbuilder.errors import UsageError

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot


def run_query(
    snapshot: "Snapshot | None",
    graph_dir: Path,
    cypher_or_name: str,
    parameters: Mapping[str, Any] | None = None,
    *,
    min_confidence: float = 0.0,
    neo4j: str | None = None,
    timeout: float | None = None,
    max_rows: int | None = None,
    truncate: bool = False,
) -> Rows:
    """Runs read-only Cypher, or a query of the library, on the embedded database or on the Neo4j at a URI.

    Neo4j needs no snapshot; without one, an entity is known only by its main name or its id.
    """
    run = prepare_query(snapshot, graph_dir, cypher_or_name, parameters or {}, min_confidence, neo4j)
    return run(Limits(timeout, max_rows, truncate))


def prepare_query(
    snapshot: "Snapshot | None",
    graph_dir: Path,
    cypher_or_name: str,
    given: Mapping[str, Any],
    min_confidence: float,
    neo4j: str | None,
) -> Callable[[Limits], Rows]:
    """Checks the query, finds the entities that it names, and brings the embedded database up to date."""
    cypher = cypher_or_name
    if re.fullmatch(r"[\w-]+", name := cypher.strip()):
        named = _library_query(name)
        cypher, given = named.cypher_by_id() if snapshot else named.cypher, named.bind(given, snapshot)
    query = read_only(cypher)
    values = cypher_parameters(parameter_names(query), given)
    if neo4j is not None:
        if min_confidence:
            raise UsageError("Neo4j holds the facts that were synced: give the least confidence to `sync`")
        return partial(_query_neo4j, neo4j, query, values)
    if snapshot is None:
        raise UsageError("a query needs a graph or a Neo4j address")
    from kgbuilder.emit.databases.embedded import LastUsed, query_embedded

    return partial(query_embedded, LastUsed.get(snapshot, graph_dir, min_confidence), query, values)


def _query_neo4j(uri: str, query: list[Token], values: Mapping[str, Any], limits: Limits) -> Rows:
    from kgbuilder.emit.databases.server import connect

    with connect(uri) as server:
        return server.query(query, values, limits)


def _library_query(name: str) -> LibraryQuery:
    if query := library().get(name.lower().replace("_", "-")):
        return query
    hint = "".join(f" did you mean {near}?" for near in difflib.get_close_matches(name, library(), n=1))
    raise UsageError(f"no query is called {name[:60]!r}:{hint} The library has {', '.join(library())}")
