"""Scores and calibrates an adapter on examples that it was not trained on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

from kgbuilder.evaluate.matching import (
    SYMMETRIC_PROPERTIES,
    Names,
    Score,
    Triple,
    counted_once,
    hold_each_other,
    judge,
    names_of,
    share_a_name,
)
from kgbuilder.extract.encoder.adapter import AdapterSettings, Calibration
from kgbuilder.extract.encoder.extractor import Encoder
from kgbuilder.extract.encoder.spans import NAMED_KINDS, TYPE_OF_KIND, Kind, logit, sigmoid
from kgbuilder.extract.encoder.stages import Runtime
from kgbuilder.records import Document, Extraction, Mention, Referent
from kgbuilder.train.encoder.examples import Example

_EVERYTHING = Calibration(threshold=0.02)
_GIVEN_KINDS = NAMED_KINDS | {Kind.TIME, Kind.NUMBER}


class Verdicts:
    """Every fact that the model gives any chance, with whether it is right."""

    def __init__(self) -> None:
        self.found: list[tuple[float, bool]] = []
        self.labelled = 0

    @classmethod
    def joined(cls, parts: Iterable["Verdicts"]) -> "Verdicts":
        whole = cls()
        for part in parts:
            whole.found += part.found
            whole.labelled += part.labelled
        return whole

    def score(self, threshold: float) -> Score:
        kept = [right for confidence, right in self.found if confidence > threshold]
        return Score(sum(kept), len(kept), self.labelled)

    def best(self) -> tuple[float, float]:
        """The highest F1, and the raw threshold that gives it."""
        return max((self.score(step / 20).f1, step / 20) for step in range(1, 20))

    def calibration(self) -> Calibration:
        if len({right for _, right in self.found}) < 2:
            return Calibration()
        chances, right = np.array(self.found, dtype=np.float32).T
        model = LogisticRegression().fit(logit(chances)[:, None], right)
        scale, bias = round(float(model.coef_[0, 0]), 3), round(float(model.intercept_[0]), 3)
        # With calibrated confidences, F1 is highest when the threshold is half of it.
        least = float(sigmoid(bias + scale * logit(np.array([_EVERYTHING.threshold], dtype=np.float32)))[0])
        return Calibration(scale, bias, round(max(least, self.best()[0] / 200), 2))


def verdicts_on(
    examples: Sequence[Example],
    settings: AdapterSettings,
    tokenizer: Tokenizer,
    runtime: Runtime,
    *,
    given_entities: bool = False,
) -> dict[str, Verdicts]:
    """For Wikidata `properties`, for `relations`, and for the relations' `times`, where each is labelled."""
    undated, dated = verdicts_by_label(examples, settings, tokenizer, runtime, given_entities=given_entities)
    properties = {label.name for label in settings.labels if label.is_property}
    relations = {label.name for label in settings.labels} - properties
    groups = {
        "properties": (undated, properties),
        "relations": (undated, relations),
        "times": (dated, relations),
    }
    return {
        name: Verdicts.joined(each for label, each in verdicts.items() if label in labels)
        for name, (verdicts, labels) in groups.items()
    }


def verdicts_by_label(
    examples: Sequence[Example],
    settings: AdapterSettings,
    tokenizer: Tokenizer,
    runtime: Runtime,
    *,
    given_entities: bool = False,
) -> tuple[dict[str, Verdicts], dict[str, Verdicts]]:
    """Of facts, and of facts with their times."""
    documents = [Document(e.id, e.text, entities=_given(e) if given_entities else ()) for e in examples]
    extractions = Encoder(uncalibrated(settings), tokenizer, runtime).extract(documents)
    properties = {label.name for label in settings.labels if label.is_property}
    symmetric = SYMMETRIC_PROPERTIES | {label.name for label in settings.labels if label.symmetric}

    def verdicts(dated: bool) -> dict[str, Verdicts]:
        by_label: dict[str, Verdicts] = defaultdict(Verdicts)
        for example, extraction in zip(examples, extractions, strict=True):
            found, labelled = (
                counted_once((triple for triple in triples if _is_judged(triple, example)), symmetric)
                for triples in (_found(extraction, dated), labelled_triples(example, dated))
            )
            for triple in labelled:
                by_label[triple.label].labelled += 1
            for label in sorted({triple.label for triple in found}):
                same = share_a_name if label in properties else hold_each_other
                judged = judge(
                    [triple for triple in found if triple.label == label], labelled, same, symmetric
                )
                by_label[label].found += [(triple.confidence, bool(match)) for triple, match in judged]
        return by_label

    return verdicts(dated=False), verdicts(dated=True)


def uncalibrated(settings: AdapterSettings) -> AdapterSettings:
    """Gives every fact that has any chance, with that chance as its confidence."""
    return replace(settings, labels=[replace(label, calibration=_EVERYTHING) for label in settings.labels])


def _given(example: Example) -> tuple[Referent, ...]:
    return tuple(
        Referent(
            example.names(number)[0],
            TYPE_OF_KIND.get(entity.kind, "Thing"),
            tuple(Mention(example.text[start:end], start, end) for start, end in entity.places),
        )
        for number, entity in enumerate(example.entities)
        if entity.kind in _GIVEN_KINDS
    )


def _is_judged(triple: Triple, example: Example) -> bool:
    if triple.label in example.coverage.labels:
        return not example.coverage.sparse
    if example.about is None or triple.label not in example.coverage.about_labels:
        return False
    return share_a_name(triple.subject | triple.object, names_of(example.names(example.about)))


def _found(extraction: Extraction, dated: bool) -> Iterator[Triple]:
    names = [names_of(mention.text for mention in referent.mentions) for referent in extraction.referents]
    for statement in extraction.statements:
        end = statement.object
        target = names_of([end.text]) if isinstance(end, Mention) else names[end]
        times = [names_of([time.text]) for time in (statement.at, statement.since, statement.until) if time]
        for time in times if dated else [Names()]:
            yield Triple(names[statement.subject], statement.label, target, time, statement.confidence)


def labelled_triples(example: Example, dated: bool = False) -> Iterator[Triple]:
    for fact in (fact for fact in example.facts if fact.chance == 1.0):
        label, _, value = fact.label.partition("=")
        target = names_of([value] if value else example.names(fact.object))
        times = [names_of([example.text[start:end]]) for (start, end), _ in fact.times or ()]
        for time in times if dated else [Names()]:
            yield Triple(names_of(example.names(fact.subject)), label, target, time)
