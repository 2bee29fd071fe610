"""The units of work, and the backlog that makes batches of documents of like length."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from kgbuilder.read import HeavyFile
from kgbuilder.records import Document, Extraction, Failure

# What a document costs beside its text, in characters: it keeps batches of tiny texts finite.
OVERHEAD = 200


@dataclass(frozen=True, slots=True)
class Parsing:
    file: HeavyFile
    crashes: int = 0


@dataclass(frozen=True, slots=True)
class Batch:
    documents: tuple[Document, ...]
    crashes: int = 0


Job = Batch | Parsing
Outcome = Sequence[Extraction | Failure] | Document | Failure


def weight(document: Document) -> int:
    return len(document.text) + OVERHEAD


class Backlog:
    """Documents that wait for a worker."""

    def __init__(self) -> None:
        self.weight = 0
        self._by_age: dict[int, Document] = {}
        self._by_length: list[tuple[int, int]] = []  # (weight, serial number), sorted
        self._serials = count()

    def add(self, document: Document) -> None:
        serial = next(self._serials)
        self._by_age[serial] = document
        insort(self._by_length, (weight(document), serial))
        self.weight += weight(document)

    def take(self, budget: int) -> Batch:
        """The oldest document, so that none waits for ever, and those nearest in length that fit."""
        serial, oldest = next(iter(self._by_age.items()))
        rows, size = self._by_length, weight(oldest)
        start = bisect_left(rows, (size, serial))
        end, taken = start + 1, size
        while sides := [i for i in (start - 1, end) if 0 <= i < len(rows)]:
            nearest = min(sides, key=lambda i: abs(rows[i][0] - size))
            if taken + rows[nearest][0] > budget:
                break
            taken += rows[nearest][0]
            start, end = min(start, nearest), max(end, nearest + 1)
        documents = tuple(self._by_age.pop(serial) for _, serial in rows[start:end])
        del rows[start:end]
        self.weight -= taken
        return Batch(documents)
