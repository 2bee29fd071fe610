"""Makes a training step on a CPU about half as dear: int8 for the frozen weights, and a shorter way back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from kgbuilder.extract.encoder.int8 import Int8Linear, inputs_of_linears
from kgbuilder.extract.encoder.network import Network

_FROZEN_SHARE = 1 / 3  # of the layers, from the bottom


class _Product:
    """Floats times an int8 matrix [out, in], with each row of floats rounded on its own scale."""

    def __init__(self, weight: Tensor, scale: Tensor) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(weight.contiguous(), [256, weight.shape[1]])
        self._scale = scale
        self._zeros = torch.zeros(len(scale), dtype=torch.long)

    def __call__(self, scratch: Tensor) -> Tensor:
        step = torch.maximum(scratch.amax(-1, keepdim=True), -scratch.amin(-1, keepdim=True)) / 127 + 1e-30
        rounded = scratch.div_(step).add_(128.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded,
            1.0,
            128,
            self._packed,
            self._scale,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return product.mul_(step)


class _FrozenLinear(nn.Module):
    def __init__(self, int8: Int8Linear) -> None:
        super().__init__()
        self.int8 = int8
        self.forth = _Product(int8.weight.T, int8.scale)
        self.back = _Product(int8.weight, int8.shrink)

    def forward(self, inputs: Tensor) -> Tensor:
        return _Through.apply(inputs, self)  # type: ignore[no-any-return]


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: _FrozenLinear) -> Tensor:
        context.layer = layer
        return layer.forth(torch.addcmul(layer.int8.shift, inputs, layer.int8.shrink)).add_(layer.int8.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.layer.back((gradient * context.layer.int8.scale).contiguous()), None


@contextmanager
def thrifty(network: Network, token_ids: Tensor) -> Iterator[None]:
    """The tokens are a sample, to show which channels are large. The network is as it was afterwards."""
    encoder = network.tokens.encoder.eval()  # dropout would cost a third of the speed
    with torch.no_grad():
        seen = inputs_of_linears(encoder, lambda: network.tokens(token_ids))
        bases = {name: module for name, module in encoder.named_modules() if name.endswith(".base_layer")}
        for name, base in bases.items():
            assert isinstance(base, nn.Linear)
            encoder.set_submodule(name, _FrozenLinear(Int8Linear(base, seen[base])))
    del seen
    adapter = [weight for weight in encoder.parameters() if weight.requires_grad]
    lowest = adapter[: round(len(adapter) * _FROZEN_SHARE)]
    for weight in lowest:
        weight.requires_grad_(False)
    try:
        yield
    finally:
        for name, base in bases.items():
            encoder.set_submodule(name, base)
        for weight in lowest:
            weight.requires_grad_(True)
