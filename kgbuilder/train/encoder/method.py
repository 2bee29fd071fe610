"""`train --method encoder`: teaches the one-pass encoder a user's relations."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import torch
from tokenizers import Tokenizer

from kgbuilder.evaluate.seen import save_seen
from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.spec import BUNDLED_FOLDER
from kgbuilder.extract.encoder.torch_runtime import TorchRuntime
from kgbuilder.extract.trained_schema import schema_for
from kgbuilder.train.data import split
from kgbuilder.train.encoder.batches import Batches, Mixture
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.held_out import labelled_triples
from kgbuilder.train.encoder.labels import LabelTable, labels_in
from kgbuilder.train.encoder.loop import fit_network
from kgbuilder.train.encoder.pieces import pieces_of
from kgbuilder.train.encoder.records import read_examples
from kgbuilder.train.encoder.scoring import Scorer
from kgbuilder.train.encoder.start import choose_start, first_window, from_base, languages_of, with_labels
from kgbuilder.train.encoder.teaching import Teacher, rehearsal_examples
from kgbuilder.train.job import Job, Trained
from kgbuilder.train.loop import best_device
from kgbuilder.train.thrift import thrifty

_BATCH_TOKENS = {"cpu": 400, "cuda": 2000}
_REHEARSED_SHARE = 0.35  # of the tokens
# From an adapter, and from a base model.
_EPOCHS = 6, 20
_LEAST_STEPS = 80, 600
_RATES = 0.5, 1.0
_MOST_STEPS = 20_000
_SCORED_ON_THE_WAY = 50  # records

log = logging.getLogger(__name__)


def train(job: Job) -> Trained:
    data = read_examples(job)
    training, held_out = split(data.examples, job, lambda example: example.text)
    schema, languages, device = data.schema, languages_of(training), best_device()
    start = choose_start(job.base, languages)
    is_bare = isinstance(start, str)
    log.info(f"Starting from {_named(start)}, on the {'GPU' if device.type == 'cuda' else 'CPU'}.")
    torch.manual_seed(job.seed)
    if isinstance(start, str):
        network, settings = from_base(start, languages, training, schema)
    else:
        schema_for([start], job.schema)  # refuses one that lacks the adapter's relations
        settings = AdapterSettings.load(start)
        network = Network.load(start, settings)
    network.to(device).eval()
    tokenizer = load_tokenizer(settings.base)

    pieces = [piece for example in training for piece in pieces_of(example, tokenizer)]
    tokens, size = _tokens(pieces, tokenizer), _BATCH_TOKENS[device.type]
    steps = _EPOCHS[is_bare] * tokens / size / (1 if is_bare else 1 - _REHEARSED_SHARE)
    schedule = job.schedule(min(max(round(steps), _LEAST_STEPS[is_bare]), _MOST_STEPS))
    counts = Counter(label for e in training for _, label in {(frozenset(f[:2]), f.label) for f in e.facts})
    used = frozenset(key.partition("=")[0] for key in counts)
    partial = used if data.dated_only else frozenset()

    mixture: Mixture
    if is_bare:
        mixture = [([replace(p, coverage=replace(p.coverage, sparse=bool(partial))) for p in pieces], 1.0)]
    else:
        log.info("Reading the texts with it, so that it keeps what it knows.")
        teacher = Teacher(settings, tokenizer, TorchRuntime(network), schema)
        with _thrifty(network, training, tokenizer):
            pairs = [(piece, teacher.read(piece)) for piece in pieces]
            rehearsal = _rehearsal(teacher, settings.languages, tokenizer, schedule.steps * size)
        if not (partial or job.options.get("complete")):
            partial = _told(teacher.seldom_listed(pairs))
        taught = [teacher.completed(_without(piece, partial), believed) for piece, believed in pairs]
        mixture = _mixed(taught, rehearsal, tokenizer)
        # The kinds of span are those after the teacher's say, and the labels are the user's.
        stated = [replace(t, facts=t.facts[: len(p.facts)]) for t, p in zip(taught, pieces, strict=True)]
        settings = with_labels(network, settings, labels_in(stated, schema), schema)
        settings = replace(settings, languages=list(dict.fromkeys([*settings.languages, *languages])))

    scorer = Scorer(network, settings, tokenizer, used - partial, data.dated_only)
    scores: dict[str, float] = {}
    before: dict[str, float] = {}
    if held_out and not is_bare:
        with _thrifty(network, training, tokenizer):
            before, _ = scorer.scores(held_out, calibrate=False)
        log.info(f"Before training, held-out F1 is {before['F1']:.1f}.")
    curve = fit_network(
        network,
        Batches(mixture, tokenizer, LabelTable(settings.labels, schema), size, job.seed),
        replace(schedule, rate=schedule.rate * _RATES[is_bare]),
        job.out,
        progress=job.progress,
        score=(lambda: scorer.scores(held_out[:_SCORED_ON_THE_WAY], calibrate=True)[0]["F1"])
        if held_out
        else None,
    )
    if held_out:
        with _thrifty(network, training, tokenizer):
            scores, settings = scorer.scores(held_out, calibrate=True)
    network.save(job.out)
    settings.save(job.out)
    triples = (triple for example in training for triple in labelled_triples(example))
    save_seen(job.out, triples, schema, earlier=[start] if isinstance(start, Path) else [])
    return Trained(
        summary=f"A LoRA adapter on `{settings.base}`, with heads for spans, coreference, relations and "
        f"times. It was trained from {_named(start)}.",
        base=settings.base,
        languages=settings.languages,
        trained_on=len(training),
        held_out=len(held_out),
        scores=scores | ({"F1 before training": before["F1"]} if before else {}),
        curve=curve,
        labels=counts,
        settings={"labels taken as incomplete": ", ".join(sorted(partial))} if partial else {},
        notes=["The held-out records also set the thresholds, so other texts may score a little lower."]
        if held_out
        else [],
    )


def _thrifty(
    network: Network, examples: Sequence[Example], tokenizer: Tokenizer
) -> AbstractContextManager[None]:
    """On a CPU it reads in int8, as a build will."""
    longest = max(examples, key=lambda example: len(example.text))
    return thrifty(network.tokens.encoder, lambda: network.tokens(first_window(longest, tokenizer)[None]))


def _named(start: Path | str) -> str:
    if isinstance(start, str):
        return f"the base model {start}"
    return f"the {'bundled ' if start.parent == BUNDLED_FOLDER else ''}adapter {start.resolve().name}"


def _tokens(examples: Sequence[Example], tokenizer: Tokenizer) -> int:
    return sum(len(tokenizer.encode(example.text)) for example in examples)


def _told(partial: frozenset[str]) -> frozenset[str]:
    if partial:
        log.warning(
            f"The data seems to list only some facts of {', '.join(sorted(partial))}, so the others are not "
            "taken as false. If it does list all, give --complete."
        )
    return partial


def _without(example: Example, labels: frozenset[str]) -> Example:
    known = example.coverage
    coverage = replace(known, labels=known.labels - labels, about_labels=known.about_labels - labels)
    return replace(example, coverage=coverage)


def _rehearsal(
    teacher: Teacher, languages: Sequence[str], tokenizer: Tokenizer, tokens: int
) -> list[Example]:
    """No more than a run of so many tokens will draw."""
    examples = rehearsal_examples(languages)
    needed = _REHEARSED_SHARE * tokens / max(1, _tokens(examples, tokenizer))
    return [
        teacher.completed(each, teacher.read(each)) for each in examples[: 1 + int(needed * len(examples))]
    ]


def _mixed(taught: Sequence[Example], rehearsal: Sequence[Example], tokenizer: Tokenizer) -> Mixture:
    shares = (taught, 1 - _REHEARSED_SHARE), (rehearsal, _REHEARSED_SHARE)
    return [(each, share * len(each) / _tokens(each, tokenizer)) for each, share in shares if each]
