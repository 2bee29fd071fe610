"""Scores the labels that a classifier gave to entity pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from kgbuilder.evaluate.matching import Score
from kgbuilder.pairs import PairLabel

UNREADABLE = PairLabel("(no label)")  # an answer that names no label: always wrong

# The CARME paper counts KBP37's per:alternate_names and org:alternate_names as one class.
_SUBJECT_TYPE = re.compile("^(?:per|org):")

Outcome = tuple[PairLabel, PairLabel]  # as labelled, and as found


@dataclass(frozen=True, slots=True)
class PairEvaluation:
    outcomes: Sequence[Outcome]

    @classmethod
    def of(cls, labelled: Sequence[PairLabel], found: Sequence[PairLabel | None]) -> "PairEvaluation":
        """The model's name for "no relation" may differ from the data's."""
        none = next((label for label in labelled if not label.is_relation), None)
        answers = [label or UNREADABLE for label in found]
        answers = [label if label.is_relation else none or label for label in answers]
        return cls(list(zip(labelled, answers, strict=True)))

    def to_json(self) -> dict[str, Any]:
        """In percent. As in SemEval's official scorer, direction counts and F1 leaves "no relation" out."""
        scores = _by_relation(self.outcomes)
        real = [score for name, score in scores.items() if PairLabel(name).is_relation]
        plain = [(_undirected(labelled), _undirected(found)) for labelled, found in self.outcomes]
        return {
            "measure": "pairs",
            "pairs": len(self.outcomes),
            **_summary(self.outcomes, real),
            "undirected": _summary(plain, list(_by_relation(plain).values())),
            "unreadable": sum(found == UNREADABLE for _, found in self.outcomes),
            "relations": {name: _figures(score) for name, score in sorted(scores.items())},
            "confusion": self.confusion(),
        }

    def confusion(self) -> dict[str, dict[str, int]]:
        """By labelled relation, how often each was found. The right one backwards is `(wrong direction)`."""
        table: dict[str, Counter[str]] = defaultdict(Counter)
        for labelled, found in self.outcomes:
            turned = labelled.relation == found.relation and labelled != found
            table[labelled.relation]["(wrong direction)" if turned else found.relation] += 1
        return {name: dict(sorted(row.items())) for name, row in sorted(table.items())}


def _undirected(label: PairLabel) -> PairLabel:
    return PairLabel(_SUBJECT_TYPE.sub("", label.relation))


def _by_relation(outcomes: Iterable[Outcome]) -> dict[str, Score]:
    scores: dict[str, Score] = defaultdict(Score)
    for labelled, found in outcomes:
        scores[labelled.relation].labelled += 1
        scores[labelled.relation].right += labelled == found
        if found != UNREADABLE:
            scores[found.relation].found += 1
    return scores


def _summary(outcomes: Sequence[Outcome], scores: Sequence[Score]) -> dict[str, float]:
    total = Score(*(sum(getattr(each, count) for each in scores) for count in ("right", "found", "labelled")))
    return {
        "accuracy": round(100 * fmean(labelled == found for labelled, found in outcomes), 2),
        "micro_f1": round(total.f1, 2),
        "macro_f1": round(fmean([score.f1 for score in scores if score.labelled] or [0]), 2),
    }


def _figures(score: Score) -> dict[str, float]:
    shares = {name: round(getattr(score, name), 2) for name in ("precision", "recall", "f1")}
    return shares | {"right": score.right, "found": score.found, "labelled": score.labelled}
