"""cache/search.sqlite: every name of the graph, by its words.

The first search makes it, so a graph that nobody searches pays nothing. From then on each writer brings it up
to date, at a cost that follows the change.
"""

import math
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from kgbuilder.fuse.ids import number
from kgbuilder.fuse.lookup import Named
from kgbuilder.normalize.names import fold
from kgbuilder.store.database import BUSY_SECONDS, EACH, explained, listed, run_script, transaction
from kgbuilder.store.excerpts import Size
from kgbuilder.store.snapshot import Snapshot

VERSION = 2  # raise it when the tables or `fold` change: the index is then made again
_BATCH = 5000
_MOST_WORDS = 16  # of a search
# These scripts put no spaces between words, so each character is indexed as one.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]")

_TABLES = """
CREATE TABLE state (revision TEXT NOT NULL);
CREATE TABLE sizes (entity TEXT PRIMARY KEY, edges INTEGER, documents INTEGER) WITHOUT ROWID;
CREATE TABLE names (number INTEGER PRIMARY KEY, folded, entity, type, is_main, text, words);
CREATE VIRTUAL TABLE words USING fts5(tokens, content='', columnsize=0, tokenize=ascii, prefix='1 2')
"""
_INDEXES = "CREATE INDEX names_by_entity ON names (entity); CREATE INDEX names_by_spelling ON names (folded)"
_NAME = "SELECT folded, entity, type, is_main, text"


class SearchIndex:
    """Names come the best connected first. The index may be one change apart from a reader's snapshot."""

    def __init__(self, path: Path | str) -> None:
        self._db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def close(self) -> None:
        self._db.close()

    def revision(self) -> str | None:
        """None until it is made."""
        if self._db.execute("PRAGMA user_version").fetchone()[0] != VERSION:
            return None
        return str(self._db.execute("SELECT revision FROM state").fetchone()[0])

    def spelled(self, text: str, entity_type: str | None, limit: int) -> list[Named]:
        query = f"{_NAME} FROM names WHERE folded = ?1 AND coalesce(type = ?2, 1) ORDER BY number LIMIT ?3"
        return list(map(Named._make, self._db.execute(query, (fold(text), entity_type, limit))))

    def beginning(self, text: str, entity_type: str | None, limit: int) -> list[Named]:
        """The names in which each word of the text begins a word."""
        words = fold(text).replace("\0", " ").replace('"', " ").split()[:_MOST_WORDS]
        terms = [f'"{_spaced(word)}"' + "*" * (not _UNSPACED.match(word[-1])) for word in words]
        terms += [f'"{_type_word(entity_type)}"'] if entity_type else []
        if not terms:
            return list(islice(self.names(), 0 if text.strip() else limit))
        query = f"""{_NAME} FROM names WHERE number IN
            (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid LIMIT ?) ORDER BY number"""
        return list(map(Named._make, self._db.execute(query, (" ".join(terms), limit))))

    def names(self) -> Iterator[Named]:
        return map(Named._make, self._db.execute(f"{_NAME} FROM names ORDER BY number"))

    def sizes(self, entities: Collection[str]) -> dict[str, Size]:
        rows = self._db.execute(f"SELECT * FROM sizes WHERE entity IN {EACH}", listed(entities))
        return {entity: Size(edges, documents) for entity, edges, documents in rows}

    def follow(self, snapshot: Snapshot) -> None:
        since = self.revision()
        if since == snapshot.revision:
            return
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            self._db.execute(f"PRAGMA {setting}")
        self._db.execute("PRAGMA cache_size = -65536")
        with transaction(self._db):
            if since is not None and snapshot.knows(since):
                self._replace(snapshot, snapshot.touched(since) | set(snapshot.removed(since).entities))
            else:
                for table in ("state", "sizes", "names", "words"):
                    self._db.execute(f"DROP TABLE IF EXISTS {table}")
                run_script(self._db, _TABLES)
                self._replace(snapshot, None)
                run_script(self._db, f"{_INDEXES}; PRAGMA user_version = {VERSION}")
            self._db.execute("REPLACE INTO state (rowid, revision) VALUES (1, ?)", (snapshot.revision,))

    def erase_deleted(self) -> bool:
        """False if a reader keeps the old pages in the log."""
        self._db.execute("INSERT INTO words (words) VALUES ('optimize')")
        self._db.execute("VACUUM")
        return not self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _replace(self, snapshot: Snapshot, entities: set[str] | None) -> None:
        db = self._db
        db.execute("CREATE TEMP TABLE fresh AS SELECT * FROM names WHERE false")
        sized = zip(snapshot.spellings(entities), snapshot.excerpts.sizes(entities), strict=True)
        if entities is not None:
            db.execute(f"DELETE FROM sizes WHERE entity IN {EACH}", listed(entities))
        while batch := list(islice(sized, _BATCH)):
            db.executemany("INSERT INTO sizes VALUES (?, ?, ?)", [(id, *size) for _, (id, size) in batch])
            rows = [row for named, (_, size) in batch for row in _rows(*named, size)]
            db.executemany("INSERT INTO fresh VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        if entities is not None:
            stale = f"names WHERE entity IN {EACH} AND number NOT IN (SELECT number FROM fresh)"
            deleting = "INSERT INTO words (words, rowid, tokens) SELECT 'delete', number, words"
            db.execute(f"{deleting} FROM {stale} ORDER BY number", listed(entities))
            db.execute(f"DELETE FROM {stale}", listed(entities))
            db.execute("DELETE FROM fresh WHERE EXISTS (SELECT 1 FROM names WHERE number = fresh.number)")
        db.execute("INSERT INTO names SELECT * FROM fresh ORDER BY number")
        db.execute("INSERT INTO words (rowid, tokens) SELECT number, words FROM fresh ORDER BY number")
        db.execute("DROP TABLE fresh")


def open_index(snapshot: Snapshot, *, make: bool = True) -> SearchIndex | None:
    """Without `make`, None if there is no index yet. No reader waits for a writer that is at work on it."""
    path = _path(snapshot.directory)
    if not (make or path.exists()):
        return None
    with suppress(sqlite3.DatabaseError, OSError):
        index = SearchIndex(path)
        try:
            revision = index.revision()
            if revision is not None:
                if revision != snapshot.revision:
                    update_index(snapshot.directory, wait=False)
                return index
        except BaseException:
            index.close()
            raise
        index.close()
    if not make:
        return None
    with suppress(sqlite3.DatabaseError, OSError):
        update_index(snapshot.directory)
        return SearchIndex(path)
    with explained(snapshot.directory):  # the folder may only be read: a temporary file has to do
        index = SearchIndex("")
        index.follow(snapshot)
        return index


def update_index(directory: Path, *, wait: bool = True) -> None:
    """Makes the index, or brings it up to date."""
    with suppress(TimeoutError), _lock(directory, wait):
        _update(directory)


@contextmanager
def index_following(directory: Path) -> Iterator[None]:
    """Goes around a change of the graph. With the lock taken first, no reader sets out to catch up."""
    if not _path(directory).exists():
        yield
        return
    with _lock(directory):
        yield
        with suppress(sqlite3.DatabaseError):  # it is only a cache
            _update(directory)


def erase_from_index(directory: Path) -> None:
    """Leaves none of the names that the graph has lost."""
    if _path(directory).exists():
        with _lock(directory):
            with suppress(sqlite3.DatabaseError):
                _update(directory)
                with closing(SearchIndex(_path(directory))) as index:
                    if index.erase_deleted():
                        return
            _delete(directory)


def _update(directory: Path) -> None:
    with Snapshot(directory) as snapshot:
        try:
            with closing(SearchIndex(_path(directory))) as index:
                index.follow(snapshot)
        except sqlite3.DatabaseError:  # damaged, or the disk is full
            _delete(directory)
            with closing(SearchIndex(_path(directory))) as index:
                index.follow(snapshot)


def _path(directory: Path) -> Path:
    return directory / "cache" / "search.sqlite"


def _delete(directory: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{_path(directory)}{ending}").unlink(missing_ok=True)


@contextmanager
def _lock(directory: Path, wait: bool = True) -> Iterator[None]:
    from filelock import FileLock

    with FileLock(f"{_path(directory)}.lock", timeout=-1 if wait else 0):
        yield


def _rows(entity: str, entity_type: str, names: list[str], size: Size) -> Iterator[tuple[object, ...]]:
    """A name's number orders it by its entity's edges, so a search can stop at the first that it finds."""
    obscurity = max(0, 1023 - int(40 * math.log2(size.edges + 1)))
    for position, text in enumerate(names):
        folded, is_main = fold(text), position == 0
        own = number(f"{entity} {entity_type} {is_main} {text}".encode()) >> 10
        words = f"{_spaced(folded)} {_type_word(entity_type)}"
        yield obscurity << 53 | own, folded, entity, entity_type, is_main, text, words


def _spaced(folded: str) -> str:
    return folded if folded.isascii() else _UNSPACED.sub(r" \g<0> ", folded)


def _type_word(entity_type: str) -> str:
    """One word, which no name's word begins like."""
    return "\ue000" + entity_type.encode().hex()
