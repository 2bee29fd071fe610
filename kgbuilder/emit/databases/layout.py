"""How a graph stands in Neo4j: the mark on what kgbuilder wrote, the statements that write it, its indexes.

The sync and both exports share these, so that a sync can take over a database that an export filled.
"""

from collections.abc import Callable, Iterable
from typing import Any

from kgbuilder.emit.databases.properties import CHANGING, EDGE_KINDS, ENTITY, Edge, Properties, quoted

# On an edge it is true. On a node it is the graph's id and the keys of the properties that were written.
MARK = "_kgbuilder"
STATE = "_kgbuilder_sync"
KEPT = "RemovedEntity"  # the label of a node that left the graph, and stays for the sake of a user's data
CORE_KEYS = frozenset(("id", "type", "name", "aliases", "same_as"))  # every node has them: not in the mark

ID_INDEX = "kgbuilder_id"
UNIQUE_IDS = f"CREATE CONSTRAINT {ID_INDEX} IF NOT EXISTS FOR (n:{ENTITY}) REQUIRE n.id IS UNIQUE"
MATCH_ENDS = f"MATCH (s:{ENTITY} {{id: row[0]}}) MATCH (o:{ENTITY} {{id: row[1]}})"
MATCH_ELEMENTS = "MATCH (s) WHERE elementId(s) = row[0] MATCH (o) WHERE elementId(o) = row[1]"
_OWN_KEYS = ("id", *(key for key in CHANGING if key not in ("conflict", "support", "wikidata", "roles")))
_COMMON_KEYS = tuple(key for key in EDGE_KINDS if key not in _OWN_KEYS)


def mark(graph_id: str, keys: Iterable[str]) -> str:
    return " ".join([graph_id, *sorted(set(keys) - CORE_KEYS)])


def marked_node(node: Properties, graph_id: str) -> Properties:
    return {**node, MARK: mark(graph_id, node)}


def create_nodes(label: str) -> str:
    return f"UNWIND $rows AS row CREATE (n:{ENTITY}:{quoted(label)}) SET n = row"


def edge_rows(edges: Iterable[Edge]) -> list[list[Any]]:
    return [[subject, target, {**properties, MARK: True}] for subject, target, properties in edges]


def create_edges(relation: str, match_ends: str) -> str:
    """For `edge_table`."""
    values = ", ".join(f"{key}: row[{index}]" for index, key in enumerate(_OWN_KEYS, start=3))
    values += "".join(f", {key}: kind[{index}]" for index, key in enumerate(_COMMON_KEYS))
    return (
        f"UNWIND $rows AS row {match_ends} WITH s, o, row, $kinds[row[2]] AS kind"
        f" CREATE (s)-[:{quoted(relation)} {{{values}, {MARK}: true}}]->(o)"
    )


def edge_table(edges: Iterable[Edge], key_of: Callable[[str], str] = str) -> dict[str, list[Any]]:
    """Lists are quicker to send and to read than maps, and what many edges have in common is sent once."""
    rows: list[list[Any]] = []
    kinds: list[list[Any]] = []
    numbers: dict[tuple[Any, ...], int] = {}
    for subject, target, edge in edges:
        kind = (
            edge.get("time"),
            edge.get("conflict"),
            edge["support"],
            *edge["wikidata"],
            None,
            *edge["roles"],
        )
        if kind not in numbers:
            numbers[kind] = len(kinds)
            kinds.append([*map(edge.get, _COMMON_KEYS)])
        rows.append([key_of(subject), key_of(target), numbers[kind], *map(edge.get, _OWN_KEYS)])
    return {"rows": rows, "kinds": kinds}


def indexes(labels: Iterable[str], relations: Iterable[str]) -> dict[str, str]:
    """The statement that makes each index, by its name."""
    targets = {
        "kgbuilder_name": f"(n:{ENTITY}) ON (n.name)",
        "kgbuilder_sync": f"(n:{ENTITY}) ON (n.{STATE})",
        **{f"kgbuilder_name_{label}": f"(n:{quoted(label)}) ON (n.name)" for label in sorted(labels)},
    }
    for relation in sorted(relations):
        targets[f"kgbuilder_id_{relation}"] = f"()-[r:{quoted(relation)}]-() ON (r.id)"
        targets[f"kgbuilder_time_{relation}"] = f"()-[r:{quoted(relation)}]-() ON (r.year_from)"
    statements = {name: f"CREATE INDEX {quoted(name)} IF NOT EXISTS FOR {on}" for name, on in targets.items()}
    statements["kgbuilder_names"] = (
        f"CREATE FULLTEXT INDEX kgbuilder_names IF NOT EXISTS FOR (n:{ENTITY}) ON EACH [n.name, n.aliases]"
    )
    return statements


def index_script(labels: Iterable[str], relations: Iterable[str]) -> str:
    return "".join(f"{statement};\n" for statement in indexes(labels, relations).values())
