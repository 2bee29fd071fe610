"""Writing Turtle, beside rdflib building and writing the same triples.

python -m benchmarks.rdf [--documents 81000]

rdflib holds every triple in memory, so it gets only the smaller graph. It is handed the triples ready made,
while our times include reading the store. Each measurement has a process of its own.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.corpus import MILLION, records
from kgbuilder import Graph

Result = TypeVar("Result")


def build(folder: Path, documents: int) -> int:
    graph = Graph(folder)
    if documents:
        graph.build(records(documents))
    with graph.snapshot() as snapshot:
        return snapshot.counts().facts


def export(folder: Path, target: Path) -> tuple[float, float]:
    started = time.process_time()
    Graph(folder).export(target)
    return time.process_time() - started, _peak_megabytes()


def write_with_rdflib(turtle: Path, target: Path) -> tuple[float, float]:
    import pyoxigraph
    import rdflib

    def plain(term: Any) -> str | tuple[str, str | None, str | None]:
        if isinstance(term, pyoxigraph.NamedNode):
            return term.value
        typed = not term.language and not term.datatype.value.endswith("#string")
        return term.value, term.language, term.datatype.value if typed else None

    parser = pyoxigraph.parse(path=turtle)
    triples = [(plain(s), plain(p), plain(o)) for s, p, o, _ in parser]
    started = time.process_time()
    graph = rdflib.Graph()
    for prefix, iri in parser.prefixes.items():
        graph.bind(prefix, iri, replace=True)
    for subject, predicate, value in triples:
        term = rdflib.URIRef(value) if isinstance(value, str) else rdflib.Literal(*value)
        graph.add((rdflib.URIRef(str(subject)), rdflib.URIRef(str(predicate)), term))
    graph.serialize(target, format="turtle")
    return time.process_time() - started, _peak_megabytes()


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _apart(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _show(writer: str, facts: int, seconds: float, megabytes: float) -> None:
    print(f"{writer:<18}{facts:>12,}{seconds:>10.1f}{facts / seconds:>12,.0f}{megabytes:>10.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the RDF exports beside rdflib.")
    parser.add_argument("--documents", type=int, default=MILLION, help="of 20 statements each")
    parser.add_argument("--peer-documents", type=int, default=2500, help="size of the graph that both write")
    parser.add_argument("--formats", nargs="+", default=["ttl"], help="for the larger graph")
    parser.add_argument("--graph", type=Path, help="the larger graph, if it is built already")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large, turtle = (Path(scratch, name) for name in ("small", "large", "small.ttl"))
        print(f"{'writer':<18}{'facts':>12}{'CPU s':>10}{'facts/s':>12}{'peak MB':>10}")
        facts = _apart(build, small, arguments.peer_documents)
        ours = _apart(export, small, turtle)
        _show("kgbuilder ttl", facts, *ours)
        theirs = _apart(write_with_rdflib, turtle, Path(scratch, "rdflib.ttl"))
        _show("rdflib ttl", facts, *theirs)
        large = arguments.graph or large
        facts = _apart(build, large, 0 if arguments.graph else arguments.documents)
        for extension in arguments.formats:
            target = Path(scratch, f"large.{extension}")
            _show(f"kgbuilder {extension}", facts, *_apart(export, large, target))
            target.unlink()
        print(f"On the same graph, Turtle is written {theirs[0] / ours[0]:.1f} times as fast as by rdflib.")


if __name__ == "__main__":
    main()
