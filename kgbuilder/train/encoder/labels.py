"""The relation head's outputs, and what an example says of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kgbuilder.extract.encoder.adapter import Label
from kgbuilder.extract.encoder.spans import NAMED_KINDS
from kgbuilder.schema import Schema, label_key
from kgbuilder.train.encoder.examples import Example

UNLISTED_WEIGHT = 0.08  # of "false" for a fact that the labellers were not asked about
_LEAST_TIMED_SHARE = 0.04


def key_of(label: Label) -> str:
    return f"{label.name}={label.value}" if label.value else label.name


def labels_in(examples: Sequence[Example], schema: Schema) -> list[Label]:
    kinds: dict[str, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    asked: Counter[str] = Counter()
    dated: Counter[str] = Counter()
    for example in examples:
        for fact in example.facts:
            for seen, end in zip(kinds[fact.label], fact[:2], strict=True):
                seen.add(int(example.entities[end].kind))
            asked[fact.label] += fact.times is not None
            dated[fact.label] += bool(fact.times)
    labels = []
    for key, (subjects, objects) in sorted(kinds.items()):
        name, _, value = key.partition("=")
        meaning = schema.lookup(name)
        assert meaning is not None
        relation = schema.relation(meaning.relation)
        timed = relation.time != "none" and dated[key] > _LEAST_TIMED_SHARE * asked[key]
        ends = sorted(subjects & NAMED_KINDS), sorted(objects)
        labels.append(
            Label(name, relation.name, meaning.inverse, relation.symmetric, *ends, timed, value or None)
        )
    return labels


class LabelTable:
    """Labels that fold into one relation are kin: labelling one of them says something of the others."""

    def __init__(self, labels: Sequence[Label], schema: Schema) -> None:
        self.keys = [key_of(label) for label in labels]
        self.index = {key: number for number, key in enumerate(self.keys)}
        self._labels = labels
        senses = [
            {(m.relation, m.inverse) for m in schema.meanings[label_key(label.name)]}
            if label.is_property
            else {(label.relation, False)}
            for label in labels
        ]
        # For each label, its kin of the other sort, and whether they run the other way.
        self.kin = [
            [
                (other, reverse)
                for other, theirs in enumerate(senses)
                for reverse in (False, True)
                if label.is_property != labels[other].is_property
                and any(
                    (name, inverse ^ reverse) in theirs or (label.symmetric and (name, inverse) in theirs)
                    for name, inverse in own
                )
            ]
            for label, own in zip(labels, senses, strict=True)
        ]
        self._weights: dict[tuple[frozenset[str], bool], NDArray[np.float32]] = {}

    def false_weights(self, complete: frozenset[str], *, with_kin: bool = True) -> NDArray[np.float32]:
        """For each label, how surely a fact that is not listed is false."""
        if (complete, with_kin) not in self._weights:
            listed = [label.name in complete for label in self._labels]
            implied = [with_kin and any(listed[other] for other, _ in kin) for kin in self.kin]
            weights = np.where(listed, 1.0, np.where(implied, 0.5, UNLISTED_WEIGHT))
            self._weights[complete, with_kin] = weights.astype(np.float32)
        return self._weights[complete, with_kin]
