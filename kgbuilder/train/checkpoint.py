"""The state of an unfinished run, in one file that is replaced whole."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from kgbuilder.errors import KgbuilderError
from kgbuilder.train.folder import CHECKPOINT_FILE
from kgbuilder.train.job import Point

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(slots=True)
class Position:
    step: int = 0
    seconds: float = 0.0  # spent in steps, over all sittings
    curve: list[Point] = field(default_factory=list)


class Checkpoint:
    def __init__(
        self, folder: Path, weights: Mapping[str, nn.Parameter], optimizer: torch.optim.AdamW
    ) -> None:
        self._path = folder / CHECKPOINT_FILE
        self._weights = weights
        self._optimizer = optimizer

    def save(self, position: Position) -> None:
        tensors = {"random": torch.get_rng_state()}
        for name, weight in self._weights.items():
            state = {"weight": weight, **self._optimizer.state.get(weight, {})}
            tensors |= {f"{part}/{name}": value.detach().cpu().contiguous() for part, value in state.items()}
        draft = self._path.with_suffix(".part")
        try:
            save_file(tensors, draft, {"position": json.dumps(asdict(position))})
        except SafetensorError as error:
            raise KgbuilderError(f"cannot write {self._path}: {error}") from error
        draft.replace(self._path)

    def restore(self) -> Position | None:
        if not self._path.exists():
            return None
        try:
            with safe_open(self._path, "pt") as file:
                saved = json.loads(file.metadata()["position"])
            tensors = load_file(self._path)
            for name, weight in self._weights.items():
                weight.data.copy_(tensors[f"weight/{name}"])
                if f"step/{name}" in tensors:
                    self._optimizer.state[weight] = {
                        part: tensors[f"{part}/{name}"].to(weight.device, copy=True) for part in _MOMENTS
                    }
        except (SafetensorError, KeyError, RuntimeError) as error:
            raise KgbuilderError(
                f"cannot go on from {self._path} ({error}): delete it to start again"
            ) from error
        torch.set_rng_state(tensors["random"])
        return Position(saved["step"], saved["seconds"], [Point(**point) for point in saved["curve"]])
