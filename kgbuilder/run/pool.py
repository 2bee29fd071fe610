"""What the dispatcher asks of a place to run jobs, and the simplest such place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from kgbuilder.extract.base import Device, ExtractorSpec
from kgbuilder.run.jobs import Job, Outcome
from kgbuilder.run.placement import local_cores
from kgbuilder.run.worker import Worker


@dataclass(frozen=True, slots=True)
class Lost:
    """A job's worker died."""

    running: bool  # otherwise the job was only queued there, and is not to blame


class Pool(Protocol):
    size: int
    device: Device

    def has_room(self) -> bool: ...

    def is_idle(self) -> bool: ...

    def submit(self, job: Job) -> None: ...

    def collect(self) -> Sequence[tuple[Job, Outcome | Lost]]:
        """Waits until something happens; a worker that has just started brings no result."""


class ThisProcess:
    size = 1

    def __init__(self, spec: ExtractorSpec, device: Device) -> None:
        self.device: Device = device
        self._worker = Worker(spec, device, local_cores())
        self._jobs: list[Job] = []

    def has_room(self) -> bool:
        return not self._jobs

    def is_idle(self) -> bool:
        return not self._jobs

    def submit(self, job: Job) -> None:
        self._jobs.append(job)

    def collect(self) -> Sequence[tuple[Job, Outcome | Lost]]:
        job = self._jobs.pop()
        return [(job, self._worker.run(job))]
