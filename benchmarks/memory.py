"""The memory of a process together with all that it has started."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass
class Peak:
    mebibytes: float = 0.0


def mebibytes(process: psutil.Process) -> float:
    """Pages that several processes share are divided among them."""
    with suppress(psutil.Error):
        return float(process.memory_full_info().pss / 2**20)
    return 0


@contextmanager
def peak_of_children(every: float = 0.25) -> Iterator[Peak]:
    """Samples what this process has started, Java aside: that is the Neo4j server."""
    peak, done = Peak(), threading.Event()

    def sample() -> None:
        while not done.wait(every):
            with suppress(psutil.Error):
                ours = [
                    child for child in psutil.Process().children(recursive=True) if child.name() != "java"
                ]
                peak.mebibytes = max(peak.mebibytes, sum(map(mebibytes, ours)))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()
