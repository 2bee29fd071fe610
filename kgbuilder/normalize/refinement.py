"""Relation label refinement: the nearest known label by meaning and by spelling, weighted.

After the CARME paper's section 3.2, which always takes the nearest. Here the nearest must also be near,
grammatically alike, and clearly nearer than any label of another meaning.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from kgbuilder.normalize.label_forms import may_match
from kgbuilder.normalize.similarity import ENGLISH_MODEL, MULTILINGUAL_MODEL, embed
from kgbuilder.schema import Meaning, Schema

SEMANTIC_WEIGHT = 0.8
THRESHOLDS = {ENGLISH_MODEL: 0.75, MULTILINGUAL_MODEL: 0.8}
MARGIN = 0.04


def label_scores(label: str, known: Sequence[str], model: str = ENGLISH_MODEL) -> list[float]:
    """The paper's composite score of `label` against each known label, at most 1."""
    # The label is embedded alone, and scores are rounded, so that no batch or thread count changes a choice.
    cosines = _vectors(tuple(known), model) @ embed([label], model)[0]
    edits = np.array([Levenshtein.normalized_similarity(label, other) for other in known])
    scores: list[float] = (SEMANTIC_WEIGHT * cosines + (1 - SEMANTIC_WEIGHT) * edits).round(4).tolist()
    return scores


@lru_cache(8)
def _vectors(labels: tuple[str, ...], model: str) -> NDArray[np.float32]:
    return embed(labels, model)


def refine(label: str, schema: Schema, subject_type: str | None, object_type: str | None) -> Meaning | None:
    known = [key for key in schema.meanings if key.isascii() == label.isascii() and not key[-1].isdigit()]
    if not known:
        return None
    model = ENGLISH_MODEL if label.isascii() else MULTILINGUAL_MODEL
    scores = label_scores(label, known, model)
    best: Meaning | None = None
    best_score = 0.0
    for score, key in sorted(zip(scores, known, strict=True), reverse=True):
        if score < (best_score - MARGIN if best else THRESHOLDS[model]):
            break
        meaning = schema.lookup(key, subject_type, object_type)
        if meaning is None or meaning.fit(subject_type, object_type) < 0 or not may_match(label, key):
            continue
        if best is None:
            best, best_score = meaning, score
        elif _edge(meaning, schema) != _edge(best, schema):
            return None
    return best


def _edge(meaning: Meaning, schema: Schema) -> tuple[str, bool]:
    return meaning.relation, meaning.inverse and not schema.relations[meaning.relation].symmetric
