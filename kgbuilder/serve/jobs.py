"""The queue of a server's jobs. They run one at a time, in the order in which they came."""

import logging
import queue
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, Literal

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.serve import ingestion
from kgbuilder.serve.helpers import SPAWN, Helpers, StoppedError
from kgbuilder.serve.settings import Settings
from kgbuilder.store.spool import Job, Spool

log = logging.getLogger(__name__)

# After a death the build itself isolates the document to blame, so a second try mostly succeeds.
_ATTEMPTS = 3


class Jobs:
    def __init__(self, settings: Settings, on_change: Callable[[], None]) -> None:
        self.spool = Spool(settings.graph)
        self._on_change = on_change
        self._state = SPAWN.RawArray("c", ingestion.STATE_BYTES)
        self._helper = Helpers(1, ingestion.begin, settings, self._state)
        self._waiting: queue.Queue[str | None] = queue.Queue()
        self._editing = threading.Lock()
        self._stopping = False
        with self.spool.using():  # the helper of a killed server may still be ending
            for job in self.spool.tidy():
                if job.state != "failed":
                    self._enqueue(job)
        self._thread = threading.Thread(target=self._work, name="jobs")
        self._thread.start()

    def close(self) -> None:
        self._stopping = True
        self._waiting.put(None)
        self._helper.close()
        self._thread.join()

    def extractor(self) -> tuple[Literal["loading", "ready", "failed"], str | None]:
        """Its state, and why it failed."""
        state: bytes = self._state.value
        if state in (b"", ingestion.READY):
            return "ready" if state else "loading", None
        return "failed", state.decode(errors="ignore")

    def is_idle(self) -> bool:
        return not self._waiting.unfinished_tasks

    def add(self, files: Iterable[tuple[str | None, IO[bytes]]], records: int | None = None) -> Job:
        job = self.spool.add(files, records)
        self._waiting.put(job.id)
        return job

    def retry(self, job_id: str) -> Job:
        with self._editing:
            if (job := self.spool.job(job_id)).state != "failed":
                raise UsageError(f"only a failed job can be tried again, and this one is {job.state}")
            return self._enqueue(job)

    def discard(self, job_id: str) -> None:
        with self._editing:
            if (job := self.spool.job(job_id)).state not in ("done", "failed"):
                raise UsageError(f"only a finished job can be discarded, and this one is {job.state}")
            self.spool.discard(job_id)

    def _enqueue(self, old: Job) -> Job:
        job = Job(old.id, old.created, old.files, old.records)
        self.spool.save(job)
        self._waiting.put(job.id)
        return job

    def _work(self) -> None:
        try:
            self._helper.start()  # and with it the loading
        except StoppedError as error:
            self._state.value = str(error).encode()
        while (job_id := self._waiting.get()) and not self._stopping:
            try:
                self._run(job_id)
                self.spool.drop_old()
            except (KgbuilderError, OSError) as error:  # its input stays, and the next start takes it up
                log.error("The job %s could not be recorded: %s", job_id, error)
            self._waiting.task_done()
            self._on_change()

    def _run(self, job_id: str) -> None:
        for attempt in range(_ATTEMPTS):
            with suppress(StoppedError):
                return self._helper.call(ingestion.run, job_id, has_crashed=attempt > 0)
            if self._stopping or self.spool.job(job_id).state == "done":
                return None
        return self.spool.fail(self.spool.job(job_id), "it crashes the process that builds it every time")
