"""The process that builds a server's jobs, and keeps the extractor loaded between them."""

import threading
import time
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

    def __init__(self, state: Any) -> None:
        self.state = state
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
        self._warm = Warm(state)
        self._spec = WarmSpec(settings.extractor, self._warm)
        self._graph = Graph(settings.graph, wait=0)
        self._spool = Spool(settings.graph)
        self._reported = 0.0

    def warm_up(self) -> None:
        placement = self._settings.placement
        self._warm.state.value = b""
        try:
            with self._graph.snapshot() as snapshot:
                spec = self._spec.with_schema(snapshot.schema)
            device = "cuda" if local_gpus(placement) else "cpu"
            extractor = spec.load("cuda" if device == "cuda" else "cpu", local_cores())
            if isinstance(self._settings.extractor, EncoderSpec):
                for sample in _SAMPLES:
                    extractor.extract([sample])
        except Exception as error:
            self._warm.state.value = _explain(error).encode(errors="replace")[: STATE_BYTES - 1]
        else:
            self._warm.state.value = READY

    def run(self, job_id: str) -> None:
        """Waits for as long as another process is changing the graph."""
        while True:
            with self._spool.using():
                job = self._spool.job(job_id)
                try:
                    self._note(job, self._build(job))
                except BusyError:
                    job.state, job.stage = "queued", "waiting"
                    self._spool.save(job, durable=False)
                except Exception as error:
                    return self._spool.fail(job, _explain(error))
                else:
                    job.state, job.stage, job.share_done, job.finished = "done", None, 1.0, now()
                    if job.extracted and self._warm.state.value:
                        self._warm.state.value = READY  # what failed at the start has been mended
                    return self._spool.save(job)
            time.sleep(_RETRY_SECONDS)

    def _build(self, job: Job) -> BuildReport:
        """A small job is quicker here than on actors, which would have to load the extractor."""
        placement = self._settings.placement
        if placement.workers != 0 and self._spool.size(job.id) < LARGE_TEXT:
            placement = Placement(device="cpu" if placement.device == "cpu" else "auto")

        def show(report: BuildReport) -> None:
            if report.stage != job.stage or time.monotonic() - self._reported > _REPORT_SECONDS:
                self._note(job, report)
                self._spool.save(job, durable=False)
                self._reported = time.monotonic()

        def begin() -> list[object]:
            if job.stage != "waiting":
                job.state, job.stage = "running", "reading" if self._warm.state.value else "loading"
                self._spool.save(job, durable=False)
            return self._spool.sources(job.id)

        return self._graph.build(
            begin(),
            extractor=self._spec,
            workers=placement.workers,
            ray=placement.address,
            device=placement.device,
            progress=show,
        )

    def _note(self, job: Job, report: BuildReport) -> None:
        job.state, job.stage, job.share_done = "running", report.stage, report.share_done
        for count in ("documents", "extracted", "imported", "reused", "unchanged", "statements"):
            setattr(job, count, getattr(report, count))
        job.failures, job.failure_count = problems(report.failures), len(report.failures)
        job.skipped, job.dropped = dict(report.skipped), dict(getattr(report, "dropped", {}))


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, KgbuilderError) else f"unexpected {one_line(error)}"


_own: Ingestion


def begin(settings: Settings, state: Any) -> None:
    """Imported facts need no extractor, so jobs do not wait for the loading."""
    global _own
    _own = Ingestion(settings, state)
    threading.Thread(target=_own.warm_up, daemon=True).start()


def run(job_id: str | None) -> None:
    if job_id:
        _own.run(job_id)
