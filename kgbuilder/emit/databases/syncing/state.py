"""The note that a finished sync leaves in Neo4j, by which the next one knows what to send.

It is a property of one of the graph's nodes. So it is wiped and restored with the data, and adds no node
that the embedded database lacks. It is taken away before a sync writes, so an interrupted one leaves none.
"""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass

from kgbuilder.emit.databases.layout import KEPT, MARK, STATE
from kgbuilder.emit.databases.properties import ENTITY, VERSION, Projection, quoted
from kgbuilder.emit.databases.server import Server

_BEARER = f"MATCH (n:{ENTITY}) WHERE n.{STATE} IS NOT NULL"


@dataclass(frozen=True, slots=True)
class State:
    revision: str
    min_confidence: float
    version: int
    nodes: int
    edges: dict[str, int]  # by relation


def held_graph(server: Server) -> str | None:
    """The id of the kgbuilder graph that the database holds."""
    for label in (ENTITY, KEPT):
        for (mark,) in server.run(f"MATCH (n:{label}) WHERE n.{MARK} IS NOT NULL RETURN n.{MARK} LIMIT 1"):
            return str(mark).partition(" ")[0]
    return None


def trusted_state(server: Server, projection: Projection) -> State | None:
    """The last sync's note, unless the database, the graph's history or the settings have changed since."""
    notes = server.run(f"{_BEARER} RETURN n.{STATE}")
    try:
        ((note,),) = notes
        state = State(**json.loads(note))
    except (ValueError, TypeError):
        return None
    expected = _measure(server, state.revision, projection.min_confidence, state.edges)
    return state if state == expected and projection.snapshot.knows(state.revision) else None


def clear_state(server: Server) -> None:
    server.run(f"{_BEARER} REMOVE n.{STATE}")


def save_state(server: Server, projection: Projection) -> None:
    state = _measure(server, projection.snapshot.revision, projection.min_confidence, projection.relations())
    save = f"MATCH (n:{ENTITY}) WHERE n.{MARK} IS NOT NULL WITH n LIMIT 1 SET n.{STATE} = $note"
    server.run(save, note=json.dumps(asdict(state)))


def _measure(server: Server, revision: str, min_confidence: float, relations: Collection[str]) -> State:
    """Neo4j keeps these counts, so they cost the same at any size."""
    names = sorted(relations)
    patterns = [f"(x:{ENTITY})", *(f"()-[x:{quoted(name)}]->()" for name in names)]
    counting = " UNION ALL ".join(f"MATCH {pattern} RETURN count(x) AS n" for pattern in patterns)
    nodes, *edges = (count for (count,) in server.run(counting))
    return State(revision, min_confidence, VERSION, nodes, dict(zip(names, edges, strict=True)))
