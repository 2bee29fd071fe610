"""The commands that add and remove documents."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kgbuilder.cli import options
from kgbuilder.cli.options import DEFAULT_GRAPH, NEO4J_HELP, Extractor, GraphDir, command_line, flag
from kgbuilder.cli.output import counted, say
from kgbuilder.cli.progress import FAILURES_SHOWN, BuildMeter
from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import CUT_OFF
from kgbuilder.graph import Graph
from kgbuilder.report import BuildReport

SOME_FAILED = 3


def _running(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Running")


def build(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH", help="Files, folders, globs, or - for standard input."),
    ] = None,
    graph: GraphDir = DEFAULT_GRAPH,
    extractor: Extractor = None,
    schema: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML vocabulary. The graph keeps it.")
    ] = None,
    neo4j: Annotated[
        str | None, typer.Option(metavar="URI", help=f"Sync to Neo4j afterwards. {NEO4J_HELP}")
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Keep the less sure facts out of Neo4j.")
    ] = 0.0,
    prune: Annotated[bool, flag("--prune", "Remove the documents that are gone from these paths.")] = False,
    reextract: Annotated[
        bool,
        flag("--reextract", "Redo what another extractor did: in these paths, or with none, all."),
    ] = False,
    workers: Annotated[
        int | None,
        _running("Ray actors; 0 stays in this process. A large job gets one a GPU, or else one a core.", "N"),
    ] = None,
    ray: Annotated[
        str | None, _running("Use the running Ray cluster at HOST:PORT, or auto.", "ADDRESS")
    ] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], _running("Where the model runs.")] = "auto",
    text_field: options.TextField = None,
    id_field: options.IdField = None,
    date_field: options.DateField = None,
    about_from: options.AboutFrom = None,
    docred: options.Docred = "text",
    input_format: options.InputFormat = None,
    encoding: options.Encoding = None,
) -> None:
    """Add new and edited documents to the graph.

    Reads text, Markdown, HTML, PDF, DOCX, EPUB, JSON Lines, JSON, CSV, TSV and Parquet. Records that
    already hold facts are imported without a model. After an interruption the same command goes on
    where it stopped.

    Example: `kgbuilder build biographies/ news.jsonl --workers 2`
    """
    started = time.monotonic()
    try:
        with BuildMeter() as meter:
            report = Graph(graph).build(
                *(paths or ()),
                extractor=extractor,
                schema=schema,
                workers=workers,
                ray=ray,
                device=device,
                neo4j=neo4j,
                min_confidence=min_confidence,
                prune=prune,
                reextract=reextract,
                progress=meter,
                text_field=text_field,
                id_field=id_field,
                date_field=date_field,
                about_from=about_from,
                docred=docred,
                input_format=input_format,
                encoding=encoding,
            )
    except KeyboardInterrupt:
        say("The finished documents are kept; the same command goes on from here.")
        raise
    _summarize(report, time.monotonic() - started)
    documents = _say_size(graph)
    if report.sync:
        say(str(report.sync))
    if report.failures:
        more = "" if len(report.failures) <= FAILURES_SHOWN else f"the first {FAILURES_SHOWN} are above; "
        say(f"Some failed: {more}`{command_line(graph, 'status')}` lists them; the next build tries again.")
        raise typer.Exit(SOME_FAILED)
    if documents:
        say(
            f"Next: `{command_line(graph, 'query', '--list')}` or `{command_line(graph, 'timeline', 'NAME')}`"
        )
    elif not report.removed:
        raise KgbuilderError("no document was found; `kgbuilder build --help` names the formats")


def remove(
    documents: Annotated[
        list[str], typer.Argument(metavar="DOCUMENT-ID", help="A file's id is its path as it was built.")
    ],
    graph: GraphDir = DEFAULT_GRAPH,
) -> None:
    """Remove documents, and all that only they supported.

    Neo4j and exported files keep their copies until the next sync or export.
    """
    say(f"Removed {counted(Graph(graph).remove(documents), 'document')}.")
    _say_size(graph)


def _summarize(report: BuildReport, seconds: float) -> None:
    outcomes = {
        "extracted": report.extracted,
        "imported": report.imported,
        "already extracted": report.reused,
        "unchanged": report.unchanged,
        "failed": len(report.failures),
        "removed": report.removed,
    }
    detail = ", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.items() if number)
    total = counted(sum(outcomes.values()), "document")
    say(f"{total} in {seconds:.1f} s{': ' if detail else ''}{detail}.")
    for reason, number in report.skipped.most_common():
        say(f"Skipped {number:,}: {reason}.")
    if dropped := [
        f"{number:,} {reason}" for reason, number in report.dropped.most_common() if reason != CUT_OFF
    ]:
        say(f"Dropped from the model's replies: {', '.join(dropped)}.")
    if cut := report.dropped[CUT_OFF]:
        say(f"Cut off: {counted(cut, 'reply', 'replies')}. Facts after the cut are missing.")


def _say_size(graph: Path) -> int:
    with Graph(graph).snapshot() as snapshot:
        counts = snapshot.counts()
    say(
        f"The graph in {graph} has {counted(counts.entities, 'entity', 'entities')} and "
        f"{counted(counts.facts, 'fact')} from {counted(counts.documents, 'document')}."
    )
    return counts.documents
