"""`train` for the four pair classifiers: reads the pairs, adds their background, and calls the method."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

import torch

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.generative.models import from_anywhere
from kgbuilder.extract.generative.settings import SMALL_BASE
from kgbuilder.extract.language import language_of
from kgbuilder.extract.pairs.background import Background
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.extract.pairs.wikidata import ENDPOINT_VARIABLE
from kgbuilder.pairs import Example
from kgbuilder.read.pairs import pair_records, with_one_name_for_none
from kgbuilder.train.data import good_records, split
from kgbuilder.train.job import Job, Trained
from kgbuilder.train.loop import best_device
from kgbuilder.train.pairs.lesson import Fitted, Lesson


class _Recipe(NamedTuple):
    module: str
    base: str | None
    margin: int
    summary: str


_RECIPES = {
    "svm": _Recipe("svm", None, 12, "A linear SVM on the words in and around the two entities"),
    "bilstm-svm": _Recipe(
        "bilstm",
        "sentence-transformers/all-MiniLM-L6-v2",
        6,
        "An SVM on the features of a BiLSTM with attention",
    ),
    "pair-encoder": _Recipe(
        "encoder", "FacebookAI/roberta-base", 12, "A LoRA-tuned encoder with entity markers"
    ),
    "carme": _Recipe("carme", "Qwen/Qwen2.5-7B-Instruct", 12, "A causal language model"),
}
_TOP_K = 2
_LANGUAGE_SAMPLE = 100  # sentences
_RANGES = {"epochs": (0.001, math.inf), "margin": (1, 100), "top_k": (1, 20), "contrastive": (0, math.inf)}

log = logging.getLogger(__name__)


def train(job: Job) -> Trained:
    _check(job)
    recipe = _RECIPES[job.method]
    examples = good_records((record for path in job.data for record in pair_records(path)), job)
    training, held_out = split(with_one_name_for_none(examples), job, lambda each: "\t".join(each.pair.bag))
    counts = Counter(str(label) for _, label in training)
    if len(counts) < 2:
        raise KgbuilderError(
            f"all training pairs have the label {next(iter(counts))}: a classifier needs two"
        )
    settings = _settings(job, recipe, sorted(counts), _languages(training))
    background = Background(settings, job.options.get("sparql"))
    lesson = Lesson(job, settings, _enriched(training, background), _enriched(held_out, background))
    torch.manual_seed(job.seed)
    fitted: Fitted = import_module(f"{__package__}.{recipe.module}").train(lesson)
    fitted.settings.save(job.out)

    figures = lesson.evaluation(fitted.held_out) if held_out else {}
    names = {"F1": "macro_f1", "micro F1": "micro_f1", "accuracy": "accuracy"}
    notes = [f"It reads Wikidata facts: name a SPARQL endpoint in `{ENDPOINT_VARIABLE}` to use it."]
    return Trained(
        summary=f"{recipe.summary}. It labels the relation of two entities in a sentence.",
        base=fitted.settings.base,
        trained_on=len(training),
        held_out=len(held_out),
        scores={name: figures[key] for name, key in names.items() if figures},
        curve=fitted.curve,
        labels=counts,
        settings={
            name: getattr(value, "name", value) for name, value in job.options.items() if name != "sparql"
        },
        languages=settings.languages,
        notes=notes * settings.wikidata,
    )


def _check(job: Job) -> None:
    for name, (least, most) in _RANGES.items():
        if name in job.options and not least <= (value := job.options[name]) < most + 1:
            limit = f"from {least} to {most}" if most < math.inf else f"at least {least}"
            raise UsageError(f"--{name.replace('_', '-')} is {value}; it must be {limit}")
    if "epochs" in job.options and (job.steps is not None or job.minutes):
        raise UsageError("--epochs cannot go with --steps or --minutes")
    if "top_k" in job.options and not job.options.get("context"):
        raise UsageError("--top-k needs --context")
    if job.steps == 0 and job.method != "carme":
        raise UsageError(f"--steps is 0, but only carme works without training, and {job.method} does not")
    if job.base and (job.method == "svm" or "vectors" in job.options):
        raise UsageError("--base does not apply to the method svm, nor with --vectors")


def _settings(job: Job, recipe: _Recipe, labels: list[str], languages: list[str]) -> ClassifierSettings:
    given: dict[str, Any] = {"margin": recipe.margin} | {
        name: job.options[name] for name in ("margin", "glosses", "features", "refine") if name in job.options
    }
    return ClassifierSettings(
        classifier=job.method,  # type: ignore[arg-type]
        labels=labels,
        languages=languages,
        base=_base(job, recipe),
        context=job.options.get("top_k", _TOP_K) if job.options.get("context") else 0,
        wikidata="sparql" in job.options,
        **given,
    )


def _base(job: Job, recipe: _Recipe) -> str | None:
    if job.base:
        return from_anywhere(job.base)
    if job.method == "carme" and best_device().type != "cuda":  # the paper's model would take 30 GB and days
        log.warning(f"There is no GPU, so the base is {SMALL_BASE}, and not {recipe.base}. See --base.")
        return SMALL_BASE
    return None if "vectors" in job.options else recipe.base


def _languages(examples: Sequence[Example]) -> list[str]:
    """Those of at least a tenth of a sample: a single sentence is easily mistaken."""
    sample = examples[:: max(1, len(examples) // _LANGUAGE_SAMPLE)]
    counts = Counter(language_of(pair.text) for pair, _ in sample)
    return sorted(language for language, count in counts.items() if 10 * count >= len(sample))


def _enriched(examples: Sequence[Example], background: Background) -> list[Example]:
    pairs = background.added_to([pair for pair, _ in examples])
    return [Example(pair, label) for pair, (_, label) in zip(pairs, examples, strict=True)]
