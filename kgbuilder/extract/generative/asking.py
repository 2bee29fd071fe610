"""What is asked of a language model, here or behind a server, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True, slots=True)
class Prompt:
    """One user message: the instruction, a line break, and the text."""

    instruction: str  # the same for many prompts, so that it is computed once
    text: str
    grammar: str | None = None  # in llguidance's Lark; binds a local model only
    schema: Mapping[str, Any] | None = None  # JSON Schema with a title; binds any model
    max_tokens: int = 1024  # for a local model; a server has its own limit


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    cut: bool = False  # it ended at a limit, and not where the model would have
    chance: float = 1.0  # that a local model gives to the tokens that it chose


@dataclass(frozen=True, slots=True)
class Unanswered:
    reason: str


class Model(Protocol):
    def answer(self, prompts: Sequence[Prompt]) -> list[Reply | Unanswered]:
        """One result a prompt, in order. A KgbuilderError means that no prompt can be answered."""
