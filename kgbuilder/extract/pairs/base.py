"""The interface of the pair classifiers, and how scores become a label."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from kgbuilder.pairs import Pair, PairLabel, Prediction

Scores = NDArray[np.float32]  # [pair, label]


class Classifier(Protocol):
    def classify(self, pairs: Sequence[Pair]) -> list[Prediction]:
        """One prediction a pair, in order."""


def decide(scores: Scores, labels: Sequence[PairLabel], temperature: float = 1.0) -> list[Prediction]:
    """The relation first, so that doubt about the direction does not hand the pair to another one."""
    chances = softmax(scores / temperature, axis=1)
    same_relation = np.array([[one.relation == other.relation for other in labels] for one in labels])
    of_relation = same_relation[(chances @ same_relation).argmax(axis=1)]
    best = (chances * of_relation).argmax(axis=1)
    return [Prediction(labels[index], float(row[index])) for row, index in zip(chances, best, strict=True)]
