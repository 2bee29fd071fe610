"""Writes to Neo4j on one background thread, while the caller prepares the next batches."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from kgbuilder.emit.databases.server import Server
from kgbuilder.errors import KgbuilderError

BATCH = 5000
_BACKLOG = 8  # batches; those of all relations fill at about the same time
Item = TypeVar("Item")


class Writer:
    """One transaction at a time and in order, since parallel writers of a graph with hubs deadlock."""

    def __init__(self, server: Server, thread: ThreadPoolExecutor) -> None:
        self.server = server
        self._thread = thread
        self._started: deque[Future[Any]] = deque()

    def write(self, cypher: str, rows: Sequence[Any], **more: Any) -> None:
        """Starts a statement that must reach each of its `$rows` once."""
        if rows:
            self.write_and_collect(cypher, rows, "null", **more)

    def write_and_collect(self, cypher: str, rows: Sequence[Any], value: str, **more: Any) -> Future[Any]:
        """The same, with the list of what the expression `value` is for each row."""
        self.wait(_BACKLOG)
        before = self._started[-1] if self._started else None
        cypher += f" RETURN count(*), collect({value})"
        self._started.append(self._thread.submit(self._write, before, cypher, {"rows": rows, **more}))
        return self._started[-1]

    def wait(self, backlog: int = 0) -> None:
        while len(self._started) > backlog:
            self._started.popleft().result()

    def _write(self, before: Future[Any] | None, cypher: str, parameters: dict[str, Any]) -> Any:
        if before:
            before.result()  # nothing is written after a failure
        ((reached, values),) = self.server.run(cypher, **parameters)
        if reached != len(parameters["rows"]):
            raise KgbuilderError(
                f"something else changed {self.server.address} during the sync: run it again"
            )
        return values


@contextmanager
def writing(server: Server) -> Iterator[Writer]:
    thread = ThreadPoolExecutor(1)
    try:
        writer = Writer(server, thread)
        yield writer
        writer.wait()
    finally:
        thread.shutdown(cancel_futures=True)


def in_batches(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + BATCH] for start in range(0, len(items), BATCH))
