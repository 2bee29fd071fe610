"""A referent as alignment sees it.

Referents that look alike share one Form, so a name in every document is aligned once.
"""

from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kgbuilder.fuse.generic import is_generic_body
from kgbuilder.fuse.traits import Traits
from kgbuilder.normalize.names import (
    Name,
    find_country,
    is_acronym,
    is_han,
    markers,
    parse_name,
    without_umlauts,
)

# A short name is offered under one of these marks, the most telling first.
STATED = "="  # a source calls the thing so
DERIVED = "^"  # its initials
PARTIAL = "~"  # a part of its name, which proves nothing without a shared neighbour


class Form(Struct, frozen=True, array_like=True, gc=False):
    key: str
    traits: Traits
    aliases: tuple[str, ...] = ()  # the keys of its other full names
    offers: tuple[str, ...] = ()  # its short names, each led by a mark
    seeks: tuple[str, ...] = ()  # for a name that may be short for another: the offers that would fit
    merges: tuple[str, ...] = ()  # the corrections that merge it with others
    surname_only: bool = False

    @property
    def pins(self) -> list[str]:
        """Forms that share one of these are one entity, whatever else is known."""
        identifiers = [f"IRI {authority} {local}" for authority, local in self.traits.identifiers]
        pins = [] if self.traits.apart else identifiers
        return pins + [f"MERGE {merge}" for merge in self.merges]


@lru_cache(maxsize=1 << 16)
def form_of(text: str, traits: Traits, stated: tuple[str, ...] = (), seen: tuple[str, ...] = ()) -> Form:
    """`stated` are names that a source gives the thing; `seen` are mentions that a model grouped with it.

    A model's grouping counts only where the words bear it out, or one slip would join two entities for good.
    """
    name = parse_name(text, traits.type)
    person = traits.type == "Person"
    if name.detail:
        traits = replace(traits, details=((name.initials if person else name.key, name.detail),))
    country = traits.type == "Place" and find_country(name.key) is not None
    seeks = () if country else _seeks(text, name, person)
    aliases: set[str] = set()
    offers = set() if seeks or country else _own_offers(name, traits.type)
    for other in (*stated, *seen):
        alias = parse_name(other, traits.type)
        if alias.key == name.key or _differ_by_marker(name.key, alias.key):
            continue
        if traits.type == "Place" and find_country(alias.key) and (country or _is_part(alias.key, name.key)):
            continue
        if mark := _short_mark(other, alias, name, traits.type, is_stated=other in stated):
            offers.add(mark + alias.key)
        elif other in stated:
            aliases.add(alias.key)
            if person and is_han(name.key + alias.key) and len(alias.key) <= 2:
                aliases.add(name.surname + alias.key.removeprefix(name.surname))
    aliases.add(parse_name(without_umlauts(text), traits.type).key)
    if person and name.detail:
        aliases.add(parse_name(text, "Thing").key)  # where another document was not sure of the type
    if traits.type == "Place" and not country and name.key.endswith("ian"):
        seeks = (DERIVED + name.key[:-1], *seeks)
    elif traits.type == "Place" and name.key.endswith("ia"):
        offers.add(DERIVED + name.key)  # Bavaria, for "Bavarian"
    aliases.discard(name.key)
    return Form(name.key, traits, tuple(sorted(aliases)), tuple(sorted(offers)), seeks, (), name.surname_only)


def is_short(text: str, entity_type: str) -> bool:
    """Whether a fuller name, if there is one, should be shown before this one."""
    if entity_type == "Person":
        return bool(_seeks(text, parse_name(text, entity_type), person=True))
    return is_acronym(text)


def _seeks(text: str, name: Name, person: bool) -> tuple[str, ...]:
    if person:
        if name.surname_only or not name.surname:
            return (PARTIAL + name.key,)
        return (DERIVED + name.key,) if name.key == name.initials else ()
    if " " in name.key or (is_han(name.key) and len(name.key) > 4):
        return ()
    # Two letters are the initials of too many things.
    derived = is_acronym(text.replace(". ", ".")) and len(name.key) > 2
    return tuple(mark + name.key for mark in (STATED, DERIVED, PARTIAL) if derived or mark != DERIVED)


def _own_offers(name: Name, entity_type: str) -> set[str]:
    if entity_type == "Person":
        return {DERIVED + name.initials, PARTIAL + name.surname} if name.initials else set()
    if entity_type != "Organization" or not name.initials.isascii() or not name.initials.isalpha():
        return set()
    return {(DERIVED if len(name.initials) > 2 else PARTIAL) + name.initials}


def _short_mark(text: str, alias: Name, name: Name, entity_type: str, is_stated: bool) -> str | None:
    part = _is_part(alias.key, name.key)
    if entity_type == "Person":
        if alias.surname_only or (part and (" " not in alias.key)):
            return PARTIAL
        return DERIVED if alias.initials == alias.key else None
    if " " in alias.key:
        return None
    if is_acronym(text):
        return STATED if is_stated or _spells(alias.key, name.key) else PARTIAL
    if part:
        # Kansas is no name for Kansas City, nor "the Commission" for any one commission.
        return PARTIAL if entity_type == "Place" or is_generic_body(alias.key) else STATED
    return None


def _is_part(short: str, full: str) -> bool:
    return short in full if is_han(short) else set(short.split()) <= set(full.split())


def _spells(acronym: str, key: str) -> bool:
    letters = iter(key)
    return acronym[0] == key[0] and all(letter in letters for letter in acronym)


def _differ_by_marker(a: str, b: str) -> bool:
    """Korea is not North Korea, nor Jon Arvel his son, even where a source shortens one to the other."""
    first, second = markers(a), markers(b)
    if first == second or is_han(a + b):
        return False
    return [w for w in a.split() if not markers(w)] == [w for w in b.split() if not markers(w)]
