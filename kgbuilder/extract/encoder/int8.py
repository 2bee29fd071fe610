"""Swaps an encoder's linear layers for ones that export as int8 products.

A few channels of a transformer's activations are tens of times larger than the rest, and one scale for all
of them rounds the rest away. So each channel is first centred and shrunk, and the weights grow to match
(SmoothQuant, Xiao et al. 2023).
"""

from collections import defaultdict
from collections.abc import Callable

import torch
from torch import Tensor, nn

# Seven bits: without VNNI, x86 adds two products in 16 bits, and eight-bit weights would overflow there.
_LARGEST_WEIGHT = 63


class Int8Linear(nn.Module):
    """Only good for export: its product is an operator of ONNX Runtime."""

    shrink: Tensor
    shift: Tensor
    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        # A layer that narrows follows the activation function, whose outputs are mostly zero already.
        self.sparse_inputs = linear.in_features > linear.out_features
        centre = (inputs.amax(dim=0) + inputs.amin(dim=0)) / 2 * (not self.sparse_inputs)
        reach = (inputs - centre).abs().amax(dim=0)
        shrink = (reach / reach.quantile(0.9 if self.sparse_inputs else 0.5)).clamp(min=1.0).rsqrt()
        exact = linear.weight / shrink
        scale = exact.abs().amax(dim=1).clamp(min=1e-8) / _LARGEST_WEIGHT
        weight = (exact / scale[:, None]).round()
        # The bias takes up the centring, and what rounding does to an average input.
        mean = inputs.mean(dim=0)
        bias = linear(mean) - weight @ ((mean - centre) * shrink) * scale
        self.register_buffer("shrink", shrink)
        self.register_buffer("shift", -centre * shrink)
        self.register_buffer("weight", weight.T.contiguous().to(torch.int8))
        self.register_buffer("scale", scale)
        self.register_buffer("bias", bias)

    def forward(self, inputs: Tensor) -> Tensor:
        smooth = inputs * self.shrink if self.sparse_inputs else inputs * self.shrink + self.shift
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul",
            (smooth, self.weight, self.scale, None, self.bias),
            dtype=inputs.dtype,
            shape=(*inputs.shape[:-1], len(self.scale)),
            version=1,
        )


class HalfEmbedding(nn.Module):
    """A multilingual vocabulary is most of a model's memory."""

    table: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.register_buffer("table", embedding.weight.half())

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.table).float()


def inputs_of_linears(encoder: nn.Module, run_samples: Callable[[], object]) -> dict[nn.Module, Tensor]:
    """`run_samples` passes some ordinary text through the encoder, to show which channels are large."""
    seen: dict[nn.Module, list[Tensor]] = defaultdict(list)
    hooks = [
        module.register_forward_pre_hook(lambda linear, inputs: seen[linear].append(inputs[0].flatten(0, -2)))
        for module in encoder.modules()
        if isinstance(module, nn.Linear)
    ]
    run_samples()
    for hook in hooks:
        hook.remove()
    return {linear: torch.cat(inputs) if len(inputs) > 1 else inputs[0] for linear, inputs in seen.items()}


def quantize(encoder: nn.Module, run_samples: Callable[[], object]) -> None:
    seen = inputs_of_linears(encoder, run_samples)
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Linear) and module in seen:
            encoder.set_submodule(name, Int8Linear(module, seen.pop(module)))
        elif isinstance(module, nn.Embedding) and module.num_embeddings > 10_000:
            encoder.set_submodule(name, HalfEmbedding(module))
