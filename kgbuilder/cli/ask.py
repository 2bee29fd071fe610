"""The commands that read the graph."""

import sys
from typing import Annotated, Literal

import typer

from kgbuilder.cli.options import (
    DEFAULT_GRAPH,
    NEO4J_HELP,
    GraphDir,
    MinConfidence,
    Name,
    RowFormat,
    command_line,
    flag,
)
from kgbuilder.cli.output import say, show, show_json, show_rows
from kgbuilder.emit.databases import list_queries, parse_parameters
from kgbuilder.errors import UsageError
from kgbuilder.graph import Graph


def query(
    cypher: Annotated[
        str | None,
        typer.Argument(
            metavar="CYPHER-or-NAME", help="Cypher, a library query's name, or - for standard input."
        ),
    ] = None,
    graph: GraphDir = DEFAULT_GRAPH,
    param: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="K=V", help="A parameter; may be repeated.")
    ] = None,
    format: RowFormat = "table",
    min_confidence: MinConfidence = 0.0,
    neo4j: Annotated[
        str | None, typer.Option(metavar="URI", help=f"Ask Neo4j, not the embedded database. {NEO4J_HELP}")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Give up after this.")
    ] = None,
    library: Annotated[bool, flag("--list", "List the library's queries.")] = False,
) -> None:
    """Run read-only Cypher, or a query from the library.

    Example: `kgbuilder query "MATCH (p:Person)-[r:WORKED_FOR]->(o) RETURN p.name, o.name, r.time"`
    """
    if library and format == "table":
        for row in list_queries():
            show(f"{row['name']} {row['parameters']}".strip())
            show(f"    {row['summary']}")
        say(f"To run one: `{command_line(graph, 'query', 'as-of', '--param', 'date=1910')}`")
        return
    if library:
        rows = list_queries()
    elif cypher is None:
        raise UsageError("give a Cypher query, or the name of one that `kgbuilder query --list` shows")
    else:
        rows = Graph(graph).query(
            sys.stdin.read() if cypher == "-" else cypher,
            parse_parameters(param or []),
            min_confidence=min_confidence,
            neo4j=neo4j,
            timeout=timeout,
        )
    show_rows(rows, format, rows.columns)
    if not rows and format == "table":
        say("No rows.")


def person(
    name: Name,
    graph: GraphDir = DEFAULT_GRAPH,
    format: RowFormat = "table",
    keys: Annotated[Literal["en", "zh"], typer.Option(help="The language of the fields' names.")] = "en",
    min_confidence: MinConfidence = 0.0,
) -> None:
    """Show a person's 14-field profile, each value with its source."""
    profile = Graph(graph).person(name, min_confidence=min_confidence)
    if format == "json":
        show_json(profile.to_json(keys))
    else:
        show_rows(profile.rows(keys), format)


def timeline(
    name: Name,
    graph: GraphDir = DEFAULT_GRAPH,
    format: RowFormat = "table",
    min_confidence: MinConfidence = 0.0,
) -> None:
    """Show an entity's dated facts in order."""
    rows = Graph(graph).timeline(name, min_confidence=min_confidence)
    show_rows(rows, format)
    if not rows:
        say(f"No fact about {name} has a time.")
