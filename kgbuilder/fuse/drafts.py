"""One document's referents and statements in the schema's terms, before corrections and alignment."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kgbuilder.normalize.labels import Labels, object_type_of
from kgbuilder.normalize.names import fold
from kgbuilder.normalize.times import DocumentTimes, Time
from kgbuilder.records import Document, Extraction, Mention, Referent, Statement
from kgbuilder.schema import DATE, THING, Meaning, Relation, Schema
from kgbuilder.schema.tem_docred import OPENING_NAMES

_GENDERS = dict.fromkeys(["m", "man", "男", "男性", "q6581097"], "male") | dict.fromkeys(
    ["f", "woman", "女", "女性", "q6581072"], "female"
)

_OPPOSITES: dict[tuple[str, ...], tuple[str, ...]] = {("Person",): ("Place",), ("Place",): ("Person",)}


@dataclass(slots=True, eq=False)
class DraftParty:
    name: str
    type: str  # Thing until `_settle_type`, unless the source gave one
    mentions: list[Mention]
    listed: bool  # the user listed it, so it is distinct from the others that they listed
    possible_types: tuple[str, ...] = ()  # empty for any
    expected: dict[tuple[str, ...], int] | None = None  # for an open type: what its relations say, how often
    stated: list[str] = field(default_factory=list)  # other names that the source gives it
    same_as: tuple[str, ...] = ()
    merges: tuple[str, ...] = ()
    apart: str = ""
    shown_as: str | None = None


class DraftClaim(Struct):
    subject: DraftParty
    relation: Relation
    object: DraftParty | None
    value: str | None
    time: Time | None  # of the fact, or for a date attribute, its value
    time_text: str | None
    wikidata: str | None
    role: str | None
    confidence: float
    passage: tuple[int, int] | None

    def with_time_of(self, other: "DraftClaim") -> "DraftClaim":
        return replace(self, time=other.time, time_text=other.time_text)


@dataclass(slots=True)
class Draft:
    document: str
    parties: list[DraftParty]
    claims: list[DraftClaim]
    _by_name: dict[str, list[DraftParty]] = field(default_factory=dict)

    def party_named(self, words: Mention, expected: tuple[str, ...], other_than: DraftParty) -> DraftParty:
        """The party that these words name; a new one if none of a fitting type has the name."""
        if not self._by_name:
            for party in self.parties:
                self._by_name.setdefault(party.name, []).append(party)
        namesakes = self._by_name.setdefault(words.text, [])
        for party in namesakes:
            if party is not other_than and _may_be(party, expected):
                if words.start is not None:
                    party.mentions.append(words)
                return party
        party = DraftParty(words.text, THING, [words], listed=False, expected={})
        namesakes.append(party)
        self.parties.append(party)
        return party

    def replace_parties(self, parties: list[DraftParty]) -> None:
        self.parties, self._by_name = parties, {}


class Drafter:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._labels = Labels(schema)
        self._meaning = lru_cache(maxsize=1 << 14)(self._look_up)
        self._entity_type = lru_cache(maxsize=256)(schema.entity_type)

    def draft(self, document: Document, extraction: Extraction) -> Draft:
        imported = document.imported is not None
        listed = imported or bool(document.entities)
        parties = [self._party(referent, imported, listed) for referent in extraction.referents]
        draft = Draft(document.id, parties, [])
        times = DocumentTimes(document.text, document.date, extraction.statements)
        draft.claims = [self._claim(statement, draft, times) for statement in extraction.statements]
        for party in draft.parties:
            settle_type(party)
        return draft

    def _party(self, referent: Referent, imported: bool, listed: bool) -> DraftParty:
        entity_type = self._entity_type(referent.type or THING) or THING
        party = DraftParty(
            referent.name, entity_type, list(referent.mentions), listed and bool(referent.type)
        )
        party.same_as = referent.same_as
        if entity_type != THING:
            party.possible_types = (entity_type,)
        elif not (imported and referent.type):
            party.expected = {}
        if listed:
            party.stated = [mention.text for mention in referent.mentions if mention.text != referent.name]
        return party

    def _look_up(self, label: str, head_type: str, tail_type: str) -> tuple[Meaning, Relation, bool]:
        """Also whether a date as the object would give the label another meaning, as with "born in"."""
        meaning = self._labels.meaning(label, head_type, tail_type)
        dated = (
            tail_type == THING and self._labels.meaning(label, head_type, DATE).relation != meaning.relation
        )
        return meaning, self._schema.relation(meaning.relation), dated

    def _claim(self, statement: Statement, draft: Draft, times: DocumentTimes) -> DraftClaim:
        head = draft.parties[statement.subject]
        tail = statement.object if isinstance(statement.object, Mention) else draft.parties[statement.object]
        tail_type = THING if isinstance(tail, Mention) else tail.type
        meaning, relation, dated = self._meaning(statement.label, head.type, tail_type)
        if dated and object_type_of(_words_of(tail).text) == DATE:
            meaning, relation, _ = self._meaning(statement.label, head.type, DATE)
        time = time_text = None
        if statement.at or statement.since or statement.until:
            time = times.of_statement(statement.at, statement.since, statement.until)
            if statement.label in OPENING_NAMES and statement.at and time and time.kind == "point":
                time = times.of_statement(None, statement.at, statement.until)
            parts = (statement.at, statement.since, statement.until)
            time_text = " – ".join({part.text: None for part in parts if part})
        head = _expect(head, meaning.head_types, draft)
        other = value = None
        if relation.value == "date":
            words = _words_of(tail)
            time, time_text = times.of(words), words.text
        elif relation.value:
            value = plain_value(_words_of(tail).text, relation)
        else:
            if isinstance(tail, Mention):
                tail = draft.party_named(tail, meaning.tail_types, other_than=head)
            other = _expect(tail, meaning.tail_types, draft)
            if meaning.inverse:
                head, other = other, head
        return DraftClaim(
            head,
            relation,
            other,
            value,
            time,
            time_text,
            meaning.wikidata,
            meaning.role,
            statement.confidence,
            statement.passage,
        )


def plain_value(text: str, relation: Relation) -> str:
    if relation.value == "gender":
        return _GENDERS.get(fold(text), fold(text))
    return " ".join(text.split())


def settle_type(party: DraftParty) -> None:
    """An open type becomes the one that most of the party's relations expect."""
    if not party.expected:
        return
    party.type, party.possible_types = _likeliest_type(tuple(party.expected.items()))
    party.expected = None


@lru_cache(maxsize=1 << 12)
def _likeliest_type(expected: tuple[tuple[tuple[str, ...], int], ...]) -> tuple[str, tuple[str, ...]]:
    strict = [set(types) for types, _ in expected if THING not in types]
    possible = (set.intersection(*strict) or set.union(*strict)) if strict else set()
    votes: Counter[str] = Counter()
    for types, times in expected:
        votes[next((name for name in types if name in possible or not possible), THING)] += times
    del votes[THING]
    return min(votes, key=lambda name: (-votes[name], name), default=THING), tuple(sorted(possible))


def _words_of(tail: Mention | DraftParty) -> Mention:
    if isinstance(tail, Mention):
        return tail
    return next((mention for mention in tail.mentions if mention.text == tail.name), Mention(tail.name))


def _may_be(party: DraftParty, expected: tuple[str, ...]) -> bool:
    if party.expected is None:
        return party.type == THING or party.type in expected or THING in expected
    return not _person_and_place(party.expected, expected)


def _person_and_place(earlier: Container[tuple[str, ...] | None], expected: tuple[str, ...]) -> bool:
    return _OPPOSITES.get(expected) in earlier


def _expect(party: DraftParty, expected: tuple[str, ...], draft: Draft) -> DraftParty:
    """Note what a relation says of an open type. One name as both a person and a place is two parties."""
    if party.expected is None:
        return party
    if _person_and_place(party.expected, expected):
        party = draft.party_named(Mention(party.name), expected, other_than=party)
    if party.expected is not None:
        party.expected[expected] = party.expected.get(expected, 0) + 1
    return party
