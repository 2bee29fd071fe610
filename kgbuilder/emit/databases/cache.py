"""The embedded database's file: a cache of the graph, written when a query needs it and never changed."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ladybug

from kgbuilder.emit.databases.folder import cache_folder, cache_lock
from kgbuilder.emit.databases.patterns import EMPTY_TABLE
from kgbuilder.emit.databases.properties import VERSION, Projection
from kgbuilder.emit.databases.tables import ADDRESS_SPACE, NODE_TABLE, write_database
from kgbuilder.errors import KgbuilderError
from kgbuilder.store import Snapshot, Store

KEPT_THRESHOLDS = 3  # files of one revision, each for another `min_confidence`


@dataclass(frozen=True, slots=True)
class OpenCache:
    path: Path
    database: ladybug.Database
    relations: frozenset[str]  # those that have edges


def open_cache(snapshot: Snapshot, graph_dir: Path, min_confidence: float) -> OpenCache:
    """Opens the file for reading, after writing it if it is missing or damaged."""
    path = cache_path(snapshot, graph_dir, min_confidence)
    with suppress(RuntimeError):
        return _open(path)
    projection = Projection(snapshot, min_confidence)
    try:
        try:
            return _write_and_open(projection, path, graph_dir)
        except OSError:  # a graph that may only be read, or a full disk
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                write_database(projection, Path(scratch, path.name))
                opened = _open(Path(scratch, path.name))
                return OpenCache(path, opened.database, opened.relations)
    except (OSError, RuntimeError) as error:
        raise KgbuilderError(f"cannot write the query cache in {path.parent}: {error}") from error


def cache_path(snapshot: Snapshot, graph_dir: Path, min_confidence: float) -> Path:
    contents = f"{snapshot.graph_id} {snapshot.revision} {VERSION} {ladybug.Database.get_version()}"
    name = hashlib.sha256(contents.encode()).hexdigest()[:16]
    return cache_folder(graph_dir) / f"{name}-{float(min_confidence)}.lbug"


def _write_and_open(projection: Projection, path: Path, graph_dir: Path) -> OpenCache:
    with cache_lock(graph_dir):
        with suppress(RuntimeError):
            return _open(path)  # another query wrote it meanwhile
        draft = path.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            write_database(projection, draft / path.name)
            (draft / path.name).replace(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        opened = _open(path)
        # Readers keep the files that they have open. This one goes too if a removal has overtaken it.
        with Store(graph_dir).snapshot() as now:
            current = cache_path(now, graph_dir, 0).name.partition("-")[0]
        files = sorted(path.parent.glob("*.lbug"), key=lambda file: file.stat().st_mtime, reverse=True)
        kept = [file for file in files if file.name.startswith(current)][:KEPT_THRESHOLDS]
        for file in set(files).difference(kept):
            with suppress(OSError):
                file.unlink()
        return opened


def _open(path: Path) -> OpenCache:
    database = ladybug.Database(path, read_only=True, max_db_size=ADDRESS_SPACE)
    with ladybug.Connection(database) as connection:
        result: Any = connection.execute("CALL show_tables() RETURN name")
        tables = frozenset(name for (name,) in result)
    if NODE_TABLE not in tables:
        raise RuntimeError(f"{path} is incomplete")
    return OpenCache(path, database, tables - {NODE_TABLE, EMPTY_TABLE})
