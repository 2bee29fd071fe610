"""Brings nodes up to date, leaving alone the labels, properties and links that users gave them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from kgbuilder.emit.databases.layout import CORE_KEYS, KEPT, MARK, STATE, create_nodes, mark, marked_node
from kgbuilder.emit.databases.properties import ENTITY, Properties, quoted
from kgbuilder.emit.databases.syncing.writer import Writer, in_batches
from kgbuilder.store import Snapshot

_READ = f"WHERE n.{MARK} IS NOT NULL RETURN elementId(n), labels(n), properties(n)"
_BY_ID = f"UNWIND $ids AS id MATCH (n:{ENTITY} {{id: id}}) {_READ}"
_THAT_NODE = "UNWIND $rows AS row MATCH (n) WHERE elementId(n) = row.element AND n.id = row.id"


class Held(NamedTuple):
    """A node as Neo4j has it."""

    element: str
    labels: list[str]
    properties: Properties

    @property
    def own_keys(self) -> set[str]:
        return {*CORE_KEYS, *self.properties[MARK].split()[1:]}

    @property
    def own_labels(self) -> set[str]:
        return {ENTITY, KEPT, self.properties.get("type", ENTITY)}.intersection(self.labels)

    @property
    def users_keys(self) -> set[str]:
        return self.properties.keys() - self.own_keys - {MARK, STATE}

    def changes_to(self, wanted: Properties, graph_id: str) -> Properties:
        """Null for a property that is to go. A key that a user set first stays the user's."""
        users_keys = self.users_keys
        ours = {key: value for key, value in wanted.items() if key not in users_keys}
        ours = {**dict.fromkeys(self.own_keys), **ours, MARK: mark(graph_id, ours)}
        return {key: value for key, value in ours.items() if self.properties.get(key) != value}


class Nodes:
    def __init__(self, writer: Writer, snapshot: Snapshot) -> None:
        self._writer = writer
        self._server = writer.server
        self._snapshot = snapshot
        self._kept = self._read(f"MATCH (n:{KEPT}) {_READ}")
        self.written = self.deleted = 0

    def write(self, label: str, nodes: list[Properties]) -> None:
        held = self._read(_BY_ID, ids=[node["id"] for node in nodes])
        new, wanted = [], []
        for node in nodes:
            if found := held.get(node["id"]) or self._kept.pop(node["id"], None):
                wanted.append((found, node))
            else:
                new.append(marked_node(node, self._snapshot.graph_id))
        self._writer.write(create_nodes(label), new)
        self.written += len(new) + self._update(wanted, {ENTITY, label})

    def all_ids(self) -> set[str]:
        listing = f"MATCH (n:{ENTITY}) WHERE n.{MARK} IS NOT NULL RETURN n.id"
        return {node_id for (node_id,) in self._server.stream(listing)}

    def retire(self, ids: Sequence[str]) -> list[str]:
        """Deletes these nodes, whose edges have gone. Gives the names of all that stay for a user's sake."""
        self._writer.wait()
        kept = self._retire(list(self._kept.values()))
        for batch in in_batches(ids):
            kept += self._retire(list(self._read(_BY_ID, ids=batch).values()))
        return sorted(kept)

    def _retire(self, nodes: list[Held]) -> list[str]:
        bare = [node for node in nodes if not node.users_keys and node.own_labels == set(node.labels)]
        deleted = set()
        if bare:
            delete = f"{_THAT_NODE} AND NOT EXISTS {{ (n)--() }} DELETE n RETURN row.element"
            deleted = {element for (element,) in self._server.run(delete, rows=list(map(_row, bare)))}
        self.deleted += len(deleted)
        kept = [(node, self._remains(node)) for node in nodes if node.element not in deleted]
        self._update(kept, {KEPT})
        return [str(remains["name"]) for _, remains in kept]

    def _remains(self, node: Held) -> Properties:
        remains = {"id": node.properties.get("id"), "name": node.properties.get("name")}
        if successor := self._snapshot.entity(str(remains["id"])):
            remains["merged_into"] = successor.id
        return remains

    def _update(self, nodes: list[tuple[Held, Properties]], labels: set[str]) -> int:
        by_old_labels = defaultdict(list)
        for held, wanted in nodes:
            changes = held.changes_to(wanted, self._snapshot.graph_id)
            if changes or held.own_labels != labels:
                by_old_labels[frozenset(held.own_labels - labels)].append({**_row(held), "changes": changes})
        for old, rows in by_old_labels.items():
            removal = "".join(f" REMOVE n:{quoted(label)}" for label in old)
            new = ":".join(map(quoted, sorted(labels)))
            self._writer.write(f"{_THAT_NODE} SET n += row.changes, n:{new}{removal}", rows)
        return sum(map(len, by_old_labels.values()))

    def _read(self, cypher: str, **parameters: Any) -> dict[str, Held]:
        nodes = (Held(*record) for record in self._server.run(cypher, **parameters))
        return {node.properties.get("id", ""): node for node in nodes}


def _row(node: Held) -> dict[str, Any]:
    return {"element": node.element, "id": node.properties.get("id")}
