"""The graph in Cypher databases: the embedded one and Neo4j. Each driver is loaded when it is needed."""

import difflib
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuilder.emit.databases.folder import drop_cache, sync_lock
from kgbuilder.emit.databases.guard import read_only
from kgbuilder.emit.databases.parameters import cypher_parameters, parse_parameters
from kgbuilder.emit.databases.query_library import LibraryQuery, Parameter, library, list_queries
from kgbuilder.emit.databases.report import SyncReport
from kgbuilder.emit.databases.rows import Rows
from kgbuilder.emit.databases.syntax import parameter_names
from kgbuilder.errors import UsageError

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

__all__ = [
    "LibraryQuery",
    "Parameter",
    "Rows",
    "SyncReport",
    "check_neo4j",
    "drop_cache",
    "library",
    "list_queries",
    "parse_parameters",
    "run_query",
    "sync",
]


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
) -> Rows:
    """Runs read-only Cypher, or a query of the library, on the embedded database or on the Neo4j at a URI.

    Neo4j needs no snapshot; without one, an entity is known only by its main name or its id.
    """
    cypher, given = cypher_or_name, parameters or {}
    if re.fullmatch(r"[\w-]+", name := cypher.strip()):
        named = _library_query(name)
        cypher, given = named.cypher_by_id() if snapshot else named.cypher, named.bind(given, snapshot)
    query = read_only(cypher)
    values = cypher_parameters(parameter_names(query), given)
    if neo4j is not None:
        from kgbuilder.emit.databases.server import connect

        if min_confidence:
            raise UsageError("Neo4j holds the facts that were synced: give the least confidence to `sync`")
        with connect(neo4j) as server:
            return server.query(query, values, timeout, max_rows)
    if snapshot is None:
        raise UsageError("a query needs a graph or a Neo4j address")
    from kgbuilder.emit.databases.embedded import query_embedded

    return query_embedded(
        snapshot, graph_dir, query, values, min_confidence=min_confidence, timeout=timeout, max_rows=max_rows
    )


def sync(
    snapshot: "Snapshot",
    uri: str,
    *,
    min_confidence: float = 0.0,
    full: bool = False,
    replace: bool = False,
    progress: Callable[[int], None] | None = None,
) -> SyncReport:
    """Brings the Neo4j at `uri` up to date.

    `full` compares every value, which also undoes edits by hand to what kgbuilder wrote. `replace` takes
    over from another kgbuilder graph. `progress` is told how many nodes and edges have been gone through.
    """
    from kgbuilder.emit.databases.properties import Projection
    from kgbuilder.emit.databases.server import connect
    from kgbuilder.emit.databases.syncing import bring_up_to_date

    with connect(uri) as server, sync_lock(snapshot.directory):
        projection = Projection(snapshot, min_confidence)
        return bring_up_to_date(
            server, projection, full=full, replace=replace, progress=progress or (lambda done: None)
        )


def check_neo4j(uri: str, graph_id: str | None) -> None:
    """Fails as a sync would on a wrong address or password, or on a database that holds another graph."""
    from kgbuilder.emit.databases.server import connect
    from kgbuilder.emit.databases.syncing import refuse_other_graph

    with connect(uri) as server:
        refuse_other_graph(server, graph_id)


def _library_query(name: str) -> LibraryQuery:
    if query := library().get(name.lower().replace("_", "-")):
        return query
    hint = "".join(f" did you mean {near}?" for near in difflib.get_close_matches(name, library(), n=1))
    raise UsageError(f"no query is called {name[:60]!r}:{hint} `kgbuilder query --list` shows them all")
