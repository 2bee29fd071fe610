"""The optimisation loop."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from random import Random

import torch
from torch.utils.data import DataLoader

from kgbuilder.extract.encoder.network import Network
from kgbuilder.train.encoder.batches import Batches
from kgbuilder.train.encoder.loss import Batch, Loss
from kgbuilder.train.encoder.thrift import thrifty

_LORA_RATE = 5e-4
_HEAD_RATE = 7e-4
_WARM_UP = 0.03
_REPORTS = 20
# On a CPU the encoder is most of a step, so the heads practise on its recent outputs in between.
_REPLAYS = 2
_REPLAY_MEMORY = 150


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    """A run ends at whichever limit comes first, and its learning rate falls to nothing on the way there."""

    minutes: float = math.inf
    steps: int = 1_000_000
    rate: float = 1.0  # scales the learning rates
    batch_tokens: int = 560
    seed: int = 0
    loader_processes: int = 0


def fit(
    network: Network, batches: Batches, schedule: Schedule, report: Callable[[int, Mapping[str, float]], None]
) -> None:
    """`report` now and then gets the step and the losses a thousand tokens, and may save the network."""
    device = network.relations.score.weight.device
    on_cpu = device.type == "cpu"
    loss = Loss(network).to(device).train()
    trained = [(name, weight) for name, weight in loss.named_parameters() if weight.requires_grad]
    groups = [{"params": [w for name, w in trained if ("lora_" in name) == lora]} for lora in (True, False)]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    loader: Iterable[Batch] = DataLoader(
        batches, batch_size=None, num_workers=schedule.loader_processes, pin_memory=not on_cpu
    )

    def learn_from(batch: Batch) -> dict[str, torch.Tensor]:
        terms = loss(batch)
        torch.stack(list(terms.values())).sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_([weight for _, weight in trained], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return {name: term.detach() for name, term in terms.items()}

    sample = next(iter(batches))
    recent: deque[Batch] = deque(maxlen=_REPLAY_MEMORY)
    totals: dict[str, torch.Tensor] = {}
    random, reports = Random(schedule.seed), 0
    with thrifty(network, torch.as_tensor(sample["token_ids"])) if on_cpu else nullcontext():
        started = time.monotonic()
        for step, batch in enumerate(loader, 1):
            done = min(1.0, max(step / schedule.steps, (time.monotonic() - started) / 60 / schedule.minutes))
            for group, rate in zip(optimizer.param_groups, (_LORA_RATE, _HEAD_RATE), strict=True):
                group["lr"] = schedule.rate * rate * min(done / _WARM_UP, 1.0, 1.4 * (1 - done))
            batch = {name: value.to(device, non_blocking=True) for name, value in batch.items()}
            hidden = network.tokens.encode(batch["token_ids"], batch["token_mask"])
            terms = learn_from(batch | {"hidden": hidden}) | {"tokens": batch["token_mask"].sum() / 1000}
            totals = {name: term + totals.get(name, 0) for name, term in terms.items()}
            if on_cpu:
                recent.append(batch | {"hidden": hidden.detach()})
                for earlier in random.choices(recent, k=_REPLAYS):
                    learn_from(earlier)
            if int(done * _REPORTS) > reports:
                reports, tokens = int(done * _REPORTS), totals.pop("tokens")
                report(step, {name: float(total / tokens) for name, total in totals.items()})
                totals = {}
            if done == 1.0:
                break
    network.eval()
