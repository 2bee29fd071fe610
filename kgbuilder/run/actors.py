"""Workers as Ray actors, each replaced when it dies."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device, ExtractorSpec
from kgbuilder.run.jobs import Batch, Job, Outcome
from kgbuilder.run.placement import ActorPlan
from kgbuilder.run.pool import Lost
from kgbuilder.run.worker import Worker

log = logging.getLogger(__name__)

QUEUE_DEPTH = 2  # the next job is already there when an actor finishes one
START_ATTEMPTS = 3
PATIENCE_SECONDS = 30


class _Actor:
    """A dying process may take its last answer along. So where blame matters, a call is sent alone."""

    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self.started = False
        self._loaded = False
        self._held: deque[Job] = deque()
        # In the order in which the actor runs them. Starting and loading are calls with no job.
        self.calls: deque[tuple[Any, Job | None]] = deque([(handle.__ray_ready__.remote(), None)])

    def jobs(self) -> list[Job]:
        return [job for _, job in self.calls if job is not None] + list(self._held)

    def give(self, job: Job) -> None:
        self._held.append(job)
        self._send()

    def finish(self) -> Job | None:
        _, job = self.calls.popleft()
        self.started = True
        self._send()
        return job

    def _send(self) -> None:
        while self._held:
            job = self._held[0]
            must_load = isinstance(job, Batch) and not self._loaded
            if any(must_load or job.crashes or sent is None or sent.crashes for _, sent in self.calls):
                return
            if must_load:
                self._loaded = True
                self.calls.append((self.handle.load.remote(), None))
            else:
                self.calls.append((self.handle.run.remote(job), self._held.popleft()))


class Actors:
    """Only actors that have started get jobs, so one that finds no room in the cluster holds none up."""

    def __init__(self, spec: ExtractorSpec, plan: ActorPlan) -> None:
        self.size = plan.count
        self.device: Device = plan.device
        self._spec = ray.put(spec)
        # A GPU's actor claims no core, so that the GPUs alone decide how many fit on a node.
        self._class = ray.remote(num_cpus=0 if plan.gpu_share else 1, num_gpus=plan.gpu_share)(Worker)
        self._failed_starts = 0
        self._warn_at = time.monotonic() + PATIENCE_SECONDS
        self._actors = [self._start() for _ in range(plan.count)]

    def has_room(self) -> bool:
        return any(actor.started and len(actor.jobs()) < QUEUE_DEPTH for actor in self._actors)

    def is_idle(self) -> bool:
        return not any(actor.jobs() for actor in self._actors)

    def submit(self, job: Job) -> None:
        actor = min((actor for actor in self._actors if actor.started), key=lambda actor: len(actor.jobs()))
        actor.give(job)

    def collect(self) -> Sequence[tuple[Job, Outcome | Lost]]:
        running = {actor.calls[0][0]: actor for actor in self._actors if actor.calls}
        done, _ = ray.wait(list(running), timeout=PATIENCE_SECONDS)
        if not done:
            self._explain_wait()
            return []
        actor = running[done[0]]
        # To the back of the line: ray.wait favours the first, and would starve the others.
        self._actors.sort(key=lambda other: other is actor)
        try:
            outcome = ray.get(done[0])
        except RayError as error:
            return self._replace(actor, error)
        if (job := actor.finish()) is None:
            return []
        if isinstance(job, Batch):
            self._failed_starts = 0
        return [(job, outcome)]

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor.handle)

    def _start(self) -> _Actor:
        return _Actor(self._class.remote(self._spec, self.device, 1))

    def _replace(self, actor: _Actor, error: RayError) -> list[tuple[Job, Lost]]:
        if isinstance(error, RayTaskError) and isinstance(error.cause, KgbuilderError):
            raise error.cause from None
        log.debug("%s", error)
        current = actor.calls[0][1]
        if current is None:
            self._failed_starts += 1
            if getattr(error, "actor_init_failed", False):
                cause = str(error).strip().splitlines()[-1]
                raise KgbuilderError(f"a worker could not start (is kgbuilder on every node?): {cause}")
            if self._failed_starts >= START_ATTEMPTS * self.size:
                raise KgbuilderError(
                    "workers keep dying while they load the extractor; if memory is short, use fewer workers"
                )
        log.warning("A worker died; another takes over its work.")
        ray.kill(actor.handle)
        self._actors = [self._start() if other is actor else other for other in self._actors]
        return [(job, Lost(running=job is current)) for job in actor.jobs()]

    def _explain_wait(self) -> None:
        if not any(actor.started for actor in self._actors) and time.monotonic() > self._warn_at:
            log.warning(
                "Waiting for a free %s in the Ray cluster.", "GPU" if self.device == "cuda" else "core"
            )
            self._warn_at = time.monotonic() + 10 * PATIENCE_SECONDS
