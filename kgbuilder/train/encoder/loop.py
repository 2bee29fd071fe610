"""The optimisation loop."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import torch
from torch.utils.data import DataLoader

from kgbuilder.extract.encoder.network import Network
from kgbuilder.train.encoder.batches import Batches
from kgbuilder.train.encoder.loss import Loss

_LORA_RATE = 5e-4
_HEAD_RATE = 7e-4
_WARM_UP = 0.05
_REPORTS = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """The learning rate rises and falls over the time given, so a run of any length ends settled."""

    minutes: float
    rate: float = 1.0  # scales the learning rates
    batch_size: int = 16
    seed: int = 0
    loader_processes: int = 0


def fit(
    network: Network, batches: Batches, schedule: Schedule, report: Callable[[int, Mapping[str, float]], None]
) -> None:
    """`report` gets the step and the mean losses, ten times a run, and may save the network."""
    device = network.relations.score.weight.device
    loss = Loss(network).to(device).train()
    if device.type == "cpu":
        network.tokens.encoder.eval()  # dropout would cost a third of the speed
    trained = [(name, weight) for name, weight in loss.named_parameters() if weight.requires_grad]
    rates = schedule.rate * _LORA_RATE, schedule.rate * _HEAD_RATE
    groups = [{"params": [w for name, w in trained if ("lora_" in name) == lora]} for lora in (True, False)]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    loader: Iterable[dict[str, torch.Tensor]] = DataLoader(
        batches, batch_size=None, num_workers=schedule.loader_processes, pin_memory=device.type == "cuda"
    )

    started, reports = 0.0, 0
    recent: dict[str, list[torch.Tensor]] = defaultdict(list)
    for step, batch in enumerate(loader, 1):
        terms = loss({name: value.to(device, non_blocking=True) for name, value in batch.items()})
        torch.stack(list(terms.values())).sum().backward()  # type: ignore[no-untyped-call]
        started = started or time.monotonic()
        done = min(1.0, (time.monotonic() - started) / (60 * schedule.minutes))
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        torch.nn.utils.clip_grad_norm_([weight for _, weight in trained], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        for name, term in terms.items():
            recent[name].append(term.detach())
        if int(done * _REPORTS) > reports:
            reports = int(done * _REPORTS)
            report(step, {name: torch.stack(values).mean().item() for name, values in recent.items()})
            recent.clear()
        if done == 1.0:
            break
    network.eval()
