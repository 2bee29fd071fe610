"""The options that several commands share."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

DEFAULT_GRAPH = Path("kg")

GraphDir = Annotated[
    Path, typer.Option("--graph", "-g", metavar="DIR", envvar="KGBUILDER_GRAPH", help="The graph's folder.")
]
Extractor = Annotated[
    str | None,
    typer.Option(
        metavar="E",
        help="`encoder` (the default: by language), `en`, `zh`, a trained folder, `local:MODEL`, or "
        "`openai:MODEL@URL`, which sends the texts to that server.",
        show_default=False,
    ),
]
MinConfidence = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Leave out the facts that are less sure than this.")
]
RowFormat = Annotated[Literal["table", "json", "csv"], typer.Option("--format", "-f", help="How to print.")]
ReportFormat = Annotated[Literal["table", "json"], typer.Option("--format", "-f", help="How to print.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="Any of its names, or its id.")]

NEO4J_HELP = "Credentials come from `NEO4J_USERNAME`, `NEO4J_PASSWORD` and `NEO4J_DATABASE`."


def _reading(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Reading")


TextField = Annotated[str | None, _reading("The key or column that holds the text.", "NAME")]
IdField = Annotated[str | None, _reading("The key or column that holds the id.", "NAME")]
DateField = Annotated[str | None, _reading("The key or column that holds the date.", "NAME")]
AboutFrom = Annotated[
    Literal["folder", "filename"] | None, _reading("What names the person whom a biography is about.")
]
Docred = Annotated[
    Literal["text", "entities", "facts"], _reading("How much to take from DocRED and Tem-DocRED files.")
]
InputFormat = Annotated[
    str | None, _reading("The format of standard input and of files with no known extension.", "EXT")
]
Encoding = Annotated[str | None, _reading("The encoding of text files, if detection errs.", "NAME")]


def flag(name: str, help: str) -> Any:
    return typer.Option(name, metavar="", help=help)


def command_line(graph: Path, *words: str) -> str:
    """A command for the user to paste."""
    return shlex.join(["kgbuilder", *words, *(["--graph", str(graph)] if graph != DEFAULT_GRAPH else [])])
