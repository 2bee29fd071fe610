"""Reads a batch of windows: the network's four stages, and the choices made between them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.features import entity_arrays, mention_arrays, pad_and_stack, token_arrays
from kgbuilder.extract.encoder.spans import (
    LAYER_OF_KIND,
    NAMED_KINDS,
    Kind,
    Span,
    choose_spans,
    logit,
    sigmoid,
)
from kgbuilder.extract.encoder.stages import Runtime
from kgbuilder.extract.encoder.windows import Window

MAX_MENTIONS = 110  # a window; the pair head's cost grows with the square
ROLES = ("at", "since", "until")
_NEARLY = 0.85

Floats = NDArray[np.float32]


class Link(NamedTuple):
    """A fact between two entities of one window."""

    subject: int
    object: int
    label: int
    confidence: float
    times: tuple[tuple[Span, str], ...] = ()  # each with its role


@dataclass(slots=True)
class Reading:
    """What one window holds. The entities that were given come first, in their order."""

    window: Window
    given: Sequence[Sequence[Span]] = ()
    closed_layers: frozenset[int] = frozenset()  # all of whose spans were given
    spans: list[Span] = field(default_factory=list)
    entities: list[list[int]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


class Decoder:
    def __init__(self, settings: AdapterSettings, runtime: Runtime) -> None:
        self._settings = settings
        self._runtime = runtime
        labels = settings.labels
        self._subjects = np.array([[kind in label.subjects for label in labels] for kind in Kind])
        self._objects = np.array([[kind in label.objects for label in labels] for kind in Kind])
        self._reflexive = np.array([label.value is not None for label in labels])
        fits = [settings.calibration_of(label) for label in labels]
        self._scale, self._bias, self._threshold = np.array(
            [astuple(fit) for fit in fits], dtype=np.float32
        ).T
        self._least_logit = ((logit(self._threshold) - self._bias) / self._scale).min()

    def read(self, readings: Sequence[Reading]) -> None:
        """Fills in each reading's spans, entities and links."""
        values: dict[str, Any] = pad_and_stack([token_arrays(reading.window) for reading in readings])
        values |= self._runtime.run("tokens", values)
        for reading, logits in zip(readings, values["span_logits"], strict=True):
            reading.spans = self._spans_of(reading, logits[: len(reading.window.token_ids)])
        if not any(reading.spans for reading in readings):
            return

        values |= pad_and_stack([mention_arrays(reading.window, reading.spans) for reading in readings])
        values |= self._runtime.run("mentions", values)
        for reading, logits in zip(readings, values["same_logits"], strict=True):
            reading.entities = _entities_of(reading, logits)

        values |= pad_and_stack([entity_arrays(reading.spans, reading.entities) for reading in readings])
        values |= self._runtime.run("relations", values)
        for reading, logits in zip(readings, values["label_logits"], strict=True):
            reading.links = self._links_of(reading, logits)

        if values["time_mask"].any() and any(reading.links for reading in readings):
            facts = [np.array([link[:3] for link in reading.links], dtype=np.int64) for reading in readings]
            values |= pad_and_stack([{"facts": rows.reshape(-1, 3)} for rows in facts])
            for reading, logits in zip(
                readings, self._runtime.run("times", values)["time_logits"], strict=True
            ):
                self._date_links(reading, logits)

    def _spans_of(self, reading: Reading, logits: Floats) -> list[Span]:
        window = reading.window

        def allowed(span: Span) -> bool:
            return LAYER_OF_KIND[span.kind] not in reading.closed_layers and window.keeps_words_whole(span)

        found = choose_spans(logits, self._settings.span_threshold, allowed)[:MAX_MENTIONS]
        given = [span for entity in reading.given for span in entity]
        if window.topic_span and window.topic_span not in given:
            found.append(window.topic_span)
        return given + sorted(found)

    def _links_of(self, reading: Reading, logits: Floats) -> list[Link]:
        count = len(reading.entities)
        if not count:
            return []
        best = [best_span([reading.spans[index] for index in members]) for members in reading.entities]
        kinds, sureness = np.array([span.kind for span in best]), np.array([span.score for span in best])
        logits = logits[:count, :count]
        subjects, objects, labels = np.unravel_index(np.flatnonzero(logits > self._least_logit), logits.shape)
        chances = sigmoid(logits[subjects, objects, labels]) * sureness[subjects] * sureness[objects]
        confidences = sigmoid(self._bias[labels] + self._scale[labels] * logit(chances))
        kept = (
            (confidences > self._threshold[labels])
            & self._subjects[kinds[subjects], labels]
            & self._objects[kinds[objects], labels]
            & ((subjects == objects) == self._reflexive[labels])
        )
        columns = (column[kept].tolist() for column in (subjects, objects, labels, confidences))
        return [Link(*row) for row in zip(*columns, strict=True)]

    def _date_links(self, reading: Reading, logits: Floats) -> None:
        times = [span for span in reading.spans if span.kind == Kind.TIME]
        chances = sigmoid(logits[: len(reading.links), : len(times)])
        for row, column, role in chosen_times(chances, self._settings.time_threshold):
            link = reading.links[row]
            subject = [reading.spans[index] for index in reading.entities[link.subject]]
            if self._settings.labels[link.label].timed and not _is_named_later(
                subject, times[column], reading.window
            ):
                reading.links[row] = link._replace(times=(*link.times, (times[column], ROLES[role])))


def chosen_times(chances: Floats, threshold: float) -> list[tuple[int, int, int]]:
    """From `chances` [fact, time, role]: a second time in one role must be nearly as sure as the first."""
    # Summed, so that doubt between "in 1991" and "from 1991" does not lose the date.
    in_role = np.eye(len(ROLES))[chances.argmax(axis=2)] * chances.sum(axis=2, keepdims=True)
    surest = in_role.max(axis=1, keepdims=True, initial=0)
    kept = np.argwhere((in_role > threshold) & (in_role >= _NEARLY * surest))
    return [(fact, time, role) for fact, time, role in kept.tolist()]


def _is_named_later(subject: Sequence[Span], time: Span, window: Window) -> bool:
    """What happened before a text comes to a person is not theirs."""
    return all(
        span.kind == Kind.PERSON and window.sentence[span.first] > window.sentence[time.first]
        for span in subject
    )


def best_span(spans: Sequence[Span]) -> Span:
    return max(spans, key=lambda span: span.score)


def _entities_of(reading: Reading, same_logits: Floats) -> list[list[int]]:
    """Names join by average linkage of their scores; other spans join when their words are equal."""
    spans = reading.spans
    indexes = iter(range(len(spans)))
    entities = [[next(indexes) for _ in entity] for entity in reading.given]
    alike: dict[tuple[Kind, str], list[int]] = {}
    for index in indexes:
        alike.setdefault((spans[index].kind, reading.window.words(spans[index])), []).append(index)
    entities += [members for (kind, _), members in alike.items() if kind not in NAMED_KINDS]

    named = [members for (kind, _), members in alike.items() if kind in NAMED_KINDS]
    membership = entity_arrays(spans, named)["membership"]
    totals = membership @ sigmoid(same_logits[: len(spans), : len(spans)]) @ membership.T
    sizes = membership.sum(axis=1)
    while len(named) > 1:
        means = np.triu(totals / np.outer(sizes, sizes), 1)
        kept, joined = map(int, np.unravel_index(means.argmax(), means.shape))
        if means[kept, joined] < 0.5:
            break
        named[kept], named[joined] = sorted(named[kept] + named[joined]), []
        totals[kept] += totals[joined]
        totals[:, kept] += totals[:, joined]
        totals[joined] = totals[:, joined] = 0.0
        sizes[kept] += sizes[joined]
    return entities + [members for members in named if members]
