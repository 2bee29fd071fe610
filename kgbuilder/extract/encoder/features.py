"""The arrays that the heads take, made the same way for training and for extraction."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kgbuilder.extract.encoder.spans import NAMED_KINDS, Kind, Span
from kgbuilder.extract.encoder.windows import Window

Arrays = dict[str, NDArray[Any]]
Item = TypeVar("Item")

LIKENESS_FEATURES = 8
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def words_of(name: str) -> list[str]:
    """Lower-case words, where each Chinese character is one."""
    return _WORD.findall(name.casefold())


def token_arrays(window: Window) -> Arrays:
    return {
        "token_ids": window.token_ids,
        "token_mask": np.ones_like(window.token_ids),
        "token_sentence": window.sentence,
    }


def mention_arrays(window: Window, spans: Sequence[Span]) -> Arrays:
    first, last, kind = np.array([span[:3] for span in spans], dtype=np.int64).reshape(-1, 3).T.copy()
    likeness = np.zeros((len(spans), len(spans), LIKENESS_FEATURES), dtype=np.float32)
    named = [index for index, span in enumerate(spans) if span.kind in NAMED_KINDS]
    if named:
        likeness[np.ix_(named, named)] = _likeness([window.words(spans[index]) for index in named])
    return {"first": first, "last": last, "kind": kind, "likeness": likeness}


def entity_arrays(spans: Sequence[Span], entities: Sequence[Sequence[int]]) -> Arrays:
    """`entities` lists each entity's mentions as indexes of `spans`."""
    membership = np.zeros((len(entities), len(spans)), dtype=np.float32)
    for entity, members in enumerate(entities):
        membership[entity, members] = 1.0
    times = np.array([index for index, span in enumerate(spans) if span.kind == Kind.TIME], dtype=np.int64)
    return {"membership": membership, "times": times, "time_mask": np.ones_like(times)}


def by_length(items: Sequence[Item], length: Callable[[Item], int], tokens: int) -> Iterator[list[Item]]:
    """Batches of like length, so that little is padding, of at most `tokens` or else of one item."""
    waiting = sorted(items, key=length, reverse=True)
    while waiting:
        size = max(1, tokens // length(waiting[0]))
        yield waiting[:size]
        waiting = waiting[size:]


def pad_and_stack(items: Sequence[Mapping[str, NDArray[Any]]]) -> Arrays:
    """One batch, zero-padded on every axis; no axis is left empty."""
    batch = {}
    for name, example in items[0].items():
        shape = [max(1, *sizes) for sizes in zip(*(item[name].shape for item in items), strict=True)]
        batch[name] = np.zeros((len(items), *shape), dtype=example.dtype)
        for row, item in enumerate(items):
            batch[name][row][tuple(slice(size) for size in item[name].shape)] = item[name]
    return batch


def _likeness(names: Sequence[str]) -> NDArray[np.float32]:
    """Symmetric string features [N, N, LIKENESS_FEATURES]."""
    words = [words_of(name) or [name] for name in names]
    vocabulary: dict[str, int] = {}

    def numbered(values: Sequence[str]) -> NDArray[np.int64]:
        return np.array([vocabulary.setdefault(value, len(vocabulary)) for value in values])

    def equal(left: NDArray[np.int64], right: NDArray[np.int64]) -> NDArray[np.bool_]:
        same = left[:, None] == right[None]
        return same | same.T  # type: ignore[no-any-return]

    each_word = [numbered(name) for name in words]
    whole = numbered(["".join(name) for name in words])
    initials = numbered(["".join(filter(str.isupper, name)).casefold() or name for name in names])
    opening, closing = (np.array([name[end] for name in each_word]) for end in (0, -1))
    stems = numbered([name[0][:4] for name in words])
    bag = np.zeros((len(names), len(vocabulary)), dtype=np.float32)
    for row, numbers in enumerate(each_word):
        bag[row, numbers] = 1.0
    shared, sizes = bag @ bag.T, bag.sum(axis=1)
    smaller, larger = np.minimum.outer(sizes, sizes), np.maximum.outer(sizes, sizes)
    features = [
        equal(whole, whole),
        equal(whole, initials),
        equal(opening, opening),
        equal(closing, closing),
        equal(stems, stems),
        shared == smaller,
        shared / larger,
        smaller == 1,
    ]
    return np.stack(features, axis=2, dtype=np.float32)
