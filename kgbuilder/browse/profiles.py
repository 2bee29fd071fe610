"""A person's 14 fields with the fact behind each value, however many facts the person has."""

from itertools import groupby

from kgbuilder.browse.cast import Cast
from kgbuilder.browse.views import FactView, Field, FieldValue, ProfileView
from kgbuilder.errors import UsageError
from kgbuilder.fuse.profile import Claim, Value, build_profile, field_of
from kgbuilder.fuse.timeline import chronological
from kgbuilder.records import Entity
from kgbuilder.schema import THING
from kgbuilder.schema.profile_fields import PROFILE_FIELDS
from kgbuilder.store import Snapshot
from kgbuilder.store.excerpts import Bunch

FACTS_PER_RELATION = 30


def profile_view(snapshot: Snapshot, cast: Cast, person: Entity, min_confidence: float) -> ProfileView:
    if person.type not in ("Person", THING):
        raise UsageError(f"{person.name!r} is of the type {person.type}, not Person: try its timeline")
    excerpts, found, truncated = snapshot.excerpts, [], False
    shown = filter(_is_shown, excerpts.bunches(person.id, min_confidence))
    for _, same in groupby(shown, lambda bunch: (bunch.relation, bunch.direction)):
        bunches = list(same)
        found += excerpts.facts(person.id, bunches, FACTS_PER_RELATION, least=min_confidence)
        truncated |= sum(bunch.size for bunch in bunches) > FACTS_PER_RELATION
    facts = cast.facts(found)
    # The node's own value of an attribute comes before those that conflict with it.
    facts.sort(key=lambda f: (person.attributes.get(f.relation.lower()) != f.value, chronological(f.time)))
    others = {fact.id: fact.object if fact.subject.id == person.id else fact.subject for fact in facts}
    disputed = {fact.id for fact in facts if fact.conflict}

    def claim(fact: FactView) -> Claim:
        other = others[fact.id]
        return Claim(
            fact.relation,
            other.name if other else fact.value or "",
            fact.subject.id != person.id,
            fact.time,
            fact.roles[0] if fact.roles else None,
            other is not None and other.type == "Person",
            fact.confidence,
            fact=fact.id,
        )

    def view(value: Value) -> FieldValue:
        other = others.get(value.fact or "")
        entity = other.id if other and other.name == value.value else None  # a date may come from an edge
        conflict = value.fact in disputed
        return FieldValue(
            value.value, value.relation, value.time, value.confidence, value.fact, entity, conflict
        )

    claims = [*map(claim, facts), *(Claim("ALIAS", alias) for alias in person.aliases)]
    claims = [each for each in claims if (each.relation, each.other) != ("ALIAS", person.name)]
    values = build_profile(person.name, claims).fields
    fields = [Field(f.english, f.chinese, list(map(view, values[f.english]))) for f in PROFILE_FIELDS]
    return ProfileView(fields, truncated)


def _is_shown(bunch: Bunch) -> bool:
    example = Claim(bunch.relation, "", bunch.direction == "in", other_is_person=bunch.other_type == "Person")
    return bool(bunch.on_node and bunch.other_type) or field_of(example) is not None
