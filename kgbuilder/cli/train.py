"""The command that trains an extractor."""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kgbuilder.cli.options import DEFAULT_GRAPH, ReportFormat, flag
from kgbuilder.cli.output import say, show, show_json


def _for_pairs(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel="Pair classifiers")


def train(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Labelled JSON Lines, (Tem-)DocRED or pairs.")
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
    complete: Annotated[
        bool, flag("--complete", "For the encoder: trust that no fact of a labelled relation is left out.")
    ] = False,
    skip_bad: Annotated[bool, flag("--skip-bad", "Train without the bad records.")] = False,
    overwrite: Annotated[bool, flag("--overwrite", "Replace the model or the run that DIR holds.")] = False,
    epochs: Annotated[float | None, _for_pairs("Passes over the pairs.", metavar="N")] = None,
    margin: Annotated[int | None, _for_pairs("Words read on each side of an entity.", metavar="N")] = None,
    features: Annotated[Literal["counts", "tfidf"] | None, _for_pairs("svm: how words are weighed.")] = None,
    vectors: Annotated[Path | None, _for_pairs("bilstm-svm: GloVe-format vectors.", metavar="FILE")] = None,
    contrastive: Annotated[
        float | None, _for_pairs("pair-encoder: the weight of the contrastive loss.", metavar="X")
    ] = None,
    glosses: Annotated[bool | None, _for_pairs("pair-encoder: add WordNet's glosses.")] = None,
    sparql: Annotated[
        str | None, _for_pairs("pair-encoder: add Wikidata facts from this endpoint.", metavar="URL")
    ] = None,
    context: Annotated[bool | None, _for_pairs("pair-encoder, carme: add related sentences.")] = None,
    top_k: Annotated[int | None, _for_pairs("How many related sentences.", metavar="N")] = None,
    descriptions: Annotated[
        Path | None, _for_pairs("carme: a JSON object that describes each relation.", metavar="FILE")
    ] = None,
    refine: Annotated[bool | None, _for_pairs("carme: take the label nearest to the answer.")] = None,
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
        complete=complete or None,
        epochs=epochs,
        margin=margin,
        features=features,
        vectors=vectors,
        contrastive=contrastive,
        glosses=glosses,
        sparql=sparql,
        context=context,
        top_k=top_k,
        descriptions=descriptions,
        refine=refine,
    )
    scores = {name: round(score, 1) for name, score in trained.scores.items()}
    if format == "json":
        show_json({"trained_on": trained.trained_on, "held_out": trained.held_out, "scores": scores})
    else:
        for name, score in scores.items():
            show(f"Held-out {name}: {score}")
    say(f"Wrote {out}. To use it: kgbuilder build DOCUMENTS --extractor {shlex.quote(str(out))}")
