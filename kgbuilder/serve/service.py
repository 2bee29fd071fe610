"""A graph that is being served.

Requests read SQLite on a few threads. All that is slow or may crash runs in other processes: jobs, changes,
exports, queries and the sync. None keeps a lock on the graph while it is idle.
"""

import logging
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal, Self, TypeVar

import anyio

from kgbuilder.browse import Browser
from kgbuilder.browse.duplicates import Suspect, Suspicion
from kgbuilder.emit.databases import QueryPool
from kgbuilder.errors import KgbuilderError
from kgbuilder.graph import Graph
from kgbuilder.serve import tasks
from kgbuilder.serve.browsers import Browsers
from kgbuilder.serve.helpers import Helpers
from kgbuilder.serve.jobs import Jobs
from kgbuilder.serve.settings import Settings
from kgbuilder.store import Store
from kgbuilder.store.database import explained
from kgbuilder.store.distinct_pairs import read_distinct_pairs, set_distinct
from kgbuilder.store.turns import serving

log = logging.getLogger(__name__)

Result = TypeVar("Result")

READERS = 3  # more threads would only contend for the interpreter
CHANGE_WAITS_SECONDS = 20  # for the graph's lock
_WATCH_SECONDS = 1  # how soon a change by the command line is noticed
_IDLE_SECONDS = 10  # SQLite deletes its log only when the last connection closes
_SYNC_AGAIN_SECONDS = {"in step": 60, "failed": 5}  # Neo4j may have come back, or been emptied


@dataclass(frozen=True)
class SyncState:
    state: Literal["syncing", "in step", "failed"]
    error: str | None = None


def _join(threads: list[threading.Thread]) -> None:
    for thread in threads:
        if thread.ident:
            thread.join()


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.graph = Graph(settings.graph, wait=CHANGE_WAITS_SECONDS)
        self._synced = ("", SyncState("syncing") if settings.neo4j else None)
        self._scratch = settings.graph / "cache" / "downloads"
        self._browsers = Browsers(settings.graph)
        self._readers = anyio.CapacityLimiter(READERS)
        self._waiters = anyio.CapacityLimiter(1000)  # threads that only wait for a helper
        self._prepared, self._stopping = threading.Event(), threading.Event()
        self._changes = [threading.Event(), threading.Event()]
        self._suspicion: Suspicion | None = None
        self._suspecting = threading.Lock()
        with ExitStack() as stack:
            Store(settings.graph, create=True)
            stack.enter_context(serving(settings.graph))
            shutil.rmtree(self._scratch, ignore_errors=True)
            threads = [threading.Thread(target=self._keep_caches)]
            threads += [
                threading.Thread(target=self._keep_neo4j, args=(uri,)) for uri in [settings.neo4j] if uri
            ]
            stack.callback(self._browsers.close)
            stack.callback(_join, threads)
            self.queries = stack.enter_context(QueryPool(settings.graph))
            self._changer, self._syncer = Helpers(1), Helpers(1)
            self._exporters, self._lookers = Helpers(2), Helpers(2)  # a long export holds up nothing else
            self.jobs = Jobs(settings, self._note_change)
            for part in (self._changer, self._syncer, self._exporters, self._lookers, self.jobs):
                stack.callback(part.close)
            stack.callback(self._note_change)
            stack.callback(self._stopping.set)
            for thread in threads:
                thread.start()
            self.close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    async def read(self, look: Callable[[Browser], Result], min_confidence: float = 0.0) -> Result:
        def looking() -> Result:
            with self._browsers.lent(min_confidence) as browser:
                return look(browser)

        return await anyio.to_thread.run_sync(looking, limiter=self._readers)

    async def wait_for(self, work: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        return await anyio.to_thread.run_sync(partial(work, *arguments, **options), limiter=self._waiters)

    async def indexed(self) -> None:
        if not self._prepared.is_set():
            await self.wait_for(self._prepared.wait)

    async def change(self, work: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
        """`work` takes the Graph first."""
        try:
            return await self.wait_for(self._changer.call, work, self.graph, *arguments, **options)
        finally:
            self._note_change()

    async def export(self, format: str, **options: Any) -> IO[bytes]:
        return await self.wait_for(self._written, self._exporters, tasks.export, format, **options)

    async def describe(self, entity: str, format: str, base_iri: str) -> IO[bytes]:
        """An entity in RDF."""
        return await self.wait_for(self._written, self._lookers, tasks.describe, format, entity, base_iri)

    def neo4j(self) -> SyncState | None:
        """Never in step with a revision that it has not seen."""
        revision, state = self._synced
        if state and state.state == "in step" and revision != self._revision():
            return SyncState("syncing")
        return state

    def suspects(self) -> list[Suspect]:
        """The likely duplicates of the whole graph, worked out once a revision."""
        with self._suspecting:
            if self._suspicion is None or self._suspicion.revision != self._revision():
                self._suspicion = self._lookers.call(tasks.suspicion, self.graph, self._suspicion, ())
            found = self._suspicion.pairs
        dismissed = read_distinct_pairs(self.graph.directory)
        return [pair for pair in found if pair[:2] not in dismissed]

    def set_distinct(self, one: str, other: str, distinct: bool) -> None:
        set_distinct(self.graph.directory, one, other, distinct)
        if not distinct:
            with self._suspecting:
                if self._suspicion:
                    self._suspicion = self._lookers.call(
                        tasks.suspicion, self.graph, self._suspicion, (one, other)
                    )

    def _written(
        self, helpers: Helpers, write: Callable[..., None], *arguments: Any, **options: Any
    ) -> IO[bytes]:
        """`write` takes the Graph and a path first. The file has no name any more when it is returned."""
        with explained(self.graph.directory):
            self._scratch.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
                path = Path(folder, "download")
                helpers.call(write, self.graph, path, *arguments, **options)
                return path.open("rb")

    def _note_change(self) -> None:
        for change in self._changes:
            change.set()

    def _revision(self) -> str:
        with self.graph.snapshot() as snapshot:
            return snapshot.revision

    def _next_look(self, change: threading.Event) -> bool:
        change.wait(_WATCH_SECONDS)
        change.clear()
        return not self._stopping.is_set()

    def _keep_caches(self) -> None:
        """Only to spare requests the wait. Each brings the cache that it needs up to date itself."""
        try:
            with suppress(KgbuilderError):
                self._lookers.call(tasks.prepare, self.graph)
        finally:
            self._prepared.set()
        refreshed = revision = None
        while self._next_look(self._changes[0]):
            self._browsers.close(idle_for=_IDLE_SECONDS)
            with suppress(KgbuilderError):
                before, revision = revision, self._revision()
                if self.jobs.is_idle() and refreshed != revision == before:  # not amid a run of changes
                    refreshed = revision
                    self.queries.refresh()

    def _keep_neo4j(self, uri: str) -> None:
        synced, due, problem = "", 0.0, None
        while self._next_look(self._changes[1]):
            try:
                if (revision := self._revision()) == synced and time.monotonic() < due:
                    continue
                synced = revision
                self._syncer.call(Graph.sync, self.graph, uri)
                problem = None
            except Exception as error:  # the server goes on without Neo4j
                if problem != str(error) and not self._stopping.is_set():
                    log.warning("Neo4j is not in step, and will be tried again: %s", error)
                problem = str(error)
            state = SyncState("in step" if problem is None else "failed", problem)
            self._synced, due = (synced, state), time.monotonic() + _SYNC_AGAIN_SECONDS[state.state]
