"""The SQLite record of a graph, and the entities and facts that are derived from it."""

from os import PathLike
from pathlib import Path

from kgbuilder.fuse.corrections import Correction
from kgbuilder.store.database import BusyError, MissingError, StorageError, connect, explained
from kgbuilder.store.linking import AUTHORITY_COLUMNS, LinkReport, Match
from kgbuilder.store.record import Plan, input_key
from kgbuilder.store.snapshot import Counts, Removed, Snapshot, Status
from kgbuilder.store.turns import in_turn
from kgbuilder.store.writer import Writer

__all__ = [
    "AUTHORITY_COLUMNS",
    "BusyError",
    "Correction",
    "Counts",
    "LinkReport",
    "Match",
    "MissingError",
    "Plan",
    "Removed",
    "Snapshot",
    "Status",
    "StorageError",
    "Store",
    "Writer",
    "input_key",
]


class Store:
    """A graph's folder. It holds nothing open; snapshots and writers do."""

    def __init__(self, directory: str | PathLike[str], *, create: bool = False) -> None:
        self.directory = Path(directory)
        with explained(self.directory):
            if create:
                self.directory.mkdir(parents=True, exist_ok=True)
            connect(self.directory, create=create).close()

    def snapshot(self) -> Snapshot:
        return Snapshot(self.directory)

    def writer(self, *, wait: float | None = None) -> Writer:
        """Takes the graph's lock, waiting up to `wait` seconds. With None, it waits only beside a server."""
        return in_turn(self.directory, wait, lambda seconds: Writer(self.directory, seconds))
