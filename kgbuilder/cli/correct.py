"""The commands that correct the graph. Corrections are kept beside it, and survive every rebuild."""

from pathlib import Path
from typing import Annotated

import typer

from kgbuilder.cli.options import DEFAULT_GRAPH, GraphDir, Name, RowFormat, command_line
from kgbuilder.cli.output import counted, say, show_rows
from kgbuilder.cli.status import correction_row
from kgbuilder.graph import Graph
from kgbuilder.store import Correction

Note = Annotated[str, typer.Option(metavar="TEXT", help="Why; kept with the correction.", show_default=False)]
Documents = Annotated[
    list[str] | None,
    typer.Option("--document", "-d", metavar="ID", help="As this document knows it; may be repeated."),
]
Subject = Annotated[str, typer.Argument(metavar="SUBJECT", help="An entity's name or id, or a fact's id.")]
Relation = Annotated[str | None, typer.Argument(metavar="RELATION", help="Such as WORKED_FOR.")]
Object = Annotated[str | None, typer.Argument(metavar="OBJECT", help="The other entity, or the value.")]
Time = Annotated[str | None, typer.Option(metavar="WHEN", help="Only the fact with this time.")]


def merge(
    names: Annotated[list[str], typer.Argument(metavar="NAME", help="Names or ids.")],
    graph: GraphDir = DEFAULT_GRAPH,
    documents: Documents = None,
    note: Note = "",
) -> None:
    """Make one entity of several.

    Example: `kgbuilder merge "Mark Twain" "Samuel Clemens" --note "pen name"`
    """
    _confirm(graph, Graph(graph).merge(names, documents=documents or (), note=note))


def split(name: Name, graph: GraphDir = DEFAULT_GRAPH, documents: Documents = None, note: Note = "") -> None:
    """Undo a wrong merge: set a name, or some documents' entity, apart.

    Example: `kgbuilder split "Jon Arvel" --document hockey.txt`
    """
    _confirm(graph, Graph(graph).split(name, documents=documents or (), note=note))


def reject(
    subject: Subject,
    relation: Relation = None,
    object: Object = None,
    graph: GraphDir = DEFAULT_GRAPH,
    time: Time = None,
    documents: Documents = None,
    note: Note = "",
) -> None:
    """Drop a wrong fact, or with a name alone, an entity.

    Example: `kgbuilder reject "Mira Talven" WORKED_FOR Orbix`
    """
    _confirm(
        graph, Graph(graph).reject(subject, relation, object, time=time, documents=documents or (), note=note)
    )


def amend(
    subject: Subject,
    relation: Relation = None,
    object: Object = None,
    graph: GraphDir = DEFAULT_GRAPH,
    new_value: Annotated[str | None, typer.Option(metavar="TEXT", help="The fact's right value.")] = None,
    new_time: Annotated[str | None, typer.Option(metavar="WHEN", help="The fact's right time.")] = None,
    new_name: Annotated[str | None, typer.Option(metavar="NAME", help="The entity's right name.")] = None,
    new_type: Annotated[str | None, typer.Option(metavar="TYPE", help="The entity's right type.")] = None,
    time: Time = None,
    documents: Documents = None,
    note: Note = "",
) -> None:
    """Change a fact's value or time, or an entity's name or type.

    Example: `kgbuilder amend "Mira Talven" WORKED_FOR Orbix --new-time 1991/1999`
    """
    correction = Graph(graph).amend(
        subject,
        relation,
        object,
        time=time,
        documents=documents or (),
        new_value=new_value,
        new_time=new_time,
        new_name=new_name,
        new_type=new_type,
        note=note,
    )
    _confirm(graph, correction)


def link(
    file: Annotated[Path, typer.Argument(metavar="FILE.csv", help="An authority list: IRI, names, dates.")],
    graph: GraphDir = DEFAULT_GRAPH,
    format: RowFormat = "table",
    note: Note = "",
) -> None:
    """Tie entities to the IRIs of an authority list. Doubtful matches are only listed."""
    report = Graph(graph).link(file, note=note)
    matches = {"linked": report.linked, "review": report.doubtful}
    show_rows(
        [{"result": result, **match._asdict()} for result in matches for match in matches[result]], format
    )
    say(f"{len(report.linked):,} linked, {len(report.doubtful):,} to review, {report.unmatched:,} unmatched.")


def corrections(graph: GraphDir = DEFAULT_GRAPH, format: RowFormat = "table") -> None:
    """List the corrections, and whether each still applies."""
    rows = [{**correction_row(made), "applies": applies} for made, applies in Graph(graph).corrections()]
    show_rows(rows, format)
    say(f"{counted(len(rows), 'correction')}.")


def undo(
    correction: Annotated[str, typer.Argument(metavar="ID", help="As `kgbuilder corrections` lists it.")],
    graph: GraphDir = DEFAULT_GRAPH,
) -> None:
    """Take a correction back."""
    say(f"Undone: {Graph(graph).undo(correction).describe()}.")


def _confirm(graph: Path, correction: Correction) -> None:
    say(f"Done: {correction.describe()}. `{command_line(graph, 'undo', correction.id)}` takes it back.")
