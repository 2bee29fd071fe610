"""Trains one adapter, from a base model or from an earlier adapter."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from kgbuilder.evaluate.seen import save_seen
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE, AdapterSettings
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.torch_runtime import TorchRuntime
from kgbuilder.schema import Schema
from kgbuilder.train.encoder.batches import Batches, Mixture
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.held_out import labelled_triples, verdicts_on
from kgbuilder.train.encoder.labels import LabelTable
from kgbuilder.train.encoder.loop import fit_network
from kgbuilder.train.encoder.start import from_base
from kgbuilder.train.folder import CHECKPOINT_FILE
from kgbuilder.train.job import Point, Schedule


def train_adapter(
    start: str,
    mixture: Mixture,
    held_out: Sequence[Example],
    out: Path,
    *,
    schema: Schema,
    languages: Sequence[str],
    schedule: Schedule,
    batch_tokens: int = 560,
    loader_processes: int = 0,
    log: Callable[[str], None] = print,
) -> tuple[Network, AdapterSettings]:
    """`start` is a base model's name or an adapter's folder. `out` is saved again and again on the way."""
    torch.manual_seed(schedule.seed)
    examples = [example for examples, _ in mixture for example in examples]
    if (Path(start) / SETTINGS_FILE).exists():
        settings = AdapterSettings.load(Path(start))
        network = Network.load(Path(start), settings)
    else:
        network, settings = from_base(start, languages, examples, schema)
    if torch.cuda.is_available():
        torch.set_float32_matmul_precision("high")
        network.cuda()
    tokenizer = load_tokenizer(settings.base)
    out.mkdir(parents=True, exist_ok=True)
    settings.save(out)
    save_seen(out, (triple for example in examples for triple in labelled_triples(example)), schema)

    def report(point: Point) -> None:
        log(f"step {point.step}: " + ", ".join(f"{name} {loss:.2f}" for name, loss in point.terms.items()))
        network.save(out)

    table = LabelTable(settings.labels, schema)
    batches = Batches(mixture, tokenizer, table, batch_tokens, schedule.seed)
    fit_network(network, batches, schedule, out, progress=report, loader_processes=loader_processes)
    network.save(out)
    verdicts = verdicts_on(held_out, settings, tokenizer, TorchRuntime(network))
    log("held-out F1: " + ", ".join(f"{name} {each.best()[0]:.1f}" for name, each in verdicts.items()))
    settings = replace(
        settings,
        properties=verdicts["properties" if verdicts["properties"].labelled else "relations"].calibration(),
        relations=verdicts["relations"].calibration(),
    )
    settings.save(out)
    (out / CHECKPOINT_FILE).unlink(missing_ok=True)
    return network, settings
