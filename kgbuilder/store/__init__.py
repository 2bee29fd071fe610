"""The SQLite record of a graph, and the entities and facts that are derived from it."""

from os import PathLike
from pathlib import Path

from kgbuilder.fuse.corrections import Correction
from kgbuilder.store.database import connect, explained
from kgbuilder.store.linking import AUTHORITY_COLUMNS, LinkReport, Match
from kgbuilder.store.record import Plan, input_key
from kgbuilder.store.snapshot import Counts, Removed, Snapshot, Status
from kgbuilder.store.writer import Writer

__all__ = [
    "AUTHORITY_COLUMNS",
    "Correction",
    "Counts",
    "LinkReport",
    "Match",
    "Plan",
    "Removed",
    "Snapshot",
    "Status",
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

    def writer(self, *, wait: float = 0.0) -> Writer:
        """Takes the graph's lock, waiting up to `wait` seconds for it."""
        return Writer(self.directory, wait)
