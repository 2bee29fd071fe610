"""What the four methods are given and give back, and the steps that they share."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from kgbuilder.evaluate.pairs import PairEvaluation
from kgbuilder.extract.pairs.base import Scores, decide
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.pairs import Example, Pair, Prediction
from kgbuilder.train.job import Job, Point, Schedule
from kgbuilder.train.loop import shuffled_forever

Item = TypeVar("Item")

_WARM_UP, _DECAY = 0.06, 0.94  # shares of the run
_SORTED_TOGETHER = 16  # batches
_FEWEST_STEPS = 150  # a small set needs more passes than a large one
_FEWEST_TO_CALIBRATE = 30


class Fitted(NamedTuple):
    settings: ClassifierSettings
    held_out: Sequence[Prediction]
    curve: Sequence[Point] = ()


@dataclass(frozen=True, slots=True)
class Lesson:
    job: Job
    settings: ClassifierSettings
    training: Sequence[Example]
    held_out: Sequence[Example]

    @property
    def held_out_pairs(self) -> list[Pair]:
        return [pair for pair, _ in self.held_out]

    def targets(self) -> list[int]:
        """The number of each training example's label."""
        numbers = {label: number for number, label in enumerate(self.settings.pair_labels)}
        return [numbers[label] for _, label in self.training]

    def schedule(self, usual_epochs: float, batch_size: int, **settings: Any) -> Schedule:
        """Linear: the rate rises at first, and falls through the rest of the run."""
        epochs = self.job.options.get("epochs")
        steps = math.ceil((epochs or usual_epochs) * len(self.training) / batch_size)
        steps = steps if epochs else max(steps, _FEWEST_STEPS)
        return self.job.schedule(steps, warm_up=_WARM_UP, decay=_DECAY, **settings)

    def batches(
        self, encode: Callable[[Pair, Random], Item], length: Callable[[Item], int], size: int
    ) -> Iterator[tuple[list[Item], list[int]]]:
        """Endless batches of like length, with their targets. A pair is encoded anew each time it comes."""
        random = Random(self.job.seed)
        stream = shuffled_forever(list(zip(self.training, self.targets(), strict=True)), random)
        count = min(_SORTED_TOGETHER, math.ceil(len(self.training) / size))
        while True:
            pool = [(encode(each.pair, random), target) for each, target in islice(stream, count * size)]
            pool.sort(key=lambda entry: length(entry[0]))
            for start in random.sample(range(0, len(pool), size), count):
                batch = pool[start : start + size]
                yield [item for item, _ in batch], [target for _, target in batch]

    def evaluation(self, predictions: Sequence[Prediction]) -> dict[str, Any]:
        labelled = [label for _, label in self.held_out]
        return PairEvaluation.of(labelled, [label for label, _ in predictions]).to_json()

    def scorer(self, scores: Callable[[], Scores]) -> Callable[[], float] | None:
        """For the learning curve."""
        labels = self.settings.pair_labels
        return (lambda: self.evaluation(decide(scores(), labels))["macro_f1"]) if self.held_out else None

    def calibrated(self, scores: Scores, curve: Sequence[Point] = (), usual: float = 1.0) -> Fitted:
        """With the temperature under which the held-out labels are likeliest (Guo et al. 2017)."""
        labels = self.settings.pair_labels
        known = [
            (row, labels.index(each.label)) for row, each in enumerate(self.held_out) if each.label in labels
        ]
        temperature = usual
        if len(known) >= _FEWEST_TO_CALIBRATE:
            right = tuple(np.array(known).T)
            temperature = minimize_scalar(
                lambda value: -log_softmax(scores / value, axis=1)[right].mean(),
                bounds=(usual / 2, usual * 4),
            ).x
        settings = replace(self.settings, temperature=round(float(temperature), 4))
        return Fitted(settings, decide(scores, labels, settings.temperature), curve)
