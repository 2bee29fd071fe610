"""What a training method is given, and what it gives back."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from kgbuilder.schema import Schema


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """A run ends at whichever limit comes first, and its learning rate falls to nothing on the way there."""

    minutes: float = math.inf
    steps: int = 1_000_000
    rate: float = 1.0  # scales the learning rates
    seed: int = 0
    warm_up: float = 0.03  # the share of the run in which the rate rises
    decay: float = 0.7  # the share at its end in which the rate falls
    reports: int = 20  # points of the learning curve
    scores: int = 5  # how many of them are scored on the held-out part


@dataclass(frozen=True, slots=True)
class Point:
    """One point of the learning curve."""

    step: int
    done: float  # the share of the run
    seconds: float
    loss: float | None  # the mean since the last point; None before the first step
    f1: float | None = None  # on the held-out part, in percent
    terms: Mapping[str, float] = field(default_factory=dict)  # the parts of the loss

    def __str__(self) -> str:
        loss = "" if self.loss is None else f", loss {self.loss:.3f}"
        score = "" if self.f1 is None else f", held-out F1 {self.f1:.1f}"
        left = timedelta(seconds=round(self.seconds / self.done - self.seconds)) if self.done else None
        return f"step {self.step:,} ({self.done:.0%}{f', {left} left' if left else ''}){loss}{score}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """The user's choices. None leaves a choice to the method."""

    method: str
    data: tuple[Path, ...]
    out: Path  # an existing folder of drafts; its files reach the user's folder when the method returns
    schema: Schema
    base: str | None = None
    steps: int | None = None
    minutes: float | None = None
    rate: float = 1.0
    seed: int = 0
    held_out: float = 0.15  # the share of the records
    skip_bad: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)  # the method's own, as far as they were given
    progress: Callable[[Point], None] = lambda point: None

    def schedule(self, usual_steps: int, **settings: Any) -> Schedule:
        steps = self.steps if self.steps is not None else Schedule().steps if self.minutes else usual_steps
        return Schedule(
            steps=steps, minutes=self.minutes or math.inf, rate=self.rate, seed=self.seed, **settings
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Trained:
    """What a method says of its result. The model card is written from it."""

    summary: str  # a sentence or two on what the model is
    base: str | None  # the pretrained model, as the hub names it
    trained_on: int  # records
    held_out: int
    scores: Mapping[str, float] = field(default_factory=dict)  # on the held-out part; "F1" comes first
    curve: Sequence[Point] = ()
    labels: Mapping[str, int] = field(default_factory=dict)  # how many training examples each had
    settings: Mapping[str, Any] = field(default_factory=dict)  # whatever else the card should record
    notes: Sequence[str] = ()
    languages: Sequence[str] = ()
