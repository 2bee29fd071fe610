"""The server under load, and how soon a posted document can be queried. It runs the bundled extractor.

    python -m benchmarks.service [--documents 81000 | --graph DIR] [--seconds 40]

Each client searches for the beginning of a name, then loads all that the explorer shows of the first hit.
Names are drawn by Zipf's law, so the entities with the most facts are asked for most. Meanwhile texts and
records are posted, a job as soon as the last is done. The graph given with --graph gains those documents.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import psutil

from benchmarks.corpus import aliases_of, name_of, records
from benchmarks.fusion import measure
from benchmarks.interfaces import SAMPLE
from benchmarks.memory import mebibytes
from benchmarks.ways import http
from kgbuilder import Graph

CLIENTS = 16
RANKS = 100_000
RECORDS_PER_JOB = 20  # and one text
SHORT_DOCUMENTS = 10
PARTS = {"profile": {}, "timeline": {"limit": 40}, "facts": {"limit": 25}, "mentions": {"limit": 10}}


class Client:
    """On the standard library: it shares the cores with the server, and httpx would take a good part."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def ask(self, path: str, body: object = None, *, label: str = "", **parameters: object) -> Any:
        started, address = time.perf_counter(), f"/api/{path}?{urlencode(parameters)}"
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, address, content, {"content-type": "application/json"})
        answer = self._connection.getresponse()
        data = answer.read()
        if answer.status >= 300:
            raise RuntimeError(f"{address}: {answer.status} {data.decode()}")
        self.seconds[label].append(time.perf_counter() - started)
        return json.loads(data)

    def ingest(self, documents: list[dict[str, Any]]) -> dict[str, Any]:
        job = self.ask("documents", documents)
        while not (job := self.ask(f"jobs/{job['id']}"))["finished"]:
            time.sleep(0.05)
        if job["state"] != "done" or job["failures"]:
            raise RuntimeError(job)
        return dict(job)


def read(port: int, seed: int, until: float, pause: float) -> dict[str, list[float]]:
    client, rng = Client(port), random.Random(seed)
    while time.sleep(rng.uniform(0, 2 * pause)) or time.monotonic() < until:
        kind, rank = rng.choice(["Person", "Person", "Organization", "Place"]), int(RANKS ** rng.random())
        name = rng.choice([name_of(kind, rank), *(aliases_of(rank) if kind == "Person" else ())])
        typed = name[: rng.randint(min(3, len(name)), len(name))]
        for hit in client.ask("search", label="search", q=typed, limit=8)["items"][:1]:
            started, entity = time.perf_counter(), f"entities/{hit['id']}"
            client.ask(entity, label="entity")
            for part, page in PARTS.items():
                if part != "profile" or hit["type"] == "Person":
                    client.ask(f"{entity}/{part}", label=part, **page)
            client.ask("duplicates", label="duplicates", entity=hit["id"], limit=2)
            client.seconds["all of a page, in turn"].append(time.perf_counter() - started)
    return client.seconds


def write(port: int, until: float) -> Counter[str]:
    client, done = Client(port), Counter[str]()
    texts = [file.read_text(encoding="utf-8") for file in sorted(SAMPLE.glob("*.txt"))]
    while time.monotonic() < until:
        new = time.time_ns() // 10**6  # so that nothing is found unchanged
        text = {"text": f"{texts[done['jobs'] % len(texts)]} This is note {new}."}
        job = client.ingest([text, *records(RECORDS_PER_JOB, new)])
        done.update(jobs=1, extracted=job["extracted"], imported=job["imported"])
    return done


def time_load(port: int, seconds: float, pause: float) -> None:
    """Any error ends the benchmark."""
    until, times = time.monotonic() + seconds, defaultdict(list)
    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        writing = threads.submit(write, port, until)
        for measured in threads.map(lambda seed: read(port, seed, until, pause), range(CLIENTS)):
            for label, own in measured.items():
                times[label] += own
    print(
        f"\n{CLIENTS} clients, {pause:g} s between pages; ingested in {seconds:g} s: {dict(writing.result())}"
    )
    print(f"{'':24}{'count':>8}{'median ms':>12}{'95% ms':>10}{'worst ms':>10}")
    for label, own in times.items():
        median, high = statistics.median(own), statistics.quantiles(own, n=20)[-1]
        print(f"{label:24}{len(own):8}{median * 1000:12.0f}{high * 1000:10.0f}{max(own) * 1000:10.0f}")


def time_short_documents(port: int) -> None:
    """From the post until a Cypher query returns the document's fact."""
    client, times = Client(port), []
    client.ask("query", {"cypher": "RETURN 1"})
    for number in range(SHORT_DOCUMENTS):
        person = name_of("Person", 3_000_000 + time.time_ns() % 10**6)
        text = (
            f"{person} was born in Warsaw in {1870 + number}, and later studied at the University of Paris."
        )
        question = {"cypher": "MATCH (:Person {name: $name})-[r]->() RETURN r.id", "params": {"name": person}}
        started = time.perf_counter()
        client.ingest([{"text": text}])
        if client.ask("query", question, label="query")["rows"]:
            times.append(time.perf_counter() - started)
    print(
        f"A short document is queryable after {statistics.median(times):.2f} s, at worst {max(times):.2f} s "
        f"(of {len(times)} in which a fact was found); "
        f"the query takes {statistics.median(client.seconds['query']):.2f} s of that"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=81_000, help="the default gives a million facts")
    parser.add_argument("--graph", type=Path, help="a graph of the generated corpus that is built already")
    parser.add_argument("--seconds", type=float, default=40, help="of each load")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        Graph(demo := Path(scratch, "demo")).build(SAMPLE)
        with http(demo) as server:
            print("The demo graph")
            time_short_documents(server.port)
        graph = options.graph or Path(scratch, "large")
        if not options.graph:
            measure(graph, options.documents, 0)
        with http(graph) as server:
            client = Client(server.port)
            print(f"\n{client.ask('status')['counts']['facts']:,} facts")
            client.ask("search")  # waits for the index
            time_short_documents(server.port)
            for pause in (0, 1):
                time_load(server.port, options.seconds, pause)
            # Only now: reading a process's memory map holds it up.
            held = sum(map(mebibytes, psutil.Process().children(recursive=True)))
            print(f"\nThe server's processes hold {held:,.0f} MiB")


if __name__ == "__main__":
    main()
