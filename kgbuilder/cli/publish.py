"""The commands that copy the graph elsewhere."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from kgbuilder.cli.options import DEFAULT_GRAPH, NEO4J_HELP, GraphDir, MinConfidence, flag
from kgbuilder.cli.output import say
from kgbuilder.cli.progress import Meter
from kgbuilder.errors import UsageError
from kgbuilder.graph import Graph


def export(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Where to write: - for standard output, a folder for neo4j-csv."),
    ],
    graph: GraphDir = DEFAULT_GRAPH,
    format: Annotated[
        str | None, typer.Option("--format", "-f", metavar="F", help="The format, if not the extension's.")
    ] = None,
    min_confidence: MinConfidence = 0.0,
    base_iri: Annotated[str | None, typer.Option(metavar="IRI", help="What RDF IRIs start with.")] = None,
    no_quotes: Annotated[bool, flag("--no-quotes", "Leave out the sources' sentences.")] = False,
    tem_docred_names: Annotated[
        bool, flag("--tem-docred-names", "Give quadruples the relation names of Tem-DocRED.")
    ] = False,
) -> None:
    """Write the graph to a file, whole or not at all.

    By extension: `.jsonl`, `.ttl`, `.nt`, `.nq`, `.jsonld`, `.cypher`.

    By `--format`: `quadruples`, `tem-docred`, `neo4j-csv`, `ontology` (OWL), `shapes` (SHACL).
    """
    options = {
        "min_confidence": min_confidence,
        "base_iri": base_iri,
        "quotes": not no_quotes,
        "tem_docred_names": tem_docred_names,
    }
    if file != Path("-"):
        Graph(graph).export(file, format, **options)
        say(f"Wrote {file}.")
    elif format == "neo4j-csv":
        raise UsageError("neo4j-csv is several files: name a folder")
    else:
        with tempfile.TemporaryDirectory() as folder:
            whole = Path(folder, "export.jsonl")
            Graph(graph).export(whole, format, **options)
            with whole.open("rb") as written:
                shutil.copyfileobj(written, sys.stdout.buffer)


def sync(
    neo4j: Annotated[str, typer.Option(metavar="URI", help=f"Such as bolt://localhost:7687. {NEO4J_HELP}")],
    graph: GraphDir = DEFAULT_GRAPH,
    min_confidence: MinConfidence = 0.0,
    full: Annotated[bool, flag("--full", "Compare every value, to undo edits by hand.")] = False,
    replace: Annotated[
        bool, flag("--replace", "Take over a database that holds another kgbuilder graph.")
    ] = False,
) -> None:
    """Bring Neo4j up to date, writing only the difference."""
    with Meter("Syncing") as meter:
        report = Graph(graph).sync(
            neo4j,
            min_confidence=min_confidence,
            full=full,
            replace=replace,
            progress=lambda done: meter.update("Syncing", f"{done:,} nodes and edges"),
        )
    say(str(report))
