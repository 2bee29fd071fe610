"""Tem-DocRED's relation names, and the way from a fact back to them."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kgbuilder.records import Fact


@dataclass(frozen=True, slots=True)
class Pattern:
    """A fact with the property `event` is dated by the property `time` of its head or tail."""

    event: str
    time: str
    time_on: Literal["head", "tail"]
    name: str


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES: Mapping[str, str] = {f"T{index}": name for index, name in enumerate(_DATA["names"])}
PATTERNS: tuple[Pattern, ...] = tuple(Pattern(**row) for row in _DATA["patterns"])
RENAMED: Mapping[str, str] = _DATA["renamed"]
# Their time is an inception, which opens the state that they name.
OPENING_NAMES = frozenset({"established in", "established in the administrative territorial entity"})

# Names that claim no one Wikidata property when imported, by the role or relation that they leave.
_BY_ROLE = {"established in": ("established in", False), "writer": ("written by", True)}
_BY_RELATION = {"ABOLISHED_BY": ("abolished by", False)}


def quadruple_names(fact: Fact, dated_by: Collection[str] = ()) -> list[tuple[str, bool]]:
    """The fact's Tem-DocRED names, each with whether its head is the fact's object.

    A property may have several names: P17 is "established in", "published in" or "hold in". `dated_by`
    chooses: the date properties (P571, P577, ...) of the fact's ends whose value is the fact's time.
    """
    found = [_BY_ROLE[role] for role in fact.roles if role in _BY_ROLE]
    if fact.relation in _BY_RELATION:
        found.append(_BY_RELATION[fact.relation])
    for tie in fact.wikidata:
        event = tie.lstrip("^")
        patterns = [pattern for pattern in PATTERNS if pattern.event == event]
        names = [pattern.name for pattern in patterns if pattern.time in dated_by]
        if event in RENAMED:
            names = [RENAMED[event]]
        elif not names:
            # Only a known dissolution makes a state "abolished by".
            usual = [p.name for p in patterns if p.name != "abolished by"]
            names = usual[:1]
        found += [(name, tie != event) for name in names]
    return list(dict.fromkeys(found))
