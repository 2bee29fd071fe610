"""The graph in Cypher databases: the embedded one and Neo4j. Each driver is loaded when it is needed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from kgbuilder.emit.databases.folder import drop_cache, sync_lock
from kgbuilder.emit.databases.parameters import parse_parameters
from kgbuilder.emit.databases.pool import QueryPool
from kgbuilder.emit.databases.query_library import LibraryQuery, Parameter, library, list_queries
from kgbuilder.emit.databases.report import SyncReport
from kgbuilder.emit.databases.rows import Rows
from kgbuilder.emit.databases.running import run_query

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

__all__ = [
    "LibraryQuery",
    "Parameter",
    "QueryPool",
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
