"""Reads and checks labelled documents, and holds some out."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from kgbuilder.errors import KgbuilderError
from kgbuilder.read import ReadOptions, Skipped, read_documents
from kgbuilder.read.pairs import marks_pairs
from kgbuilder.records import Document, Failure
from kgbuilder.train.job import Job

Record = TypeVar("Record")

MOST_HELD_OUT = 500  # records; more would cost time and tell little more
_NAMED_IN_MESSAGE = 3

log = logging.getLogger(__name__)


class BadRecords(KgbuilderError):
    def __init__(self, failures: Sequence[Failure]) -> None:
        self.failures = list(failures)
        named = "; ".join(f"{each.id}: {each.reason}" for each in failures[:_NAMED_IN_MESSAGE])
        more = "; ..." if len(failures) > _NAMED_IN_MESSAGE else ""
        count = "1 record is" if len(failures) == 1 else f"{len(failures):,} records are"
        super().__init__(f"{count} bad ({named}{more}): mend the data, or give --skip-bad")


def labelled_documents(job: Job, fault: Callable[[Document], str | None] = lambda _: None) -> list[Document]:
    """Each has a text, and its labels in `imported`. `fault` says what else makes one unfit for a method."""

    def items() -> Iterator[Document | Failure]:
        for item in read_documents(list(job.data), ReadOptions(docred="facts")):
            if isinstance(item, Skipped):
                if item.reason == "empty":
                    yield Failure(item.id, "it has no text", item.origin)
                else:
                    log.warning(f"Skipped {item.id}: {item.reason}.")
            elif isinstance(item, Document) and (reason := _fault(item) or fault(item)):
                yield Failure(item.id, reason, item.origin)
            else:
                yield item

    documents = good_records(items(), job)
    if not any(document.imported and document.imported.statements for document in documents):
        raise KgbuilderError("no record lists a fact, so there is nothing to learn")
    return documents


def _fault(document: Document) -> str | None:
    if not document.text.strip():
        return "it has no text"
    if document.imported is None and marks_pairs(document.text):
        return "it marks entity pairs, which need --method svm, bilstm-svm, pair-encoder or carme"
    if document.imported is None:
        return "it has no 'facts' (a text that states none needs an empty list)"
    return None


def good_records(items: Iterable[Record | Failure], job: Job) -> list[Record]:
    """Names every bad record, and stops unless the user chose to go on without them."""
    good: list[Record] = []
    bad: list[Failure] = []
    for item in items:
        if isinstance(item, Failure):
            log.warning(f"Bad record {item.id}: {item.reason}")
            bad.append(item)
        else:
            good.append(item)
    if bad and not job.skip_bad:
        raise BadRecords(bad)
    if not good:
        raise KgbuilderError(f"{', '.join(map(str, job.data))} holds no record to train on")
    return good


def split(
    records: Sequence[Record], job: Job, key: Callable[[Record], str]
) -> tuple[list[Record], list[Record]]:
    """To train on, and held out. Records with one key, such as their text, stay on one side."""
    keys = sorted(set(map(key, records)), key=lambda k: hashlib.sha256(f"{job.seed} {k}".encode()).digest())
    wanted = max(1, round(job.held_out * len(keys))) if job.held_out else 0
    held = set(keys[: min(wanted, MOST_HELD_OUT, len(keys) - 1)])
    training, held_out = ([r for r in records if (key(r) in held) == side] for side in (False, True))
    log.info(f"Records: {len(training):,} to train on, {len(held_out):,} held out.")
    return training, held_out
