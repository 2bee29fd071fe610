"""jobs/: what a server has accepted, until it is in the graph.

A job is ID.json, and while it is unfinished the folder ID with its input. The record is written last.
"""

import os
import re
import shutil
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Literal

from msgspec import Struct, json

from kgbuilder.errors import KgbuilderError
from kgbuilder.read import Reader, Skipped
from kgbuilder.read.formats import FORMAT_NAMES, format_of
from kgbuilder.read.listing import RELATION_NAMES_FILE, SourceFile
from kgbuilder.records import Document, Failure
from kgbuilder.store.database import MissingError, explained, printable, write_lock, write_whole

FORMAT = 1
JOBS_KEPT = 1000  # of the finished ones
FILES_LISTED = 20
FAILURES_LISTED = 100
_ID = re.compile("[0-9a-f]{16}")
_NAMES, _REST = "names.json", "rest.jsonl"


@dataclass(slots=True)
class Problem:
    id: str
    reason: str


@dataclass(slots=True)
class Job:
    id: str
    created: str
    files: list[str] = field(default_factory=list)  # the first few
    records: int | None = None
    state: Literal["queued", "running", "done", "failed"] = "queued"
    stage: Literal["waiting", "loading", "reading", "fusing", "syncing"] | None = None
    share_done: float | None = None
    finished: str | None = None
    documents: int = 0
    extracted: int = 0
    imported: int = 0
    reused: int = 0
    unchanged: int = 0
    replaced: int = 0  # of the stored documents, those that took the place of another with their id
    removed: int = 0  # records without an id that an earlier file of the same name held
    statements: int = 0
    failures: list[Problem] = field(default_factory=list)  # the first few
    failure_count: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    error: str | None = None  # why it stopped; its input is then kept for another try


class _Stored(Struct):
    format: int
    job: Job


class _Upload(SourceFile):
    """Its origin is no path, so that pruning a folder never takes it for a file that is gone."""

    @property
    def origin(self) -> str:
        return f"upload:{self.id}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def problems(failures: Sequence[Failure]) -> list[Problem]:
    return [Problem(printable(each.id), printable(each.reason)) for each in failures[:FAILURES_LISTED]]


class Spool:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._folder = directory / "jobs"
        self._numbering = threading.Lock()
        self._last = 0

    def add(self, files: Iterable[tuple[str | None, IO[bytes]]], records: int | None = None) -> Job:
        """Returns when all is on the disk. A file without a name holds records, one a line."""
        with self._numbering:
            self._last = max(self._last + 1, time.time_ns())
            job = Job(f"{self._last:016x}", now(), records=records)
        folder, names = self._folder / job.id, []
        with explained(self._directory):
            try:
                folder.mkdir(parents=True)
                for position, (name, stream) in enumerate(files):
                    names.append(name)
                    with _path_of(folder, position, name).open("wb") as out:
                        shutil.copyfileobj(stream, out)
                for path in folder.iterdir():  # in a second pass, many small files reach the disk together
                    with path.open("ab") as out:
                        os.fsync(out.fileno())
                write_whole(folder / _NAMES, [json.encode(names)])
                job.files = [name for name in names[:FILES_LISTED] if name]
                self.save(job)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
        return job

    def save(self, job: Job, *, durable: bool = True) -> None:
        with explained(self._directory):
            write_whole(self._record(job.id), [json.encode(_Stored(FORMAT, job))], durable=durable)
        if job.state == "done":
            shutil.rmtree(self._folder / job.id, ignore_errors=True)

    def fail(self, job: Job, error: str) -> None:
        job.state, job.stage, job.error, job.finished = "failed", None, printable(error), now()
        self.save(job)

    def size(self, job_id: str) -> int:
        """Of its input, in bytes."""
        return sum(file.stat().st_size for file in (self._folder / job_id).glob("*"))

    def ids(self) -> list[str]:
        """The oldest first."""
        return sorted(path.stem for path in self._folder.glob("*.json") if _ID.fullmatch(path.stem))

    def job(self, job_id: str) -> Job:
        try:
            return json.decode(self._record(job_id).read_bytes(), type=_Stored).job
        except FileNotFoundError:
            raise MissingError(f"there is no job {job_id!r}") from None
        except ValueError as error:
            return Job(job_id, "", state="failed", error=f"its record cannot be read: {error}")

    def jobs(self, ids: Iterable[str]) -> Iterator[Job]:
        for job_id in ids:
            with suppress(MissingError):
                yield self.job(job_id)

    def discard(self, job_id: str) -> None:
        self._record(job_id).unlink(missing_ok=True)
        shutil.rmtree(self._folder / job_id, ignore_errors=True)

    def tidy(self) -> list[Job]:
        """At a start: deletes what a killed server left half done, and gives the jobs that are not done."""
        self._last = int(max(ids := self.ids(), default="0"), 16)
        unfinished = [job for job in self.jobs(ids) if job.state != "done"]
        for folder in self._folder.glob("*"):
            if _ID.fullmatch(folder.name) and folder.name not in {job.id for job in unfinished}:
                shutil.rmtree(folder)
        return unfinished

    def drop_old(self) -> None:
        for job_id in self.ids()[:-JOBS_KEPT]:
            if not (self._folder / job_id).exists():
                self.discard(job_id)

    def using(self, wait: float = -1) -> AbstractContextManager[None]:
        """Held while input is read or rewritten. Who holds it must not wait for the graph's lock."""
        return write_lock(self._directory, wait, "jobs/input.lock")

    def sources(self, job_id: str) -> list[object]:
        """The job's input, as `Graph.build` takes it."""
        folder = self._folder / job_id
        if (folder / _REST).exists():
            return [_rest(folder / _REST)]
        try:
            names = json.decode((folder / _NAMES).read_bytes(), type=list[str | None])
            return [_source(_path_of(folder, position, name), name) for position, name in enumerate(names)]
        except (OSError, ValueError) as error:
            raise KgbuilderError(f"the job's input is gone from {folder}: send it again") from error

    def forget(self, documents: Collection[str]) -> None:
        """Takes removed documents out of every job, so that none keeps their words or brings them back."""
        if not self._folder.is_dir():
            return
        with explained(self._directory), self.using():
            for job in self.jobs(self.ids()):
                if (self._folder / job.id / _NAMES).exists():
                    self._rewrite_without(job.id, documents)
                files = [name for name in job.files if name not in documents]
                failures = [failure for failure in job.failures if failure.id not in documents]
                if (files, failures) != (job.files, job.failures):
                    job.files, job.failures = files, failures
                    self.save(job)

    def _rewrite_without(self, job_id: str, documents: Collection[str]) -> None:
        if not any(item.id in documents for item in Reader(self.sources(job_id))):
            return
        folder = self._folder / job_id
        kept = (item for item in Reader(self.sources(job_id)) if item.id not in documents)
        lines = ((item, None) if isinstance(item, Document) else (None, item) for item in kept)
        write_whole(
            folder / _REST, (json.encode(line) + b"\n" for line in lines if not isinstance(line[1], Skipped))
        )
        write_whole(folder / _NAMES, [b"[]"])
        for file in folder.iterdir():
            if file.name not in (_REST, _NAMES):
                file.unlink()

    def _record(self, job_id: str) -> Path:
        if not _ID.fullmatch(job_id):
            raise MissingError(f"there is no job {job_id[:60]!r}")
        return self._folder / f"{job_id}.json"


def _path_of(folder: Path, position: int, name: str | None) -> Path:
    """The sender's name for a file is never part of a path."""
    return folder / (RELATION_NAMES_FILE if _holds_relation_names(name) else str(position))


def _holds_relation_names(name: str | None) -> bool:
    return name is not None and name.rpartition("/")[2] == RELATION_NAMES_FILE


def _source(path: Path, name: str | None) -> object:
    if name is None:
        return SourceFile("record", path, "jsonl", path.stat().st_size, is_pipe=True)
    upload = _Upload(name, path, format_of(name), path.stat().st_size)
    if _holds_relation_names(name):
        return []
    if upload.format is None and "." in name.rpartition("/")[2].lower().removesuffix(".gz"):
        return Failure(name, f"its format is not known; convert it to one of {FORMAT_NAMES}", upload.origin)
    return upload


def _rest(path: Path) -> Iterator[Document | Failure | None]:
    with path.open("rb") as lines:
        for line in lines:
            document, failure = json.decode(line, type=tuple[Document | None, Failure | None])
            yield document or failure
