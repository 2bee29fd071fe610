"""Writes a graph as a LadybugDB file: one table for all nodes, and one for each relation."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import ladybug

from kgbuilder.emit.databases.patterns import EMPTY_TABLE
from kgbuilder.emit.databases.properties import EDGE_KINDS, Kind, Projection, Properties, quoted

NODE_TABLE = "_node"
ADDRESS_SPACE = 1 << 38  # by default each open database reserves 8 TB
FEW_ROWS = 2000  # fewer than these are inserted in less time than it takes to load Arrow
_BATCH = 10_000
_COLUMN_TYPES: dict[Kind, str] = {
    "text": "STRING",
    "texts": "STRING[]",
    "integer": "INT64",
    "float": "DOUBLE",
    "date": "DATE",
    "boolean": "BOOLEAN",
}


def write_database(projection: Projection, path: Path) -> None:
    counts = projection.snapshot.counts()
    with ladybug.Database(path, max_db_size=ADDRESS_SPACE) as database, ladybug.Connection(database) as db:
        db.execute(f"CREATE NODE TABLE {NODE_TABLE}({_columns(projection.node_kinds)}, PRIMARY KEY (id))")
        for relation in sorted({*projection.relations(), EMPTY_TABLE}):
            ends = f"FROM {NODE_TABLE} TO {NODE_TABLE}"
            db.execute(f"CREATE REL TABLE {quoted(relation)}({ends}, {_columns(EDGE_KINDS)})")
        fill = _insert if counts.entities + counts.edges < FEW_ROWS else _copy
        fill(db, projection)
        db.execute("CHECKPOINT")


def _columns(kinds: Mapping[str, Kind]) -> str:
    return ", ".join(f"{quoted(key)} {_COLUMN_TYPES[kind]}" for key, kind in kinds.items())


def _insert(db: ladybug.Connection, projection: Projection) -> None:
    def create(pattern: str, rows: list[Properties], kinds: Mapping[str, Kind]) -> None:
        keys = sorted({key for row in rows for key in row})
        values = ", ".join(f"{quoted(key)}: row.{quoted(key)}" for key in keys if key in kinds)
        alike = [{key: row.get(key) for key in keys} for row in rows]
        db.execute(f"UNWIND $rows AS row {pattern.replace('{}', f'{{{values}}}')}", {"rows": alike})

    db.execute("BEGIN TRANSACTION")
    for _, nodes in projection.nodes(_BATCH):
        create(f"CREATE (:{NODE_TABLE} {{}})", nodes, projection.node_kinds)
    for relation, edges in projection.edges(_BATCH):
        rows = [{"subject": edge.subject, "object": edge.object, **edge.properties} for edge in edges]
        ends = "MATCH (s {id: row.subject}), (o {id: row.object})"
        create(f"{ends} CREATE (s)-[:{quoted(relation)} {{}}]->(o)", rows, EDGE_KINDS)
    db.execute("COMMIT")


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
    for _, nodes in projection.nodes(_BATCH):
        tables[NODE_TABLE].append(pa.RecordBatch.from_struct_array(pa.array(nodes, node_type)))
    for relation, edges in projection.edges(_BATCH):
        subjects, objects, properties = zip(*edges, strict=True)
        columns = [pa.array(subjects), pa.array(objects), *pa.array(properties, edge_type).flatten()]
        tables[relation].append(pa.record_batch(columns, ["from", "to", *EDGE_KINDS]))
    for name in list(tables):
        db.execute(f"COPY {quoted(name)} FROM $rows", {"rows": pa.Table.from_batches(tables.pop(name))})
