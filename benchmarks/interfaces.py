"""Times each verb through the command line, Python and HTTP, on a small graph and on a large one.

python -m benchmarks.interfaces [--documents 200 20000] [--texts PATH] [--neo4j]
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from benchmarks.corpus import name_of, record, write_corpus
from benchmarks.memory import peak_of_children
from benchmarks.ways import WAYS, Way
from kgbuilder.read import read_documents
from kgbuilder.records import Document
from tests.neo4j_server import running_server

SAMPLE = Path(__file__).parent.parent / "ingest/sample"
SEED = 7  # of no corpus that anything was tuned on
TEXTS = 12
CYPHER = "MATCH (p:Person {name: $name})-[r]->(o) RETURN type(r), o.name, r.time ORDER BY r.year_from"

Step = tuple[str, Callable[[Way], None]]


def steps(folder: Path, documents: int, texts: Path, neo4j: str | None) -> Iterator[Step]:
    """In the order of a user's day. Each way in takes them on a graph of its own."""
    facts = write_corpus(folder / "facts.jsonl", documents, seed=SEED)
    more = write_corpus(folder / "more.jsonl", 100, start=documents, seed=SEED)
    prose = folder / "texts.jsonl"
    read = islice((item for item in read_documents(texts) if isinstance(item, Document)), TEXTS)
    prose.write_text("".join(f"{json.dumps({'id': each.id, 'text': each.text})}\n" for each in read))
    one, other = name_of("Person", 1), name_of("Person", 2)

    yield "import the facts", lambda way: way.build(facts)
    yield "import them again", lambda way: way.build(facts)
    yield f"extract {TEXTS} texts", lambda way: way.build(prose)
    yield "status", lambda way: way.status()
    yield "profile of a hub", lambda way: way.person(one)
    yield "timeline of a hub", lambda way: way.timeline(one)
    yield "first query", lambda way: way.query(CYPHER, {"name": one})
    yield "next query", lambda way: way.query(CYPHER, {"name": other})
    yield "the query `changes`", lambda way: way.query("changes", {"from": "1914", "to": "1914"})
    if neo4j:
        yield "first sync", lambda way: way.sync(neo4j)
    yield "import 100 more", lambda way: way.build(more)
    yield "query after that", lambda way: way.query(CYPHER, {"name": one})
    if neo4j:
        yield "sync after that", lambda way: way.sync(neo4j)
    yield "export JSON Lines", lambda way: way.export(folder / "graph.jsonl")
    yield "export Turtle", lambda way: way.export(folder / "graph.ttl")
    yield "merge two hubs", lambda way: way.merge(name_of("Organization", 1), name_of("Organization", 2))
    yield "remove a document", lambda way: way.remove(record(0, SEED)["id"])


def timed(way: Way, day: list[Step]) -> dict[str, str]:
    cells = dict.fromkeys((name for name, _ in day), "")
    with peak_of_children() as peak:
        for name, step in day:
            with suppress(NotImplementedError):
                started = time.perf_counter()
                step(way)
                cells[name] = f"{time.perf_counter() - started:.2f}"
    return cells | {"peak MiB": f"{peak.mebibytes:,.0f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, nargs="+", default=[200, 20_000], help="of 20 statements")
    parser.add_argument("--texts", type=Path, default=SAMPLE, help="to extract")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--neo4j", action="store_true", help="also sync, to a server of its own")
    options = parser.parse_args()

    columns = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(running_server(folder / "neo4j", heap="2g")) if options.neo4j else None
        os.environ.update(server.environment if server else {})
        for documents in options.documents:
            day = list(steps(folder, documents, options.texts, server and server.uri))
            for name in options.ways:
                with WAYS[name](folder / f"{name}-{documents}") as way:
                    columns[f"{name}, {documents:,}"] = timed(way, day)
                if server:
                    server.wipe()

    print("| seconds |", " | ".join(columns), "|")
    print("|---" * (1 + len(columns)) + "|")
    for step in next(iter(columns.values())):
        print(f"| {step} |", " | ".join(column[step] for column in columns.values()), "|")


if __name__ == "__main__":
    main()
