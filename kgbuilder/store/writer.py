"""The one process that may change a graph."""

import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.corrections import Correction
from kgbuilder.records import Document, Extraction, Failure
from kgbuilder.schema import Schema, own_relation_name
from kgbuilder.store.correcting import Amendment, Correcting
from kgbuilder.store.correction_file import edit_corrections, read_corrections
from kgbuilder.store.database import (
    MissingError,
    connect,
    explained,
    get_meta,
    outdated_indexes,
    printable,
    set_meta,
    stored_schema,
    transaction,
    write_lock,
)
from kgbuilder.store.derive import derive
from kgbuilder.store.linking import LinkReport, match_authorities
from kgbuilder.store.record import Plan, Record
from kgbuilder.store.search_index import erase_from_index, index_following
from kgbuilder.store.snapshot import Snapshot
from kgbuilder.store.tables import END_INDEXES, OLD


class Writer:
    """Each call is one transaction. What `add` took is safe at once, and is in the graph after `fuse`."""

    def __init__(self, directory: Path, wait: float = 0.0) -> None:
        self._directory = directory
        self._known_labels: set[str] = set()
        with ExitStack() as resources, explained(directory):
            resources.enter_context(write_lock(directory, wait))
            self._db = connect(directory)
            resources.callback(self._db.close)
            for setting in ("secure_delete = ON", "synchronous = NORMAL", "cache_size = -16384"):
                self._db.execute(f"PRAGMA {setting}")
            self._db.execute(
                f"PRAGMA journal_size_limit = {64 << 20}"
            )  # a server's readers keep the log open
            self._record = Record(self._db)
            self.schema = stored_schema(self._db, "schema")
            read_corrections(directory, self.schema)  # a mistake in the file stops a build before its work
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        with self._resources:
            if error is None:
                self.fuse()
                self._clean_up()

    @property
    def replaced(self) -> int:
        """How many of the documents added took the place of one with other content."""
        return self._record.replaced

    def use_schema(self, schema: Schema) -> None:
        """For this build and all later ones. The graph is derived anew from the stored extractions."""
        with self._transaction():
            read_corrections(self._directory, schema)
            set_meta(self._db, "schema", schema.to_text())
        self.schema = schema

    def plan(self, document: Document, extractor: str | None, reextract: bool = False) -> Plan:
        try:
            return self._record.plan(document, extractor, reextract)
        except (UnicodeEncodeError, TypeError):
            return "ready"  # `add` reports it

    def add(
        self, items: Iterable[tuple[Document, Extraction | None]], extractor: str | None
    ) -> list[Failure]:
        """Returns the documents that cannot be stored, which are recorded as failures."""
        failures = []
        with self._transaction():
            for document, extraction in items:
                self._db.execute("SAVEPOINT document")
                try:
                    self._check_labels(document.imported or extraction)
                    self._record.put(document, extraction, extractor)
                except (KgbuilderError, UnicodeEncodeError, TypeError) as error:
                    self._db.execute("ROLLBACK TO document")
                    cause = "it holds characters that are not valid Unicode"
                    reason = cause if isinstance(error, UnicodeEncodeError) else str(error)
                    failures.append(Failure(printable(document.id), reason, document.origin))
                self._db.execute("RELEASE document")
            self._put_failures(failures)
        return failures

    def fail(self, failures: Iterable[Failure]) -> None:
        """An earlier version of a failed document stays in the graph."""
        with self._transaction():
            self._put_failures(failures)

    def clear_failures(self, ids: Iterable[str]) -> None:
        with self._transaction():
            for name in ids:
                self._record.clear_failure(printable(name))

    def fuse(self, progress: Callable[[int], None] | None = None) -> None:
        with explained(self._directory), index_following(self._directory), self._transaction():
            for index in outdated_indexes(self._db):
                self._db.execute(f"DROP INDEX IF EXISTS {index}")
                self._db.execute(END_INDEXES[index])
            corrections = read_corrections(self._directory, self.schema)
            derive(self._db, self.schema, corrections, progress or (lambda done: None))

    def remove(self, ids: Iterable[str], then: Callable[[set[str]], None] = lambda ids: None) -> int:
        """Take away documents, or their failures, and all that only they supported.

        `then` is called as soon as the removal is certain, ahead of its slow part.
        """
        names = list(dict.fromkeys(ids))
        if not names:
            return 0
        with self._transaction():
            for name in map(printable, names):
                if not self._record.withdraw(name) | self._record.clear_failure(name):
                    raise MissingError(f"the graph has no document {name!r}, so nothing was removed")
            set_meta(self._db, "scrub", "due")
        then(set(names))
        self.fuse()
        self._clean_up()
        return len(names)

    def origins(self) -> Iterator[tuple[str, str | None]]:
        """The id and file of each document and failure."""
        query = f"SELECT id, origin FROM documents WHERE state != {OLD} UNION SELECT id, origin FROM failures"
        return iter(self._db.execute(query).fetchall())

    def stale(self, extractor: str) -> Iterator[Document]:
        """The stored documents that another extractor did."""
        return self._record.stale(extractor)

    def merge(self, names: Sequence[str], *, documents: Sequence[str] = (), note: str = "") -> Correction:
        with self._correcting(documents, note) as correcting:
            correction = correcting.merge(names)
        return self._make([correction])[0]

    def split(
        self, name: str, *, of: str | None = None, documents: Sequence[str] = (), note: str = ""
    ) -> Correction:
        with self._correcting(documents, note) as correcting:
            correction = correcting.split(name, of)
        return self._make([correction])[0]

    def reject(
        self,
        subject: str,
        relation: str | None = None,
        object: str | None = None,
        *,
        time: str | None = None,
        documents: Sequence[str] = (),
        note: str = "",
    ) -> Correction:
        with self._correcting(documents, note) as correcting:
            correction = correcting.point_at("reject", subject, relation, object, time)
        return self._make([correction])[0]

    def amend(
        self,
        subject: str,
        relation: str | None = None,
        object: str | None = None,
        *,
        time: str | None = None,
        documents: Sequence[str] = (),
        new_value: str | None = None,
        new_time: str | None = None,
        new_name: str | None = None,
        new_type: str | None = None,
        note: str = "",
    ) -> Correction:
        with self._correcting(documents, note) as correcting:
            target = correcting.point_at("amend", subject, relation, object, time)
            correction = correcting.amend(target, Amendment(new_value, new_time, new_name, new_type))
        return self._make([correction])[0]

    def link(self, rows: Iterable[Mapping[str, str]], *, note: str = "") -> LinkReport:
        with self._correcting((), note) as correcting:
            report, corrections = match_authorities(rows, correcting, self._db)
        self._make(corrections)
        return report

    def undo(self, correction_id: str) -> Correction:
        with explained(self._directory):
            for correction in read_corrections(self._directory, self.schema):
                if correction.id == correction_id:
                    edit_corrections(self._directory, drop=[correction_id])
                    self.fuse()
                    return correction
        raise MissingError(f"there is no correction {correction_id!r}; `status` lists them")

    @contextmanager
    def _correcting(self, documents: Sequence[str], note: str) -> Iterator[Correcting]:
        self.fuse()
        with Snapshot(self._directory) as snapshot:
            yield Correcting(snapshot, self._db, documents, printable(note))

    def _make(self, corrections: list[Correction]) -> list[Correction]:
        if corrections:
            with explained(self._directory):
                edit_corrections(self._directory, add=corrections)
            self.fuse()
        return corrections

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with explained(self._directory), transaction(self._db):
            yield

    def _check_labels(self, extraction: Extraction | None) -> None:
        """A label that can be no relation's name fails its document now, and not every later fusion."""
        labels = {statement.label for statement in extraction.statements} if extraction else set()
        for label in sorted(labels - self._known_labels):
            if self.schema.lookup(label) is None:
                own_relation_name(label, self.schema.types)
            self._known_labels.add(label)

    def _put_failures(self, failures: Iterable[Failure]) -> None:
        self._db.executemany(
            "INSERT OR REPLACE INTO failures VALUES (?, ?, ?)",
            [(printable(f.id), printable(f.reason), f.origin and printable(f.origin)) for f in failures],
        )

    def _clean_up(self) -> None:
        """Leave no trace of what was removed. If this is interrupted, the next writer does it."""
        with self._transaction():
            self._record.drop_orphans()
        if not get_meta(self._db, "scrub"):
            return
        with explained(self._directory):
            set_meta(self._db, "erasure", secrets.token_hex(8))
            # secure_delete zeroes deleted rows, but not the copies left by moving rows between pages.
            self._db.execute("VACUUM")
            if _log_is_in_use(self._db):
                raise KgbuilderError(
                    f"the documents are out of the graph, but a process that is still reading "
                    f"{self._directory} keeps their words in its files: when it is done, the next build "
                    "or removal erases them"
                )
            erase_from_index(self._directory)
            set_meta(self._db, "scrub", "")


def _log_is_in_use(db: sqlite3.Connection) -> bool:
    """Empties the write-ahead log, unless a reader still needs it after the busy timeout."""
    return bool(db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
