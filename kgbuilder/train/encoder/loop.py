"""One step of the encoder's training."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from kgbuilder.extract.encoder.network import Network
from kgbuilder.train.encoder.batches import Batches
from kgbuilder.train.encoder.loss import Batch, Loss
from kgbuilder.train.job import Point, Schedule
from kgbuilder.train.loop import fit
from kgbuilder.train.thrift import thrifty

_LORA_RATE = 5e-4
_HEAD_RATE = 7e-4
# On a CPU the encoder is most of a step, so the heads practise on its recent outputs in between.
_REPLAYS = 2
_REPLAY_MEMORY = 150


def fit_network(
    network: Network,
    batches: Batches,
    schedule: Schedule,
    folder: Path,
    *,
    progress: Callable[[Point], None],
    score: Callable[[], float] | None = None,
    loader_processes: int = 0,
) -> list[Point]:
    """The losses are those of a thousand tokens."""
    device = network.relations.score.weight.device
    on_cpu = device.type == "cpu"
    loss = Loss(network).to(device).train()
    recent: deque[Batch] = deque(maxlen=_REPLAY_MEMORY)
    random = Random(schedule.seed)

    def terms_of(batch: Batch) -> dict[str, Tensor]:
        return {name: 1000 * term / batch["token_mask"].sum() for name, term in loss(batch).items()}

    def step(batch: Batch) -> dict[str, Tensor]:
        batch = {name: value.to(device, non_blocking=True) for name, value in batch.items()}
        hidden = network.tokens.encode(batch["token_ids"], batch["token_mask"])
        if on_cpu:
            recent.append(batch | {"hidden": hidden.detach()})
        return terms_of(batch | {"hidden": hidden})

    def practice() -> Iterator[Tensor]:
        for earlier in random.choices(recent, k=_REPLAYS if on_cpu else 0):
            yield torch.stack(list(terms_of(earlier).values())).sum()

    sample = torch.as_tensor(next(iter(batches))["token_ids"])
    with thrifty(network.tokens.encoder, lambda: network.tokens(sample)):
        return fit(
            loss,
            DataLoader(batches, batch_size=None, num_workers=loader_processes, pin_memory=not on_cpu),
            step,
            schedule,
            rate=lambda name: _LORA_RATE if "lora_" in name else _HEAD_RATE,
            folder=folder,
            progress=progress,
            score=score,
            practice=practice,
        )
