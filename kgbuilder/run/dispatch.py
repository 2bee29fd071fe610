"""Feeds a stream of documents to workers, with a bounded amount in hand, and survives their deaths."""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

from kgbuilder.extract.base import Device, ExtractorSpec, habits_of
from kgbuilder.read import HeavyFile, Skipped
from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.run.jobs import Backlog, Batch, Job, Parsing, weight
from kgbuilder.run.placement import Placement, local_cores, local_gpus, plan_actors
from kgbuilder.run.pool import Lost, Pool, ThisProcess

log = logging.getLogger(__name__)

CRASHED = "it crashes the worker every time"
ATTEMPTS = 3

# In characters. A batch is a second or two of work, which is all that a killed worker loses.
BATCH_SIZE: dict[Device, int] = {"cpu": 10_000, "cuda": 150_000}
BATCHES_IN_HAND = 8  # for each worker: two in flight, the rest to choose like lengths from

PASSING = 500  # results a list, of the documents that need no worker

# Ray takes seconds to start. It pays once this much text waits, or files have taken this long to parse.
LARGE_TEXT = 250_000
LARGE_PARSING_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Extracted:
    document: Document
    extraction: Extraction | None  # None when the document needed no extractor


Work = Document | HeavyFile | Failure | Skipped
Result = Extracted | Failure | Skipped


def extract_all(
    work: Iterable[Work],
    spec: ExtractorSpec,
    placement: Placement | None = None,
    *,
    needed: Callable[[Document], bool] = lambda document: True,
) -> Generator[list[Result], None, None]:
    """Gives one result for each item of work, in lists of those that became ready together.

    Only the documents that are `needed` are extracted, and neither the extractor nor Ray is loaded
    before there is one. Closing the generator stops the workers.
    """
    if placement and (placement.workers or placement.address) and not habits_of(spec).travels:
        log.warning("This extractor cannot be sent to Ray workers, so it runs in this process.")
    with ExitStack() as resources:
        yield from _Dispatcher(work, spec, placement or Placement(), needed, resources).results()


def _content(document: Document) -> Hashable:
    return document.text, document.about, document.entities


class _Dispatcher:
    def __init__(
        self,
        work: Iterable[Work],
        spec: ExtractorSpec,
        placement: Placement,
        needed: Callable[[Document], bool],
        resources: ExitStack,
    ) -> None:
        self._work = iter(work)
        self._spec, self._placement, self._needed, self._resources = spec, placement, needed, resources
        self._habits = habits_of(spec)
        self._pool: Pool | None = None
        self._all_read = False
        self._backlog = Backlog()
        self._file: HeavyFile | None = None
        self._retries: deque[Job] = deque()
        # Every document that waits or is in flight, beside its copies: one extraction serves them all.
        self._copies: dict[Hashable, list[Document]] = {}
        self._documents_in_hand = self._text_in_hand = 0
        self._parsing_seconds = 0.0

    def results(self) -> Iterator[list[Result]]:
        while True:
            waiting = bool(self._retries or self._file or self._backlog.weight)
            if self._can_read():
                results = self._read()
            elif not waiting and (self._pool is None or self._pool.is_idle()):
                return
            elif (pool := self._choose_pool()).has_room() and waiting:
                pool.submit(self._next_job(pool))
                continue
            else:
                results = list(self._collect(pool))
            if results:
                yield results

    def _batch_size(self, pool: Pool) -> int:
        return self._habits.batch_size or BATCH_SIZE[pool.device]

    def _is_full(self) -> bool:
        workers, batch = (self._pool.size, self._batch_size(self._pool)) if self._pool else (1, 0)
        window = max(LARGE_TEXT, workers * batch * BATCHES_IN_HAND)
        return self._text_in_hand >= window and self._documents_in_hand > 2 * workers

    def _can_read(self) -> bool:
        return not (self._all_read or self._file or self._is_full())

    def _read(self) -> list[Result]:
        passing: list[Result] = []
        text = 0
        while self._can_read() and len(passing) < PASSING and text < 10 * LARGE_TEXT:
            item = next(self._work, None)
            if item is None:
                self._all_read = True
            elif isinstance(item, HeavyFile):
                self._file = item
            elif result := self._admit(item):
                passing.append(result)
                text += len(item.text) if isinstance(item, Document) else 0
        return passing

    def _admit(self, item: Document | Failure | Skipped) -> Result | None:
        """The item's result, unless it has to wait for a worker."""
        if not isinstance(item, Document):
            return item
        if not self._needed(item):
            return Extracted(item, None)
        copies = self._copies.setdefault(_content(item), [])
        if not copies:
            self._backlog.add(item)
        copies.append(item)
        self._documents_in_hand += 1
        self._text_in_hand += weight(item)
        return None

    def _choose_pool(self) -> Pool:
        """A job starts in this process, and moves to Ray when it turns out to be large."""
        here = self._pool is None or (isinstance(self._pool, ThisProcess) and self._pool.is_idle())
        if here and self._wants_ray():
            self._pool = self._start_actors()
        elif self._pool is None:
            self._pool = ThisProcess(self._spec, self._local_device())
        return self._pool

    def _wants_ray(self) -> bool:
        placement = self._placement
        if not self._habits.travels:
            return False
        if placement.workers is not None:
            return placement.workers > 0
        if placement.address or placement.isolate:
            return True
        # One long document is a small job too, since only one actor could work on it.
        much_text = self._text_in_hand >= LARGE_TEXT and len(self._copies) > 1
        is_large = much_text or self._parsing_seconds > LARGE_PARSING_SECONDS
        return is_large and local_cores() > 1 and self._local_device() in self._habits.spreads_on

    def _local_device(self) -> Device:
        return self._placement.device_among(local_gpus(self._placement))

    def _start_actors(self) -> Pool:
        from kgbuilder.run.cluster import ray_session

        self._resources.enter_context(ray_session(self._placement))
        import ray

        from kgbuilder.run.actors import Actors

        plan = plan_actors(self._placement, ray.cluster_resources())
        if not self._placement.workers and plan.device not in self._habits.spreads_on:
            plan = replace(plan, count=1)
        log.info("Extracting on %d Ray worker%s (%s).", plan.count, "s" * (plan.count > 1), plan.device)
        actors = Actors(self._spec, plan)
        self._resources.callback(actors.close)
        return actors

    def _next_job(self, pool: Pool) -> Job:
        if self._retries:
            return self._retries.popleft()
        if self._file and not (self._is_full() and self._backlog.weight):
            file, self._file = self._file, None
            return Parsing(file)
        budget = self._batch_size(pool)
        if self._all_read and pool.size > 1:
            # Smaller batches towards the end let all workers finish together.
            budget = min(budget, self._text_in_hand // (2 * pool.size))
        return self._backlog.take(budget)

    def _collect(self, pool: Pool) -> Iterator[Result]:
        started = time.monotonic()
        for job, outcome in pool.collect():
            if isinstance(outcome, Lost):
                yield from self._retry(job, outcome)
            elif isinstance(outcome, Document | Failure):
                self._parsing_seconds += time.monotonic() - started
                if result := self._admit(outcome):
                    yield result
            elif isinstance(job, Batch):
                for document, extraction in zip(job.documents, outcome, strict=True):
                    yield from self._settle(document, extraction)

    def _retry(self, job: Job, lost: Lost) -> Iterator[Result]:
        """The documents that a worker died on are tried again one by one, to find the one to blame."""
        crashes = job.crashes + 1
        if not lost.running:
            self._retries.append(job)
        elif isinstance(job, Parsing):
            if crashes < ATTEMPTS:
                self._retries.append(replace(job, crashes=crashes))
            else:
                yield Failure(job.file.id, CRASHED, job.file.origin)
        elif crashes < ATTEMPTS:
            self._retries.extend(Batch((document,), crashes) for document in job.documents)
        else:
            yield from self._settle(job.documents[0], Failure(job.documents[0].id, CRASHED))

    def _settle(self, document: Document, result: Extraction | Failure) -> Iterator[Result]:
        for copy in self._copies.pop(_content(document)):
            self._documents_in_hand -= 1
            self._text_in_hand -= weight(copy)
            if isinstance(result, Failure):
                yield Failure(copy.id, result.reason, copy.origin)
            else:
                yield Extracted(copy, result)
