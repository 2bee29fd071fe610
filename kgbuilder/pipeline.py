"""The way of a document into the graph. Start reading at `Build.run`."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import ExtractorSpec, Sifted
from kgbuilder.read import Reader, Skipped
from kgbuilder.records import Document, Failure
from kgbuilder.report import BuildReport
from kgbuilder.run import CRASHED, Extracted, Placement, Result, Work, extract_all
from kgbuilder.store import Writer

log = logging.getLogger(__name__)

# A slow build fuses as it goes, so that readers see the graph grow. In a fast one, workers would wait.
FUSE_EVERY_SECONDS = 60
FUSE_AT_MOST = 2000


class Build:
    """One pass over the sources, with the graph's write lock held."""

    def __init__(
        self,
        writer: Writer,
        reader: Reader,
        spec: ExtractorSpec,
        *,
        reextract: bool,
        progress: Callable[[BuildReport], None],
    ) -> None:
        self.report = BuildReport()
        self._writer, self._reader, self._spec = writer, reader, spec
        self._reextract = reextract
        self._progress = progress
        self._unchanged: set[str] = set()  # between being planned and being counted
        self._origins: dict[str, str | None] = {}  # of every document that was stored or found unchanged
        self._earlier_origins = dict(writer.origins())
        self._displaced: list[str] = []
        self._read = 0
        self._last_fusion = (time.monotonic(), 0)

    def run(self, work: Iterable[Work], placement: Placement, *, prune: bool) -> None:
        """Documents are read (read/), extracted (run/, extract/), recorded (store/) and fused (fuse/)."""
        batches = extract_all(self._counted(work), self._spec, placement, needed=self._needs_extraction)
        with closing(batches):
            for results in batches:
                self._record(results)
                self._show_progress()
                self._fuse_if_due()
        self._remove_outdated(prune)
        self._warn_of_displaced()
        self.report.stage, self.report.share_done = "fusing", None
        self._progress(self.report)
        self._writer.fuse()

    def mended(self, earlier: Iterable[Failure]) -> list[str]:
        """The earlier failures, such as a file's or a line's, whose place was read without them."""
        again = {failure.id for failure in self.report.failures}
        return [old.id for old in earlier if old.id not in again and self._reader.covers(old.origin)]

    @cached_property
    def _key(self) -> str:
        return self._spec.key

    def _counted(self, work: Iterable[Work]) -> Iterator[Work]:
        for item in work:
            self._read += 1
            yield item

    def _needs_extraction(self, document: Document) -> bool:
        key = None if document.imported is not None else self._key
        plan = self._writer.plan(document, key, self._reextract)
        if plan == "unchanged":
            self._unchanged.add(document.id)
        return plan == "extract"

    def _record(self, results: list[Result]) -> None:
        """One transaction: a document is stored whole or not at all."""
        done = [result for result in results if isinstance(result, Extracted)]
        failures = [result for result in results if isinstance(result, Failure)]
        key = self._key if any(result.document.imported is None for result in done) else None
        refused = self._writer.add([(result.document, result.extraction) for result in done], key)
        if failures:
            self._writer.fail(failures)
        refused_ids = {failure.id for failure in refused}
        for result in done:
            if result.document.id not in refused_ids:
                self._count(result)
        self.report.failures += failures + refused
        self.report.replaced = self._writer.replaced
        self.report.skipped.update(result.reason for result in results if isinstance(result, Skipped))

    def _count(self, result: Extracted) -> None:
        report, document = self.report, result.document
        self._origins[document.id] = document.origin
        if document.id in self._unchanged:
            self._unchanged.remove(document.id)
            report.unchanged += 1
            return
        if self._earlier_origins.get(document.id) not in (None, document.origin):
            self._displaced.append(document.id)
        if document.imported is not None:
            report.imported += 1
            report.statements += len(document.imported.statements)
        elif result.extraction is not None:
            report.extracted += 1
            report.statements += len(result.extraction.statements)
            if isinstance(result.extraction, Sifted):
                report.dropped.update(result.extraction.dropped)
        else:
            report.reused += 1

    def _show_progress(self) -> None:
        report, reader = self.report, self._reader
        if reader.total_bytes:
            # Reading runs ahead of extraction.
            settled = report.documents + len(report.failures) + report.skipped.total()
            report.share_done = min(1, reader.done_bytes / reader.total_bytes) * settled / self._read
        self._progress(report)

    def _fuse_if_due(self) -> None:
        then, stored_then = self._last_fusion
        stored = self.report.documents - self.report.unchanged
        if time.monotonic() - then > FUSE_EVERY_SECONDS and stored - stored_then <= FUSE_AT_MOST:
            self._writer.fuse()
            self._last_fusion = (time.monotonic(), stored)

    def _warn_of_displaced(self) -> None:
        """Right for a corrected record, but not for two files that both count their records from 1."""
        if self._displaced:
            first = self._displaced[0]
            message = (
                "Replaced documents that had the same ids but came from other files: %d, such as %r of %s."
            )
            log.warning(message, len(self._displaced), first, self._earlier_origins[first])

    def _remove_outdated(self, prune: bool) -> None:
        """`prune` removes a document whose file is gone, or was read in full and no longer holds it."""
        whole = set(self._origins.values()) - {failure.origin for failure in self.report.failures}
        outdated = [
            document
            for document, origin in self._earlier_origins.items()
            if document not in self._origins
            and origin is not None
            and (
                self._reader.supersedes(document, origin)
                or (prune and self._reader.covers(origin) and (origin in whole or _is_gone(Path(origin))))
            )
        ]
        self.report.removed = self._writer.remove(outdated) if outdated else 0


def _is_gone(file: Path) -> bool:
    try:
        return file.stat().st_size == 0
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False


@contextmanager
def crash_guard(directory: Path, placement: Placement, earlier: Iterable[Failure]) -> Iterator[Placement]:
    """Sends the work to an actor if the last build died, since a document may have killed it."""
    marker = directory / "building"
    suspect = marker.exists() or any(failure.reason == CRASHED for failure in earlier)
    marker.touch()
    try:
        yield replace(placement, isolate=suspect)
    except (KgbuilderError, KeyboardInterrupt):
        if not suspect:
            marker.unlink(missing_ok=True)
        raise
    marker.unlink(missing_ok=True)
