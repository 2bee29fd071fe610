"""A referent as alignment sees it.

Referents that look alike share one Form, so a name in every document is aligned once.
"""

import re

from msgspec import Struct
from msgspec.structs import replace

from kgbuilder.fuse.generic import is_generic_body, national_body
from kgbuilder.fuse.traits import Traits
from kgbuilder.normalize.names import (
    Name,
    common_spelling,
    find_country,
    fold,
    is_acronym,
    is_han,
    markers,
    parse_name,
    telling_words,
    without_umlauts,
)

# A short name is offered under one of these marks, the most telling first.
SPELLED = "!"  # a source calls the thing so, and these are its initials
STATED = "="  # a source calls the thing so
DERIVED = "^"  # its initials
PARTIAL = "~"  # a part of its name, which proves nothing without a shared neighbour

CROWD = "#"  # the first two of three initials: where many have them, a match may be chance
IF_STATED = "ACRONYM"  # leads a bond that holds only if a source gives one of its forms an acronym

_GROUP = re.compile(r"(?: \w{3,}|ist|an|crat|al|ive|een|i)s$")
_SEA = re.compile(r"(\w+(?:an|ic)) (?:sea|ocean)")


class Form(Struct, frozen=True, array_like=True, gc=False):
    key: str
    traits: Traits
    aliases: tuple[str, ...] = ()  # the keys of its other full names
    offers: tuple[str, ...] = ()  # its short names, each led by a mark
    seeks: tuple[str, ...] = ()  # for a name that may be short for another: the offers that would fit
    merges: tuple[str, ...] = ()  # the corrections that merge it with others
    surname_only: bool = False
    bonds: tuple[str, ...] = ()  # forms that share one are joined as namesakes are

    @property
    def pins(self) -> list[str]:
        """Forms that share one of these are one entity, whatever else is known."""
        if not (self.merges or self.traits.identifiers):
            return []
        identifiers = [f"IRI {authority} {local}" for authority, local in self.traits.identifiers]
        pins = [] if self.traits.apart else identifiers
        return pins + [f"MERGE {merge}" for merge in self.merges]

    @property
    def short_names(self) -> list[str]:
        """Those that a source gives it."""
        return [offer[1:] for offer in self.offers if offer[0] in (SPELLED, STATED)]

    @property
    def links(self) -> list[str]:
        """The keys, other than its own, under which it is filed for alignment to find."""
        side = "WORD" if self.seeks else "FULL"
        return [*self.aliases, *self.pins, *self.bonds, *(f"{side} {name}" for name in self.short_names)]

    @property
    def linked_from(self) -> list[str]:
        """The `links` of the forms that it is compared with.

        Forms that only share an alias or a short name are not, so that no such name makes a large block.
        """
        sides = ("WORD", "FULL") if self.seeks else ("WORD",)
        short_names = [f"{side} {name}" for side in sides for name in self.short_names]
        return [self.key, *self.pins, *self.bonds, *short_names]


def form_of(text: str, traits: Traits, stated: tuple[str, ...] = (), seen: tuple[str, ...] = ()) -> Form:
    """`stated` are names that a source gives the thing; `seen` are mentions that a model grouped with it.

    A model's grouping counts only where the words bear it out, or one slip would join two entities for good.
    """
    if (stated or seen) and (full := _fullest_name(text, stated + seen, traits.type)) != text:
        text, stated = full, (*stated, text)
    name = parse_name(text, traits.type)
    person = traits.type == "Person"
    if name.detail:
        traits = replace(traits, details=((name.initials if person else name.key, name.detail),))
    country = traits.type == "Place" and find_country(name.key) is not None
    seeks = () if country else _seeks(text, name, person)
    aliases: set[str] = set()
    offers = set() if country else _own_offers(name, traits.type)
    for other in (*stated, *seen):
        alias = parse_name(other, traits.type)
        if alias.key == name.key or _differ_by_marker(name.key, alias.key):
            continue
        if traits.type == "Place" and find_country(alias.key) and (country or _is_part(alias.key, name.key)):
            continue
        if mark := _short_mark(other, alias, name, traits.type, is_stated=other in stated):
            if seeks and not person and mark != PARTIAL:
                aliases.add(alias.key)  # a name of one word makes no offers, as it may be seeking itself
            offers.add(mark + alias.key)
        elif other in stated:
            aliases.add(alias.key)
            if person and is_han(name.key + alias.key) and len(alias.key) <= 2:
                aliases.add(name.surname + alias.key.removeprefix(name.surname))
    if not country:
        aliases |= _other_spellings(text, name, traits.type)
    aliases.discard(name.key)
    bonds = _bonds(name, stated, traits.state) if traits.type == "Organization" else ()
    if person and (spelling := common_spelling(name.key)) != name.key:
        bonds = (f"SPELLING {spelling}",)
    links = tuple(sorted(aliases)), tuple(sorted(offers)), seeks
    return Form(name.key, traits, *links, (), name.surname_only, bonds)


def _fullest_name(text: str, others: tuple[str, ...], entity_type: str) -> str:
    """Where a document leads with "Talven" or an acronym, and also gives the name in full, the full name."""
    name = parse_name(text, entity_type)
    if not is_short(text, entity_type) or (entity_type == "Place" and find_country(name.key)):
        return text
    fuller = []
    for other in others:
        full = parse_name(other, entity_type)
        if len(full.key) > len(name.key) and not _differ_by_marker(name.key, full.key):
            part = _is_part(name.key, full.key) if entity_type == "Person" else " " in full.key
            if part or name.key == full.initials:
                fuller.append((name.key == full.initials, len(full.key), other))
    return max(fuller)[-1] if fuller else text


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
    marks = (SPELLED, STATED, DERIVED, PARTIAL) if derived else (SPELLED, STATED, PARTIAL)
    crowd = [CROWD + name.key[:2]] if derived and len(name.key) == 3 else []
    return (*(mark + name.key for mark in marks), *crowd)


def _bonds(name: Name, stated: tuple[str, ...], state: str) -> tuple[str, ...]:
    """What an organisation's other spellings have in common with this one."""
    words = telling_words(name.key)
    bonds = set()
    if len(words) > 2:  # "Institutes of Health" for "Institute for Health"
        bonds.add("WORDS " + " ".join([word.rstrip("es") if len(word) > 4 else word for word in words]))
    acronyms = {fold(text) for text in stated if is_acronym(text)}
    if len(words) > 2:
        acronyms.add(name.initials)
    if acronyms and len(words) > 1:  # the Corvale Democrats (CDU) and the Corvale Democratic Union
        beginning = " ".join([words[0][:5], words[1][:5], *sorted(markers(name.key))])
        bonds |= {f"{IF_STATED} {acronym} {beginning}" for acronym in acronyms}
    body = (state, words) if state else national_body(words)
    if body:  # the French Senate, and a Senate that is in France
        bonds.add(f"BODY {body[0]}: {' '.join(body[1]).removeprefix('federal ')}")
    return tuple(sorted(bonds))


def _other_spellings(text: str, name: Name, entity_type: str) -> set[str]:
    spellings = set() if text.isascii() else {parse_name(without_umlauts(text), entity_type).key}
    if entity_type == "Person":
        spellings.add(common_spelling(name.key))
        if name.detail:
            spellings.add(parse_name(text, "Thing").key)  # where another document was not sure of the type
    elif entity_type == "Organization" and _GROUP.search(name.key):
        spellings.add(name.key[:-1])  # a group goes by the plural or the singular
    elif entity_type == "Place" and name.key.endswith("ia"):
        spellings.add(name.key + "n")  # Bavarian
    if entity_type == "Organization" and is_acronym(text.partition(" ")[0]):
        body = name.key.partition(" ")[2]  # an organ is often named without the initials of its parent
        if " " in body and is_generic_body(body) and not national_body(telling_words(name.key)):
            spellings.add(body)
    return spellings


def _own_offers(name: Name, entity_type: str) -> set[str]:
    if entity_type == "Place" and (sea := _SEA.fullmatch(name.key)):
        return {STATED + sea[1]}
    if entity_type == "Person":
        return {DERIVED + name.initials, PARTIAL + name.surname} if name.initials else set()
    if entity_type != "Organization" or not name.initials.isascii() or not name.initials.isalpha():
        return set()
    if len(name.initials) == 3:
        return {DERIVED + name.initials, CROWD + name.initials[:2]}
    return {(DERIVED if len(name.initials) > 3 else PARTIAL) + name.initials}


def _short_mark(text: str, alias: Name, name: Name, entity_type: str, is_stated: bool) -> str | None:
    part = _is_part(alias.key, name.key)
    if entity_type == "Person":
        if alias.surname_only or (part and " " not in alias.key):
            return PARTIAL
        return DERIVED if alias.initials == alias.key else None
    if " " in alias.key:
        return None
    if is_acronym(text):
        if alias.key == name.initials:
            return SPELLED
        return STATED if is_stated or _spells(alias.key, name.key) else PARTIAL
    if part:
        # Kansas is no name for Kansas City, nor "the Commission" for any one commission.
        doubtful = is_generic_body(alias.key) or (entity_type == "Place" and not is_stated)
        return PARTIAL if doubtful else STATED
    return None


def _is_part(short: str, full: str) -> bool:
    return short in full if is_han(short) else set(short.split()) <= set(full.split())


def _spells(acronym: str, key: str) -> bool:
    letters = iter(key)
    return acronym[0] == key[0] and all(letter in letters for letter in acronym)


def _differ_by_marker(a: str, b: str) -> bool:
    """Korea is not North Korea, nor Jon Arvel his son, even where a source shortens one to the other."""
    differing = set(a.split()) ^ set(b.split())
    return all(map(markers, differing)) and not is_han(a + b) and markers(a) != markers(b)
