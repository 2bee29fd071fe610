"""Keeps what an adapter knows: its own reading of a text fills in whatever the user did not label."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer

from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.decode import Decoder, Reading, best_span
from kgbuilder.extract.encoder.spans import LAYER_OF_KIND, NAMED_KINDS, Kind
from kgbuilder.extract.encoder.stages import Runtime
from kgbuilder.extract.encoder.windows import TokenizedText
from kgbuilder.schema import Schema
from kgbuilder.train.encoder.batches import window_of
from kgbuilder.train.encoder.examples import Coverage, Entity, Example, Fact
from kgbuilder.train.encoder.held_out import uncalibrated
from kgbuilder.train.encoder.labels import key_of
from kgbuilder.train.encoder.locating import overlap

_REHEARSAL = Path(__file__).with_name("rehearsal")
_SURE = 0.9
_ENOUGH_TO_TELL = 10  # sure facts of one label
_LEAST_LISTED_SHARE = 0.6


def rehearsal_examples(languages: Iterable[str]) -> list[Example]:
    """Unlabelled texts with the relations that the bundled adapters know, which a user's may never state."""
    files = [file for language in languages if (file := _REHEARSAL / f"{language}.txt").exists()]
    texts = [text for file in files for text in file.read_text(encoding="utf-8").splitlines()]
    return [Example(f"rehearsal {number}", text, Coverage()) for number, text in enumerate(texts)]


class Teacher:
    def __init__(
        self, settings: AdapterSettings, tokenizer: Tokenizer, runtime: Runtime, schema: Schema
    ) -> None:
        self._decoder = Decoder(uncalibrated(settings), runtime)
        self._labels = settings.labels
        self._tokenizer = tokenizer
        self._schema = schema

    def read(self, example: Example) -> Example:
        """The example's entities with those that the adapter adds, and the adapter's facts alone."""
        window = window_of(example, TokenizedText(self._tokenizer, example.text))
        reading = Reading(window)
        self._decoder.read([reading])
        believed = replace(example, entities=list(example.entities), facts=[])
        numbers = []
        for members in reading.entities:
            spans = [reading.spans[index] for index in members]
            places = (window.offsets(span) or (0, len(window.topic or "")) for span in spans)
            numbers.append(_join(believed, Entity(best_span(spans).kind, tuple(places))))
        for link in reading.links:
            subject, target, label = numbers[link.subject], numbers[link.object], self._labels[link.label]
            if subject is not None and target is not None and (subject != target or label.value):
                times = tuple((place, role) for span, role in link.times if (place := window.offsets(span)))
                known = times if label.timed and link.confidence > 0.5 else None
                believed.facts.append(Fact(subject, target, key_of(label), known, link.confidence))
        return believed

    def seldom_listed(self, pairs: Iterable[tuple[Example, Example]]) -> frozenset[str]:
        """The labels of which the data lacks much that the adapter is sure of, as DocRED's does."""
        sure: Counter[str] = Counter()
        listed: Counter[str] = Counter()
        for example, believed in pairs:
            stated = {self._edge(fact) for fact in example.facts}
            for fact in believed.facts:
                if fact.chance > _SURE and _is_asked(example, fact, name := _name(fact)):
                    sure[name] += 1
                    listed[name] += self._edge(fact) in stated
        return frozenset(
            name
            for name, count in sure.items()
            if count >= _ENOUGH_TO_TELL and listed[name] < _LEAST_LISTED_SHARE * count
        )

    def completed(self, example: Example, believed: Example) -> Example:
        """The user has the last word on each label that they cover, and on those that fold into it."""
        beliefs = {fact[:3]: fact for fact in believed.facts}
        stated = {self._edge(fact) for fact in example.facts}
        facts = [
            fact._replace(times=beliefs[fact[:3]].times)
            if fact.times is None and fact[:3] in beliefs
            else fact
            for fact in example.facts
        ]
        listed = {fact[:3] for fact in facts}
        for cell, fact in beliefs.items():
            edge = self._edge(fact)
            is_denied = _is_asked(example, fact, _name(fact)) or (
                _is_asked(example, fact, edge[0]) and edge not in stated
            )
            if cell not in listed and not is_denied:
                facts.append(fact)
        known = frozenset(label.name for label in self._labels)
        coverage = replace(example.coverage, kinds=frozenset(Kind), labels=example.coverage.labels | known)
        return replace(believed, facts=facts, coverage=coverage)

    def _edge(self, fact: Fact) -> tuple[str, frozenset[int]]:
        meaning = self._schema.lookup(_name(fact))
        return meaning.relation if meaning else _name(fact), frozenset(fact[:2])


def _name(fact: Fact) -> str:
    return fact.label.partition("=")[0]


def _is_asked(example: Example, fact: Fact, label: str) -> bool:
    coverage = example.coverage
    return label in coverage.labels or (label in coverage.about_labels and example.about in fact[:2])


def _join(example: Example, found: Entity) -> int | None:
    """Adds what does not clash with the example's entities, and gives the number of the one that it is."""
    entities = example.entities
    rivals: Sequence[tuple[int, Entity]] = [
        (number, entity)
        for number, entity in enumerate(entities)
        if LAYER_OF_KIND[entity.kind] == LAYER_OF_KIND[found.kind]
    ]
    same = [number for number, entity in rivals if not set(entity.places).isdisjoint(found.places)]
    free = tuple(
        place
        for place in found.places
        if not any(overlap(place, other) for _, entity in rivals for other in entity.places)
    )
    if len(same) == 1:
        known = entities[same[0]]
        kind = found.kind if found.kind in NAMED_KINDS and not known.is_sure else known.kind
        entities[same[0]] = Entity(kind, tuple(sorted({*known.places, *free})))
    elif not same and free:
        entities.append(Entity(found.kind, free))
        return len(entities) - 1
    return same[0] if same else None
