"""The graph as a script for cypher-shell."""

import datetime
from pathlib import Path
from typing import Any

from kgbuilder.emit.databases import layout
from kgbuilder.emit.databases.properties import ENTITY, Projection, quoted
from kgbuilder.emit.files.atomic import whole_file
from kgbuilder.store import Snapshot

_BATCH = 500
# Neo4j decodes \u escapes before it reads strings, so a quote or backslash must not be written as one.
_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in (*range(32), *range(127, 160), 0x2028, 0x2029)},
    **{
        ord(plain): escaped for plain, escaped in (("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r"))
    },
}


def write_cypher_script(
    snapshot: Snapshot, path: Path, *, min_confidence: float = 0.0, quotes: bool = True
) -> None:
    """Running the script again, as after an interruption, adds nothing twice."""
    projection = Projection(snapshot, min_confidence, quotes=quotes)
    with whole_file(path) as script:
        script.write(f"// Load into Neo4j 5 with: cypher-shell --file THIS_FILE\n{layout.UNIQUE_IDS};\n")
        script.write(layout.index_script(snapshot.schema.types, projection.relations()))
        for label, nodes in projection.nodes(_BATCH):
            rows = [layout.marked_node(node, snapshot.graph_id) for node in nodes]
            merge = f"MERGE (n:{ENTITY} {{id: row.id}}) SET n:{quoted(label)}, n += row"
            script.write(f"UNWIND {_table(rows)} AS row\n{merge};\n")
        for relation, edges in projection.edges(_BATCH):
            merge = f"MERGE (s)-[r:{quoted(relation)} {{id: row[2].id}}]->(o) SET r += row[2]"
            script.write(f"UNWIND {_table(layout.edge_rows(edges))} AS row\n{layout.MATCH_ENDS}\n{merge};\n")


def _table(rows: list[Any]) -> str:
    return "[\n" + ",\n".join(map(_literal, rows)) + "\n]"


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return f"'{value.translate(_ESCAPES)}'"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{quoted(key)}: {_literal(item)}' for key, item in value.items())}}}"
    if isinstance(value, datetime.date):
        return f"date('{value.isoformat()}')"
    return str(value).lower()
