"""Imported facts to a fused graph: time, memory, growth, and the cost of adding 100 documents.

    python -m benchmarks.fusion [--documents 81000]

Each measure runs in a process of its own, from reading the JSON Lines file to the closed graph.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

from benchmarks.corpus import FACTS_PER_DOCUMENT, MILLION, write_corpus
from kgbuilder.read import read_documents
from kgbuilder.records import Document
from kgbuilder.store import Store

ADDED = 100
REPEATS = 3  # of the addition, whose median is given


def build(graph: Path, corpus: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes, with those of the store's helper process."""
    started = time.perf_counter()
    documents = (item for item in read_documents([corpus]) if isinstance(item, Document))
    with Store(graph, create=True).writer() as writer:
        while batch := list(islice(documents, 200)):
            writer.add([(doc, None) for doc in batch if writer.plan(doc, None) != "unchanged"], None)
    wall = time.perf_counter() - started
    usage = [resource.getrusage(whose) for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return wall, sum(use.ru_utime + use.ru_stime for use in usage), sum(use.ru_maxrss for use in usage) / 1024


def measure(graph: Path, documents: int, start: int) -> tuple[float, float, float]:
    corpus = write_corpus(graph.with_suffix(".jsonl"), documents, start)
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(build, graph, corpus).result()


def add_documents(graph: Path) -> float:
    """Seconds for the corpus's next documents."""
    with Store(graph).snapshot() as snapshot:
        held = snapshot.counts().documents
    return measure(graph, ADDED, held)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the store and fusion on the generated corpus.")
    parser.add_argument("--documents", type=int, default=MILLION)
    largest = parser.parse_args().documents
    print(
        f"documents  statements  entities    facts  seconds  CPU s  peak MB  disk MB  +{ADDED} documents, s"
    )
    times = []
    for size in (largest // 10, largest):
        with tempfile.TemporaryDirectory() as folder:
            graph = Path(folder) / "kg"
            wall, cpu, peak = measure(graph, size, 0)
            disk = sum(path.stat().st_size for path in graph.iterdir()) / 2**20
            with Store(graph).snapshot() as snapshot:
                counts = snapshot.counts()
            additions = [add_documents(graph) for _ in range(REPEATS)]
        added = sorted(additions)[REPEATS // 2]
        times.append((wall, added))
        print(
            f"{size:9}  {size * FACTS_PER_DOCUMENT:10}  {counts.entities:8}  {counts.facts:7}  {wall:7.1f}  "
            f"{cpu:5.1f}  {peak:7.0f}  {disk:7.0f}  {added:.2f}"
        )
    (small, small_added), (large, large_added) = times
    print(
        f"ten times the input: {large / small:.1f}x the time; an addition: {large_added / small_added:.1f}x"
    )


if __name__ == "__main__":
    main()
