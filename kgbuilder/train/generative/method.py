"""`kgbuilder train --method generative`."""

import logging
from collections import Counter
from collections.abc import Sequence

import torch

from kgbuilder.errors import KgbuilderError
from kgbuilder.evaluate.matching import Score
from kgbuilder.evaluate.measures import measure_for
from kgbuilder.evaluate.seen import save_seen
from kgbuilder.extract.generative.asking import Reply
from kgbuilder.extract.generative.causal import load_causal, with_lora
from kgbuilder.extract.generative.decoding import LocalModel
from kgbuilder.extract.generative.models import from_anywhere
from kgbuilder.extract.generative.quadruples import Quadruples
from kgbuilder.extract.generative.settings import DEFAULT_BASE, SMALL_BASE, Settings
from kgbuilder.extract.generative.sifting import Sieve
from kgbuilder.extract.generative.task import Task
from kgbuilder.train import data, loop
from kgbuilder.train.generative.lessons import Lesson, lessons_of, task_for
from kgbuilder.train.generative.loss import answer_loss
from kgbuilder.train.job import Job, Trained
from kgbuilder.train.thrift import thrifty

RANK = 16
EPOCHS = 3
TOKENS_A_STEP = {"cpu": 900, "cuda": 2400}  # beside the instruction
MOST_SCORED = {"cpu": 16, "cuda": 100}  # held-out prompts: answering one costs as much as learning it

log = logging.getLogger(__name__)


def train(job: Job) -> Trained:
    documents = data.labelled_documents(job)
    task = task_for(job.options.get("task", "quadruples"), documents, job.schema)
    training, held_out = data.split(documents, job, key=lambda document: document.text)
    device = loop.best_device().type
    base = from_anywhere(job.base) if job.base else DEFAULT_BASE if device == "cuda" else SMALL_BASE
    if base == SMALL_BASE and not job.base:
        log.warning(
            f"There is no GPU, so the base is {SMALL_BASE}, which learns little. --base names another."
        )
    lessons = lessons_of(training, task, job.schema)
    tests = lessons_of(held_out[: MOST_SCORED[device]], task, job.schema)[: MOST_SCORED[device]]
    labels = Counter(
        claim.relation for each in lessons for claim in task.read(Reply(each.answer), each.part).claims
    )
    if not labels:
        raise KgbuilderError(f"no fact of the training records fits the task {task.name}")

    torch.manual_seed(job.seed)
    frozen, tokenizer = load_causal(base, device)
    local = LocalModel(frozen, tokenizer)
    model = with_lora(frozen, RANK)
    if device == "cuda":
        model.gradient_checkpointing_enable({"use_reentrant": False})
    model.train()
    lengths = {each.prompt.text: _length(each, local) for each in lessons}
    scores: list[Score] = []

    def loss(batch: Sequence[Lesson]) -> torch.Tensor:
        return answer_loss(model, local.format, [(each.prompt, each.answer) for each in batch])

    def score() -> float:
        scores.append(_score(local, task, tests))
        return scores[-1].f1

    tokens = TOKENS_A_STEP[device]
    with thrifty(model, lambda: loss(lessons[:2])):
        curve = loop.fit(
            model,
            loop.batches_forever(lessons, lambda each: lengths[each.prompt.text], tokens, job.seed),
            loss,
            job.schedule(max(60, EPOCHS * sum(lengths.values()) // tokens), scores=3),
            # Wider layers need a lower rate: 1e-3 at a width of 576, and 1.4e-4 at 4,096.
            rate=0.576 / frozen.config.get_text_config().hidden_size,
            folder=job.out,
            progress=job.progress,
            score=score if tests else None,
        )
        if tests and not scores:
            score()

    model.save_pretrained(job.out, save_embedding_layers=False)
    if isinstance(task, Quadruples):
        Settings(base=base, task="quadruples", relations=task.relations, needs_time=task.needs_time).save(
            job.out
        )
    else:
        Settings(base=base, task="profile").save(job.out)
    measure = measure_for(training, job.schema)
    save_seen(job.out, (triple for each in training for triple in measure.labelled(each)), job.schema)
    return Trained(
        summary=f"A LoRA adapter of {base} that answers kgbuilder's {task.name} prompt.",
        base=base,
        trained_on=len(training),
        held_out=len(held_out),
        scores={"F1": s.f1, "precision": s.precision, "recall": s.recall}
        if (s := scores[-1:] and scores[-1])
        else {},
        curve=curve,
        labels=labels,
        settings={"task": task.name, "LoRA rank": RANK, "held-out prompts scored": len(tests)},
        notes=[
            "The loss covers the answers alone. The scores are of filtered answers to held-out prompts, "
            "whose lists hold every labelled name and time; a fact is right when its words are the label's."
        ],
    )


def _length(lesson: Lesson, local: LocalModel) -> int:
    opening, rest = local.format.prompt(lesson.prompt)
    length = len(rest) + len(local.format.answer(lesson.answer))
    if len(opening) + length > local.context:
        raise KgbuilderError(
            f"the base model reads {local.context:,} tokens, and a prompt with its answer has "
            f"{len(opening) + length:,}: give a --base with a longer context"
        )
    return length


def _score(local: LocalModel, task: Task, tests: Sequence[Lesson]) -> Score:
    def facts(reply: Reply, lesson: Lesson) -> set[tuple[str, ...]]:
        sieve = Sieve((), task.needs_time)
        sieve.add(task.read(reply, lesson.part), lesson.part)
        return set(sieve.claims)

    score = Score()
    for lesson, reply in zip(tests, local.answer([each.prompt for each in tests]), strict=True):
        labelled = facts(Reply(lesson.answer), lesson)
        found = facts(reply, lesson) if isinstance(reply, Reply) else set()
        score.right += len(found & labelled)
        score.found += len(found)
        score.labelled += len(labelled)
    return score
