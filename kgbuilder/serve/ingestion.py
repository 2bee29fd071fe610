"""The process that builds a server's jobs, and keeps the extractor loaded between them."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Sequence
from copy import copy
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device, Extractor, ExtractorSpec, for_schema
from kgbuilder.extract.encoder.spec import EncoderSpec
from kgbuilder.graph import Graph
from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.report import BuildReport
from kgbuilder.run import Placement
from kgbuilder.run.dispatch import LARGE_TEXT
from kgbuilder.run.placement import local_cores, local_gpus
from kgbuilder.run.worker import one_line
from kgbuilder.schema import Schema
from kgbuilder.serve.settings import Settings
from kgbuilder.store import BusyError
from kgbuilder.store.spool import Job, Spool, now, problems
from kgbuilder.store.turns import is_awaited

log = logging.getLogger(__name__)

READY = b"ready"  # in the shared state, which is empty while loading, and otherwise an error
STATE_BYTES = 400

_REPORT_SECONDS = 0.25
_RETRY_SECONDS = 0.1
# An encoder loads each language's adapter with its first text.
_SAMPLES = (
    Document("en", "Mira Talven was born in Corvale in 1954, and she worked for the university there."),
    Document("zh", "周慎之，湖南湘乡人，1912年任北岭大学校长。"),
)


class Warm:
    """The one loaded extractor, which jobs share with the thread that loads it."""

    def __init__(self) -> None:
        self._using = threading.Lock()
        self._loaded: dict[tuple[str, Device], Extractor] = {}

    def load(self, spec: ExtractorSpec, device: Device, threads: int) -> "Warm":
        with self._using:
            if (spec.key, device) not in self._loaded:
                self._loaded.clear()
                self._loaded[spec.key, device] = spec.load(device, threads)
        return self

    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        with self._using:
            (extractor,) = self._loaded.values()
            return extractor.extract(documents)


class WarmSpec:
    """Stands for a spec in this process. A Ray actor is sent the spec itself."""

    def __init__(self, spec: ExtractorSpec, warm: Warm) -> None:
        self._spec, self._warm = spec, warm

    @property
    def key(self) -> str:
        return self._spec.key

    def load(self, device: Device, threads: int) -> Extractor:
        return self._warm.load(self._spec, device, threads)

    def with_schema(self, schema: Schema) -> "WarmSpec":
        return WarmSpec(for_schema(self._spec, schema), self._warm)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._spec, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return copy, (self._spec,)


class Ingestion:
    def __init__(self, settings: Settings, state: Any) -> None:
        self._settings = settings
        self._state = state
        self._spec = WarmSpec(settings.extractor, Warm())
        self._graph = Graph(settings.graph, wait=0)
        self._spool = Spool(settings.graph)

    def warm_up(self) -> None:
        placement = self._settings.placement
        self._state.value = b""
        try:
            with self._graph.snapshot() as snapshot:
                spec = self._spec.with_schema(snapshot.schema)
            extractor = spec.load("cuda" if local_gpus(placement) else "cpu", local_cores())
            if isinstance(self._settings.extractor, EncoderSpec):
                for sample in _SAMPLES:
                    extractor.extract([sample])
        except Exception as error:
            log.warning("The extractor is not loaded, and each job will try again: %s", _explain(error))
            self._state.value = _explain(error).encode(errors="replace")[: STATE_BYTES - 1]
        else:
            self._state.value = READY

    def run(self, job_id: str, has_crashed: bool) -> None:
        """Waits for as long as another process is changing the graph."""
        while True:
            with self._spool.using():
                job = self._spool.job(job_id)
                try:
                    self._take_turn(job, self._placement(job, has_crashed))
                except BusyError:
                    job.state, job.stage = "queued", "waiting"
                    self._spool.save(job, durable=False)
                except Exception as error:
                    log.warning("The job %s failed: %s", job.id, _explain(error))
                    return self._spool.fail(job, _explain(error))
                else:
                    job.state, job.stage, job.share_done, job.finished = "done", None, 1.0, now()
                    if job.extracted and self._state.value:
                        self._state.value = READY  # what failed at the start has been mended
                    return self._spool.save(job)
            time.sleep(_RETRY_SECONDS)

    def _placement(self, job: Job, has_crashed: bool) -> Placement:
        """A small job is quicker here than on actors, which would have to load the extractor."""
        chosen = self._settings.placement
        if has_crashed or self._spool.size(job.id) >= LARGE_TEXT:
            return chosen
        return Placement(workers=0, device="cpu" if chosen.device == "cpu" else "auto")

    def _take_turn(self, job: Job, placement: Placement) -> None:
        """Raises BusyError to let a waiting writer go first. What is stored by then is not done again."""
        earlier, shown = copy(job), time.monotonic()

        def show(report: BuildReport) -> None:
            nonlocal shown
            if report.stage != job.stage or time.monotonic() - shown > _REPORT_SECONDS:
                _note(job, earlier, report)
                self._spool.save(job, durable=False)
                shown = time.monotonic()
                has_advanced = report.documents > report.unchanged
                if report.stage == "reading" and has_advanced and is_awaited(self._graph.directory):
                    raise BusyError

        if job.stage != "waiting":
            job.state, job.stage = "running", "reading" if self._state.value else "loading"
            self._spool.save(job, durable=False)
        report = self._graph.build(
            self._spool.sources(job.id),
            extractor=self._spec,
            workers=placement.workers,
            ray=placement.address,
            device=placement.device,
            progress=show,
        )
        _note(job, earlier, report)


def _note(job: Job, earlier: Job, report: BuildReport) -> None:
    """What the job stored in its earlier turns comes by again as unchanged."""
    job.state, job.stage, job.share_done = "running", report.stage, report.share_done
    for count in ("extracted", "imported", "reused", "replaced", "removed", "statements"):
        setattr(job, count, getattr(earlier, count) + getattr(report, count))
    job.unchanged = max(0, report.unchanged - earlier.extracted - earlier.imported - earlier.reused)
    job.documents = job.extracted + job.imported + job.reused + job.unchanged
    job.failures, job.failure_count = problems(report.failures), len(report.failures)
    job.skipped = dict(report.skipped)
    job.dropped = dict(Counter(earlier.dropped) + report.dropped)


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, KgbuilderError) else f"unexpected {one_line(error)}"


_own: Ingestion


def begin(settings: Settings, state: Any) -> None:
    """Imported facts need no extractor, so jobs do not wait for the loading."""
    global _own
    _own = Ingestion(settings, state)
    threading.Thread(target=_own.warm_up, daemon=True).start()


def run(job_id: str, has_crashed: bool) -> None:
    _own.run(job_id, has_crashed)
