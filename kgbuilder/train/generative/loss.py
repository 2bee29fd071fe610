"""The loss of a causal model on its answers alone."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from kgbuilder.extract.generative.asking import Prompt
from kgbuilder.extract.generative.causal import ChatFormat
from kgbuilder.extract.generative.packing import Piece, logits_of


def answer_loss(model: Any, chat: ChatFormat, lessons: Sequence[tuple[Prompt, str]]) -> Tensor:
    """The mean over the answers' tokens. The model is one that a LocalModel was made of.

    Lessons with the same instruction share one pass over it.
    """
    pieces: list[Piece] = []
    openings: dict[tuple[int, ...], slice] = {}
    targets: list[int] = []
    for prompt, written in lessons:
        opening, rest = chat.prompt(prompt)
        if opening not in openings:
            start = sum(len(piece.tokens) for piece in pieces)
            openings[opening] = slice(start, start + len(opening))
            pieces.append(Piece(opening, 0, partial(_after, slice(0)), predicts=0))
        answer = chat.answer(written)
        context = partial(_after, openings[opening])
        pieces.append(Piece(rest + answer[:-1], len(opening), context, predicts=len(answer)))
        targets += answer
    logits = logits_of(model, pieces)
    return torch.nn.functional.cross_entropy(logits, torch.tensor(targets, device=logits.device))


def _after(opening: slice, layer: int, keys: Tensor, values: Tensor, own: slice) -> tuple[Tensor, Tensor]:
    return (
        torch.cat([keys[:, :, opening], keys[:, :, own]], dim=2),
        torch.cat([values[:, :, opening], values[:, :, own]], dim=2),
    )
