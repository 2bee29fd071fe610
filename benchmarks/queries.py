"""The library's queries on a large graph, once the database is open, and a whole `kgbuilder query` command.

    python -m benchmarks.queries [--documents 81000] [--neo4j]

Names follow Zipf's law, so each query is timed on entities of three ranks; rank 1 has the most facts.
Times include finding the name and, for Neo4j, connecting.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.corpus import MILLION, name_of
from benchmarks.fusion import ADDED, add_documents, measure
from benchmarks.neo4j_sync import benchmark_server, seconds
from kgbuilder import Graph
from kgbuilder.emit.databases import drop_cache, run_query, sync
from kgbuilder.errors import KgbuilderError
from kgbuilder.store import Snapshot, Store

RANKS = (10_000, 100, 1)
REPEATS = 3
TIMEOUT = 20
SMALL_DOCUMENTS = 12


def calls(snapshot: Snapshot, rank: int) -> dict[str, dict[str, str]]:
    def entity(kind: str, rank: int) -> str:
        found = (snapshot.find(name_of(kind, later), kind) for later in range(rank, rank + 10_000))
        return next(entities[0].id for entities in found if entities)

    person, other = entity("Person", rank), entity("Person", 2 * rank + 50)
    edge = next(fact for fact in snapshot.facts_of(person) if fact.object)
    employer = entity("Organization", rank)
    member = next(fact.subject for fact in snapshot.facts_of(employer) if fact.object == employer)
    return {
        "timeline": {"name": person},
        "position-holders": {"position": employer},
        "overlaps": {"organization": employer, "person": member},
        "contemporaries": {"name": person},
        "family-tree": {"name": person},
        "lineage": {"name": person},
        "evidence": {"subject": edge.subject, "object": str(edge.object)},
        "path": {"from": person, "to": other},
    }


def time_library(snapshot: Snapshot, neo4j: str | None) -> None:
    print(
        f"{'Neo4j' if neo4j else 'embedded':17}"
        + "".join(f"{f'rank {rank}: ms (rows)':>24}" for rank in RANKS)
    )
    by_rank = [calls(snapshot, rank) for rank in RANKS]
    for name in by_rank[0]:
        cells = []
        for parameters in by_rank:
            job = partial(run_query, snapshot, snapshot.directory, name, parameters[name])
            job = partial(job, neo4j=neo4j, timeout=TIMEOUT)
            try:
                rows = len(job())
                cells.append(f"{1000 * statistics.median(seconds(job) for _ in range(REPEATS)):.0f} ({rows})")
            except KgbuilderError as error:
                cells.append(f"over {TIMEOUT} s" if "time limit" in str(error) else "failed")
        print(f"{name:17}" + "".join(f"{cell:>24}" for cell in cells), flush=True)


def time_command(graph: Path) -> None:
    measure(graph, SMALL_DOCUMENTS, 0)
    command = [str(Path(sys.executable).with_name("kgbuilder")), "query", "as-of", "--param", "date=1925"]
    job = partial(subprocess.run, [*command, "--graph", str(graph)], check=True, capture_output=True)
    first, again = seconds(job), seconds(job)
    print(f"`kgbuilder query` on {SMALL_DOCUMENTS} documents: {first:.2f} s at first, then {again:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the query library on the generated corpus.")
    parser.add_argument("--documents", type=int, default=MILLION, help="the default gives a million facts")
    parser.add_argument(
        "--graph", type=Path, help="a graph of that corpus that is built already; it is added to"
    )
    parser.add_argument("--neo4j", action="store_true", help="also on a Neo4j server of its own")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_command(Path(scratch, "small"))
        graph = arguments.graph or Path(scratch, "large")
        if not arguments.graph:
            measure(graph, arguments.documents, 0)
        drop_cache(graph)
        first_query = partial(Graph(graph).query, "RETURN 1")
        print(f"The first query, which writes the cache: {seconds(first_query):.1f} s")
        with Store(graph).snapshot() as snapshot:
            print(f"{snapshot.counts().facts:,} facts")
            time_library(snapshot, None)
            if arguments.neo4j:
                with benchmark_server(Path(scratch, "neo4j")) as server:
                    sync(snapshot, server.uri)
                    time_library(snapshot, server.uri)
        for _ in range(REPEATS):
            add_documents(graph)
            print(f"The first query after {ADDED} more documents: {seconds(first_query):.2f} s")


if __name__ == "__main__":
    main()
