"""The command that scores an extractor."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kgbuilder.cli.build import SOME_FAILED
from kgbuilder.cli.options import DEFAULT_GRAPH, Extractor, ReportFormat
from kgbuilder.cli.output import counted, say, show, show_json, show_rows
from kgbuilder.cli.progress import BuildMeter, Meter
from kgbuilder.errors import UsageError


def evaluate(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="DocRED, Tem-DocRED, labelled JSON Lines, or pairs.")
    ],
    extractor: Extractor = None,
    given_entities: Annotated[
        bool, typer.Option("--given-entities", help="Hand the extractor the labelled entities.")
    ] = False,
    format: ReportFormat = "table",
    schema: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML vocabulary.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="As in build.")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="As in build.")] = "auto",
    confusion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a pair classifier's confusion matrix.")
    ] = None,
    sparql: Annotated[
        str | None, typer.Option(metavar="URL", help="For a pair classifier that reads Wikidata facts.")
    ] = None,
    graph: Annotated[Path, typer.Option("--graph", "-g", hidden=True)] = DEFAULT_GRAPH,
) -> None:
    """Score an extractor: precision, recall, F1 and Ign F1, overall and by relation.

    The texts are built into a temporary graph, so yours is not touched. Biographies (records with
    `about`) also get the weighted score of their 14-field profiles. A pair classifier is scored on the
    marked pairs: accuracy, micro F1 and macro F1.
    """
    from kgbuilder.evaluation import evaluate, evaluate_pairs
    from kgbuilder.extract.pairs.settings import holds_classifier

    if extractor and holds_classifier(Path(extractor)):
        if confusion:
            from kgbuilder.evaluate.pairs_chart import check_chart_file, draw_confusion

            check_chart_file(confusion)
        with Meter("Starting") as bar:

            def progress(done: int, total: int) -> None:
                bar.update("Labelling", f"{done:,} of {counted(total, 'pair')}", done / total)

            result = evaluate_pairs(
                data, extractor, sparql=sparql, device=device, progress=progress
            ).to_json()
        _show_pairs(result, format)
        if confusion:
            draw_confusion(result["confusion"], confusion)
        return
    if confusion or sparql:
        raise UsageError("--confusion and --sparql need the folder of a pair classifier as --extractor")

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


def _show_pairs(result: dict[str, Any], format: str) -> None:
    if format == "json":
        show_json(result)
    else:
        rows = [{"relation": name, **figures} for name, figures in result["relations"].items()]
        show_rows(rows, "table", ("relation", "precision", "recall", "f1", "found", "labelled"))
        summary = "accuracy {accuracy}, micro F1 {micro_f1}, macro F1 {macro_f1}"
        show(f'With direction, and "no relation" left out of F1: {summary.format_map(result)}')
        show(f"Without direction, and over all classes: {summary.format_map(result['undirected'])}")
    say(f"Scored {counted(result['pairs'], 'pair')}.")
