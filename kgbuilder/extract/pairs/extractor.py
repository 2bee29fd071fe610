"""The bundled encoder finds a document's entities, and a classifier labels their pairs."""

from collections.abc import Sequence
from dataclasses import replace

from kgbuilder.extract.base import Extractor
from kgbuilder.extract.language import language_of
from kgbuilder.extract.pairs.model import PairModel
from kgbuilder.normalize.labels import Labels, object_type_of
from kgbuilder.pairs import Sentences
from kgbuilder.records import Document, Extraction, Failure, Mention, Referent, Statement
from kgbuilder.schema import DATE, THING, Meaning, Schema

LEAST_CONFIDENCE = 0.5  # a fact must be likelier than not

# KBP's and Freebase's labels begin with the type of their subject.
_SUBJECT_TYPES = {"per:": "Person", "/people/": "Person", "org:": "Organization"}


class PairExtractor:
    def __init__(self, entities: Extractor, model: PairModel, schema: Schema) -> None:
        self._entities = entities
        self._model = model
        self._schema = schema
        self._labels = Labels(schema)
        relations = {label.relation for label in model.settings.pair_labels if label.is_relation}
        self._takes_dates = any(self._fits(relation, THING, DATE) for relation in relations)

    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        return [self._extract(document) for document in documents]

    def _extract(self, document: Document) -> Extraction | Failure:
        """One document at a time, so that neither context nor batches tie its result to another's."""
        known = self._model.settings.languages
        if known and (language := language_of(document.text)) not in known:
            reason = f"its language ({language}) is not one that the classifier learned ({', '.join(known)})"
            return Failure(document.id, reason, document.origin)
        (found,) = self._entities.extract([document])
        return found if isinstance(found, Failure) else self._relabelled(document, found)

    def _relabelled(self, document: Document, found: Extraction) -> Extraction:
        things = [*found.referents, *(_dates(found) if self._takes_dates else ())]
        meetings = [
            meeting
            for meeting in Sentences(document.text).meetings([thing.mentions for thing in things])
            if min(meeting.things) < len(found.referents)
        ]
        pairs = [each.pair(document.text, (str(each.things[0]), str(each.things[1]))) for each in meetings]
        dated = self._dated(found)
        statements = []
        for meeting, (label, confidence) in zip(meetings, self._model.classify(pairs), strict=True):
            if label is None or not label.is_relation or round(confidence, 3) < LEAST_CONFIDENCE:
                continue
            subject, target = meeting.things[:: -1 if label.backward else 1]
            if subject < len(found.referents) and self._fits(
                label.relation, *self._types(things, subject, target)
            ):
                end = target if target < len(found.referents) else things[target].mentions[0]
                fact = Statement(
                    subject, label.relation, end, passage=meeting.passage, confidence=round(confidence, 3)
                )
                twins = dated.get(self._edge(fact, things), [fact])
                statements += [
                    replace(fact, at=each.at, since=each.since, until=each.until) for each in twins
                ]
        return Extraction(found.referents, tuple(statements))

    def _meaning(self, relation: str, subject_type: str, object_type: str) -> Meaning | None:
        return self._labels.find(relation, subject_type, object_type) or self._labels.find(relation)

    def _fits(self, relation: str, subject_type: str, object_type: str) -> bool:
        """Training sets hold few pairs of the wrong types, so a classifier does not learn to refuse them."""
        needed = next((kind for start, kind in _SUBJECT_TYPES.items() if relation.startswith(start)), None)
        if needed and subject_type not in (needed, THING):
            return False
        meaning = self._meaning(relation, subject_type, object_type)
        if meaning is None:
            return object_type != DATE
        return meaning.fit(subject_type, object_type) >= 0

    def _dated(self, found: Extraction) -> dict[object, list[Statement]]:
        """Where the encoder found the same fact in the same sentence, its time holds for the classifier's."""
        dated: dict[object, dict[object, Statement]] = {}
        for each in found.statements:
            if any(time := (each.at, each.since, each.until)) and (edge := self._edge(each, found.referents)):
                dated.setdefault(edge, {})[time] = each
        return {edge: list(by_time.values()) for edge, by_time in dated.items()}

    def _edge(self, statement: Statement, things: Sequence[Referent]) -> object:
        if isinstance(statement.object, Mention):
            return None
        ends = statement.subject, statement.object
        if (meaning := self._meaning(statement.label, *self._types(things, *ends))) is None:
            return None
        is_symmetric = self._schema.relation(meaning.relation).symmetric
        ordered = frozenset(ends) if is_symmetric else ends[:: -1 if meaning.inverse else 1]
        return statement.passage, meaning.relation, ordered

    def _types(self, things: Sequence[Referent], subject: int, target: int) -> tuple[str, str]:
        kinds = (things[end].type or THING for end in (subject, target))
        first, second = (kind if kind == DATE else self._schema.entity_type(kind) or THING for kind in kinds)
        return first, second


def _dates(found: Extraction) -> list[Referent]:
    """They can be a fact's value, and never become a node."""
    parts = (part for each in found.statements for part in (each.object, each.at, each.since, each.until))
    words = dict.fromkeys(part for part in parts if isinstance(part, Mention))
    return [Referent(each.text, DATE, (each,)) for each in words if object_type_of(each.text) == DATE]
