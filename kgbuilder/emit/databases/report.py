"""What a sync did."""

from dataclasses import dataclass

_NAMES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class SyncReport:
    nodes_written: int = 0
    edges_written: int = 0
    nodes_deleted: int = 0
    edges_deleted: int = 0
    kept: tuple[
        str, ...
    ] = ()  # names of the nodes that left the graph, and stay because a user added to them

    def __str__(self) -> str:
        changes = [
            f"{verb} {_counted(nodes, 'node')} and {_counted(edges, 'edge')}"
            for verb, nodes, edges in (
                ("wrote", self.nodes_written, self.edges_written),
                ("deleted", self.nodes_deleted, self.edges_deleted),
            )
            if nodes or edges
        ]
        line = f"Neo4j is up to date: {', '.join(changes) or 'nothing to write'}"
        if self.kept:
            names = ", ".join(map(repr, self.kept[:_NAMES_SHOWN])) + ", …" * (len(self.kept) > _NAMES_SHOWN)
            line += f"; kept {_counted(len(self.kept), 'node')} with your own links or properties"
            line += f" as :RemovedEntity ({names})"
        return line


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
