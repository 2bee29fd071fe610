"""Brings a copy of an earlier LadybugDB file up to date, by adding to its write-ahead log.

The log is never folded into the file. That takes seconds on a large graph, and is the step in which releases
of LadybugDB have garbled strings after a deletion. Each opening replays the log, so it is kept short.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import ladybug

from kgbuilder.emit.databases import tables
from kgbuilder.emit.databases.properties import Kind, Projection, Properties, quoted
from kgbuilder.emit.databases.tables import ADDRESS_SPACE, BATCH, Stamp

LOG_SHARE = 0.02  # of the graph's rows
_EACH_NODE = "UNWIND $rows AS row MATCH (n {id: row.id})"
Item = TypeVar("Item")


class TooManyChanges(Exception):
    """The file is better written anew."""


def log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


def amend_copy(projection: Projection, earlier: Path, revision: str, path: Path) -> None:
    """`earlier` holds the graph at `revision`, and stays as it is."""
    counts = projection.snapshot.counts()
    room = int((counts.entities + counts.edges) * LOG_SHARE)
    nodes = [node for _, batch in _at_most(projection.nodes(BATCH, revision), room) for node in batch]
    edges = _at_most(projection.edges(BATCH, revision), room)
    gone_nodes, gone_edges = projection.gone(revision)
    logged = len(gone_nodes) + len(gone_edges) + sum(len(batch) for _, batch in edges)
    shutil.copyfile(earlier, path)
    if log_of(earlier).exists():
        shutil.copyfile(log_of(earlier), log_of(path))
    with (
        ladybug.Database(path, max_db_size=ADDRESS_SPACE, auto_checkpoint=False) as database,
        ladybug.Connection(database) as db,
    ):
        db.execute("CALL force_checkpoint_on_close=false")
        stamp, relations = tables.read_catalogue(db)
        if stamp.revision != revision:
            raise RuntimeError(f"{earlier} has lost its log")
        if stamp.logged + logged > room:
            raise TooManyChanges
        tables.create_tables(db, projection.relations() - relations)
        db.execute("BEGIN TRANSACTION")
        for relation in relations:
            changed = [edge.properties["id"] for name, batch in edges if name == relation for edge in batch]
            if ids := gone_edges + changed:
                # The WITH makes it a hash join.
                that_edge = f"WITH id MATCH ()-[r:{quoted(relation)}]->() WHERE r.id = id"
                db.execute(f"UNWIND $ids AS id {that_edge} DELETE r", {"ids": ids})
        if gone_nodes:
            db.execute(f"{_EACH_NODE} DELETE n", {"rows": [{"id": node} for node in gone_nodes]})
        logged += _write_nodes(db, nodes, projection.node_kinds)
        for relation, batch in edges:
            tables.insert_edges(db, relation, batch)
        Stamp(projection.snapshot.revision, stamp.logged + logged).write(db)
        db.execute("COMMIT")


def _at_most(batches: Iterable[tuple[str, list[Item]]], room: int) -> list[tuple[str, list[Item]]]:
    taken = []
    for name, batch in batches:
        if (room := room - len(batch)) < 0:
            raise TooManyChanges
        taken.append((name, batch))
    return taken


def _write_nodes(db: ladybug.Connection, nodes: list[Properties], kinds: Mapping[str, Kind]) -> int:
    """Gives the number of rows written. Most nodes were only mentioned again, and need none."""
    if not nodes:
        return 0
    result: Any = db.execute(f"{_EACH_NODE} RETURN n", {"rows": [{"id": node["id"]} for node in nodes]})
    held = {node["id"]: node for (node,) in result}
    changes = defaultdict(list)
    for node in nodes:
        for key in kinds if node["id"] in held else ():
            if held[node["id"]][key] != node.get(key):
                changes[key, key in node].append({"id": node["id"], "value": node.get(key)})
    for (key, has_value), rows in changes.items():
        db.execute(
            f"{_EACH_NODE} SET n.{quoted(key)} = {'row.value' if has_value else 'NULL'}", {"rows": rows}
        )
    new = [node for node in nodes if node["id"] not in held]
    tables.insert_nodes(db, new, kinds)
    return len(new) + sum(map(len, changes.values()))
