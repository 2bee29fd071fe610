"""Cuts a text into parts that fit a prompt, each with the names and times that stand in it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.normalize.times.scanning import find_dates
from kgbuilder.read.docred import VALUE_TYPES
from kgbuilder.records import Document, Referent

PART_BYTES = 3000  # of UTF-8, which tracks the number of tokens in any script: some 700


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    start: int = 0
    about: str | None = None  # whom or what the document is about
    names: tuple[str, ...] = ()  # of the entities that are known beforehand
    times: tuple[str, ...] = ()


def parts_of(document: Document, known: Sequence[Referent] = ()) -> list[Part]:
    """Whole sentences where it can. The times are those among `known`, or else those of the text."""
    text = document.text
    spans = list(_spans(text))
    later_starts = [start for start, _ in spans[1:]]
    names: list[dict[str, None]] = [{} for _ in spans]
    times: list[dict[str, None]] = [{} for _ in spans]
    for referent in known:
        starts = [mention.start for mention in referent.mentions if mention.start is not None]
        if referent.type != VALUE_TYPES["NUM"]:
            lists = times if referent.type == VALUE_TYPES["TIME"] else names
            for number in {bisect_right(later_starts, start) for start in starts} or range(len(spans)):
                lists[number][referent.name] = None
    if not any(times):
        for start, end in find_dates(text):
            times[bisect_right(later_starts, start)][text[start:end]] = None
    return [
        Part(text[start:end], start, document.about, tuple(names[number]), tuple(times[number]))
        for number, (start, end) in enumerate(spans)
    ]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    first = last = size = 0
    for start, end in _short_sentences(text):
        length = _size(text[start:end]) + 1
        if size and size + length > PART_BYTES:
            yield first, last
            size = 0
        first, last, size = first if size else start, end, size + length
    if size:
        yield first, last


def _short_sentences(text: str) -> Iterator[tuple[int, int]]:
    most = PART_BYTES // 4
    for start, end in split_sentences(text):
        while _size(text[start : min(end, start + PART_BYTES)]) >= PART_BYTES:
            space = text.rfind(" ", start + most // 2, start + most)
            cut = space + 1 if space > 0 else start + most
            yield start, cut
            start = cut
        yield start, end


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
