"""A person's 14-field profile, with English or Chinese keys, as facts."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from kgbuilder.read.facts import Claim, import_facts
from kgbuilder.read.items import Unreadable
from kgbuilder.read.values import listed, plain_key, words
from kgbuilder.records import Extraction, Mention, Referent
from kgbuilder.schema import load_schema
from kgbuilder.schema.profile_fields import PROFILE_FIELDS

FIELD_OF_KEY = {
    plain_key(key): field.english
    for field in PROFILE_FIELDS
    for key in (field.english, field.chinese, *field.other_keys)
}
# The label of each field's facts; for the two of relations, where an entry names none.
_LABELS = {
    "alias": "alias",
    "gender": "gender",
    "ethnicity": "ethnicity",
    "era": "era",
    "birthplace": "native_place",
    "date_of_birth": "birth_date",
    "date_of_death": "death_date",
    "achievements": "achievement",
    "works": "created",
    "social_relations": "associated with",
    "family_relations": "relative",
    "domain": "occupation",
    "positions_held": "position",
}
_NARROWER = {"birthplace": ("born in",), "achievements": ("founded", "award")}  # as `person` writes them
_RELATION_FIELDS = ("social_relations", "family_relations")
_DATED_FIELDS = ("achievements", "works", "positions_held")
_PARTS = {
    key: part
    for part, keys in {
        "value": "value name person position title achievement work 姓名 人物 名称 职务 职位 成就 作品",
        "relation": "relation relationship role 关系",
        "at": "time at date year period 时间 日期 任期 任职时间",
        "since": "from start starttime startdate 开始时间",
        "until": "to end endtime enddate 结束时间",
    }.items()
    for key in keys.split()
}
_UNKNOWN = {"", "未知", "不详", "无", "暂无", "unknown", "none", "n/a", "null", "-"}
_GENDERS = {"男": "male", "男性": "male", "m": "male", "女": "female", "女性": "female", "f": "female"}
_OUTSIDE_BRACKETS = r"(?:[(（《][^(（《)）》]*[)）》]|[^{}])+"
# A comma parts short values, but stands inside a place, a title or a deed.
_SHORT_VALUES = re.compile(_OUTSIDE_BRACKETS.format(";；\n、，,"))
_TITLES = re.compile(_OUTSIDE_BRACKETS.format(";；\n、"))
_LONG_VALUES = re.compile(_OUTSIDE_BRACKETS.format(";；\n"))
_REMARK = re.compile(r"([^(（]+)[(（]([^()（）]+)[)）]")
_PREFIXED = re.compile(r"([^:：]{1,40})[:：](.+)")
_ALIAS_KIND = re.compile(r"\A(?:[字号]|谥号?|别号|笔名|原名|又名|初名|化名)[:：\s]*(?=..)")
_TIME_WORDS = re.compile(r"\d{3}|年")


def profile_facts(record: Mapping[str, Any], text: str = "") -> Extraction:
    """`text` is what the profile was written from, where that is known."""
    fields = {
        FIELD_OF_KEY[key]: value for name, value in record.items() if (key := plain_key(name)) in FIELD_OF_KEY
    }
    name = next((parts["value"] for parts in _entries("name", fields.pop("name", None))), None)
    if name is None:
        raise Unreadable("the profile has no name")
    people = [name]
    claims = []
    for field in _LABELS:
        for parts in _entries(field, fields.get(field)):
            label = _LABELS[field]
            if field in _RELATION_FIELDS:
                people.append(parts["value"])
                role = parts.get("relation", label)
                if field == "social_relations" or load_schema().lookup(role, "Person", "Person"):
                    label = role
            elif parts.get("relation") in _NARROWER.get(field, ()):
                label = parts["relation"]
            times = (parts.get(part, "") for part in ("at", "since", "until"))
            claims.append(Claim(name, label, parts["value"], *times))
    entities = [Referent(person, "Person", (Mention(person),)) for person in dict.fromkeys(people)]
    return import_facts(claims, entities, text)


def _entries(field: str, value: Any) -> Iterator[dict[str, str]]:
    """Each known value of a field, with its relation and times where it has them."""
    for entry in listed(value):
        if isinstance(entry, Mapping):
            found = list(_from_object(field, entry))
        else:
            written = words(entry, f"its {field!r}")
            pieces = _split(field, written) if entry is value else [written]
            found = [_from_words(field, piece.strip()) for piece in pieces]
        for parts in found:
            known = {part: text for part, text in parts.items() if text.lower() not in _UNKNOWN}
            if "value" in known:
                yield {**known, "value": _bare(field, known["value"])}


def _from_object(field: str, entry: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    parts: dict[str, str] = {}
    for key, value in entry.items():
        if part := _PARTS.get(plain_key(key).rstrip("0123456789")):
            parts.setdefault(part, words(value, f"its {field!r}: {key!r}"))
    if "value" in parts:
        yield parts
    elif field in (*_RELATION_FIELDS, "alias"):  # {"father": "Jon Talven"} or {"字": "伯涵"}
        for role, names in entry.items():
            for name in listed(names):
                for piece in _split(field, words(name, f"its {field!r}: {role!r}")):
                    yield {"value": piece.strip(), "relation": role}
    elif entry:
        raise Unreadable(f"an entry of its {field!r} has no 'value', only {', '.join(entry)}")


def _split(field: str, written: str) -> list[str]:
    if field in ("alias", "domain", *_RELATION_FIELDS):
        return _SHORT_VALUES.findall(written)
    if field in ("works", "positions_held", "era"):
        return _TITLES.findall(re.sub("》[，,]?《", "》、《", written))
    return _LONG_VALUES.findall(written)


def _from_words(field: str, written: str) -> dict[str, str]:
    """`Jon Talven (father)`, `father: Jon Talven`, `Mayor (1990–1994)` or `1990: Mayor`."""
    if remark := _REMARK.fullmatch(written):
        value, detail = remark.groups()
    elif prefixed := _PREFIXED.fullmatch(written):
        detail, value = prefixed.groups()
    else:
        return {"value": written}
    if field in _RELATION_FIELDS:
        return {"value": value.strip(), "at" if _TIME_WORDS.search(detail) else "relation": detail.strip()}
    if field in _DATED_FIELDS and _TIME_WORDS.search(detail):
        return {"value": value.strip(), "at": detail.strip()}
    return {"value": value.strip() if field in ("alias", "birthplace") else written}


def _bare(field: str, value: str) -> str:
    if field == "gender":
        return _GENDERS.get(value.lower(), value.lower())
    if field == "alias":
        return _ALIAS_KIND.sub("", value)
    return value[1:-1] if value[0] == "《" and value[-1] == "》" and len(value) > 2 else value
