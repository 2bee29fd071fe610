"""What Ray and the coordinator cost: throughput, equal exports, memory, and the most that can be taken in.

python -m benchmarks.scaling --documents 200 [--corpus PATH]

The bundled extractor runs on the CPU. Memory is the proportional set size, so this needs Linux.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from importlib import import_module
from itertools import cycle, islice
from pathlib import Path
from threading import Barrier

import psutil

from benchmarks.memory import mebibytes
from kgbuilder import Graph
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.base import Device, ExtractorSpec
from kgbuilder.read import read_documents
from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.report import BuildReport

SPAWN = multiprocessing.get_context("spawn")
SAMPLE = Path(__file__).parent.parent / "ingest" / "sample"
WARM_UP = 0.2  # the share of a build that its steady rate leaves out


@dataclass(frozen=True)
class Replay:
    """Stands in for GPUs that take no time: it gives back what the real model found."""

    found: dict[str, Extraction | Failure]
    key: str = "replay"

    def load(self, device: Device, threads: int) -> "Replay":
        return self

    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        return [self.found[original(document.text)] for document in documents]


@dataclass
class Measured:
    steady_rate: float  # documents a second that are stored, start-up and the last fusion aside
    whole_rate: float
    export: str
    all_mib: float = 0
    coordinator_mib: float = 0


def numbered(texts: Sequence[str], count: int) -> list[str]:
    """Copies differ by a last line, or they would be extracted only once."""
    return [f"{text}\n{number}" for number, text in enumerate(islice(cycle(texts), count))]


def original(text: str) -> str:
    return text.rpartition("\n")[0]


def extract_alone(texts: list[str], start: Barrier) -> tuple[float, list[Extraction | Failure]]:
    extractor = choose_extractor(None).load("cpu", 1)
    documents = [Document("", text) for text in texts]
    extractor.extract(documents[:2])
    start.wait()
    started = time.perf_counter()
    found = [result for i in range(0, len(texts), 8) for result in extractor.extract(documents[i : i + 8])]
    return len(texts) / (time.perf_counter() - started), found


def independent_processes(texts: list[str]) -> tuple[float, Replay]:
    halves = [texts[: len(texts) // 2], texts[len(texts) // 2 :]]
    with SPAWN.Manager() as manager, ProcessPoolExecutor(2, SPAWN) as pool:
        rates, found = zip(*pool.map(extract_alone, halves, [manager.Barrier(2)] * 2), strict=True)
    return sum(rates), Replay(dict(zip(map(original, texts), [*found[0], *found[1]], strict=True)))


def build(folder: Path, workers: int, extractor: ExtractorSpec | None) -> Measured:
    marks: list[tuple[float, int]] = []

    def mark(report: BuildReport) -> None:
        if report.stage == "reading":
            marks.append((time.perf_counter(), report.documents))

    graph, started = Graph(folder / "kg"), time.perf_counter()
    report = graph.build(
        folder / "in.jsonl", extractor=extractor, workers=workers, device="cpu", progress=mark
    )
    seconds = time.perf_counter() - started
    assert not report.failures, report.failures[0]
    warm_at, warm = next(mark for mark in marks if mark[1] >= WARM_UP * report.documents)
    graph.export(folder / "out.jsonl")
    with (folder / "out.jsonl").open("rb") as export:
        digest = hashlib.file_digest(export, "sha256").hexdigest()
    return Measured((report.documents - warm) / (marks[-1][0] - warm_at), report.documents / seconds, digest)


def measure(texts: list[str], workers: int, extractor: ExtractorSpec | None = None) -> Measured:
    """Builds in a new process, and watches its memory and that of all that it starts."""
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, SPAWN) as pool:
        with Path(folder, "in.jsonl").open("w") as corpus:
            corpus.writelines(f"{json.dumps({'id': str(i), 'text': text})}\n" for i, text in enumerate(texts))
        coordinator = psutil.Process(pool.submit(os.getpid).result())
        running = pool.submit(build, Path(folder), workers, extractor)
        samples = []
        while wait([running], timeout=1).not_done:
            samples.append([mebibytes(p) for p in (coordinator, *coordinator.children(recursive=True))])
    result = running.result()
    result.all_mib, result.coordinator_mib = max(map(sum, samples)), max(sample[0] for sample in samples)
    return result


def compare_memory(label: str, small: Measured, large: Measured) -> None:
    for part, before, after in (
        ("all processes", small.all_mib, large.all_mib),
        ("coordinator", small.coordinator_mib, large.coordinator_mib),
    ):
        row(f"{label}: peak MiB at 1x, 10x, {part}", f"{before:.0f}, {after:.0f} ({after / before:.2f}x)")


def row(label: str, value: object) -> None:
    print(f"{label:<62}{value}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=SAMPLE, help="texts to cycle through")
    parser.add_argument("--documents", type=int, default=200, help="for the real model; also ten times that")
    parser.add_argument("--replayed", type=int, default=2000, help="for the simulation; also ten times that")
    parser.add_argument("--skip-large", action="store_true", help="leave out the real model's tenfold run")
    options = parser.parse_args()
    read = (item.text for item in read_documents(options.corpus) if isinstance(item, Document))
    texts = list(islice(read, options.documents))
    corpus = numbered(texts, options.documents)
    row("documents, mean characters", f"{len(corpus)}, {sum(map(len, corpus)) // len(corpus)}")

    alone, replay = independent_processes(corpus)
    row("two independent one-thread processes, extraction only, docs/s", f"{alone:.1f}")
    two = measure(corpus, 2)
    row("two actors, steady docs/s", f"{two.steady_rate:.1f} ({two.steady_rate / alone:.0%})")
    row("two actors, docs/s with start-up and fusion", f"{two.whole_rate:.1f}")
    one = measure(corpus, 1)
    row("one actor, steady docs/s", f"{one.steady_rate:.1f}")
    row("exports of one worker and two", "identical" if one.export == two.export else "DIFFERENT")
    if not options.skip_large:
        large = measure(numbered(texts, 10 * options.documents), 2)
        row("two actors at 10x, steady docs/s", f"{large.steady_rate:.1f} ({large.steady_rate / alone:.0%})")
        compare_memory("real model", two, large)

    small, large = (measure(numbered(texts, options.replayed * scale), 2, replay) for scale in (1, 10))
    row(f"simulation, {10 * options.replayed} replayed: docs/s taken in", f"{large.steady_rate:.0f}")
    row("simulation: docs/s with start-up and fusion", f"{large.whole_rate:.0f}")
    compare_memory("simulation", small, large)


if __name__ == "__main__":
    # Under its own name, so that Ray's workers can import Replay.
    os.environ["PYTHONPATH"] = str(Path(__file__).parent.parent)
    import_module("benchmarks.scaling").main()
