"""Opening graph.sqlite, and the few things that all its users do."""

import os
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import json

from kgbuilder.errors import KgbuilderError
from kgbuilder.schema import Schema, load_schema
from kgbuilder.store import tables

FILE_NAME = "graph.sqlite"
BUSY_SECONDS = 30
EACH = "(SELECT value FROM json_each(?))"  # after IN, with `listed` as its parameter

_parse_schema = lru_cache(maxsize=4)(Schema.from_text)


class BusyError(KgbuilderError):
    """Another process is changing the graph."""


class StorageError(KgbuilderError):
    """The graph's files cannot be read or written."""


class MissingError(KgbuilderError):
    """The graph has nothing of that name or id."""


def printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def listed(values: Iterable[Any]) -> tuple[str]:
    return (json.encode(sorted(values)).decode(),)


@contextmanager
def explained(directory: Path) -> Iterator[None]:
    """Turn a full disk, a damaged file and the like into one line."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.OperationalError, sqlite3.DatabaseError):
            raise
        raise StorageError(f"cannot use the graph in {directory}: {error}") from error
    except OSError as error:
        raise StorageError(f"cannot use the graph in {directory}: {error.strerror or error}") from error


@contextmanager
def write_lock(directory: Path, wait: float, name: str = "lock") -> Iterator[None]:
    """The system frees it when its process ends, however that happens. A `wait` of -1 has no limit."""
    from filelock import FileLock, Timeout

    lock = FileLock(directory / name, timeout=wait, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise BusyError(
            f"another kgbuilder process is changing the graph in {directory}: try again when it is done"
        ) from None
    try:
        yield
    finally:
        lock.release()


def write_whole(path: Path, pieces: Iterable[bytes], *, durable: bool = True) -> None:
    """The file is the old one or the new one, and if `durable`, even after a power cut."""
    draft = path.with_name(f"{path.name}.new")
    with draft.open("wb") as out:
        out.writelines(pieces)
        if durable:
            out.flush()
            os.fsync(out.fileno())
    draft.replace(path)
    if durable and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def connect(directory: Path, *, create: bool = False) -> sqlite3.Connection:
    path = directory.absolute() / FILE_NAME
    missing = KgbuilderError(f"there is no graph in {directory}: build one, or name another with --graph")
    if not create and not path.is_file():
        raise missing
    # A reader of a write-ahead log has to create files, which it cannot in a read-only folder.
    frozen = not os.access(directory, os.W_OK) and not path.with_name(f"{FILE_NAME}-wal").exists()
    uri = path.as_uri() + ("?immutable=1" if frozen else "")
    db = sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    try:
        if _is_blank(db):
            if not create:
                raise missing
            with write_lock(directory, BUSY_SECONDS):
                if _is_blank(db):
                    _initialise(db)
        _check_format(db, path)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def get_meta(db: sqlite3.Connection, key: str, default: str = "") -> str:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else default


def set_meta(db: sqlite3.Connection, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def stored_schema(db: sqlite3.Connection, key: str) -> Schema:
    text = get_meta(db, key)
    return _parse_schema(text) if text else load_schema()


def new_revision(db: sqlite3.Connection) -> int:
    """Its token is random, so a restored copy that was built on cannot pass for the original."""
    return db.execute("INSERT INTO revisions (token) VALUES (?)", (secrets.token_hex(12),)).lastrowid or 0


def reset_derived(db: sqlite3.Connection) -> None:
    for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
        if name not in tables.RECORD_TABLES and not name.startswith("sqlite_"):
            db.execute(f'DROP TABLE "{name}"')
    run_script(db, tables.DERIVED)


def outdated_indexes(db: sqlite3.Connection) -> list[str]:
    made = dict(db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'index'"))
    return [name for name, statement in tables.END_INDEXES.items() if made.get(name) != statement]


def run_script(db: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # executescript would commit first
        db.execute(statement)


def _is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_schema LIMIT 1").fetchone() is None


def _initialise(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    with transaction(db):
        run_script(db, tables.RECORD + tables.DERIVED)
        set_meta(db, "graph_id", secrets.token_hex(8))
        new_revision(db)
        db.execute(f"PRAGMA application_id = {tables.APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {tables.FORMAT}")


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != tables.APPLICATION_ID:
        raise KgbuilderError(f"{path} is a database of another program, not a kgbuilder graph")
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found > tables.FORMAT:
        raise KgbuilderError(
            f"the graph in {path.parent} has format {found}, which is newer than this kgbuilder reads "
            f"({tables.FORMAT}): upgrade kgbuilder"
        )
