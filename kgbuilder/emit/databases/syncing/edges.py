"""Brings edges up to date. Those without kgbuilder's mark are users', and are never read or changed."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from kgbuilder.emit.databases.layout import MARK, MATCH_ENDS, create_edges, edge_table
from kgbuilder.emit.databases.properties import CHANGING, Edge, quoted
from kgbuilder.emit.databases.syncing.writer import Writer, in_batches

_THAT_EDGE = "UNWIND $rows AS row MATCH ()-[r]->() WHERE elementId(r) = row.element AND r.id = row.id"


class Edges:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._server = writer.server
        self.written = self.deleted = 0

    def write(self, relation: str, edges: list[Edge]) -> None:
        missing = self._update(relation, edges)
        self._writer.write(create_edges(relation, MATCH_ENDS), **edge_table(missing))
        self.written += len(missing)

    def _update(self, relation: str, edges: list[Edge]) -> list[Edge]:
        """Mends the edges that Neo4j has, and gives those that it lacks."""
        missing = {edge.properties["id"]: edge for edge in edges}
        read = f"{_by_id(relation)} RETURN elementId(r), startNode(r).id, endNode(r).id, properties(r)"
        changed, strays = [], []
        for element, subject, target, held in self._server.run(read, ids=list(missing)):
            row = {"element": element, "id": held["id"]}
            wanted = missing.get(held["id"])
            if wanted is None or (subject, target) != (wanted.subject, wanted.object):
                strays.append(row)  # a second copy, or one that was moved
                continue
            del missing[held["id"]]
            values = {**dict.fromkeys(CHANGING), **wanted.properties}
            if changes := {key: value for key, value in values.items() if held.get(key) != value}:
                changed.append({**row, "changes": changes})
        self._writer.write(f"{_THAT_EDGE} SET r += row.changes", changed)
        self._writer.write(f"{_THAT_EDGE} DELETE r", strays)
        self.written += len(changed)
        self.deleted += len(strays)
        return list(missing.values())

    def all_ids(self) -> defaultdict[str, set[str]]:
        """By relation."""
        ids = defaultdict(set)
        listing = f"MATCH ()-[r]->() WHERE r.{MARK} IS NOT NULL RETURN type(r), r.id"
        for relation, edge_id in self._server.stream(listing):
            ids[relation].add(edge_id)
        return ids

    def delete(self, relations: Collection[str], ids: Sequence[str]) -> None:
        """Each id may be of any of the relations, or of none."""
        self._writer.wait()
        for relation in relations:
            for batch in in_batches(ids):
                self.deleted += self._server.run(f"{_by_id(relation)} DELETE r RETURN count(*)", ids=batch)[
                    0
                ][0]


def _by_id(relation: str) -> str:
    return f"UNWIND $ids AS id MATCH ()-[r:{quoted(relation)} {{id: id}}]->() WHERE r.{MARK} IS NOT NULL"
