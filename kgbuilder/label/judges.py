"""The models that score a question's sentences: chat models as in the paper, or entailment classifiers."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.extract.base import Device
from kgbuilder.extract.generative.asking import Prompt, Reply, Unanswered
from kgbuilder.extract.generative.task import many, record
from kgbuilder.label.temporal import Question

# A reply is `{"scores": [...]}`, or whatever a chat model wrote in its place.
Scoring = Callable[[Sequence[Question]], list[Reply | Unanswered]]

THRESHOLDS = (0.8, 0.9)
_ENTAILMENT = "nli:"
_INSTRUCTION = (
    "Judge by the context whether each numbered sentence is true, its time included. Judge only the content, "
    "and not the grammar. Give each sentence a score from 0 to 1: the more surely it is true, the higher its "
    'score. Answer with JSON alone, with one score a sentence, in their order: {"scores": [...]}'
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Judge:
    name: str  # its saved replies are filed under it
    open: Callable[[], Scoring]  # a model is loaded only when it is needed, and one at a time
    threshold: float


def judges_of(models: Sequence[Any], thresholds: Sequence[float], device: Device) -> list[Judge]:
    if isinstance(models, str) or len(models) not in (0, len(THRESHOLDS)):
        raise UsageError("a time is kept only if two judges accept it: give --judge twice")
    if len(thresholds) != len(THRESHOLDS) or not all(0 < each <= 1 for each in thresholds):
        raise UsageError("--thresholds takes two numbers above 0 and at most 1")
    judges = [_judge(model, threshold, device) for model, threshold in zip(models, thresholds, strict=False)]
    if judges and judges[0].name == judges[1].name:
        log.warning("Both judges are one model, so the second will repeat the mistakes of the first.")
    return judges


def _judge(model: Any, threshold: float, device: Device) -> Judge:
    if isinstance(model, str) and model.startswith(_ENTAILMENT):
        return Judge(model, partial(_entailment, model.removeprefix(_ENTAILMENT), device), threshold)
    from kgbuilder.extract.generative.spec import model_name, open_model

    def open() -> Scoring:
        opened = open_model(model, device)
        return lambda questions: opened.answer([prompt_for(question) for question in questions])

    return Judge(model_name(model), open, threshold)


def _entailment(name: str, device: Device) -> Scoring:
    from kgbuilder.label.entailment import Entailment

    return Entailment(name, device).answer


def prompt_for(question: Question) -> Prompt:
    count = len(question.sentences)
    listed = "\n".join(f"{number}. {sentence}" for number, sentence in enumerate(question.sentences, 1))
    closing = "There is 1 sentence here." if count == 1 else f"There are {count} sentences here."
    scores = '", " '.join(["SCORE "] * count)
    return Prompt(
        _INSTRUCTION,
        f"Context: {question.text}\nSentences:\n{listed}\n{closing}",
        grammar=f'start: "{{\\"scores\\": [" {scores}"]}}"\nSCORE: /0(\\.[0-9][0-9]?)?|1(\\.0)?/',
        schema={"title": "Scores", **record(scores=many({"type": "number"}))},
        max_tokens=16 + 6 * count,
    )
