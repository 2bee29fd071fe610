"""One loaded extractor. The same class works in this process and as a Ray actor."""

import copyreg
from collections.abc import Sequence
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device, Extractor, ExtractorSpec
from kgbuilder.read import HeavyFile
from kgbuilder.records import Document, Extraction, Failure, Mention, Referent, Statement
from kgbuilder.run.jobs import Batch, Job, Outcome

# Known by name, so that a worker on a CPU need not import torch.
OUT_OF_MEMORY = ("OutOfMemoryError", "MemoryError")
BROKEN_DEVICE = "AcceleratorError"


def _by_constructor(record: Any) -> tuple[Any, tuple[Any, ...]]:
    return type(record), tuple([getattr(record, name) for name in record.__slots__])


# Unpickling frozen dataclasses in their own way was half of the coordinator's work.
for _kind in (Mention, Referent, Statement):
    copyreg.pickle(_kind, _by_constructor)


def one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]


class Worker:
    """A KgbuilderError from the extractor ends the run. Any other error fails only its document."""

    def __init__(self, spec: ExtractorSpec, device: Device, threads: int) -> None:
        self._spec = spec
        self._device: Device = device
        self._threads = threads
        self._extractor: Extractor | None = None
        self._most_text: float = float("inf")  # characters a call; shrinks when memory runs out

    def load(self) -> None:
        self._loaded()

    def run(self, job: Job) -> Outcome:
        return self._extract(job.documents) if isinstance(job, Batch) else self._parse(job.file)

    def _loaded(self) -> Extractor:
        if self._extractor is None:
            try:
                self._extractor = self._spec.load(self._device, self._threads)
            except KgbuilderError:
                raise
            except Exception as error:
                raise KgbuilderError(f"the extractor could not be loaded: {one_line(error)}") from error
        return self._extractor

    def _parse(self, file: HeavyFile) -> Outcome:
        try:
            return file.parse()
        except Exception as error:
            return Failure(file.id, one_line(error), file.origin)

    def _extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        """Halves the batch until it fits in memory, or until the document that raises stands alone."""
        extractor = self._loaded()
        size = sum(len(document.text) for document in documents)
        if len(documents) == 1 or size <= self._most_text:
            try:
                return [result for _, result in zip(documents, extractor.extract(documents), strict=True)]
            except Exception as error:
                # After a CUDA fault every later call of this process would fail as well.
                if isinstance(error, KgbuilderError) or type(error).__name__ == BROKEN_DEVICE:
                    raise
                if len(documents) == 1:
                    return [Failure(documents[0].id, one_line(error))]
                if type(error).__name__ in OUT_OF_MEMORY:
                    self._most_text = size * 0.75
        # Outside the handler, whose traceback would keep the failed call's tensors alive.
        half = len(documents) // 2
        return self._extract(documents[:half]) + self._extract(documents[half:])
