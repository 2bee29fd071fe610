"""The same verbs through each way in: the command line, Python and HTTP."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, Protocol

import httpx

from kgbuilder import Graph
from kgbuilder.emit.databases import library

KGBUILDER = (sys.executable, "-m", "kgbuilder")


class Way(Protocol):
    def build(self, path: Path) -> None: ...
    def status(self) -> None: ...
    def person(self, name: str) -> None: ...
    def timeline(self, name: str) -> None: ...
    def query(self, cypher: str, params: Mapping[str, str]) -> None: ...
    def export(self, path: Path) -> None: ...
    def merge(self, one: str, other: str) -> None: ...
    def remove(self, document: str) -> None: ...
    def sync(self, uri: str) -> None: ...


class CommandLine:
    def __init__(self, graph: Path) -> None:
        self._graph = graph

    def _run(self, *arguments: object) -> None:
        command = [*KGBUILDER, *map(str, arguments), "--graph", str(self._graph)]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)

    def __getattr__(self, verb: str) -> Any:
        return lambda *arguments: self._run(verb, *arguments)

    def query(self, cypher: str, params: Mapping[str, str]) -> None:
        self._run("query", cypher, *(f"--param={name}={value}" for name, value in params.items()))

    def sync(self, uri: str) -> None:
        self._run("sync", "--neo4j", uri)


def _call(graph: Path, verb: str, *arguments: object) -> None:
    result = getattr(Graph(graph), verb)(*arguments)
    if verb == "build" and result.failures:
        raise RuntimeError(result.failures)


class Python:
    """One program that stays up, as a notebook does."""

    def __init__(self, graph: Path, program: ProcessPoolExecutor) -> None:
        self._graph, self._program = graph, program

    def __getattr__(self, verb: str) -> Any:
        return lambda *arguments: self._program.submit(_call, self._graph, verb, *arguments).result()


class Http:
    def __init__(self, client: httpx.Client) -> None:
        self._client = client
        self.port = client.base_url.port or 80

    def _ask(self, method: str, path: str, **options: Any) -> Any:
        return self._client.request(method, path, **options).raise_for_status().json()

    def _id_of(self, name: str) -> str:
        return str(self._ask("GET", "search", params={"q": name, "limit": 1})["items"][0]["id"])

    def wait_until_ready(self) -> None:
        while self._ask("GET", "health")["extractor"] == "loading":
            time.sleep(0.1)

    def build(self, path: Path) -> None:
        job = self._ask("POST", "documents", files={"files": (path.name, path.read_bytes())})
        while not (job := self._ask("GET", f"jobs/{job['id']}"))["finished"]:
            time.sleep(0.05)
        if job["state"] != "done" or job["failures"]:
            raise RuntimeError(job)

    def status(self) -> None:
        self._ask("GET", "status")

    def person(self, name: str) -> None:
        self._ask("GET", f"entities/{self._id_of(name)}/profile")

    def timeline(self, name: str) -> None:
        self._ask("GET", f"entities/{self._id_of(name)}/timeline")

    def query(self, cypher: str, params: Mapping[str, str]) -> None:
        self._ask(
            "POST", "query", json={"name" if cypher in library() else "cypher": cypher, "params": params}
        )

    def export(self, path: Path) -> None:
        download = self._client.stream("GET", "export", params={"format": path.suffix[1:]})
        with download as answer, path.open("wb") as file:
            file.writelines(answer.raise_for_status().iter_bytes())

    def merge(self, one: str, other: str) -> None:
        self._ask("POST", "corrections/merge", json={"entities": [self._id_of(one), self._id_of(other)]})

    def remove(self, document: str) -> None:
        self._ask("DELETE", "documents", params={"id": document})

    def sync(self, uri: str) -> None:
        raise NotImplementedError("the server syncs by itself")


@contextmanager
def command_line(graph: Path) -> Iterator[Way]:
    yield CommandLine(graph)


@contextmanager
def python(graph: Path) -> Iterator[Way]:
    with ProcessPoolExecutor(1, get_context("spawn")) as program:
        program.submit(_call, graph, "__repr__").result()
        yield Python(graph, program)


@contextmanager
def http(graph: Path) -> Iterator[Http]:
    command = [*KGBUILDER, "serve", "--port", "0", "--graph", str(graph)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            address = re.search(r"http://[\d.:]+", greeting := server.stderr.readline())
            if not address:
                raise RuntimeError(greeting)
            with httpx.Client(base_url=f"{address[0]}/api/", timeout=None, trust_env=False) as client:
                way = Http(client)
                way.wait_until_ready()
                yield way
        finally:
            server.terminate()
            server.communicate()


WAYS = {"command": command_line, "Python": python, "HTTP": http}
