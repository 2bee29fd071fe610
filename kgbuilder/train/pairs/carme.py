"""Trains `carme`: LoRA on the query and value matrices, or with no steps, only a prompt."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace
from torch import Tensor

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.generative.asking import Prompt
from kgbuilder.extract.generative.causal import load_causal, with_lora
from kgbuilder.extract.generative.decoding import LocalModel
from kgbuilder.extract.pairs.carme import Carme, answer_for, question
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.read.items import Unreadable
from kgbuilder.read.streams import decode
from kgbuilder.train.generative.loss import answer_loss
from kgbuilder.train.loop import best_device, fit
from kgbuilder.train.pairs.lesson import Fitted, Lesson
from kgbuilder.train.thrift import thrifty

_EPOCHS = 3
_BATCH_SIZE = 8
_RATE = 0.6  # divided by the model's width: 1e-3 for SmolLM2-135M, and 2e-4 for a 7B model


def train(lesson: Lesson) -> Fitted:
    job, settings, device = lesson.job, lesson.settings, best_device().type
    if path := job.options.get("descriptions"):
        settings = replace(settings, descriptions=_descriptions(Path(path), settings))
    if job.steps == 0:
        settings = replace(settings, tuned=False, example=_example(lesson))
        untuned = Carme.load(job.out, settings, "cuda" if device == "cuda" else "cpu")
        return Fitted(settings, untuned.classify(lesson.held_out_pairs))

    assert settings.base
    base, tokenizer = load_causal(settings.base, device)
    try:
        model = with_lora(base, layers=["q_proj", "v_proj"])
    except ValueError:
        raise KgbuilderError(
            f"{settings.base} has no query and value matrices of their own to tune"
        ) from None
    local = LocalModel(model, tokenizer)
    carme, answers = Carme(local, settings), [answer_for(label) for label in settings.pair_labels]

    def loss(batch: tuple[list[Prompt], list[int]]) -> Tensor:
        return answer_loss(
            model, local.format, [(p, answers[target]) for p, target in zip(*batch, strict=True)]
        )

    def batches() -> Iterator[tuple[list[Prompt], list[int]]]:
        return lesson.batches(lambda pair, _: carme.prompts([pair])[0], lambda _: 0, _BATCH_SIZE)

    with thrifty(model, lambda: loss(next(batches()))):
        curve = fit(
            model,
            batches(),
            loss,
            lesson.schedule(_EPOCHS, _BATCH_SIZE),
            rate=_RATE / base.config.get_text_config().hidden_size,
            folder=job.out,
            progress=job.progress,
        )
        held_out = carme.classify(lesson.held_out_pairs)
    model.save_pretrained(str(job.out), save_embedding_layers=False)
    return Fitted(settings, held_out, curve)


def _example(lesson: Lesson) -> str:
    """The first pair of the commonest relation."""
    commonest = Counter(label for _, label in lesson.training if label.is_relation).most_common(1)[0][0]
    pair = next(pair for pair, label in lesson.training if label == commonest)
    return f"{question(pair, lesson.settings.margin)}\nOutput: {answer_for(commonest)}"


def _descriptions(path: Path, settings: ClassifierSettings) -> dict[str, str]:
    try:
        given = msgspec.json.decode(decode(path.read_bytes(), None), type=dict[str, str])
    except (OSError, Unreadable, msgspec.DecodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise KgbuilderError(f"cannot read {path} as a JSON object of descriptions: {cause}") from error
    relations = sorted({label.relation for label in settings.pair_labels})
    if stray := next((name for name in given if name not in relations), None):
        raise KgbuilderError(
            f"{path} describes {stray!r}, but the data's relations are: {', '.join(relations)}"
        )
    return {name: " ".join(description.split()) for name, description in given.items()}
