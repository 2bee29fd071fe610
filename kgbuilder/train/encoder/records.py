"""Turns a user's labelled documents into examples, reading their labels as a build would."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kgbuilder.errors import KgbuilderError
from kgbuilder.evaluate.measures import Quadruples, measure_for
from kgbuilder.extract.encoder.spans import KIND_OF_TYPE, NAMED_KINDS, Kind
from kgbuilder.fuse.drafts import Draft, DraftClaim, Drafter, DraftParty
from kgbuilder.normalize.times import parse_time
from kgbuilder.normalize.times.scanning import find_dates
from kgbuilder.read.facts import Claim
from kgbuilder.records import Document, Statement
from kgbuilder.schema import THING, Schema
from kgbuilder.schema.tem_docred import OPENING_NAMES
from kgbuilder.train.data import labelled_documents
from kgbuilder.train.encoder.examples import Coverage, Example
from kgbuilder.train.encoder.locating import add_claims, add_entities, occurrences, with_given_names
from kgbuilder.train.job import Job

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Labelled:
    examples: list[Example]
    schema: Schema  # with the relations that unknown labels became
    dated_only: bool  # as in Tem-DocRED: a fact without a time is not listed


def read_examples(job: Job) -> Labelled:
    drafter, drafts = Drafter(job.schema), {}

    def fault(document: Document) -> str | None:
        assert document.imported is not None
        try:
            drafts[document.id] = drafter.draft(document, document.imported)
        except KgbuilderError as error:
            return str(error)
        return None

    documents = labelled_documents(job, fault)
    schema = _with_own_relations(job.schema, list(drafts.values()))
    dated_only = isinstance(measure_for(documents, schema), Quadruples)
    converted = [_Conversion(each, drafts[each.id], schema, dated_only) for each in documents]
    used = frozenset(claim.relation for each in converted for claim in each.claims)
    timed = {claim.relation for each in converted for claim in each.claims if any(claim[3:])}
    examples = [each.example(used, timed) for each in converted]
    if not any(example.facts for example in examples):
        raise KgbuilderError("no fact's words stand in its text, so there is nothing to learn")
    return Labelled(examples, schema, dated_only)


def _with_own_relations(schema: Schema, drafts: Sequence[Draft]) -> Schema:
    own = Counter(
        c.relation.name for d in drafts for c in d.claims if c.relation.name not in schema.relations
    )
    if not own:
        return schema
    listed = ", ".join(f"{name} ({count:,})" for name, count in own.most_common())
    log.warning(f"These labels are not in the schema, and are learnt as relations of their own: {listed}.")
    return Schema([*json.loads(schema.to_text()), {"relations": {name: {} for name in own}}])


class _Conversion:
    def __init__(self, document: Document, draft: Draft, schema: Schema, dated_only: bool) -> None:
        assert document.imported is not None
        self._document, self._schema, self._dated_only = document, schema, dated_only
        self._example = Example(document.id, document.text, Coverage())
        self._listed = [party for party in draft.parties if party.listed]
        # A thing of no known type is placed with its fact, which may show it to be a deed.
        parties = [party for party in draft.parties if party.listed or party.type != THING]
        placed = add_entities(self._example, [(_kind(party), _names(party)) for party in parties])
        self._names = {
            party: max(self._example.names(number), key=len)
            for party, number in zip(parties, placed, strict=True)
            if number is not None
        }
        self._typed = len(self._example.entities)
        self._about = next(
            (self._name(party) for party in draft.parties if document.about in _names(party)), document.about
        )
        pairs = zip(document.imported.statements, draft.claims, strict=True)
        self.claims = [self._claim(*pair) for pair in pairs]

    def example(self, used: frozenset[str], timed: set[str]) -> Example:
        """A label that the data uses is taken to be complete: for the whole text, or for its main person."""
        example = self._example
        add_claims(example, [], self._schema, self._about)
        if self._about and example.about is None:
            log.warning(f"{example.id}: {self._about!r}, whom it is about, is not named in its text.")
        lost = {claim.relation for claim in self.claims if not self._add(claim, claim.relation in timed)}
        example.entities[self._typed :] = [
            entity._replace(is_sure=entity.kind != Kind.THING) for entity in example.entities[self._typed :]
        ]
        kinds = NAMED_KINDS & {_kind(party) for party in self._listed}
        if self._about:
            example.coverage = Coverage(kinds, about_labels=used - lost)
        else:
            example.coverage = Coverage(kinds, used - lost)
        return example if self._listed else with_given_names(example)

    def _add(self, claim: Claim, timed: bool) -> bool:
        example, known = self._example, len(self._example.facts)
        add_claims(example, [claim], self._schema)
        added = example.facts[known:]
        missing = [time for time in claim[3:] if time and not occurrences(time, example.text)]
        where = f"{example.id}: <{', '.join(claim[:3])}>"
        if not added:
            log.warning(f"{where} is left out: its subject and object must both stand in the text.")
        elif missing:
            log.warning(f"{where} is learnt without its time: {missing[0]!r} does not stand in the text.")
        if missing or not timed:
            example.facts[known:] = [fact._replace(times=None) for fact in added]
        return bool(added)

    def _claim(self, statement: Statement, claim: DraftClaim) -> Claim:
        subject, label = self._name(claim.subject), claim.relation.name
        if claim.object:
            target = self._name(claim.object)
        else:
            target = claim.value or self._as_written(claim.time_text or "")
        # A property keeps a narrower meaning, such as "father", and the names of DocRED and Tem-DocRED.
        keeps_property = claim.role or self._dated_only or statement.label in self._schema.properties
        if keeps_property and claim.wikidata:
            label = claim.wikidata.lstrip("^")
            if label != claim.wikidata:
                subject, target = target, subject
        at, since, until = (
            self._as_written(time.text) if time and claim.relation.value != "date" else ""
            for time in (statement.at, statement.since, statement.until)
        )
        if statement.label in OPENING_NAMES and not since:
            at, since = "", at
        return Claim(subject, label, target, at, since, until)

    def _name(self, party: DraftParty) -> str:
        return self._names.get(party, party.name)

    def _as_written(self, time: str) -> str:
        """People type 1954-07-14 for a text's "14 July 1954"."""
        if occurrences(time, self._document.text) or not (meant := parse_time(time)):
            return time
        return next((words for words, edtf in self._dates() if edtf == meant.edtf), time)

    def _dates(self) -> Iterator[tuple[str, str]]:
        text = self._document.text
        for start, end in find_dates(text):
            if time := parse_time(text[start:end]):
                yield text[start:end], time.edtf


def _kind(party: DraftParty) -> Kind:
    return KIND_OF_TYPE.get(party.type, Kind.THING)


def _names(party: DraftParty) -> list[str]:
    return list(dict.fromkeys([party.name, *(mention.text for mention in party.mentions)]))
