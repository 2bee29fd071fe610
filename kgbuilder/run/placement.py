"""How many workers there are, and what each one gets."""

import ctypes
import math
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.base import Device

DeviceChoice = Literal["auto", "cpu", "cuda"]

WORKER_MEMORY = 2 * 2**30


@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    """What the user asked for. The defaults leave it to the size of the job and of the machine."""

    workers: int | None = None  # 0 keeps the work in this process
    address: str | None = None  # of a running Ray cluster
    device: DeviceChoice = "auto"
    isolate: bool = False  # a document may crash its process, so even a small job goes to an actor

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 0:
            raise UsageError(f"the number of workers must be 0 or more, not {self.workers}")
        if self.workers == 0 and self.address:
            raise UsageError("a Ray cluster needs at least one worker")
        if self.device not in get_args(DeviceChoice):
            raise UsageError(f"the device must be auto, cpu or cuda, not {self.device!r}")

    def device_among(self, gpus: int) -> Device:
        if self.device == "cuda" and not gpus:
            raise KgbuilderError("the device is cuda, but no CUDA GPU was found")
        return "cuda" if gpus and self.device != "cpu" else "cpu"


@dataclass(frozen=True, slots=True)
class ActorPlan:
    count: int
    device: Device
    gpu_share: float


def plan_actors(placement: Placement, resources: Mapping[str, float]) -> ActorPlan:
    """One actor a GPU, or else one a core as far as memory goes. More actors than GPUs share them."""
    gpus = int(resources.get("GPU", 0))
    if placement.device_among(gpus) == "cuda":
        count = placement.workers or gpus
        return ActorPlan(count, "cuda", 1 / math.ceil(count / gpus))
    fitting = min(resources.get("CPU", 0), resources.get("memory", 0) // WORKER_MEMORY)
    return ActorPlan(placement.workers or max(1, int(fitting)), "cpu", 0)


def local_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def local_gpus(placement: Placement) -> int:
    """The GPUs that torch can use. Importing torch takes seconds, so the driver is looked for first."""
    if placement.device == "cpu":
        return 0
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return 0
    import torch

    return torch.cuda.device_count()
