"""The schema-guided prompt of the study of Hunan's historical celebrities: a biography in, 14 fields out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kgbuilder.extract.generative.asking import Prompt, Reply
from kgbuilder.extract.generative.parts import Part
from kgbuilder.extract.generative.replies import json_in, unwrapped
from kgbuilder.extract.generative.task import TEXT, TIME_FORMS, Items, many, record, shown, with_period
from kgbuilder.read.facts import Claim
from kgbuilder.read.items import Unreadable
from kgbuilder.read.profiles import FIELD_OF_KEY, profile_facts
from kgbuilder.read.values import plain_key
from kgbuilder.records import Mention


def _one_of(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


# By field: what the model is told of it, and its form.
FIELDS: Mapping[str, tuple[str, Mapping[str, Any]]] = {
    "name": ("the full name", TEXT),
    "alias": ("other names", many(TEXT)),
    "gender": ("male or female", _one_of("male", "female", "")),
    "ethnicity": ("ethnic group", TEXT),
    "era": ("dynasty or period", TEXT),
    "birthplace": (
        'value, and relation "born in" or "native place"',
        many(record(value=TEXT, relation=_one_of("born in", "native place"))),
    ),
    "date_of_birth": ("as written", TEXT),
    "date_of_death": ("as written", TEXT),
    "achievements": (
        'value, relation "deed", "award" or "founded", and time',
        many(record(value=TEXT, relation=_one_of("deed", "award", "founded"), time=TEXT)),
    ),
    "works": ("value and time", many(record(value=TEXT, time=TEXT))),
    "social_relations": (
        "value (a person), and relation (teacher, student, superior, subordinate, colleague, friend)",
        many(record(value=TEXT, relation=TEXT)),
    ),
    "family_relations": (
        "value (a person), and relation (spouse, parent, child, sibling, relative)",
        many(record(value=TEXT, relation=TEXT)),
    ),
    "domain": ("professions", many(TEXT)),
    "positions_held": ("value and time", many(record(value=TEXT, time=TEXT))),
}

_SCHEMA = {"title": "profile", **record(**{field: form for field, (_, form) in FIELDS.items()})}
_INSTRUCTION = (
    "Write the profile of the text's main person as JSON. Copy each value and time from the text, word for "
    f"word, and leave empty what it does not say. {TIME_FORMS}. The fields:\n"
    + "\n".join(f"{field}: {meaning}" for field, (meaning, _) in FIELDS.items())
)


@dataclass(frozen=True, slots=True)
class Profile:
    name = "profile"
    needs_entities = False
    needs_time = False

    def prompt(self, part: Part) -> Prompt:
        return Prompt(_INSTRUCTION, shown(part), schema=_SCHEMA, max_tokens=1536)

    def answer(self, fields: Mapping[str, Any]) -> str:
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    def read(self, reply: Reply, part: Part) -> Items:
        profiles = ((_fields_of(found), cut) for found, cut in json_in(reply.text))
        fields, cut = max(profiles, key=lambda profile: len(profile[0]), default=({}, False))
        items = Items(cut=cut or reply.cut, understood=bool(fields))
        written_name = fields.pop("name", None)
        name = part.about or written_name
        try:
            items.entities += profile_facts({"name": name}).referents
        except Unreadable:
            # A text about no one has an empty profile; values without a name are no one's.
            items.understood &= not any(fields.values())
            return items
        for field, value in fields.items():
            for entry in [[each] for each in value] if isinstance(value, list) else [value]:
                _add(items, field, entry)
        return items


def _fields_of(found: Any) -> dict[str, Any]:
    if isinstance(found, list) and found:
        return _fields_of(found[0])
    if not isinstance(found, dict):
        return {}
    fields = {
        FIELD_OF_KEY[key]: value for name, value in found.items() if (key := plain_key(name)) in FIELD_OF_KEY
    }
    return fields or _fields_of(unwrapped(found))


def _add(items: Items, field: str, entry: Any) -> None:
    """Entries are read one by one, so that a malformed one costs no other."""
    name = items.entities[0].name
    try:
        facts = profile_facts({"name": name, field: entry})
    except Unreadable:
        items.unreadable += 1
        return
    for each in facts.statements:
        target = each.object.text if isinstance(each.object, Mention) else facts.referents[each.object].name
        times = (time.text if time else "" for time in (each.at, each.since, each.until))
        items.claims.append(with_period(Claim(name, each.label, target, *times)))
        items.entities += facts.referents[1:]
