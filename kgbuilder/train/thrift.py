"""Makes a training step on a CPU cheaper: products in int8 and bfloat16, and a shorter way back."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from kgbuilder.extract.generative.packing import CPU_HAS_BF16
from kgbuilder.extract.int8_torch import swap_linears

# oneDNN keeps 1,024 kernels by default. With batches of every shape, they came to gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")
_PRODUCTS = (nn.functional.linear, nn.functional.scaled_dot_product_attention)


class _ShortProducts(TorchFunctionMode):
    """Multiplies in bfloat16, and gives 32 bits back: unlike autocast, it leaves sums and logs exact."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func not in _PRODUCTS or args[0].dtype != torch.float32:
            return func(*args, **kwargs or {})
        with torch.autocast("cpu", torch.bfloat16, cache_enabled=False):
            return func(*args, **kwargs or {}).float()


@contextmanager
def thrifty(
    model: nn.Module, run_sample: Callable[[], object], frozen_share: float = 1 / 3
) -> Iterator[None]:
    """Goes around `fit`. It turns the model's dropout off, and does nothing on a GPU.

    `run_sample` passes ordinary text through the model, to show which channels are large. Each frozen
    linear layer that it reaches runs in int8. The lowest `frozen_share` of the layers is not trained.
    Afterwards the model has its own layers again.
    """
    if next(model.parameters()).device.type != "cpu":
        yield
        return
    model.eval()  # dropout would cost a third of the speed
    replaced = swap_linears(model, run_sample)
    layered = [
        (int(layer[1]), weight)
        for name, weight in model.named_parameters()
        if weight.requires_grad and (layer := _LAYER_NUMBER.search(name)) and "lora_" in name
    ]
    lowest_trained = round(frozen_share * (1 + max((layer for layer, _ in layered), default=0)))
    lowest = [weight for layer, weight in layered if layer < lowest_trained]
    for weight in lowest:
        weight.requires_grad_(False)
    try:
        with _ShortProducts() if CPU_HAS_BF16 else nullcontext():
            yield
    finally:
        for name, linear in replaced.items():
            model.set_submodule(name, linear)
        for weight in lowest:
            weight.requires_grad_(True)
