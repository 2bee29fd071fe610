"""Stratified samples."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from random import Random

from kgbuilder.errors import UsageError
from kgbuilder.extract.language import language_of
from kgbuilder.label.sources import Source

_LENGTH_BANDS = 3


def sample_of(sources: Sequence[Source], size: int, by: Sequence[str], seed: int) -> list[Source]:
    """In the input's order. With one seed, a larger sample holds each smaller one."""
    if size > len(sources):
        raise UsageError(f"--sample is {size:,}, and the data has only {len(sources):,}")
    is_labelled = any(source.document.imported for source in sources)
    columns = [_strata(sources, field) for field in by or ["relation" if is_labelled else "length"]]
    return [
        sources[number] for number in sorted(drawing_order(list(zip(*columns, strict=True)), seed)[:size])
    ]


def drawing_order(strata: Sequence[object], seed: int) -> list[int]:
    """One of each stratum first, the largest first; then in proportion to their sizes (Adams's method)."""
    random = Random(seed)
    members: dict[object, list[int]] = defaultdict(list)
    for number in random.sample(range(len(strata)), len(strata)):
        members[strata[number]].append(number)
    ranked = [
        (rank / len(group), -len(group), random.random(), number)
        for group in members.values()
        for rank, number in enumerate(group)
    ]
    return [number for *_, number in sorted(ranked)]


def _strata(sources: Sequence[Source], field: str) -> Sequence[object]:
    """A key of the records or of their `source` wins over a built-in name."""
    documents = [source.document for source in sources]
    values = [source.record.get(field, source.document.source.get(field)) for source in sources]
    if any(value is not None for value in values):
        return [json.dumps(value, sort_keys=True).strip('"').strip().casefold() for value in values]
    if field == "relation":
        labels = [{s.label for s in d.imported.statements} if d.imported else set() for d in documents]
        counts = Counter(label for own in labels for label in own)
        return [min(own, key=lambda label: (counts[label], label), default=None) for own in labels]
    if field == "length":
        lengths = sorted(len(document.text) for document in documents)
        edges = [lengths[len(lengths) * band // _LENGTH_BANDS] for band in range(1, _LENGTH_BANDS)]
        return [sum(len(document.text) >= edge for edge in edges) for document in documents]
    if field == "folder":
        return [PurePath(document.origin or "").parent for document in documents]
    if field == "language":
        return [language_of(document.text) for document in documents]
    raise UsageError(f"no record has {field!r}: give --by a field, or relation, length, folder or language")
