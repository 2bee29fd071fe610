"""Brings a Neo4j database up to date with a graph, by writing only what differs."""

from collections.abc import Callable
from operator import attrgetter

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
from kgbuilder.store.derive import without_cycle_collection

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
    if not replace:
        refuse_other_graph(server, projection.snapshot.graph_id)
    with without_cycle_collection():
        if state.held_graph(server) is None:
            return _fill(server, projection, progress)
        return _mend(server, projection, None if full else state.trusted_state(server, projection), progress)


def _fill(server: Server, projection: Projection, progress: Callable[[int], None]) -> SyncReport:
    """A first sync has nothing to compare, and makes the indexes last, which is quicker."""
    snapshot, nodes, edges = projection.snapshot, 0, 0
    with writing(server) as writer:
        created = []
        for label, node_batch in projection.nodes(BATCH):
            rows = [layout.marked_node(node, snapshot.graph_id) for node in node_batch]
            created.append(
                writer.write_and_collect(layout.create_nodes(label), rows, "[row.id, elementId(n)]")
            )
            progress(nodes := nodes + len(rows))
        elements: dict[str, str] = {}
        for relation, edge_batch in projection.edges(BATCH):
            while created:
                elements.update(created.pop().result())
            edge_batch.sort(key=attrgetter("subject"))  # as the nodes lie in the server's files
            table = layout.edge_table(edge_batch, elements.__getitem__)
            writer.write(layout.create_edges(relation, layout.MATCH_ELEMENTS), **table)
            progress(nodes + (edges := edges + len(edge_batch)))
    _make_indexes(server, projection)
    state.save_state(server, projection)
    return SyncReport(nodes, edges)


def _mend(
    server: Server, projection: Projection, last: state.State | None, progress: Callable[[int], None]
) -> SyncReport:
    _make_indexes(server, projection)
    is_current = last is not None and last.revision == projection.snapshot.revision
    if not is_current:
        state.clear_state(server)
    with writing(server) as writer:
        nodes, edges = Nodes(writer, projection.snapshot), Edges(writer)
        if last is None:
            gone = _write_all(projection, nodes, edges, progress)
        else:
            gone = [] if is_current else _write_changes(projection, last, nodes, edges, progress)
        kept = nodes.retire(gone)
    if not is_current:
        state.save_state(server, projection)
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


def _make_indexes(server: Server, projection: Projection) -> None:
    _key_nodes(server)
    held = {index["name"]: index["state"] for index in server.run("SHOW INDEXES YIELD name, state")}
    wanted = layout.indexes(projection.snapshot.schema.types, projection.relations())
    server.run_together([statement for name, statement in wanted.items() if name not in held])
    if any(held.get(name) != "ONLINE" for name in wanted):
        server.run("CALL db.awaitIndexes($seconds)", seconds=INDEX_SECONDS)
