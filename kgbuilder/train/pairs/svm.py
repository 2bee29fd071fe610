"""Trains `svm`, and the SVM of `bilstm-svm`."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from kgbuilder.extract.pairs.settings import VOCABULARY_FILE, WEIGHTS_FILE
from kgbuilder.extract.pairs.svm import Svm, term_counter, weighed
from kgbuilder.train.pairs.lesson import Fitted, Lesson

USUAL_TEMPERATURE = 0.25  # margins lie near -1 and 1, so their softmax is far too flat

_COST = 0.5
_HEAVIEST_CLASS = 5.0  # a label with one or two examples would else outweigh all others


def train(lesson: Lesson) -> Fitted:
    settings, out = lesson.settings, lesson.job.out
    counter = term_counter(settings.margin)
    counts = counter.fit_transform(pair for pair, _ in lesson.training)
    term_weights = (
        TfidfTransformer().fit(counts).idf_ if settings.features == "tfidf" else np.ones(counts.shape[1])
    )
    weights, bias = fit_svm(weighed(counts, term_weights), lesson.targets(), _COST, lesson.job.seed)
    (out / VOCABULARY_FILE).write_text(json.dumps(counter.get_feature_names_out().tolist()), encoding="utf-8")
    saved = {"terms": term_weights.astype(np.float32), "svm": weights.T.copy(), "bias": bias}
    save_file(saved, out / WEIGHTS_FILE)
    scores = Svm(out, settings).scores(lesson.held_out_pairs) if lesson.held_out else np.empty((0, len(bias)))
    return lesson.calibrated(scores.astype(np.float32), usual=USUAL_TEMPERATURE)


def fit_svm(
    features: Any, targets: Sequence[int], cost: float, seed: int
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Weights [label, feature] and biases of one SVM a label. A rarer label's examples weigh more."""
    counts = np.bincount(targets)
    # None weighs under 1: a light "no relation" would hardly ever be found, and its pairs would become facts.
    class_weights = dict(enumerate(np.clip(counts.mean() / counts, 1, _HEAVIEST_CLASS)))
    svm = LinearSVC(C=cost, class_weight=class_weights, random_state=seed % 2**32).fit(features, targets)
    weights, bias = svm.coef_.astype(np.float32), svm.intercept_.astype(np.float32)
    if len(counts) == 2:  # scikit-learn then fits only the second label's
        return np.vstack([-weights, weights]), np.hstack([-bias, bias])
    return weights, bias
