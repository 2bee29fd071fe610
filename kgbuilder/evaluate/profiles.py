"""The weighted score of person profiles.

From "Supervised Fine-Tuning of Large Language Models for Domain-Specific Knowledge Graph Construction:
A Case Study on Hunan's Historical Celebrities".
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.profile import Profile, Value
from kgbuilder.normalize.similarity import MULTILINGUAL_MODEL, embed

# The paper's Table 2. The other fields are scored by similarity.
EXACT_FIELDS = frozenset({"name", "gender", "ethnicity", "date_of_birth", "date_of_death"})
# Its Table 3: the weight by importance, and that of "Random 1".
_TABLE_3 = {
    "name": (0.10, 0.0346),
    "alias": (0.05, 0.1038),
    "gender": (0.05, 0.0774),
    "ethnicity": (0.05, 0.0809),
    "era": (0.06, 0.1084),
    "birthplace": (0.05, 0.0907),
    "date_of_birth": (0.07, 0.0371),
    "date_of_death": (0.07, 0.0255),
    "achievements": (0.13, 0.1152),
    "works": (0.09, 0.0761),
    "social_relations": (0.07, 0.0661),
    "family_relations": (0.05, 0.0682),
    "domain": (0.08, 0.1056),
    "positions_held": (0.08, 0.0104),
}
WEIGHTS: Mapping[str, Mapping[str, float]] = {
    "equal": dict.fromkeys(_TABLE_3, 1 / len(_TABLE_3)),
    "importance": {field: weights[0] for field, weights in _TABLE_3.items()},
    "random-1": {field: weights[1] for field, weights in _TABLE_3.items()},
}


@dataclass(frozen=True, slots=True)
class ProfileScores:
    """Each from 0 to 100, as the mean over all people."""

    fields: Mapping[str, float]
    weighted: Mapping[str, float]


def score_profiles(
    pairs: Iterable[tuple[Profile, Profile]], model: str = MULTILINGUAL_MODEL
) -> ProfileScores:
    """Score (predicted, gold) pairs. A field is right if both leave it empty, and wrong if one does."""
    texts = [
        (field, _text(predicted.fields[field]), _text(gold.fields[field]))
        for predicted, gold in pairs
        for field in _TABLE_3
    ]
    if not texts:
        raise KgbuilderError("there are no profiles to score")
    scores: dict[str, list[float]] = {field: [] for field in _TABLE_3}
    unlike = []
    for field, predicted_text, gold_text in texts:
        if field in EXACT_FIELDS or predicted_text == gold_text or not (predicted_text and gold_text):
            scores[field].append(100.0 * (predicted_text == gold_text))
        else:
            unlike.append((field, predicted_text, gold_text))
    if unlike:
        names, predicted_texts, gold_texts = zip(*unlike, strict=True)
        similarities = (embed(predicted_texts, model) * embed(gold_texts, model)).sum(axis=1)
        for field, similarity in zip(names, similarities, strict=True):
            scores[field].append(100 * min(max(float(similarity), 0.0), 1.0))
    means = {field: fmean(found) for field, found in scores.items()}
    weighted = {
        name: fmean(means.values(), [weights[field] for field in means]) for name, weights in WEIGHTS.items()
    }
    return ProfileScores(means, weighted)


def _text(values: Iterable[Value]) -> str:
    """A field as one text, whatever the order of its values."""
    entries = (" ".join(filter(None, (value.value, value.relation, value.time))) for value in values)
    return "; ".join(sorted(entries))
