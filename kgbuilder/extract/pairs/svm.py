"""`svm`: a linear SVM on the words in and around the two entities."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from kgbuilder.extract.pairs.base import Scores, decide
from kgbuilder.extract.pairs.cropping import words_by_part
from kgbuilder.extract.pairs.settings import VOCABULARY_FILE, WEIGHTS_FILE, ClassifierSettings
from kgbuilder.pairs import Pair, Prediction

_STEM = 5  # letters
_ENDING = 3
_LONGEST_PHRASE = 5  # words


def terms(pair: Pair, margin: int) -> Iterator[str]:
    """A word counts apart in each place. Trained models hold these terms, so they must not change."""
    before, first, between, second, after = words_by_part(pair, margin)
    for place, words in (("1", first), ("2", second), ("between", between)):
        for word in words:
            yield from (f"{place} {word}", f"{place} {word[:_STEM]}-")
    for place, words in (("1", first), ("2", second)):
        yield from (f"{place} -{word[-_ENDING:]}" for word in words[-1:])
        yield from (f"entity {word[:_STEM]}-" for word in words)
    yield from (f"between {one} {other}" for one, other in pairwise(["<1>", *between, "<2>"]))
    yield f"phrase {' '.join(between)}" if len(between) <= _LONGEST_PHRASE else "long phrase"
    yield f"distance {len(between).bit_length()}"
    yield from (f"outside {word[:_STEM]}-" for word in (*before, *after))
    yield from (f"before {''.join(before[-1:])}", f"after {''.join(after[:1])}")


def term_counter(margin: int, vocabulary: Sequence[str] | None = None) -> Any:
    return CountVectorizer(analyzer=partial(terms, margin=margin), vocabulary=vocabulary)


def weighed(counts: Any, term_weights: Any) -> Any:
    return normalize(counts.multiply(term_weights).tocsr())


class Svm:
    def __init__(self, folder: Path, settings: ClassifierSettings) -> None:
        self._settings = settings
        self._counter = term_counter(settings.margin, json.loads((folder / VOCABULARY_FILE).read_bytes()))
        self._weights = load_file(folder / WEIGHTS_FILE)

    def scores(self, pairs: Sequence[Pair]) -> Scores:
        weights = self._weights
        features = weighed(self._counter.transform(pairs), weights["terms"])
        scores: Scores = features @ weights["svm"] + weights["bias"]
        return scores

    def classify(self, pairs: Sequence[Pair]) -> list[Prediction]:
        return decide(self.scores(pairs), self._settings.pair_labels, self._settings.temperature)
