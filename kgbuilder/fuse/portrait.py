"""What one document's claims say about who a referent is."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from msgspec import json
from msgspec.structs import replace

from kgbuilder.fuse.align import MAX_CANDIDATES
from kgbuilder.fuse.drafts import DraftClaim, DraftParty
from kgbuilder.fuse.forms import Form, form_of
from kgbuilder.fuse.generic import is_generic_body, is_natural_feature
from kgbuilder.fuse.ids import number
from kgbuilder.fuse.placement import LOOSE, NATIONAL
from kgbuilder.fuse.traits import NO_MIDDLE_NAME, Bounds, Traits, identifier
from kgbuilder.normalize.names import Name, find_country, fold, is_han, parse_name, word_set
from kgbuilder.normalize.times import Time

SURE_OF_COUNTRY = 0.9  # a wrong country would part a place from all its other mentions
SURE = 0.5  # a claim that is more likely wrong than right says nothing of identity

_HOMES = word_set("NATIVE_OF BORN_IN")
_KIN = word_set("HAS_PARENT HAS_SIBLING HAS_RELATIVE")
# Works and awards can come after death; these cannot.
_DONE_ALIVE = word_set(
    "WORKED_FOR MEMBER_OF HELD_POSITION EDUCATED_AT PARTICIPATED_IN FOUNDED HEADED HAS_SPOUSE"
)
_EVENT_DATES = word_set("EVENT_DATE START_DATE END_DATE PARTICIPATED_IN LOCATED_IN")
_LONG_EVENT = re.compile(r"\b(?:wars?|movement|era|age|period|dynasty)\b|(?:战争|运动|时代|时期)$")


class Portrait(NamedTuple):
    number: int  # a hash of the form
    form: Form
    active: Bounds | None  # the years in which a person did something
    clues: list[str]  # its neighbours


def portray(party: DraftParty, claims: list[DraftClaim], states: list[str]) -> Portrait:
    """`claims` are the sure ones that it takes part in; `states` are those that its document names."""
    traits, active, clues = _plain_traits(party.type, party.possible_types), None, []
    if party.type == "Person":
        traits, active = _person(party, claims, traits)
        clues = _clues(party, claims)
    elif party.type in ("Organization", "Place"):
        clues = _clues(party, claims)
        if _is_told_by_country(party.name, party.type):
            own = states_of([c.object for c in claims if c.subject is party and _places_for_good(c)])
            if len(own) == 1:
                traits = replace(traits, state=own[0])
            # The Senate or the Cambridge of a document that names one country is likely that country's.
            clues += [LOOSE + key for key in (own if traits.state else states[:MAX_CANDIDATES])]
    elif party.type == "Event" and not _LONG_EVENT.search(fold(party.name)):
        traits = replace(traits, held=year_span([c.time for c in claims if c.relation.name in _EVENT_DATES]))
    if party.same_as or party.apart:
        traits = replace(
            traits, identifiers=tuple(sorted(set(map(identifier, party.same_as)))), apart=party.apart
        )
    names = frozenset(party.stated), frozenset([mention.text for mention in party.mentions])
    return Portrait(*_numbered_form(party.name, traits, *names, party.merges), active, clues)


def year_span(times: Iterable[Time | None]) -> Bounds | None:
    days = [day for time in times if time for day in (time.first, time.last) if day is not None]
    return (min(days) // 10000, max(days) // 10000) if days else None


@cache
def _plain_traits(entity_type: str, possible_types: tuple[str, ...]) -> Traits:
    return Traits(entity_type, possible_types)


@lru_cache(maxsize=1 << 16)
def _numbered_form(
    name: str, traits: Traits, stated: frozenset[str], seen: frozenset[str], merges: tuple[str, ...]
) -> tuple[int, Form]:
    form = form_of(name, traits, tuple(stated), tuple(seen - stated - {name}))
    if merges:
        form = replace(form, merges=merges)
    return number(json.encode(form)), form


@lru_cache(maxsize=1 << 16)
def _is_told_by_country(name: str, entity_type: str) -> bool:
    """A company or a river may be in many countries; a ministry or a town is in one."""
    key = parse_name(name, entity_type).key
    if entity_type == "Organization":
        return is_generic_body(key)
    return find_country(key) is None and not is_natural_feature(key)


def _places_for_good(claim: DraftClaim) -> bool:
    """A dated claim may tell of a border that has moved."""
    return claim.relation.name == "LOCATED_IN" and not claim.time and claim.confidence >= SURE_OF_COUNTRY


def _person(party: DraftParty, claims: list[DraftClaim], traits: Traits) -> tuple[Traits, Bounds | None]:
    name = parse_name(party.name, "Person")
    dated: dict[str, list[DraftClaim]] = {}
    for claim in claims:
        if claim.time and claim.subject is party:
            dated.setdefault(claim.relation.name, []).append(claim)
    born = dated.get("BIRTH_DATE") or dated.get("BORN_IN")
    died = dated.get("DEATH_DATE") or dated.get("DIED_IN")
    active = None
    if born or died:
        traits = replace(traits, born=_best_years(born), died=_best_years(died))
    elif dated:
        active = year_span(
            [claim.time for relation in dated.keys() & _DONE_ALIVE for claim in dated[relation]]
        )
    if not name.key.isascii() and is_han(name.key):
        places = [c.object for c in claims if c.subject is party and c.relation.name in _HOMES]
        traits = replace(traits, homes=tuple(sorted({fold(place.name) for place in places if place})))
    elif not name.detail and any(_has_middle_name(other, name) for other in _neighbours(party, claims)):
        traits = replace(traits, details=((name.initials, NO_MIDDLE_NAME),))
    return traits, active


def _neighbours(party: DraftParty, claims: list[DraftClaim]) -> list[DraftParty]:
    return [claim.object if claim.subject is party else claim.subject for claim in claims if claim.object]


def _has_middle_name(other: DraftParty, name: Name) -> bool:
    """Then the one without plainly has none: John Adams, where he is John Quincy Adams's father."""
    if other.type != "Person":
        return False
    fuller = parse_name(other.name, "Person")
    return bool(fuller.detail) and fuller.key == name.key


def _best_years(claims: list[DraftClaim] | None) -> Bounds | None:
    if not claims:
        return None
    best = max([claim.confidence for claim in claims])
    return year_span([claim.time for claim in claims if claim.confidence == best])


def states_of(parties: Iterable[DraftParty | None]) -> list[str]:
    countries = [find_country(parse_name(p.name, p.type).key) for p in parties if p and p.type == "Place"]
    return sorted({country.state for country in countries if country and country.state})


def _clues(party: DraftParty, claims: list[DraftClaim]) -> list[str]:
    clues = set()
    for claim in claims:
        other = claim.object if claim.subject is party else claim.subject
        if other is None or other.type == "Position" or claim.relation.name == "ACHIEVED":
            continue
        key = parse_name(other.name, other.type).key
        if other.type != "Place":
            clues.add(LOOSE + key if claim.relation.name in _KIN else key)
        elif find_country(key) is None:
            clues.add(LOOSE + key)
        elif claim.relation.name in ("CITIZEN_OF", "LOCATED_IN"):
            clues.add(NATIONAL + key)
    return list(clues)
