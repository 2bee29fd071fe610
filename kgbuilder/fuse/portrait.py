"""What one document's claims say about who a referent is."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from kgbuilder.fuse.drafts import DraftClaim, DraftParty
from kgbuilder.fuse.forms import Form, form_of
from kgbuilder.fuse.generic import is_generic_body
from kgbuilder.fuse.placement import LOOSE, NATIONAL
from kgbuilder.fuse.traits import NO_MIDDLE_NAME, Bounds, Traits, identifier
from kgbuilder.normalize.names import find_country, fold, is_han, parse_name, word_set
from kgbuilder.normalize.times import Time

SURE = 0.5  # a claim that is more likely wrong than right says nothing of identity

_BIRTH, _DEATH = ("BIRTH_DATE", "BORN_IN"), ("DEATH_DATE", "DIED_IN")
_HOMES = word_set("NATIVE_OF BORN_IN")
_KIN = word_set("HAS_PARENT HAS_SIBLING HAS_RELATIVE")
# Works and awards can come after death; these cannot.
_DONE_ALIVE = word_set(
    "WORKED_FOR MEMBER_OF HELD_POSITION EDUCATED_AT PARTICIPATED_IN FOUNDED HEADED HAS_SPOUSE"
)
_EVENT_DATES = word_set("EVENT_DATE START_DATE END_DATE PARTICIPATED_IN LOCATED_IN")
_LONG_EVENT = re.compile(r"\b(?:wars?|movement|era|age|period|dynasty)\b|(?:战争|运动|时代|时期)$")


def portray(
    party: DraftParty, claims: list[DraftClaim], others: list[DraftParty], no_middle_name: bool
) -> tuple[Form, Bounds | None, list[str]]:
    """The party's form, the years in which it was active, and its neighbours as clues."""
    claims = [claim for claim in claims if claim.confidence >= SURE]
    name = parse_name(party.name, party.type)
    born = died = held = active = None
    homes: tuple[str, ...] = ()
    state = ""
    clues = _clues(party, claims) if party.type in ("Person", "Organization") else []
    if party.type == "Person":
        own = [claim for claim in claims if claim.subject is party]
        if dated := [claim for claim in own if claim.time]:
            born, died = _best_years(dated, _BIRTH), _best_years(dated, _DEATH)
            if not born and not died:
                active = year_span([claim.time for claim in dated if claim.relation.name in _DONE_ALIVE])
        if is_han(name.key):
            homes = tuple(
                sorted({fold(c.object.name) for c in own if c.object and c.relation.name in _HOMES})
            )
    elif party.type == "Event" and not _LONG_EVENT.search(name.key):
        held = year_span([claim.time for claim in claims if claim.relation.name in _EVENT_DATES])
    elif party.type == "Organization" and is_generic_body(name.key):
        own_places = [c.object for c in claims if c.subject is party and c.relation.name == "LOCATED_IN"]
        states = _states(own_places)
        state = states[0] if len(states) == 1 else ""
        # "The Senate" of a document that names one country is likely that country's.
        clues += [LOOSE + key for key in ([state] if state else _states(others))]
    details = ((name.initials, NO_MIDDLE_NAME),) if no_middle_name else ()
    identifiers = tuple(sorted(set(map(identifier, party.same_as)))) if party.same_as else ()
    traits = Traits(
        party.type, party.possible_types, details, born, died, held, state, homes, identifiers, party.apart
    )
    seen = {mention.text for mention in party.mentions if mention.text != party.name}
    form = form_of(party.name, traits, tuple(sorted(set(party.stated))), tuple(sorted(seen)))
    if party.merges:
        form = replace(form, merges=party.merges)
    return form, active, clues


def year_span(times: list[Time | None]) -> Bounds | None:
    years = [year for time in times if time for year in (time.year_from, time.year_to) if year is not None]
    return (min(years), max(years)) if years else None


def _best_years(claims: list[DraftClaim], relations: tuple[str, ...]) -> Bounds | None:
    for relation in relations:
        found = [claim for claim in claims if claim.relation.name == relation]
        if found:
            best = max(claim.confidence for claim in found)
            return year_span([claim.time for claim in found if claim.confidence == best])
    return None


def _states(parties: Iterable[DraftParty | None]) -> list[str]:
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
        elif claim.relation.name == "CITIZEN_OF":
            clues.add(NATIONAL + key)
    return sorted(clues)
