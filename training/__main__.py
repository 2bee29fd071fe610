"""Trains a bundled adapter: `python -m training en DATA OUT`. training/README.md has the whole recipe."""

import zlib
from pathlib import Path
from typing import Annotated

import torch
import typer

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.torch_runtime import TorchRuntime
from kgbuilder.schema import Schema, load_schema
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.filling import Beliefs, beliefs_on, filled
from kgbuilder.train.encoder.labels import LabelTable
from kgbuilder.train.encoder.trainer import train_adapter
from kgbuilder.train.job import Schedule
from training.corpora import load_corpora
from training.mixtures import BASES, held_out_for, mixture_for, split

FOLDS = 3


def fold_of(example: Example) -> int:
    return zlib.crc32(example.id[::-1].encode()) % FOLDS


def _beliefs(teacher: Path, examples: list[Example], schema: Schema) -> dict[str, Beliefs]:
    settings = AdapterSettings.load(teacher)
    network = Network.load(teacher, settings).merged().to("cuda" if torch.cuda.is_available() else "cpu")
    table = LabelTable(settings.labels, schema)
    return beliefs_on(examples, load_tokenizer(settings.base), TorchRuntime(network), table)


def main(
    language: Annotated[str, typer.Argument(help=" or ".join(BASES))],
    data: Annotated[Path, typer.Argument(help="The folder of labelled sets.")],
    out: Path,
    steps: int = 200,
    start_from: Annotated[Path | None, typer.Option(help="An adapter to go on from.")] = None,
    without_fold: Annotated[int | None, typer.Option(help="Leave out this third of the sparse set.")] = None,
    teacher: Annotated[list[Path] | None, typer.Option(help="Once a fold, in order: fills it in.")] = None,
    batch_tokens: int = 560,
    rate: Annotated[float, typer.Option(help="Scales both learning rates.")] = 1.0,
    loader_processes: int = 0,
) -> None:
    schema = load_schema()
    training, held_out = map(dict, split(load_corpora(data, schema)))
    sparse = [example for example in training["sparse"] if fold_of(example) != without_fold]
    if teacher:
        folds = [[example for example in sparse if fold_of(example) == fold] for fold in range(FOLDS)]
        sparse = filled(sparse, [_beliefs(*pair, schema) for pair in zip(teacher, folds, strict=True)])
    train_adapter(
        str(start_from or BASES[language]),
        mixture_for(language, training | {"sparse": sparse}),
        held_out_for(language, held_out),
        out,
        schema=schema,
        languages=[language],
        schedule=Schedule(steps=steps, rate=rate),
        batch_tokens=batch_tokens,
        loader_processes=loader_processes,
        log=lambda line: print(line, flush=True),
    )


if __name__ == "__main__":
    typer.run(main)
