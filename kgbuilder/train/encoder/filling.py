"""Fills in sparsely labelled examples with what trained models believe."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from kgbuilder.extract.encoder.features import pad_and_stack
from kgbuilder.extract.encoder.spans import sigmoid
from kgbuilder.extract.encoder.stages import Runtime
from kgbuilder.extract.encoder.windows import TokenizedText
from kgbuilder.train.encoder.batches import arrays_of
from kgbuilder.train.encoder.examples import Example, Fact
from kgbuilder.train.encoder.labels import LabelTable

Beliefs = dict[tuple[int, int, str], float]  # the chance of each subject, object and label

_LEAST_CHANCE = 0.02
_BATCH_SIZE = 16


def beliefs_on(
    examples: Sequence[Example], tokenizer: Tokenizer, runtime: Runtime, table: LabelTable
) -> dict[str, Beliefs]:
    """By example id. The model must not have been trained on these: it would repeat their gaps."""
    beliefs = {}
    for start in range(0, len(examples), _BATCH_SIZE):
        batch = examples[start : start + _BATCH_SIZE]
        texts = [TokenizedText(tokenizer, example.text) for example in batch]
        items = [
            arrays_of(e, text.window(text.cut_from(0)), table) for e, text in zip(batch, texts, strict=True)
        ]
        values: dict[str, Any] = pad_and_stack([arrays for arrays, _ in items])
        for stage in ("tokens", "mentions", "relations"):
            values |= runtime.run(stage, values)
        for example, (_, entities), logits in zip(batch, items, values["label_logits"], strict=True):
            chances = sigmoid(logits[: len(entities), : len(entities)])
            beliefs[example.id] = {
                (entities[subject], entities[target], table.keys[label]): float(
                    chances[subject, target, label]
                )
                for subject, target, label in np.argwhere(chances > _LEAST_CHANCE)
                if subject != target and table.keys[label] in example.coverage.labels
            }
    return beliefs


def filled(examples: Sequence[Example], models: Sequence[Mapping[str, Beliefs]]) -> list[Example]:
    """Each unlisted fact gets its chance of being true, given that the labellers did not list it."""
    means = {}
    expected: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for example in examples:
        opinions = [model[example.id] for model in models if example.id in model]
        cells = sorted({cell for opinion in opinions for cell in opinion})
        means[example.id] = {c: sum(o.get(c, 0.0) for o in opinions) / len(opinions) for c in cells}
        known = {fact[:3] for fact in example.facts}
        for cell in (cell for cell, chance in means[example.id].items() if chance > 0.9):
            expected[cell[2]] += 1
            listed[cell[2]] += cell in known

    def fill(example: Example) -> Example:
        known = {fact[:3] for fact in example.facts}
        added = []
        for cell, chance in means[example.id].items():
            listing = (listed[cell[2]] + 1) / (expected[cell[2]] + 2)
            unlisted = chance * (1 - listing) / (1 - chance * listing)
            if cell not in known and unlisted > _LEAST_CHANCE:
                added.append(Fact(*cell, chance=round(unlisted, 3)))
        return replace(example, facts=example.facts + added, coverage=replace(example.coverage, sparse=False))

    return [fill(example) for example in examples]
