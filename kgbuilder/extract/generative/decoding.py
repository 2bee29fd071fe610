"""Greedy decoding of many prompts at once, each held to its grammar.

An instruction is computed once. Tokens that the grammar forces ride along with the last chosen one, and a
finished answer gives its place to the next prompt.
"""

import math
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kgbuilder.errors import extra
from kgbuilder.extract.generative.asking import Prompt, Reply, Unanswered
from kgbuilder.extract.generative.causal import ChatFormat, load_causal, pack_weights
from kgbuilder.extract.generative.packing import CPU_HAS_BF16, Piece, logits_of, use_packing

with extra("generative"):
    from llguidance import LLMatcher
    from llguidance.hf import from_tokenizer

ROWS = 24  # answers in progress
TOKENS_A_PASS = 1024  # above this, no further prompt joins the pass

# A small model may say the same for ever. With a grammar it is led out of the loop; without, it is cut off.
_LEAVE_AT, _CUT_AT = 3, 6  # copies in a row
_SHORTEST_LOOP, _LONGEST_LOOP = 3, 160  # tokens
_ESCAPE = re.compile(rb"\\.")


class _Memory:
    """The keys and values of one sequence, which begin as a copy of its opening's."""

    def __init__(self, capacity: int, opening: "_Memory | None" = None) -> None:
        self.length: int = opening.length if opening else 0
        self._capacity, self._opening = capacity, opening
        self._layers: dict[int, tuple[Tensor, Tensor]] = {}

    def piece(self, tokens: Sequence[int]) -> Piece:
        self.length += len(tokens)
        return Piece(tokens, self.length - len(tokens), self._extended)

    def _extended(self, layer: int, keys: Tensor, values: Tensor, own: slice) -> tuple[Tensor, Tensor]:
        if layer not in self._layers:
            self._layers[layer] = self._room(keys), self._room(values)
            if self._opening:
                for room, shared in zip(self._layers[layer], self._opening._layers[layer], strict=True):
                    room[:, :, : self._opening.length] = shared
        all_keys, all_values = self._layers[layer]
        new = slice(self.length - (own.stop - own.start), self.length)
        all_keys[:, :, new], all_values[:, :, new] = keys[:, :, own], values[:, :, own]
        return all_keys[:, :, : self.length], all_values[:, :, : self.length]

    def _room(self, like: Tensor) -> Tensor:
        return like.new_empty(1, like.shape[1], self._capacity, like.shape[3])


class _Row:
    def __init__(self, number: int, prompt: list[int], opening: _Memory, limit: int, matcher: Any) -> None:
        self.number, self.limit, self.matcher = number, limit, matcher
        self.memory = _Memory(opening.length + len(prompt) + limit, opening)
        self.unread = prompt
        self.answer: list[int] = []
        self.log_chance = 0.0
        self.add([])

    def add(self, chosen: list[int]) -> None:
        if self.matcher:
            self.matcher.consume_tokens(chosen)
            forced = self.matcher.compute_ff_tokens()
            self.matcher.consume_tokens(forced)
            chosen = chosen + forced
        chosen = chosen[: self.limit - len(self.answer)]
        self.answer += chosen
        self.unread += chosen

    def piece(self) -> Piece:
        tokens, self.unread = self.unread, []
        return self.memory.piece(tokens)

    def loop(self, copies: int) -> list[int] | None:
        """The tokens of which the answer ends in so many copies."""
        answer = self.answer
        for period in range(_SHORTEST_LOOP, min(_LONGEST_LOOP, len(answer) // copies) + 1):
            if answer[-1] == answer[-1 - period] and answer[-period:] * copies == answer[-period * copies :]:
                return answer[-period:]
        return None


class LocalModel:
    """No prompt sees another. The model's weights may change between calls."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        use_packing(model)
        self._model = model
        self.format = ChatFormat(tokenizer)
        config = model.config.get_text_config()
        self.context: int = getattr(config, "max_position_embeddings", None) or tokenizer.model_max_length
        more_ends = np.ravel(model.generation_config.eos_token_id or []).tolist()
        self._ends = list(dict.fromkeys([tokenizer.eos_token_id, *more_ends]))
        self._vocabulary = from_tokenizer(tokenizer, max(config.vocab_size, len(tokenizer)), self._ends)

    @classmethod
    def load(cls, base: str, device: str, adapter: Path | None = None) -> "LocalModel":
        """In the fastest form for answering, which cannot be trained."""
        model, tokenizer = load_causal(base, device, adapter, bf16=CPU_HAS_BF16)
        pack_weights(model)
        return cls(model, tokenizer)

    @torch.no_grad()
    def answer(self, prompts: Sequence[Prompt]) -> list[Reply | Unanswered]:
        results: dict[int, Reply | Unanswered] = {}
        openings: dict[tuple[int, ...], _Memory] = {}
        waiting = deque(enumerate(prompts))
        rows: list[_Row] = []
        while waiting or rows:
            while waiting and len(rows) < ROWS and sum(len(row.unread) for row in rows) < TOKENS_A_PASS:
                number, prompt = waiting.popleft()
                if isinstance(row := self._start(number, prompt, openings), Unanswered):
                    results[number] = row
                else:
                    rows.append(row)
            if rows:
                logits = logits_of(self._model, [row.piece() for row in rows]).log_softmax(-1).cpu().numpy()
                for row, scores in zip(rows, logits, strict=True):
                    if result := self._advance(row, scores):
                        results[row.number] = result
                rows = [row for row in rows if row.number not in results]
        return [results[number] for number in range(len(prompts))]

    def _start(
        self, number: int, prompt: Prompt, openings: dict[tuple[int, ...], _Memory]
    ) -> _Row | Unanswered:
        opening, rest = self.format.prompt(prompt)
        length = len(opening) + len(rest)
        if length >= self.context:
            return Unanswered(f"its prompt has {length:,} tokens, and the model reads {self.context:,}")
        if opening not in openings:
            openings[opening] = _Memory(len(opening))
            logits_of(self._model, [openings[opening].piece(opening)])
        limit = min(prompt.max_tokens, self.context - length)
        return _Row(number, rest, openings[opening], limit, self._matcher(prompt))

    def _matcher(self, prompt: Prompt) -> LLMatcher | None:
        if prompt.grammar:
            grammar = LLMatcher.grammar_from_lark(prompt.grammar)
        elif prompt.schema:
            grammar = LLMatcher.grammar_from_json_schema(dict(prompt.schema), {"whitespace_flexible": False})
        else:
            return None
        return LLMatcher(self._vocabulary, grammar, log_level=0)

    def _advance(self, row: _Row, scores: Any) -> Reply | Unanswered | None:
        """Adds the best token, and gives the result if that was the last."""
        if row.matcher:
            allowed = np.frombuffer(row.matcher.compute_logit_bias(), dtype=np.uint8)[: len(scores)]
            if row.matcher.is_error():
                return Unanswered(f"its grammar failed: {row.matcher.get_error().splitlines()[0][:200]}")
            scores = np.where(allowed, scores, -np.inf)
        tokens = [int(scores.argmax())]
        row.log_chance += float(scores[tokens[0]])
        if row.matcher and (loop := row.loop(_LEAVE_AT)):
            tokens = self._way_out(row, loop, tokens) or tokens
        if tokens[-1] in self._ends:
            row.answer += tokens[:-1]
            return self._reply(row, cut=False)
        if len(row.answer) >= row.limit or (not row.matcher and row.loop(_CUT_AT)):
            return self._reply(row, cut=True)
        row.add(tokens)
        if row.matcher and row.matcher.is_stopped() and not row.matcher.is_error():
            return self._reply(row, cut=len(row.answer) >= row.limit)
        return None

    def _way_out(self, row: _Row, loop: list[int], best: list[int]) -> list[int] | None:
        """Tokens that close the string or the list in which the model goes round, if the grammar allows."""
        decode, encode = self._vocabulary.decode_bytes, self._vocabulary.tokenize_bytes
        before, comma, _ = decode(best).partition(b",")
        if _ESCAPE.sub(b"", decode(row.answer) + before).count(b'"') % 2:
            ways = [] if b'"' in _ESCAPE.sub(b"", decode(loop * 2)[1:]) else [encode(b'"')]
        else:
            ways = [encode(before + b"]"), [*encode(before), self._ends[0]]] if comma else []
        return next((way for way in ways if row.matcher.validate_tokens(way) == len(way)), None)

    def _reply(self, row: _Row, *, cut: bool) -> Reply:
        return Reply(self._vocabulary.decode_str(row.answer), cut, math.exp(row.log_chance))
