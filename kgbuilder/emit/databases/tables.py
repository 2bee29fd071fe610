"""Writes a graph as a LadybugDB file: one table for all nodes, and one for each relation."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import ladybug

from kgbuilder.emit.databases.patterns import EMPTY_TABLE
from kgbuilder.emit.databases.properties import EDGE_KINDS, Edge, Kind, Projection, Properties, quoted
from kgbuilder.store.derive import without_cycle_collection

NODE_TABLE = "_node"
ADDRESS_SPACE = 1 << 38  # by default each open database reserves 8 TB
FEW_ROWS = 2000  # fewer than these are inserted in less time than it takes to load Arrow
BATCH = 10_000
_COLUMN_TYPES: dict[Kind, str] = {
    "text": "STRING",
    "texts": "STRING[]",
    "integer": "INT64",
    "float": "DOUBLE",
    "date": "DATE",
    "boolean": "BOOLEAN",
}


class Stamp(NamedTuple):
    """Written with the data, so that a file tells truly what it holds even if its log was cut or lost."""

    revision: str
    logged: int  # rows that were changed since the file was written whole

    def write(self, db: ladybug.Connection) -> None:
        db.execute(f"COMMENT ON TABLE {NODE_TABLE} IS '{self.revision} {self.logged}'")


def read_catalogue(db: ladybug.Connection) -> tuple[Stamp, frozenset[str]]:
    """The stamp, and the relations that have a table."""
    result: Any = db.execute("CALL show_tables() RETURN name, comment")
    comments = dict(result.get_all())
    if not comments.get(NODE_TABLE):
        raise RuntimeError("the file is incomplete")
    revision, logged = comments.pop(NODE_TABLE).split()
    return Stamp(revision, int(logged)), frozenset(comments) - {EMPTY_TABLE}


def write_database(projection: Projection, path: Path) -> None:
    counts = projection.snapshot.counts()
    with ladybug.Database(path, max_db_size=ADDRESS_SPACE) as database, ladybug.Connection(database) as db:
        db.execute(f"CREATE NODE TABLE {NODE_TABLE}({_columns(projection.node_kinds)}, PRIMARY KEY (id))")
        create_tables(db, {*projection.relations(), EMPTY_TABLE})
        fill = _insert if counts.entities + counts.edges < FEW_ROWS else _copy
        fill(db, projection)
        Stamp(projection.snapshot.revision, 0).write(db)
        db.execute("CHECKPOINT")


def create_tables(db: ladybug.Connection, relations: Iterable[str]) -> None:
    for relation in sorted(relations):
        ends = f"FROM {NODE_TABLE} TO {NODE_TABLE}"
        db.execute(f"CREATE REL TABLE {quoted(relation)}({ends}, {_columns(EDGE_KINDS)})")


def insert_nodes(db: ladybug.Connection, nodes: list[Properties], kinds: Mapping[str, Kind]) -> None:
    _create(db, f"CREATE (:{NODE_TABLE} {{}})", nodes, kinds)


def insert_edges(db: ladybug.Connection, relation: str, edges: list[Edge]) -> None:
    rows = [{"subject": edge.subject, "object": edge.object, **edge.properties} for edge in edges]
    # Without the WITH, the database would pair each node with each.
    ends = "MATCH (s {id: row.subject}) WITH s, row MATCH (o {id: row.object})"
    _create(db, f"{ends} CREATE (s)-[:{quoted(relation)} {{}}]->(o)", rows, EDGE_KINDS)


def _columns(kinds: Mapping[str, Kind]) -> str:
    return ", ".join(f"{quoted(key)} {_COLUMN_TYPES[kind]}" for key, kind in kinds.items())


def _create(db: ladybug.Connection, pattern: str, rows: list[Properties], kinds: Mapping[str, Kind]) -> None:
    if not rows:
        return
    keys = sorted({key for row in rows for key in row})
    values = ", ".join(f"{quoted(key)}: row.{quoted(key)}" for key in keys if key in kinds)
    cypher = f"UNWIND $rows AS row {pattern.replace('{}', f'{{{values}}}')} RETURN count(*)"
    result: Any = db.execute(cypher, {"rows": [{key: row.get(key) for key in keys} for row in rows]})
    if result.get_all() != [[len(rows)]]:
        raise RuntimeError("an edge lacks one of its ends")


def _insert(db: ladybug.Connection, projection: Projection) -> None:
    db.execute("BEGIN TRANSACTION")
    insert_nodes(db, [node for _, nodes in projection.nodes(BATCH) for node in nodes], projection.node_kinds)
    for relation, edges in projection.edges(BATCH):
        insert_edges(db, relation, edges)
    db.execute("COMMIT")


@without_cycle_collection()
def _copy(db: ladybug.Connection, projection: Projection) -> None:
    import pyarrow as pa

    arrow_types = {
        "text": pa.string(),
        "texts": pa.list_(pa.string()),
        "integer": pa.int64(),
        "float": pa.float64(),
        "date": pa.date32(),
        "boolean": pa.bool_(),
    }
    node_type, edge_type = (
        pa.struct([(key, arrow_types[kind]) for key, kind in kinds.items()])
        for kinds in (projection.node_kinds, EDGE_KINDS)
    )
    tables = defaultdict(list)
    for _, nodes in projection.nodes(BATCH):
        tables[NODE_TABLE].append(pa.RecordBatch.from_struct_array(pa.array(nodes, node_type)))
    for relation, edges in projection.edges(BATCH):
        subjects, objects, properties = zip(*edges, strict=True)
        columns = [pa.array(subjects), pa.array(objects), *pa.array(properties, edge_type).flatten()]
        tables[relation].append(pa.record_batch(columns, ["from", "to", *EDGE_KINDS]))
    for name in list(tables):
        db.execute(f"COPY {quoted(name)} FROM $rows", {"rows": pa.Table.from_batches(tables.pop(name))})
