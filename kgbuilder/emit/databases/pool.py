"""Queries for a server: each runs in another process, which keeps the embedded database open.

LadybugDB cannot stop a query within one function call, counts only part of its memory, and can crash. A
process can be watched from outside, killed and replaced.
"""

import multiprocessing
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kgbuilder.emit.databases.rows import Limits, Rows
from kgbuilder.emit.databases.running import prepare_query
from kgbuilder.errors import KgbuilderError, UsageError, extra
from kgbuilder.store import BusyError, Store

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

MAX_RESULT = 64 << 20  # bytes
MEMORY_SHARE = 0.25  # of the machine's, for one query
GRACE_SECONDS = 1.0  # in which a database may stop a query by itself
_WATCH_SECONDS = 0.05


class _Request(NamedTuple):
    cypher_or_name: str
    parameters: dict[str, Any]
    min_confidence: float
    neo4j: str | None
    limits: Limits


class QueryPool:
    """Up to `size` queries at once, from any threads. Processes start when they are needed."""

    def __init__(self, graph_dir: Path, size: int = 2) -> None:
        self._workers = [_Worker(graph_dir) for _ in range(size)]
        self._idle: queue.LifoQueue[_Worker] = queue.LifoQueue()  # the last used is the warmest
        for worker in self._workers:
            self._idle.put(worker)
        self._line = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def query(
        self,
        cypher_or_name: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        min_confidence: float = 0.0,
        neo4j: str | None = None,
        timeout: float | None = None,
        max_rows: int | None = None,
        truncate: bool = False,
    ) -> Rows:
        """As `run_query`, on the graph as it is now.

        `timeout` limits the wait for a free process, and then the query, but not the update of the cache.
        """
        worker = self._next_free(timeout)
        try:
            limits = Limits(timeout, max_rows, truncate)
            return worker.ask(_Request(cypher_or_name, dict(parameters or {}), min_confidence, neo4j, limits))
        finally:
            self._idle.put(worker)

    def refresh(self) -> None:
        """Brings the embedded database up to date, to spare the next query the wait."""
        self.query("RETURN 1")

    def close(self) -> None:
        """Running queries fail."""
        for worker in self._workers:
            worker.close()

    def _next_free(self, timeout: float | None) -> "_Worker":
        # Without the line, a caller that asks again at once would get ahead of one that waits.
        asked = time.monotonic()
        if self._line.acquire(timeout=-1 if timeout is None else timeout):
            try:
                with suppress(queue.Empty):
                    return self._idle.get(timeout=timeout and max(0, asked + timeout - time.monotonic()))
            finally:
                self._line.release()
        raise BusyError("other queries are still running: try again soon")


class _Worker:
    """One process at a time. Only `close` may be called while another thread is in `ask`."""

    def __init__(self, graph_dir: Path) -> None:
        self._graph_dir = graph_dir
        self._process: multiprocessing.process.BaseProcess | None = None
        self._is_closed = False
        self._changing = threading.Lock()

    def ask(self, request: _Request) -> Rows:
        try:
            pid = self._start()
            self._pipe.send(request)
            if (reply := self._pipe.recv()) is None:
                self._watch(pid, request.limits)
                reply = self._pipe.recv()
        except (EOFError, OSError):
            self._stop()
            raise KgbuilderError(
                "the query ended the process that ran it, or the server is stopping"
            ) from None
        except BaseException:
            self._stop()
            raise
        if isinstance(reply, KgbuilderError):
            raise reply
        assert isinstance(reply, Rows)
        return reply

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _start(self) -> int | None:
        with self._changing:
            if self._is_closed:
                raise KgbuilderError("the server is stopping")
            if self._process is None or not self._process.is_alive():
                context = multiprocessing.get_context("spawn")  # forking is unsafe beside threads
                self._pipe, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs, self._graph_dir), daemon=True)
                with theirs:
                    process.start()
                self._process = process
            return self._process.pid

    def _watch(self, pid: int | None, limits: Limits) -> None:
        with extra("serve"):
            import psutil

        started, allowed = time.monotonic(), psutil.virtual_memory().total * MEMORY_SHARE
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            held = process.memory_info().rss
            while not self._pipe.poll(_WATCH_SECONDS):
                if limits.seconds and time.monotonic() - started > limits.seconds + GRACE_SECONDS:
                    raise limits.too_slow()
                if process.memory_info().rss - held > allowed:
                    raise KgbuilderError(f"the query needs over {allowed / 2**20:,.0f} MB of memory")

    def _stop(self) -> None:
        with self._changing:
            if self._process:
                self._process.kill()
                self._process.join()
                self._process = None


def _serve(pipe: "Connection", graph_dir: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then closes the pool
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pipe.send_bytes(_answer(pipe, graph_dir, pipe.recv()))


def _answer(pipe: "Connection", graph_dir: Path, request: _Request) -> bytes:
    try:
        with Store(graph_dir).snapshot() as snapshot:  # an open one would hold up a removal
            run = prepare_query(snapshot, graph_dir, *request[:-1])
        pipe.send(None)  # the limits hold from here
        reply = pickle.dumps(run(request.limits))
        if len(reply) > MAX_RESULT:
            raise KgbuilderError(f"the query gives over {MAX_RESULT >> 20} MB: ask for less")
        return reply
    except KgbuilderError as error:  # not every subclass can be unpickled
        return pickle.dumps((UsageError if isinstance(error, UsageError) else KgbuilderError)(str(error)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
