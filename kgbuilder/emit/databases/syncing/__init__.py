"""Brings a Neo4j database up to date with a graph, by writing only what differs."""

from collections.abc import Callable, Collection

from neo4j.exceptions import Neo4jError

from kgbuilder.emit.databases import layout
from kgbuilder.emit.databases.properties import ENTITY, Projection
from kgbuilder.emit.databases.report import SyncReport
from kgbuilder.emit.databases.server import Server
from kgbuilder.emit.databases.syncing import state
from kgbuilder.emit.databases.syncing.edges import Edges
from kgbuilder.emit.databases.syncing.nodes import Nodes
from kgbuilder.emit.databases.syncing.writer import BATCH, writing
from kgbuilder.errors import KgbuilderError

INDEX_SECONDS = 3600


def refuse_other_graph(server: Server, graph_id: str | None) -> None:
    if state.held_graph(server) not in (None, graph_id):
        raise KgbuilderError(
            f"Neo4j at {server.address} holds another kgbuilder graph: use another database,"
            " or replace that graph with `kgbuilder sync --replace`"
        )


def bring_up_to_date(
    server: Server, projection: Projection, *, full: bool, replace: bool, progress: Callable[[int], None]
) -> SyncReport:
    snapshot = projection.snapshot
    if not replace:
        refuse_other_graph(server, snapshot.graph_id)
    is_empty = state.held_graph(server) is None
    last = None if full or is_empty else state.trusted_state(server, projection)
    relations = projection.relations()
    _key_nodes(server)
    if not is_empty:  # an empty database fills faster without its indexes
        _make_indexes(server, snapshot.schema.types, relations)
    is_current = last is not None and last.revision == snapshot.revision
    if not is_current:
        state.clear_state(server)
    with writing(server) as writer:
        nodes, edges = Nodes(writer, snapshot, is_empty=is_empty), Edges(writer, is_empty=is_empty)
        if last is None:
            gone = _write_all(projection, nodes, edges, progress)
        else:
            gone = [] if is_current else _write_changes(projection, last, nodes, edges, progress)
        kept = nodes.retire(gone)
    if is_empty:
        _make_indexes(server, snapshot.schema.types, relations)
    if not is_current:
        state.save_state(server, projection, relations)
    return SyncReport(nodes.written, edges.written, nodes.deleted, edges.deleted, tuple(kept))


def _write_all(
    projection: Projection, nodes: Nodes, edges: Edges, progress: Callable[[int], None]
) -> list[str]:
    """Compares the whole graph. Gives the ids of the nodes that are no longer in it."""
    old_nodes, old_edges = nodes.all_ids(), edges.all_ids()
    done = 0
    for label, node_batch in projection.nodes(BATCH):
        nodes.write(label, node_batch)
        old_nodes.difference_update(node["id"] for node in node_batch)
        progress(done := done + len(node_batch))
    for relation, edge_batch in projection.edges(BATCH):
        edges.write(relation, edge_batch)
        old_edges[relation].difference_update(edge.properties["id"] for edge in edge_batch)
        progress(done := done + len(edge_batch))
    for relation, ids in old_edges.items():
        edges.delete([relation], list(ids))
    return list(old_nodes)


def _write_changes(
    projection: Projection, last: state.State, nodes: Nodes, edges: Edges, progress: Callable[[int], None]
) -> list[str]:
    """Compares what changed since the last sync. Gives the ids of the nodes that have left the graph."""
    done = 0
    for label, node_batch in projection.nodes(BATCH, last.revision):
        nodes.write(label, node_batch)
        progress(done := done + len(node_batch))
    for relation, edge_batch in projection.edges(BATCH, last.revision):
        edges.write(relation, edge_batch)
        progress(done := done + len(edge_batch))
    gone_nodes, gone_edges = projection.gone(last.revision)
    edges.delete(last.edges, gone_edges)
    return gone_nodes


def _key_nodes(server: Server) -> None:
    try:
        server.run(layout.UNIQUE_IDS)
    except Neo4jError as error:
        if ".Schema." not in (error.code or ""):
            raise
        # The user's own :Entity nodes repeat an id, or have an index on it already.
        server.run(f"CREATE INDEX {layout.ID_INDEX} IF NOT EXISTS FOR (n:{ENTITY}) ON (n.id)")
        server.run("CALL db.awaitIndexes($seconds)", seconds=INDEX_SECONDS)


def _make_indexes(server: Server, labels: Collection[str], relations: Collection[str]) -> None:
    held = {index["name"]: index["state"] for index in server.run("SHOW INDEXES YIELD name, state")}
    wanted = layout.indexes(labels, relations)
    server.run_together([statement for name, statement in wanted.items() if name not in held])
    if any(held.get(name) != "ONLINE" for name in wanted):
        server.run("CALL db.awaitIndexes($seconds)", seconds=INDEX_SECONDS)
