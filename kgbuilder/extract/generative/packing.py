"""Runs pieces of many sequences through a causal model in one pass, with no padding.

The pieces stand in one row, so the linear layers see them as one batch. Attention takes each piece apart,
with the keys that came before it. So one sequence may bring its whole prompt while another brings one token.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from kgbuilder.errors import KgbuilderError

CPU_HAS_BF16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

_ATTENTION = "kgbuilder_packed"
_FEW_QUERIES = 60

# Given the layer, and the keys and values of the whole row, those that one piece may see: its own last.
Context = Callable[[int, Tensor, Tensor, slice], tuple[Tensor, Tensor]]


@dataclass(slots=True)
class Piece:
    tokens: Sequence[int]
    position: int  # of its first token in its sequence
    context: Context
    predicts: int = 1  # how many of its last tokens need logits
    _masks: dict[int | None, Tensor] = field(default_factory=dict)

    def mask(self, window: int | None, like: Tensor, groups: int) -> Tensor | None:
        """Added to the scores, for the query heads that share keys one after another."""
        end = self.position + len(self.tokens)
        if len(self.tokens) == 1 and end <= (window or end):
            return None
        if window not in self._masks:
            places = torch.arange(end, device=like.device)
            back = places[self.position :, None] - places
            hidden = (back < 0) | (back >= (window or end))
            self._masks[window] = like.new_zeros(back.shape).masked_fill(hidden, -torch.inf).repeat(groups, 1)
        return self._masks[window]


def use_packing(model: Any) -> None:
    """After this the model is only good for `logits_of`."""
    config = model.config.get_text_config()
    layers = set(getattr(config, "layer_types", None) or ())
    if (
        not model.is_backend_compatible()
        or layers - {"full_attention", "sliding_attention"}
        or getattr(config, "attn_logit_softcapping", None)
        or any(name.endswith(".sinks") for name, _ in model.named_parameters())
    ):
        raise KgbuilderError(
            f"models of the type {config.model_type} cannot run here, since their layers are not plain "
            "attention: serve the model, and give --extractor openai:MODEL"
        )
    model.set_attn_implementation(_ATTENTION)


def logits_of(model: Any, pieces: Sequence[Piece]) -> Tensor:
    """[the sum of `predicts`, vocabulary], in the order of the pieces."""
    tokens: list[int] = []
    positions: list[int] = []
    wanted: list[int] = []
    for piece in pieces:
        tokens += piece.tokens
        positions += range(piece.position, piece.position + len(piece.tokens))
        wanted += range(len(tokens) - piece.predicts, len(tokens))
    output = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        logits_to_keep=torch.tensor(wanted, dtype=torch.long, device=model.device),
        use_cache=False,
        pieces=pieces,
    )
    return output.logits[0].float()  # type: ignore[no-any-return]


def _attend(
    module: Any,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    attention_mask: None,
    *,
    pieces: Sequence[Piece],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **unused: Any,
) -> tuple[Tensor, None]:
    """Queries, keys and values are [1, heads, tokens, size]; the result is [1, tokens, heads, size]."""
    heads, key_heads = queries.shape[1], keys.shape[1]
    dtype = queries.dtype
    queries = queries * (scaling or queries.shape[3] ** -0.5)
    if queries.is_cpu and CPU_HAS_BF16:
        queries, keys, values = queries.bfloat16(), keys.bfloat16(), values.bfloat16()
    results = []
    start = 0
    for piece in pieces:
        own = slice(start, start := start + len(piece.tokens))
        grouped = queries[:, :, own].reshape(1, key_heads, -1, queries.shape[3])
        seen = piece.context(module.layer_idx, keys, values, own)
        result = _attention(grouped, *seen, piece.mask(sliding_window, queries, heads // key_heads))
        results.append(result.reshape(1, heads, len(piece.tokens), -1).transpose(1, 2))
    return torch.cat(results, dim=1).to(dtype), None


def _attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    """For a long piece in bf16 on a CPU, two products take half the time of PyTorch's fused kernel."""
    if mask is not None and len(mask) > _FEW_QUERIES and queries.is_cpu and CPU_HAS_BF16:
        return (queries @ keys.mT).add_(mask).softmax(-1) @ values
    return torch.nn.functional.scaled_dot_product_attention(queries, keys, values, mask, scale=1.0)


AttentionInterface.register(_ATTENTION, _attend)
