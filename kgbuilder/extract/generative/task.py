"""What the prompts have in common: how they are asked, and what is read from their replies."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from kgbuilder.extract.generative.asking import Prompt, Reply
from kgbuilder.extract.generative.parts import Part
from kgbuilder.read.facts import Claim
from kgbuilder.records import Referent

TIME_FORMS = 'A time is "T", "from T", "until T" or "from T to T"'
TEXT: Mapping[str, Any] = {"type": "string"}

_PERIOD = re.compile(r"(?:(?:from|since) (.+?))?(?:(?:^| )(?:to|until) (.+))?", re.IGNORECASE)


@dataclass(slots=True)
class Items:
    """What a reply lists, before the filter."""

    claims: list[Claim] = field(default_factory=list)
    entities: list[Referent] = field(default_factory=list)
    unreadable: int = 0
    cut: bool = False
    understood: bool = True  # whether it has the form of an answer, if only of an empty one


class Task(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def needs_entities(self) -> bool:
        """Whether the encoder must list them first, where the document does not."""

    @property
    def needs_time(self) -> bool:
        """Whether a fact without one is incomplete."""

    def prompt(self, part: Part) -> Prompt: ...

    def read(self, reply: Reply, part: Part) -> Items: ...


def shown(part: Part, **lists: str) -> str:
    """The part of a prompt that follows the instruction."""
    lines = {"About": part.about, "Text": part.text, **lists}
    return "\n".join(f"{title}: {content}" for title, content in lines.items() if content)


def time_phrase(claim: Claim) -> str:
    if claim.since:
        return f"from {claim.since} to {claim.until}" if claim.until else f"from {claim.since}"
    return f"until {claim.until}" if claim.until else claim.at


def with_period(claim: Claim) -> Claim:
    """Undoes `time_phrase`."""
    if claim.at and not (claim.since or claim.until) and (period := _PERIOD.fullmatch(claim.at)):
        return claim._replace(at="", since=period[1] or "", until=period[2] or "")
    return claim


def record(**properties: Mapping[str, Any]) -> dict[str, Any]:
    """An object's JSON Schema, in the flat and strict form that every server takes."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def many(item: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}
