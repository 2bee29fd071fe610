"""The optimisation loop of every method."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import TypeVar

import torch
from torch import Tensor, nn

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.features import by_length
from kgbuilder.train.checkpoint import Checkpoint, Position
from kgbuilder.train.job import Point, Schedule

Batch = TypeVar("Batch")
Item = TypeVar("Item")

_CHECKPOINT_SECONDS = 60.0
_SORTED_TOGETHER = 256  # items

log = logging.getLogger(__name__)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(
    model: nn.Module,
    batches: Iterable[Batch],
    loss: Callable[[Batch], Tensor | Mapping[str, Tensor]],
    schedule: Schedule,
    *,
    rate: float | Callable[[str], float],
    folder: Path,
    progress: Callable[[Point], None] = lambda point: None,
    score: Callable[[], float] | None = None,
    practice: Callable[[], Iterable[Tensor]] = tuple,
    weight_decay: float = 0.02,
) -> list[Point]:
    """Trains the weights that require a gradient, and gives the learning curve.

    `batches` is endless and the same in every run, since a run goes on from the checkpoint in `folder`.
    `loss` may give named terms, which are added. `rate` is the highest learning rate, or gives it by a
    weight's name. `score` gives the held-out F1. `practice` yields further losses after each step.
    The caller chooses whether dropout is on.
    """
    weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    rates = {name: schedule.rate * (rate(name) if callable(rate) else rate) for name in weights}
    peaks = sorted(set(rates.values()))
    groups = [{"params": [weights[name] for name in weights if rates[name] == peak]} for peak in peaks]
    optimizer = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
    checkpoint = Checkpoint(folder, weights, optimizer)
    at = checkpoint.restore() or Position()
    if at.step:
        log.info(f"Going on from step {at.step:,}.")

    def learn_from(value: Tensor) -> None:
        if not value.isfinite():
            raise KgbuilderError(f"the loss is not finite at step {at.step + 1}: try a lower --rate")
        value.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    def share(steps: float) -> float:
        return min(1.0, max(steps / schedule.steps, at.seconds / 60 / schedule.minutes))

    recent: list[dict[str, float]] = []
    stream = islice(batches, at.step, None)
    saved = time.monotonic()
    while schedule.steps and (before := share(at.step)) < 1.0:
        batch = next(stream)
        started, middle = time.monotonic(), share(at.step + 0.5)
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * min(middle / schedule.warm_up, 1.0, (1 - middle) / schedule.decay)
        value = loss(batch)
        terms = {"loss": value} if isinstance(value, Tensor) else value
        learn_from(torch.stack(list(terms.values())).sum())
        recent.append({name: term.item() for name, term in terms.items()})
        for further in practice():
            learn_from(further)
        at.step += 1
        at.seconds += time.monotonic() - started

        done = share(at.step)
        is_scored = int(done * schedule.scores) > int(before * schedule.scores)
        is_reported = is_scored or int(done * schedule.reports) > int(before * schedule.reports)
        if is_reported or time.monotonic() - saved > _CHECKPOINT_SECONDS:
            means = {name: sum(each[name] for each in recent) / len(recent) for name in recent[0]}
            f1 = _scored(model, score) if score and is_scored else None
            point = Point(at.step, done, at.seconds, sum(means.values()), f1, means)
            if is_reported:
                at.curve.append(point)
                recent = []
            checkpoint.save(at)
            saved = time.monotonic()
            progress(point)
    model.eval()
    return at.curve


def _scored(model: nn.Module, score: Callable[[], float]) -> float:
    modes = [(module, module.training) for module in model.modules()]
    model.eval()
    with torch.no_grad():
        f1 = score()
    for module, training in modes:
        module.training = training
    return float(f1)


def shuffled_forever(items: Sequence[Item], random: Random) -> Iterator[Item]:
    while True:
        yield from random.sample(items, len(items))


def batches_forever(
    items: Sequence[Item], length: Callable[[Item], int], tokens: int, seed: int
) -> Iterator[list[Item]]:
    """Epoch after epoch, in batches of like length and at most `tokens`."""
    random = Random(seed)
    stream = shuffled_forever(items, random)
    while True:
        batches = list(by_length(list(islice(stream, min(len(items), _SORTED_TOGETHER))), length, tokens))
        yield from random.sample(batches, len(batches))
