"""Turns examples into padded batches of inputs and targets."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from tokenizers import Tokenizer
from torch.utils.data import IterableDataset, get_worker_info

from kgbuilder.extract.encoder.decode import ROLES
from kgbuilder.extract.encoder.features import (
    Arrays,
    by_length,
    entity_arrays,
    mention_arrays,
    pad_and_stack,
    token_arrays,
)
from kgbuilder.extract.encoder.spans import MAX_SPAN_TOKENS, NAMED_KINDS, Kind, Span
from kgbuilder.extract.encoder.windows import TokenizedText, Window
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.labels import LabelTable
from kgbuilder.train.encoder.variation import Variations
from kgbuilder.train.loop import shuffled_forever

Mixture = Sequence[tuple[Sequence[Example], float]]  # each set with its share of the draws

_ABOUT_KINDS = frozenset({Kind.POSITION, Kind.DEED, Kind.VALUE, Kind.PHRASE})
_DENIED_WEIGHT = 3.0  # a denial read as a fact is worse than a miss
_TOKENS_A_DRAW = 12  # of a batch's size; about a dozen batches are drawn at once and sorted by length


class Batches(IterableDataset[Arrays]):
    """An endless stream of batches of about `size` tokens."""

    def __init__(
        self, mixture: Mixture, tokenizer: Tokenizer, table: LabelTable, size: int, seed: int
    ) -> None:
        self._mixture = mixture
        self._tokenizer = tokenizer
        self._table = table
        self._size = size
        self._seed = seed
        self._variations = Variations([example for examples, _ in mixture for example in examples])

    def __iter__(self) -> Iterator[Arrays]:
        worker = get_worker_info()
        random = Random(f"{self._seed} {worker.id if worker else 0}")
        streams = [shuffled_forever(examples, random) for examples, _ in self._mixture]
        shares = [share for _, share in self._mixture]
        while True:
            drawn = random.choices(streams, shares, k=1 + self._size // _TOKENS_A_DRAW)
            items = [self._draw(next(stream), random) for stream in drawn]
            batches = list(by_length(items, lambda item: len(item["token_ids"]), self._size))
            random.shuffle(batches)
            yield from map(pad_and_stack, batches)

    def _draw(self, example: Example, random: Random) -> Arrays:
        """Sometimes as a later window would be: after a topic, which may be the wrong person."""
        example = self._variations.vary(example, random)
        text = TokenizedText(self._tokenizer, example.text)
        if example.opens_with_topic:
            return arrays_of(example, window_of(example, text), self._table, topic_is_about=True)[0]
        start, topic, is_about = 0, None, False
        if example.about is not None and len(text.sentences) > 2 and random.random() < 0.2:
            start = text.sentences[random.randint(1, len(text.sentences) // 2)][0]
            topic, is_about = max(example.names(example.about), key=len), True
        elif self._variations.people and random.random() < 0.08:
            topic = random.choice(self._variations.people)
        return arrays_of(example, text.window(text.cut_from(start), topic), self._table, is_about)[0]


def window_of(example: Example, text: TokenizedText) -> Window:
    if example.opens_with_topic and example.about is not None:
        _, end = example.entities[example.about].places[0]
        return text.window(text.cut_from(end), example.text[:end])
    return text.window(text.cut_from(0))


def arrays_of(
    example: Example, window: Window, table: LabelTable, topic_is_about: bool = False
) -> tuple[Arrays, list[int]]:
    """Also gives the example's entity behind each of the window's."""
    spans: list[Span] = []
    members: dict[int, list[int]] = {}
    if window.topic_span:
        members[example.about if topic_is_about and example.about is not None else -1] = [0]
        spans.append(window.topic_span)
    for number, entity in enumerate(example.entities):
        for span in filter(None, (window.span_at(*place, entity.kind) for place in entity.places)):
            members.setdefault(number, []).append(len(spans))
            spans.append(span)
    row_of = {number: row for row, number in enumerate(members)}
    arrays = (
        token_arrays(window) | mention_arrays(window, spans) | entity_arrays(spans, list(members.values()))
    )
    markable = [span.first >= window.body and span.last - span.first < MAX_SPAN_TOKENS for span in spans]
    arrays["markable"] = np.array(markable, dtype=np.float32)
    # Sparse labels miss links between mentions too.
    trust = 0.5 if example.coverage.sparse else 1.0
    arrays["named"] = np.array([trust * (span.kind in NAMED_KINDS) for span in spans], dtype=np.float32)
    arrays["in_text"] = (window.ends > window.starts).astype(np.float32)
    arrays["unmarked_weight"] = np.array([_unmarked_weight(example, kind) for kind in Kind], dtype=np.float32)
    arrays |= _fact_targets(example, row_of, table)
    arrays |= _time_targets(example, window, row_of, table, [spans[index] for index in arrays["times"]])
    return arrays, list(members)


def _unmarked_weight(example: Example, kind: Kind) -> float:
    if kind in example.coverage.kinds:
        return 1.0
    return 0.4 if example.about is not None and kind in _ABOUT_KINDS else 0.03


def _fact_targets(example: Example, row_of: dict[int, int], table: LabelTable) -> Arrays:
    """Cells that are not listed are false, with a weight a label; `cells` lists the exceptions."""
    coverage = example.coverage
    cells: dict[tuple[int, int, int], tuple[float, float]] = {}  # target and weight
    facts = [
        f for f in example.facts if f.subject in row_of and f.object in row_of and f.label in table.index
    ]
    for fact in facts:
        ends = row_of[fact.subject], row_of[fact.object]
        for other, reverse in table.kin[table.index[fact.label]]:
            head, tail = ends[::-1] if reverse else ends
            name = table.keys[other]
            asked = name in coverage.labels or (example.about in fact[:2] and name in coverage.about_labels)
            if not asked and fact.chance > 0.2:
                cells[head, tail, other] = 0.0, 0.0
    for fact in example.denied:
        if fact.subject in row_of and fact.object in row_of and fact.label in table.index:
            cells[row_of[fact.subject], row_of[fact.object], table.index[fact.label]] = 0.0, _DENIED_WEIGHT
    for fact in facts:
        cells[row_of[fact.subject], row_of[fact.object], table.index[fact.label]] = fact.chance, 1.0

    weights = table.false_weights(coverage.labels, with_kin=not coverage.sparse)
    is_about = np.array([number == example.about for number in row_of], dtype=np.float32)
    return {
        "cells": np.array(list(cells), dtype=np.int64).reshape(-1, 3),
        "cell_values": np.array([(*value, 1.0) for value in cells.values()], dtype=np.float32).reshape(-1, 3),
        "false_weight": weights,
        "about_false_weight": np.maximum(weights, table.false_weights(coverage.about_labels)),
        "is_about": is_about,
        "sparse": np.array(
            [coverage.sparse and key in coverage.labels for key in table.keys], dtype=np.float32
        ),
    }


def _time_targets(
    example: Example, window: Window, row_of: dict[int, int], table: LabelTable, times: Sequence[Span]
) -> Arrays:
    roles: dict[tuple[int, int, int], list[tuple[Span | None, str]]] = {}
    for fact in example.facts:
        if (
            fact.times is not None
            and fact.subject in row_of
            and fact.object in row_of
            and fact.label in table.index
        ):
            key = row_of[fact.subject], row_of[fact.object], table.index[fact.label]
            roles.setdefault(key, []).extend(
                (window.span_at(*at, Kind.TIME), role) for at, role in fact.times
            )
    targets = np.zeros((len(roles), len(times), len(ROLES)), dtype=np.float32)
    for row, dated in enumerate(roles.values()):
        for span, role in dated:
            if span in times:
                targets[row, times.index(span), ROLES.index(role)] = 1.0
    facts = np.array(list(roles), dtype=np.int64).reshape(-1, 3)
    return {"facts": facts, "fact_mask": np.ones(len(facts), dtype=np.float32), "time_targets": targets}
