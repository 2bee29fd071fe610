"""Runs the network in PyTorch: the path for GPUs, and for scoring while training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.stages import STAGES


def run_stage(network: Network, stage: str, values: Mapping[str, Any]) -> dict[str, torch.Tensor]:
    device = network.relations.score.weight.device
    inputs, outputs = STAGES[stage]
    results = getattr(network, stage)(*(torch.as_tensor(values[name], device=device) for name in inputs))
    return dict(zip(outputs, results if isinstance(results, tuple) else [results], strict=True))


class TorchRuntime:
    def __init__(self, network: Network) -> None:
        self._network = network
        self.batch_tokens = 8192 if network.relations.score.weight.is_cuda else 0

    @torch.no_grad()
    def run(self, stage: str, values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: value.cpu().numpy() if name.endswith("_logits") else value
            for name, value in run_stage(self._network, stage, values).items()
        }


def load_on_gpu(folder: Path, settings: AdapterSettings) -> tuple[Tokenizer, TorchRuntime]:
    network = Network.load(folder, settings).merged().cuda()
    for module in network.tokens.encoder.modules():
        if isinstance(module, torch.nn.Linear):
            module.bfloat16()  # or autocast would convert the weights again for every batch
    return load_tokenizer(settings.base), TorchRuntime(network)
