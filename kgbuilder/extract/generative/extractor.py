"""Asks a model about each part of each document, and merges what the filter keeps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Extractor
from kgbuilder.extract.generative.asking import Model, Reply, Unanswered
from kgbuilder.extract.generative.parts import Part, parts_of
from kgbuilder.extract.generative.replies import answer_in
from kgbuilder.extract.generative.sifting import Sieve
from kgbuilder.extract.generative.task import Items, Task
from kgbuilder.read.docred import VALUE_TYPES
from kgbuilder.records import Document, Extraction, Failure, Mention, Referent

_QUOTED = 120  # characters of a reply, in a failure's reason


@dataclass(slots=True)
class _Reading:
    document: Document
    parts: list[Part]
    sieve: Sieve
    failure: str | None = None


class Generative:
    def __init__(self, task: Task, model: Model, load_encoder: Callable[[], Extractor]) -> None:
        self._task, self._model, self._load_encoder = task, model, load_encoder

    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        unlisted = [each for each in documents if self._task.needs_entities and not each.entities]
        surveys = iter(self._encoder.extract(unlisted) if unlisted else ())
        readings = [
            self._begin(each, next(surveys) if self._task.needs_entities and not each.entities else None)
            for each in documents
        ]
        # The first part tells the later ones whom "she" stands for.
        self._ask([(each, part) for each in readings for part in each.parts[:1]])
        unfinished = [
            (each, each.document.about or each.sieve.topic()) for each in readings if not each.failure
        ]
        later = [(each, replace(part, about=about)) for each, about in unfinished for part in each.parts[1:]]
        try:
            self._ask(later)
        except KgbuilderError as error:  # the short documents are done, and may have been paid for
            for each, _ in later:
                each.failure = str(error)
        return [
            Failure(each.document.id, each.failure, each.document.origin)
            if each.failure
            else each.sieve.extraction(each.document.text, all_known=bool(each.document.entities))
            for each in readings
        ]

    @cached_property
    def _encoder(self) -> Extractor:
        return self._load_encoder()

    def _begin(self, document: Document, survey: Extraction | Failure | None) -> _Reading:
        known = survey.referents if isinstance(survey, Extraction) else document.entities
        sieve = Sieve(
            [each for each in known if each.type not in VALUE_TYPES.values()], self._task.needs_time
        )
        if isinstance(survey, Failure):
            return _Reading(document, [], sieve, f"its entities cannot be listed: {survey.reason}")
        listed = candidates(survey, values=not self._task.needs_time) if survey else known
        return _Reading(document, parts_of(document, listed), sieve)

    def _ask(self, work: Sequence[tuple[_Reading, Part]]) -> None:
        """One part without an answer fails its document, which would otherwise pass for complete."""
        replies = self._model.answer([self._task.prompt(part) for _, part in work]) if work else []
        for (reading, part), reply in zip(work, replies, strict=True):
            if isinstance(reply, Unanswered):
                reading.failure = reading.failure or reply.reason
            elif fault := _fault(reply, items := self._task.read(answer_in(reply), part)):
                reading.failure = reading.failure or fault
            else:
                reading.sieve.add(items, part)


def candidates(survey: Extraction, *, values: bool) -> list[Referent]:
    """What the encoder saw in a text: its entities, and with `values` the words of its attributes."""
    if not values:
        return [each for each in survey.referents if each.type != "Position"]
    words = [each.object for each in survey.statements if isinstance(each.object, Mention)]
    return [*survey.referents, *(Referent(each.text, None, (each,)) for each in words)]


def _fault(reply: Reply, items: Items) -> str | None:
    if items.cut and not items.claims:
        return "the model's reply was cut off before its first whole fact"
    if not reply.text.strip():
        return "the model's reply was empty"
    if not items.understood:
        return f"nothing could be read in the model's reply: {' '.join(reply.text.split())[:_QUOTED]!r}"
    return None
