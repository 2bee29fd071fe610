"""The command that scores an extractor."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kgbuilder.cli.build import SOME_FAILED
from kgbuilder.cli.options import DEFAULT_GRAPH, Extractor, ReportFormat
from kgbuilder.cli.output import counted, say, show, show_json, show_rows
from kgbuilder.cli.progress import BuildMeter


def evaluate(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="DocRED, Tem-DocRED or labelled JSON Lines.")],
    extractor: Extractor = None,
    given_entities: Annotated[
        bool, typer.Option("--given-entities", help="Hand the extractor the labelled entities.")
    ] = False,
    format: ReportFormat = "table",
    schema: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML vocabulary.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="As in build.")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="As in build.")] = "auto",
    graph: Annotated[Path, typer.Option("--graph", "-g", hidden=True)] = DEFAULT_GRAPH,
) -> None:
    """Score an extractor: precision, recall, F1 and Ign F1, overall and by relation.

    The texts are built into a temporary graph, so yours is not touched. Biographies (records with
    `about`) also get the weighted score of their 14-field profiles.
    """
    from kgbuilder.evaluation import evaluate

    with BuildMeter() as meter:
        evaluation = evaluate(
            data,
            extractor=extractor,
            given_entities=given_entities,
            progress=meter,
            schema=schema,
            workers=workers,
            device=device,
        )
    result = evaluation.to_json()
    if format == "json":
        show_json(result)
    else:
        columns = ("relation", "precision", "recall", "f1", "ign_f1", "found", "labelled")
        scores = {**result["relations"], "all": result}
        show_rows([{"relation": name, **figures} for name, figures in scores.items()], "table", columns)
        for weights, score in result.get("profiles", {}).get("weighted", {}).items():
            show(f"Profile score, {weights} weights: {score}")
    say(f"Scored {evaluation.measure} in {counted(evaluation.documents, 'document')}.")
    if evaluation.failures:
        say(f"{counted(len(evaluation.failures), 'document')} failed, and all their facts count as missed.")
        raise typer.Exit(SOME_FAILED)
