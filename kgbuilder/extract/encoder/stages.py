"""The four steps of the network, as every runtime offers them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol


class Stage(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]  # those that end in "_logits" are read by the decoder


STAGES = {
    "tokens": Stage(("token_ids", "token_mask"), ("hidden", "span_logits")),
    "mentions": Stage(("hidden", "first", "last", "kind", "likeness"), ("mentions", "same_logits")),
    "relations": Stage(
        ("hidden", "token_mask", "token_sentence", "mentions", "first", "membership"),
        ("pairs", "label_logits"),
    ),
    "times": Stage(
        ("token_sentence", "mentions", "first", "membership", "pairs", "times", "time_mask", "facts"),
        ("time_logits",),
    ),
}


class Runtime(Protocol):
    batch_tokens: int  # how many padded tokens a batch may hold; one window always fits

    def run(self, stage: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """Logits come back as NumPy arrays; other outputs are only good for passing back in."""
