"""While a server runs on a graph, writers take turns: its jobs must not shut out the command line."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from kgbuilder.errors import KgbuilderError
from kgbuilder.store.database import BusyError, explained, write_lock

log = logging.getLogger(__name__)

Held = TypeVar("Held")

_SERVER_LOCK = "jobs/server.lock"
_NEXT_LOCK = "jobs/next.lock"  # held by the writer that is next, so that no later one overtakes it
_QUIET_SECONDS = 2


@contextmanager
def serving(directory: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            with explained(directory):
                stack.enter_context(write_lock(directory, 1, _SERVER_LOCK))
        except BusyError:
            raise KgbuilderError(f"another server is running on the graph in {directory}") from None
        yield


def in_turn(directory: Path, wait: float | None, take: Callable[[float], Held]) -> Held:
    """`take` gets the write lock within so many seconds."""
    if not _is_held(directory, _SERVER_LOCK):
        return take(wait or 0)
    if wait is None:
        with suppress(BusyError):
            return in_turn(directory, _QUIET_SECONDS, take)
        log.info("The server or another command is changing the graph: waiting for it.")
        wait = -1
    with write_lock(directory, wait, _NEXT_LOCK):
        return take(wait)


def is_awaited(directory: Path) -> bool:
    """Whether a writer waits for its turn."""
    return _is_held(directory, _NEXT_LOCK)


def _is_held(directory: Path, lock: str) -> bool:
    if not (directory / lock).exists():
        return False
    try:
        with explained(directory), write_lock(directory, 0, lock):
            return False
    except BusyError:
        return True
