"""Finds the one entity that a user means by a name."""

from typing import TYPE_CHECKING, NamedTuple

from kgbuilder.errors import KgbuilderError
from kgbuilder.normalize.names import fold
from kgbuilder.records import Entity
from kgbuilder.schema import THING

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

_NAMESAKES_SHOWN = 20
_SUGGESTIONS = 5
_NEAR_ENOUGH = 70  # of 100


class Named(NamedTuple):
    folded: str
    entity: str
    type: str
    is_main: bool  # the name that the entity is shown by
    text: str


class NamesakesError(KgbuilderError):
    """Several entities bear the name. The message lists their ids, any of which can be given instead."""

    def __init__(self, message: str, namesakes: list[Entity]) -> None:
        super().__init__(message)
        self.namesakes = namesakes


def find_entity(snapshot: "Snapshot", name: str, type: str | None = None) -> Entity:
    """The entity with this name, alias or id. A Thing serves where none has the type."""
    bearers = snapshot.find(name)
    found = [entity for entity in bearers if type in (None, entity.type)]
    found = found or [entity for entity in bearers if entity.type == THING]
    if len(found) == 1:
        return found[0]
    if found:
        listed = [_tell_apart(snapshot, entity) for entity in found[:_NAMESAKES_SHOWN]]
        listed += [f"and {len(found) - len(listed)} more"] * (len(found) > len(listed))
        problem = f"{len(found)} entities are called {name!r}; give the id of one"
        raise NamesakesError(f"{problem}: {'; '.join(listed)}", found)
    if bearers:
        raise KgbuilderError(f"{name!r} is of the type {bearers[0].type}, not {type}: try its timeline")
    near = _near_names(snapshot, name, type)
    hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
    raise KgbuilderError(f"no {(type or 'entity').lower()} is called {name!r}{hint}")


def _tell_apart(snapshot: "Snapshot", entity: Entity) -> str:
    details = [entity.type]
    for attribute, words in (("birth_date", "born "), ("death_date", "died "), ("occupation", "")):
        if value := entity.attributes.get(attribute):
            details.append(words + (value if isinstance(value, str) else value[0]))
    details += (f"in {mention.document!r}" for mention in snapshot.mentions(entity.id)[:1])
    return f"{entity.id} {entity.name!r} ({', '.join(details)})"


def _near_names(snapshot: "Snapshot", name: str, type: str | None) -> list[str]:
    from rapidfuzz import fuzz, process

    bearers = dict(snapshot.names())
    # One wrong character in three is as near as a Chinese name can be.
    cutoff = _NEAR_ENOUGH if name.isascii() else 60
    matches = process.extract(
        fold(name), list(bearers), scorer=fuzz.WRatio, processor=fold, score_cutoff=cutoff, limit=100
    )
    entities = (snapshot.entity(bearers[match]) for match, _, _ in matches)
    names = dict.fromkeys(entity.name for entity in entities if entity and type in (None, entity.type))
    return list(names)[:_SUGGESTIONS]
