"""The embedded database's files: caches of the graph, each made when a query needs it and never changed."""

import hashlib
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import ladybug

from kgbuilder.emit.databases.amending import TooManyChanges, amend_copy, log_of
from kgbuilder.emit.databases.folder import cache_folder, cache_lock
from kgbuilder.emit.databases.properties import VERSION, Projection
from kgbuilder.emit.databases.tables import ADDRESS_SPACE, read_catalogue, write_database
from kgbuilder.errors import KgbuilderError
from kgbuilder.store import Snapshot, Store

KEPT_THRESHOLDS = 3  # values of `min_confidence`, each of which has files of its own
KEPT_REVISIONS = 2  # so that a query that another has overtaken still finds a file to start from


@dataclass(frozen=True, slots=True)
class OpenCache:
    path: Path
    database: ladybug.Database
    relations: frozenset[str]  # those that have a table


class _Name(NamedTuple):
    family: str  # a file can be made from an earlier one of its family and threshold
    revision: str
    threshold: str

    @classmethod
    def of(cls, path: Path) -> "_Name":
        return cls(*[*path.stem.split("_"), "", ""][:3])


def open_cache(snapshot: Snapshot, graph_dir: Path, min_confidence: float) -> OpenCache:
    """Opens the file for reading, after making it if it is missing or damaged."""
    path = cache_path(snapshot, graph_dir, min_confidence)
    with suppress(RuntimeError):
        return _open(path)
    projection = Projection(snapshot, min_confidence)
    try:
        try:
            return _make_and_open(projection, path, graph_dir)
        except OSError:  # a graph that may only be read, or a full disk
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                write_database(projection, Path(scratch, path.name))
                opened = _open(Path(scratch, path.name))
                return OpenCache(path, opened.database, opened.relations)
    except (OSError, RuntimeError) as error:
        raise KgbuilderError(f"cannot write the query cache in {path.parent}: {error}") from error


def cache_path(snapshot: Snapshot, graph_dir: Path, min_confidence: float) -> Path:
    name = _Name(_family(snapshot), snapshot.revision, str(float(min_confidence)))
    return cache_folder(graph_dir) / f"{'_'.join(name)}.lbug"


def _family(snapshot: Snapshot) -> str:
    """An erasure starts a new one, since an amended file still holds the bytes of its deleted rows."""
    basis = f"{snapshot.graph_id} {snapshot.erasure} {VERSION} {ladybug.Database.get_version()}"
    return hashlib.sha256(basis.encode()).hexdigest()[:16]


def _make_and_open(projection: Projection, path: Path, graph_dir: Path) -> OpenCache:
    with cache_lock(graph_dir):
        with suppress(RuntimeError):
            return _open(path)  # another query made it meanwhile
        _delete(path)
        try:
            opened = _make(projection, path, _earlier(projection.snapshot, path))
        except (TooManyChanges, RuntimeError):
            opened = _make(projection, path, None)
        with Store(graph_dir).snapshot() as now:
            _prune(path.parent, now)
        return opened


def _make(projection: Projection, path: Path, earlier: Path | None) -> OpenCache:
    draft = path.parent / "draft" / path.name
    shutil.rmtree(draft.parent, ignore_errors=True)
    draft.parent.mkdir(parents=True)
    try:
        if earlier:
            amend_copy(projection, earlier, _Name.of(earlier).revision, draft)
            log_of(draft).replace(log_of(path))
        else:
            write_database(projection, draft)
            _delete(path)
        draft.replace(path)
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)
    return _open(path)


def _earlier(snapshot: Snapshot, path: Path) -> Path | None:
    for file in _newest_first(path.parent):
        name = _Name.of(file)
        if name._replace(revision=snapshot.revision) == _Name.of(path) and snapshot.knows(name.revision):
            return file
    return None


def _prune(folder: Path, now: Snapshot) -> None:
    """Readers keep the files that they have open. The newest goes too if an erasure has overtaken it."""
    usable = defaultdict(list)
    for file in _newest_first(folder):
        name = _Name.of(file)
        if name.family == _family(now) and now.knows(name.revision):
            usable[name.threshold].append(file)
    kept = [file for files in list(usable.values())[:KEPT_THRESHOLDS] for file in files[:KEPT_REVISIONS]]
    for file in set(folder.glob("*.lbug*")).difference(kept, map(log_of, kept)):
        with suppress(OSError):
            file.unlink()


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.lbug"), key=lambda file: file.stat().st_mtime_ns, reverse=True)


def _delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    log_of(path).unlink(missing_ok=True)


def _open(path: Path) -> OpenCache:
    database = ladybug.Database(path, read_only=True, max_db_size=ADDRESS_SPACE)
    with ladybug.Connection(database) as connection:
        stamp, relations = read_catalogue(connection)
    if stamp.revision != _Name.of(path).revision:
        raise RuntimeError(f"{path} has lost its log")
    return OpenCache(path, database, relations)
