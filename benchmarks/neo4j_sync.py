"""Sync to Neo4j beside the writers of neo4j-graphrag and langchain-neo4j, and its cost as a graph grows.

    python -m benchmarks.neo4j_sync [--documents 81000] [--peer-documents 3500]

It starts a server of its own, with APOC for the peers. All three write the same nodes with the same
properties, taking turns in a rotating order after some rounds that warm the server. The peers get their data
ready in memory, make one index, and keep one edge of a type between two nodes. kgbuilder's time includes
reading the store and making all its indexes.
"""

import argparse
import asyncio
import gc
import os
import statistics
import tempfile
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.corpus import MILLION
from benchmarks.fusion import ADDED, REPEATS, add_documents, measure
from kgbuilder.emit.databases import sync
from kgbuilder.emit.databases.properties import Edge, Projection, Properties
from kgbuilder.store import Store
from tests.neo4j_server import Server, fetch_jars, running_server

APOC = [f"org.neo4j.procedure:apoc-{part}:5.26.19" for part in ("core", "common")]
LANGCHAIN_BATCH = 1000  # it writes each GraphDocument in one transaction
Job = Callable[[], object]


@contextmanager
def benchmark_server(home: Path) -> Iterator[Server]:
    apoc = fetch_jars(APOC)
    settings = {
        "server.memory.pagecache.size": "2g",
        "server.directories.plugins": apoc,
        "dbms.security.procedures.unrestricted": "apoc.*",
    }
    with running_server(home, settings=settings, heap="3g", options=(), plugins=apoc) as server:
        os.environ.update(server.environment)
        yield server


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def kgbuilder(graph: Path, server: Server) -> Job:
    def job() -> None:
        with Store(graph).snapshot() as snapshot:
            sync(snapshot, server.uri)

    return job


def _contents(graph: Path) -> tuple[list[Properties], list[tuple[str, Edge]]]:
    with Store(graph).snapshot() as snapshot:
        projection = Projection(snapshot)
        nodes = [node for _, batch in projection.nodes(1000) for node in batch]
        return nodes, [(relation, edge) for relation, batch in projection.edges(1000) for edge in batch]


def graphrag(graph: Path, server: Server) -> Job:
    from neo4j_graphrag.components.kg_writer import Neo4jWriter
    from neo4j_graphrag.components.types import Neo4jGraph, Neo4jNode, Neo4jRelationship

    nodes, edges = _contents(graph)
    ready = Neo4jGraph(
        nodes=[Neo4jNode(id=node["id"], label=node["type"], properties=node) for node in nodes],
        relationships=[
            Neo4jRelationship(start_node_id=start, end_node_id=end, type=relation, properties=properties)
            for relation, (start, end, properties) in edges
        ],
    )
    return lambda: asyncio.run(Neo4jWriter(server.driver).run(ready))


def langchain(graph: Path, server: Server) -> Job:
    from langchain_neo4j import Neo4jGraph
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

    plain_nodes, plain_edges = _contents(graph)
    nodes = {node["id"]: Node(id=node["id"], type=node["type"], properties=node) for node in plain_nodes}
    edges = [
        Relationship(source=nodes[start], target=nodes[end], type=relation, properties=properties)
        for relation, (start, end, properties) in plain_edges
    ]
    listed = list(nodes.values())
    documents = [
        GraphDocument(nodes=listed[start : start + LANGCHAIN_BATCH], relationships=[])
        for start in range(0, len(listed), LANGCHAIN_BATCH)
    ] + [
        GraphDocument(nodes=[], relationships=edges[start : start + LANGCHAIN_BATCH])
        for start in range(0, len(edges), LANGCHAIN_BATCH)
    ]

    def job() -> None:
        options = {"refresh_schema": False, "driver_config": {"telemetry_disabled": True}}
        with Neo4jGraph(server.uri, server.username, server.password, **options) as database:
            database.add_graph_documents(documents, baseEntityLabel=True)

    return job


def empty(server: Server) -> None:
    for row in server.run("SHOW CONSTRAINTS YIELD name"):
        server.run(f"DROP CONSTRAINT `{row['name']}`")
    for row in server.run("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"):
        server.run(f"DROP INDEX `{row['name']}`")
    server.wipe()


def compare_first_syncs(graph: Path, server: Server, warming_rounds: int = 2) -> None:
    jobs = {writer.__name__: writer(graph, server) for writer in (kgbuilder, graphrag, langchain)}
    gc.freeze()  # or the collector would go through the peers' ready data in everyone's time
    order, times, written = deque(jobs), defaultdict(list), {}
    for _ in range(warming_rounds + len(jobs)):
        for name in order:
            times[name].append(seconds(jobs[name]))
            written[name] = [
                server.run(f"{listing} RETURN count(*) AS n")[0]["n"]
                for listing in (
                    "MATCH ()",
                    "MATCH ()-[]->()",
                    "SHOW INDEXES YIELD type WHERE type <> 'LOOKUP'",
                )
            ]
            empty(server)
        order.rotate()
    medians = {name: statistics.median(times[name][warming_rounds:]) for name in jobs}
    print("first sync  median s  x kgbuilder    nodes    edges  indexes  each round, s")
    for name, median in medians.items():
        counts = "".join(f"{count:9}" for count in written[name])
        rounds = " ".join(f"{each:.1f}" for each in times[name])
        print(f"{name:10}{median:10.1f}{median / medians['kgbuilder']:13.2f}{counts}  {rounds}")


def follow_growth(graph: Path, server: Server) -> None:
    with Store(graph).snapshot() as snapshot:
        facts = snapshot.counts().facts
    job = kgbuilder(graph, server)
    first, idle, additions = seconds(job), seconds(job), []
    for _ in range(REPEATS):
        add_documents(graph)
        additions.append(seconds(job))
    print(f"{facts:9}  {first:12.1f}  {idle:16.2f}  {statistics.median(additions):17.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the sync to Neo4j on the generated corpus.")
    parser.add_argument("--documents", type=int, default=MILLION, help="the default gives a million facts")
    parser.add_argument("--peer-documents", type=int, default=3500, help="size of the graph that all write")
    parser.add_argument("--graph", type=Path, help="the larger graph, if it is built already; it is added to")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        measure(small, arguments.peer_documents, 0)
        if not arguments.graph:
            measure(large, arguments.documents, 0)
        with benchmark_server(Path(scratch, "neo4j")) as server:
            compare_first_syncs(small, server)
            print(f"\n    facts  first sync, s  nothing to do, s  +{ADDED} documents, s")
            follow_growth(small, server)
            empty(server)
            follow_growth(arguments.graph or large, server)


if __name__ == "__main__":
    main()
