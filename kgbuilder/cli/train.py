"""The command that trains an extractor."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from kgbuilder.cli.options import DEFAULT_GRAPH, ReportFormat, flag
from kgbuilder.cli.output import say, show, show_json


def train(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Labelled JSON Lines, DocRED or Tem-DocRED.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder of the new extractor.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="M",
            help="`encoder` or `generative`; for pairs `svm`, `bilstm-svm`, `pair-encoder` or `carme`.",
        ),
    ] = "encoder",
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="A pretrained model's name or folder. The encoder method also takes `en`, `zh` or an "
            "adapter's folder, and by default the bundled adapter of the data's language.",
        ),
    ] = None,
    task: Annotated[
        Literal["quadruples", "profile"] | None, typer.Option(help="What a generative model writes.")
    ] = None,
    schema: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML vocabulary.")] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="By default it follows the data.")] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="Train for this long at most.")] = None,
    rate: Annotated[float, typer.Option(metavar="X", help="Scales the learning rate.")] = 1.0,
    held_out: Annotated[float, typer.Option(metavar="SHARE", help="Of the records, for scores.")] = 0.15,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the split and the batches.")] = 0,
    skip_bad: Annotated[bool, flag("--skip-bad", "Train without the bad records.")] = False,
    overwrite: Annotated[bool, flag("--overwrite", "Replace the model or the run that DIR holds.")] = False,
    format: ReportFormat = "table",
    graph: Annotated[Path, typer.Option("--graph", "-g", hidden=True)] = DEFAULT_GRAPH,
) -> None:
    """Train an extractor on labelled texts, for `build --extractor DIR`.

    The data is checked first, and a part is held out for scores. After an interruption, the same command
    goes on from its last checkpoint.
    """
    from kgbuilder.train import train

    trained = train(
        data,
        out,
        method=method,
        base=base,
        schema=schema,
        steps=steps,
        minutes=minutes,
        rate=rate,
        held_out=held_out,
        seed=seed,
        skip_bad=skip_bad,
        overwrite=overwrite,
        progress=lambda point: say(str(point)),
        task=task,
    )
    scores = {name: round(score, 1) for name, score in trained.scores.items()}
    if format == "json":
        show_json({"trained_on": trained.trained_on, "held_out": trained.held_out, "scores": scores})
    else:
        for name, score in scores.items():
            show(f"Held-out {name}: {score}")
    options = ["--extractor", str(out), *(["--schema", str(schema)] if schema else [])]
    say(f"Wrote {out}. To use it: kgbuilder build DOCUMENTS {shlex.join(options)}")
