"""Frozen linear layers in int8 on a CPU, for any PyTorch model. Gradients pass through them."""

import platform
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from kgbuilder.extract.encoder.int8 import Int8Linear, inputs_of_linears

_X86 = ("x86_64", "AMD64")  # where oneDNN has the int8 product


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


@torch.no_grad()
def swap_linears(model: nn.Module, run_sample: Callable[[], object]) -> dict[str, nn.Linear]:
    """Swaps the frozen linear layers that `run_sample` reaches, and gives those that it took out.

    `run_sample` passes ordinary text through the model, to show which channels are large.
    """
    if platform.machine() not in _X86:
        return {}
    seen = inputs_of_linears(model, run_sample)
    frozen = {
        name: module
        for name, module in model.named_modules()
        if isinstance(module, nn.Linear)
        and module in seen
        and not any(weight.requires_grad for weight in module.parameters())
    }
    for name, linear in frozen.items():
        model.set_submodule(name, _FrozenLinear(Int8Linear(linear, seen.pop(linear))))
    return frozen
