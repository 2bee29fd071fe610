"""The kinds of span that the encoder marks, and how their scores become a set of mentions."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_SPAN_TOKENS = 24


class Kind(IntEnum):
    """The order is that of a trained adapter's outputs: only ever append."""

    PERSON = 0
    ORGANIZATION = 1
    PLACE = 2
    THING = 3
    NUMBER = 4
    TIME = 5
    POSITION = 6
    DEED = 7
    VALUE = 8  # an attribute's value: an occupation, an era, an alias
    PHRASE = 9  # a thing that is described rather than named: "gold medal"


# Spans of one layer exclude each other; layers nest freely, as in "President of [Peking University]".
LAYER_OF_KIND = (0, 0, 0, 0, 0, 1, 2, 3, 4, 5)
LAYER_COUNT = max(LAYER_OF_KIND) + 1
NAMED_KINDS = frozenset({Kind.PERSON, Kind.ORGANIZATION, Kind.PLACE, Kind.THING})
KIND_OF_TYPE = {
    "Person": Kind.PERSON,
    "Organization": Kind.ORGANIZATION,
    "Place": Kind.PLACE,
    "Position": Kind.POSITION,
    "Time": Kind.TIME,
    "Number": Kind.NUMBER,
}
TYPE_OF_KIND = {kind: name for name, kind in KIND_OF_TYPE.items()}


class Span(NamedTuple):
    """Tokens `first` to `last` of a window, both included."""

    first: int
    last: int
    kind: Kind
    score: float = 1.0


def sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)  # type: ignore[no-any-return]


def logit(chances: NDArray[np.float32]) -> NDArray[np.float32]:
    chances = chances.clip(1e-5, 1 - 1e-5)
    return np.log(chances / (1 - chances))  # type: ignore[no-any-return]


def choose_spans(
    logits: NDArray[np.float32], threshold: float, allowed: Callable[[Span], bool]
) -> list[Span]:
    """The best spans that do not overlap within a layer, best first. `logits` is [token, width, kind]."""
    firsts, widths = np.unravel_index(np.unique(np.flatnonzero(logits > -3.0) // len(Kind)), logits.shape[:2])
    lasts = firsts + widths
    # Summed over a layer's kinds, so that doubt between two types does not lose the mention.
    by_layer = sigmoid(logits[firsts, lasts - firsts])[:, None, :] * _KINDS_IN_LAYER
    scores, kinds = np.minimum(by_layer.sum(axis=2), 1.0), by_layer.argmax(axis=2)

    taken = [0] * LAYER_COUNT  # a bit a token
    chosen = []
    rows, layers = np.nonzero(scores > threshold)
    for index in np.argsort(-scores[rows, layers], kind="stable"):
        row, layer = rows[index], layers[index]
        first, last = int(firsts[row]), int(lasts[row])
        bits = (1 << last + 1) - (1 << first)
        span = Span(first, last, Kind(kinds[row, layer]), float(scores[row, layer]))
        if last < len(logits) and not taken[layer] & bits and allowed(span):
            taken[layer] |= bits
            chosen.append(span)
    return chosen


_KINDS_IN_LAYER = np.arange(LAYER_COUNT)[:, None] == np.array(LAYER_OF_KIND)
