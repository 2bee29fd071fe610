"""Writes to Neo4j on one background thread, while the caller prepares the next batch."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from kgbuilder.emit.databases.server import Server
from kgbuilder.errors import KgbuilderError

BATCH = 5000
Item = TypeVar("Item")


class Writer:
    """One transaction at a time and in order, since parallel writers of a graph with hubs deadlock."""

    def __init__(self, server: Server, thread: ThreadPoolExecutor) -> None:
        self.server = server
        self._thread = thread
        self._running: Future[None] | None = None

    def write(self, cypher: str, rows: Sequence[Any]) -> None:
        """Starts a statement that must reach each of its `$rows` once."""
        if rows:
            self.wait()
            self._running = self._thread.submit(self._write, cypher, rows)

    def wait(self) -> None:
        running, self._running = self._running, None
        if running:
            running.result()

    def _write(self, cypher: str, rows: Sequence[Any]) -> None:
        ((reached,),) = self.server.run(f"{cypher} RETURN count(*)", rows=rows)
        if reached != len(rows):
            raise KgbuilderError(
                f"something else changed {self.server.address} during the sync: run it again"
            )


@contextmanager
def writing(server: Server) -> Iterator[Writer]:
    with ThreadPoolExecutor(1) as thread:
        writer = Writer(server, thread)
        yield writer
        writer.wait()


def in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
