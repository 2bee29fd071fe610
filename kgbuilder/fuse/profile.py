"""A person's 14-field profile, as a view of the graph."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kgbuilder.errors import UsageError
from kgbuilder.fuse.lookup import find_entity
from kgbuilder.fuse.timeline import chronological
from kgbuilder.normalize.names import fold
from kgbuilder.records import Entity, Evidence, Fact
from kgbuilder.schema.profile_fields import PROFILE_FIELDS

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

# By relation: its field, and what a value is to the person, where the field alone does not tell.
_FIELDS: Mapping[str, tuple[str, str | None]] = {
    "ALIAS": ("alias", None),
    "GENDER": ("gender", None),
    "ETHNICITY": ("ethnicity", None),
    "ERA": ("era", None),
    "NATIVE_OF": ("birthplace", "native place"),
    "BORN_IN": ("birthplace", "born in"),
    "BIRTH_DATE": ("date_of_birth", None),
    "DEATH_DATE": ("date_of_death", None),
    "ACHIEVED": ("achievements", None),
    "FOUNDED": ("achievements", "founded"),
    "WON_AWARD": ("achievements", "award"),
    "CREATED": ("works", None),
    "ACTED_IN": ("works", "acted in"),
    "HAS_STUDENT": ("social_relations", "student"),
    "HAS_SUPERVISOR": ("social_relations", "superior"),
    "HAS_COLLEAGUE": ("social_relations", "colleague"),
    "HAS_FRIEND": ("social_relations", "friend"),
    "HAS_SPOUSE": ("family_relations", "spouse"),
    "HAS_PARENT": ("family_relations", "parent"),
    "HAS_SIBLING": ("family_relations", "sibling"),
    "HAS_RELATIVE": ("family_relations", "relative"),
    "OCCUPATION": ("domain", None),
    "HELD_POSITION": ("positions_held", None),
    "HEADED": ("positions_held", "headed"),
}
_TIES = ("social_relations", "family_relations")
_CONVERSES = {"student": "teacher", "superior": "subordinate", "parent": "child"}
_DOCUMENTS_SHOWN = 3
_DATE_OF_EVENT = {"BORN_IN": "date_of_birth", "DIED_IN": "date_of_death"}


@dataclass(frozen=True, slots=True)
class Claim:
    """One fact, seen from the person. With `inverse` the person is its object."""

    relation: str
    other: str  # the other end's name, or the attribute's value
    inverse: bool = False
    time: str | None = None
    role: str | None = None  # a narrower meaning, such as father
    other_is_person: bool = False  # then any relation is at least a social one
    confidence: float = 1.0
    evidence: tuple[Evidence, ...] = ()
    fact: str | None = None  # the id of the fact that it stands for


@dataclass(frozen=True, slots=True)
class Value:
    value: str
    relation: str | None = None
    time: str | None = None
    confidence: float = 1.0
    evidence: tuple[Evidence, ...] = ()
    fact: str | None = None  # the id of the fact that it stands for


@dataclass(frozen=True, slots=True)
class Profile:
    fields: Mapping[str, tuple[Value, ...]]  # all 14, by English key
    sources: Mapping[str, Mapping[str, Any]]  # the `source` of the documents that it cites, by id

    def to_json(self, keys: str = "en") -> dict[str, list[dict[str, Any]]]:
        return {key: [self._entry(value) for value in values] for key, values in self._keyed(keys)}

    def rows(self, keys: str = "en") -> list[dict[str, str]]:
        """For a table: a row a value, and an empty one for a field that has none."""
        return [
            {
                "field": key,
                "value": f"{value.value} ({value.relation})" if value.relation else value.value,
                "time": value.time or "",
                "sources": _a_few_documents(value.evidence),
            }
            for key, values in self._keyed(keys)
            for value in values or [Value("")]
        ]

    def _entry(self, value: Value) -> dict[str, Any]:
        words = {"value": value.value, "relation": value.relation, "time": value.time}
        cited = [
            {"document": e.document, "text": e.text, "start": e.start, "end": e.end}
            | _set_ones({"page": e.page, "source": self.sources.get(e.document)})
            for e in value.evidence
        ]
        return _set_ones(words) | {"confidence": value.confidence, "sources": cited}

    def _keyed(self, keys: str) -> list[tuple[str, tuple[Value, ...]]]:
        if keys not in ("en", "zh"):
            raise UsageError(f"a profile's keys are en or zh, not {keys!r}")
        return [(f.chinese if keys == "zh" else f.english, self.fields[f.english]) for f in PROFILE_FIELDS]


def build_profile(name: str, claims: Iterable[Claim]) -> Profile:
    """Values keep the order of the claims, and one that is repeated stands once."""
    fields: dict[str, dict[object, Value]] = {field.english: {} for field in PROFILE_FIELDS}
    fields["name"][name] = Value(name)
    implied_dates: dict[str, Value] = {}
    for claim in claims:
        if claim.relation in _DATE_OF_EVENT and claim.time and not claim.inverse:
            implied = Value(claim.time, None, None, claim.confidence, claim.evidence, claim.fact)
            implied_dates.setdefault(_DATE_OF_EVENT[claim.relation], implied)
        if place := field_of(claim):
            field, relation = place
            time = None if field in ("birthplace", *_DATE_OF_EVENT.values()) else claim.time
            value = Value(claim.other, relation, time, claim.confidence, claim.evidence, claim.fact)
            fields[field].setdefault((claim.other, relation, time), value)
    for field, implied in implied_dates.items():
        fields[field] = fields[field] or {implied.value: implied}
    return Profile({field: tuple(values.values()) for field, values in fields.items()}, {})


def person_profile(snapshot: "Snapshot", name: str, min_confidence: float = 0.0) -> Profile:
    """The profile of the person with this name, alias or id."""
    person = find_entity(snapshot, name, "Person")
    named: dict[str, dict[str, Evidence]] = {}
    for mention in snapshot.mentions(person.id):
        first = Evidence(mention.document, mention.text, mention.start, mention.end)
        named.setdefault(fold(mention.text), {}).setdefault(mention.document, first)

    def where(spelling: str) -> tuple[Evidence, ...]:
        return tuple(named.get(fold(spelling), {}).values())

    claims = list(_claims(snapshot, person, min_confidence))
    claims += (Claim("ALIAS", alias, evidence=where(alias)) for alias in person.aliases if where(alias))
    claims = [claim for claim in claims if (claim.relation, claim.other) != ("ALIAS", person.name)]
    profile = build_profile(person.name, claims)
    fields = {**profile.fields, "name": (Value(person.name, evidence=where(person.name)),)}
    cited = {evidence.document for values in fields.values() for v in values for evidence in v.evidence}
    documents = (snapshot.document(document, text=False) for document in cited)
    return Profile(fields, {document.id: document.source for document in documents if document})


def written_value(fact: Fact) -> str:
    """An attribute's value, or the words of a date that could not be resolved."""
    return fact.value or next((each.time_text for each in fact.evidence if each.time_text), "")


def _claims(snapshot: "Snapshot", person: Entity, min_confidence: float) -> Iterator[Claim]:
    """The node's own value of an attribute comes before those that conflict with it; then time decides."""
    facts = snapshot.facts_of(person.id, min_confidence)
    facts.sort(key=lambda f: (person.attributes.get(f.relation.lower()) != f.value, chronological(f.time)))
    for fact in facts:
        inverse = fact.subject != person.id
        other = snapshot.entity(fact.subject if inverse else fact.object) if fact.object else None
        yield Claim(
            fact.relation,
            other.name if other else written_value(fact),
            inverse,
            fact.time,
            fact.roles[0] if fact.roles else None,
            other is not None and other.type == "Person",
            fact.confidence,
            fact.evidence,
        )


def field_of(claim: Claim) -> tuple[str, str | None] | None:
    """The claim's field, and what its value is to the person."""
    if claim.relation not in _FIELDS:
        words = claim.relation.lower().replace("_", " ")
        tie = f"{words} this person" if claim.inverse else words
        return ("social_relations", tie) if claim.other_is_person else None
    field, relation = _FIELDS[claim.relation]
    if claim.inverse:
        return (field, _CONVERSES.get(relation or "", relation)) if field in _TIES else None
    has_role = claim.role and claim.relation in ("HAS_PARENT", "CREATED", "HEADED")
    return field, claim.role if has_role else relation


def _a_few_documents(evidence: Iterable[Evidence]) -> str:
    documents = list(dict.fromkeys(each.document for each in evidence))
    more = len(documents) - _DOCUMENTS_SHOWN
    return ", ".join(documents[:_DOCUMENTS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _set_ones(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
