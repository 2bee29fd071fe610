"""What tells namesakes apart."""

import re

from msgspec import Struct

from kgbuilder.normalize.names import details_agree
from kgbuilder.schema import THING

BIRTHS_APART = 10
DEATHS_APART = 30  # a death date is more often disputed than a namesake is met
EVENTS_APART = 10
LONGEST_LIFE = 120
NO_MIDDLE_NAME = ("-",)  # as a detail, it agrees with no middle name

# Years, as the latest "not before" and the earliest "not after" that any source gave. The first passes the
# second by as much as the sources disagree.
Bounds = tuple[int, int]

_IRI = re.compile(r"(?:https?://(?:www\.)?([^/]+)|(.*):)(.*?)/?(?:#this|#me)?", re.IGNORECASE | re.DOTALL)


class Traits(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    type: str
    possible_types: tuple[str, ...] = ()  # empty for any
    details: tuple[tuple[str, tuple[str, ...]], ...] = ()  # middle names or legal form, by name
    born: Bounds | None = None
    died: Bounds | None = None
    held: Bounds | None = None  # when an event took place
    state: str = ""  # the country that a place, or a body with a generic name, is in
    homes: tuple[str, ...] = ()  # a person's native places and birthplaces
    identifiers: tuple[tuple[str, str], ...] = ()  # authority and local id
    apart: str = ""  # the split that set it apart


def identifier(iri: str) -> tuple[str, str]:
    """An outside identifier as its authority and the rest, however its scheme was spelled."""
    match = _IRI.fullmatch(iri.strip())
    if match is None:
        return re.sub(r"\d", "", iri), iri
    authority, rest = (match[1] or match[2] or "").lower(), match[3]
    return authority, rest.rpartition("/")[2].upper() if authority == "wikidata.org" else rest


def agree(a: Traits, b: Traits) -> bool:
    """Whether nothing shows that these are two things."""
    return (
        a.apart == b.apart
        and _near(a.born, b.born, BIRTHS_APART)
        and _near(a.died, b.died, DEATHS_APART)
        and _near(a.held, b.held, EVENTS_APART)
        and _one_life(a.born, b.died)
        and _one_life(b.born, a.died)
        and (a.state == b.state or not a.state or not b.state)
        and (a.type == b.type or _common_types(a, b) is not None)
        and all(details_agree(x, y) for name, x in a.details for other, y in b.details if name == other)
        and not any(x[0] == y[0] and x != y for x in a.identifiers for y in b.identifiers)
    )


def homes_agree(a: Traits, b: Traits) -> bool:
    """湘乡 agrees with 湖南湘乡. Too loose a sign to part equal names, but it stops a guess."""
    if not a.homes or not b.homes:
        return True
    return any(x[i : i + 2] in y for x in a.homes for y in b.homes for i in range(max(1, len(x) - 1)))


def combine(a: Traits, b: Traits) -> Traits:
    """The traits of one thing that has both. They need not agree: a user or an identifier can insist."""
    if a == b:
        return a
    possible = _common_types(a, b) or min(a.possible_types, b.possible_types, key=lambda t: (len(t) or 99, t))
    guesses = sorted({a.type, b.type} - {THING})
    details = dict(a.details)
    for name, detail in b.details:
        details[name] = max(detail, details.get(name, ()), key=lambda words: (len("".join(words)), words))
    return Traits(
        next((guess for guess in guesses if guess in possible or not possible), (*possible, THING)[0]),
        possible,
        tuple(sorted(details.items())),
        _narrow(a.born, b.born),
        _narrow(a.died, b.died),
        _narrow(a.held, b.held),
        max(a.state, b.state),
        tuple(sorted({*a.homes, *b.homes})),
        tuple(sorted({*a.identifiers, *b.identifiers})),
        max(a.apart, b.apart),
    )


def lifetime(traits: Traits) -> Bounds | None:
    """The years outside which this person can have done nothing, with room for error."""
    born, died = traits.born, traits.died
    if born and died:
        return min(born) - BIRTHS_APART, max(died) + BIRTHS_APART
    if born:
        return min(born) - BIRTHS_APART, max(born) + LONGEST_LIFE
    return (min(died) - LONGEST_LIFE, max(died) + BIRTHS_APART) if died else None


def _common_types(a: Traits, b: Traits) -> tuple[str, ...] | None:
    if not a.possible_types or not b.possible_types:
        return a.possible_types or b.possible_types
    return tuple(name for name in a.possible_types if name in b.possible_types) or None


def _narrow(a: Bounds | None, b: Bounds | None) -> Bounds | None:
    return (max(a[0], b[0]), min(a[1], b[1])) if a and b else a or b


def _near(a: Bounds | None, b: Bounds | None, years: int) -> bool:
    if a is None or b is None:
        return True
    return max(a[0], b[0]) - min(a[1], b[1]) <= max(years, a[0] - a[1], b[0] - b[1])


def _one_life(born: Bounds | None, died: Bounds | None) -> bool:
    if born is None or died is None:
        return True
    return min(born) <= max(died) + BIRTHS_APART and min(died) <= max(born) + LONGEST_LIFE
