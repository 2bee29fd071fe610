"""The commands, in the order in which `--help` lists them."""

from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from kgbuilder.cli import ask, build, correct, evaluate, label, publish, serve, status, train

app = typer.Typer(
    add_completion=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["--help", "-h"]},
    epilog="To begin: `kgbuilder build FOLDER`, then `kgbuilder query --list`.\n\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but some documents failed.",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kgbuilder {version('kgbuilder')}")
        raise typer.Exit


@app.callback()
def kgbuilder(
    version: Annotated[
        bool,
        typer.Option(
            "--version", metavar="", callback=_show_version, is_eager=True, help="Show the version."
        ),
    ] = False,
) -> None:
    """Turn documents into a graph of entities and dated, sourced facts."""


COMMANDS: dict[str, Sequence[Callable[..., None]]] = {
    "Build": (build.build, build.remove, status.status),
    "Ask": (ask.query, ask.person, ask.timeline),
    "Publish": (serve.serve, publish.export, publish.sync),
    "Correct": (
        correct.merge,
        correct.split,
        correct.reject,
        correct.amend,
        correct.link,
        correct.corrections,
        correct.undo,
    ),
    "Train and measure": (label.label, train.train, evaluate.evaluate),
}
for panel, commands in COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
