"""The graph as CSV files for `neo4j-admin database import`, the fastest way to fill a new database."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from kgbuilder.emit.databases import layout
from kgbuilder.emit.databases.properties import EDGE_KINDS, ENTITY, Kind, Projection
from kgbuilder.emit.files.atomic import whole_folder
from kgbuilder.store import Snapshot

_BATCH = 1000
# The default, a semicolon, stands in many sentences. No option escapes it, so it must be one that text lacks.
SEPARATOR = "\x1f"
_TYPES: dict[Kind, str] = {
    "text": "string",
    "texts": "string[]",
    "integer": "long",
    "float": "double",
    "date": "date",
    "boolean": "boolean",
}
_ARGUMENTS = (
    "--nodes=nodes.csv\n--relationships=edges.csv\n--array-delimiter=U+001F\n--multiline-fields=true\n"
)
_README = """\
With Neo4j stopped, fill a new database from within this folder:

    neo4j-admin database import full neo4j @import.args

Then start Neo4j, and run `cypher-shell --file finish.cypher`.
"""
# The importer leaves out a list that is empty.
_EMPTY_LISTS = "".join(
    f"MATCH {pattern} CALL {{ WITH x SET {', '.join(f'x.{key} = coalesce(x.{key}, [])' for key in keys)} }}"
    " IN TRANSACTIONS;\n"
    for pattern, keys in (
        (f"(x:{ENTITY}) WHERE x.{layout.MARK} IS NOT NULL", ("aliases", "same_as")),
        (f"()-[x]->() WHERE x.{layout.MARK} IS NOT NULL", ("wikidata", "roles", "evidence")),
    )
)
_FILES = ("nodes.csv", "edges.csv", "import.args", "finish.cypher", "README.txt")


def write_neo4j_csv(
    snapshot: Snapshot, path: Path, *, min_confidence: float = 0.0, quotes: bool = True
) -> None:
    """Writes the folder `path`."""
    projection = Projection(snapshot, min_confidence, quotes=quotes)
    node_kinds: dict[str, Kind] = {**projection.node_kinds, layout.MARK: "text"}
    edge_kinds: dict[str, Kind] = {**EDGE_KINDS, layout.MARK: "boolean"}
    nodes = (
        [node["id"], f"{ENTITY}{SEPARATOR}{label}", layout.marked_node(node, snapshot.graph_id)]
        for label, batch in projection.nodes(_BATCH)
        for node in batch
    )
    edges = (
        [relation, *row] for relation, batch in projection.edges(_BATCH) for row in layout.edge_rows(batch)
    )
    indexes = layout.index_script(snapshot.schema.types, projection.relations())
    with whole_folder(path, replaceable=_FILES) as folder:
        _write(folder / "nodes.csv", [":ID", ":LABEL"], node_kinds, nodes)
        _write(folder / "edges.csv", [":TYPE", ":START_ID", ":END_ID"], edge_kinds, edges)
        (folder / "import.args").write_text(_ARGUMENTS, encoding="utf-8")
        (folder / "finish.cypher").write_text(
            f"{_EMPTY_LISTS}{layout.UNIQUE_IDS};\n{indexes}", encoding="utf-8"
        )
        (folder / "README.txt").write_text(_README, encoding="utf-8")


def _write(path: Path, leading: list[str], kinds: Mapping[str, Kind], rows: Iterable[list[Any]]) -> None:
    """Each row is the leading columns' values and then the properties."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        stream.write(",".join([*leading, *(f"{key}:{_TYPES[kind]}" for key, kind in kinds.items())]) + "\n")
        for *values, properties in rows:
            stream.write(",".join(map(_cell, [*values, *map(properties.get, kinds)])) + "\n")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        value = SEPARATOR.join(item.replace(SEPARATOR, " ") for item in value)
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value).lower()
