"""The folder `cache/` of a graph. All that it holds can be made again."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuilder.errors import KgbuilderError

if TYPE_CHECKING:
    from filelock import BaseFileLock


def cache_folder(graph_dir: Path) -> Path:
    return Path(graph_dir).resolve() / "cache"


def cache_lock(graph_dir: Path) -> "BaseFileLock":
    """Held while the folder changes. Readers need no lock."""
    from filelock import FileLock

    return FileLock(cache_folder(graph_dir) / "lock")


@contextmanager
def sync_lock(graph_dir: Path) -> Iterator[None]:
    """Two syncs of one graph at once would both add the same edges, so the second waits."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):  # a graph that may only be read can be synced too
            stack.enter_context(FileLock(cache_folder(graph_dir) / "sync.lock"))
        yield


def drop_cache(graph_dir: Path) -> None:
    """Deletes the embedded database, so that what was removed from the graph is in no file."""
    folder = cache_folder(graph_dir)
    if not folder.is_dir():
        return
    try:
        with cache_lock(graph_dir):
            shutil.rmtree(folder / "draft", ignore_errors=True)
            for file in folder.glob("*.lbug*"):
                file.unlink()
    except OSError as error:
        raise KgbuilderError(f"cannot empty {folder}: {error.strerror or error}") from error
