"""The command that makes training data."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from kgbuilder.cli import options
from kgbuilder.cli.build import SOME_FAILED
from kgbuilder.cli.options import DEFAULT_GRAPH, Extractor, ReportFormat, flag
from kgbuilder.cli.output import counted, say, show_json
from kgbuilder.cli.progress import FAILURES_SHOWN, Meter

if TYPE_CHECKING:
    from kgbuilder.label import LabelReport


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


def label(
    data: Annotated[
        list[str], typer.Argument(metavar="DATA...", help="A DocRED file, or any documents that build reads.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The file to write, or -.")],
    extractor: Extractor = None,
    judge: Annotated[
        list[str] | None,
        _option(
            "Twice, to date the DocRED facts that no pattern dates: `nli:MODEL`, `local:MODEL`, or "
            "`openai:MODEL@URL`, which sends the texts to that server.",
            "MODEL",
        ),
    ] = None,
    thresholds: Annotated[
        tuple[float, float], typer.Option(metavar="P P", help="The least score that each judge accepts.")
    ] = (0.8, 0.9),
    sample: Annotated[int | None, _option("Take a stratified sample of this many records.", "N")] = None,
    by: Annotated[
        list[str] | None,
        _option("Its strata: a field, or `relation`, `length`, `folder` or `language`. May repeat.", "FIELD"),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the sample.")] = 0,
    alpaca: Annotated[
        Literal["quadruples", "profile"] | None, _option("Write this task's prompts, for LLaMA-Factory.")
    ] = None,
    schema: Annotated[Path | None, _option("A TOML vocabulary.", "FILE")] = None,
    overwrite: Annotated[bool, flag("--overwrite", "Replace FILE if it exists.")] = False,
    workers: Annotated[int | None, _option("As in build.", "N")] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], typer.Option(help="As in build.")] = "auto",
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    date_field: options.DateField = None,
    about_from: options.AboutFrom = None,
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
    format: ReportFormat = "table",
    graph: Annotated[Path, typer.Option("--graph", "-g", hidden=True)] = DEFAULT_GRAPH,
) -> None:
    """Make training data: draft the labels of plain texts, or give DocRED's facts their times.

    Drafts are JSON Lines, to be corrected and given to `train`. A DocRED file becomes a Tem-DocRED one.
    Records that already have their labels stay as they are, so they can be sampled or written as Alpaca.

    Example: `kgbuilder label biographies/ --sample 100 --out drafts.jsonl`
    """
    from kgbuilder.label import label

    with Meter("Reading") as meter:
        report = label(
            data,
            out,
            extractor=extractor,
            judges=judge or (),
            thresholds=thresholds,
            sample=sample,
            by=by or (),
            seed=seed,
            alpaca=alpaca,
            schema=schema,
            overwrite=overwrite,
            workers=workers,
            device=device,
            progress=lambda stage, done, total: meter.update(stage, f"{done:,} of {total:,}", done / total),
            text_field=text_field,
            id_field=id_field,
            date_field=date_field,
            about_from=about_from,
            input_format=input_format,
            encoding=encoding,
        )
    _summarize(report, has_judges=bool(judge))
    say(f"Wrote {counted(report.records, 'record')} to {out}.")
    if format == "json":
        show_json(asdict(report) | {"dropped": dict(report.dropped)})
    if report.failures:
        say(f"{counted(len(report.failures), 'document')} failed; with --overwrite the command tries again.")
        raise typer.Exit(SOME_FAILED)


def _summarize(report: "LabelReport", *, has_judges: bool) -> None:
    for failure in report.failures[:FAILURES_SHOWN]:
        say(f"failed: {failure.id}: {failure.reason}")
    if report.drafted:
        facts, documents = counted(report.drafted_facts, "fact"), counted(report.drafted, "document")
        say(f"Drafted {facts} in {documents}. Correct them, and add what is missing, before training.")
    if report.by_patterns or report.remaining:
        say(f"The patterns gave {counted(report.by_patterns, 'quadruple')}.")
        rest = counted(report.remaining, "remaining fact")
        if has_judges:
            say(f"The judges gave {report.by_judges:,} more, from {rest}.")
        elif report.remaining:
            say(f"Two judges could be asked about {rest}: see --judge.")
    for reason, number in report.dropped.most_common():
        say(f"Dropped {number:,}: {reason}.")
    if report.undated_documents:
        say(f"Left out {counted(report.undated_documents, 'document')} with no dated fact.")
