"""The form of a schema file. Every error names the key at fault."""

import difflib
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.schema.identifiers import is_plain_name, label_key

Check = Callable[[str, Any], None]


class SchemaError(KgbuilderError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)

    def __str__(self) -> str:
        return ": ".join(self.args)


def suggest(word: str, choices: Collection[str]) -> str:
    by_key = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), by_key, n=1)
    return f"did you mean {by_key[close[0]]!r}?" if close else f"expected one of {', '.join(choices)}"


def _expect(wanted: str, holds: Callable[[Any], object]) -> Check:
    def check(key: str, value: Any) -> None:
        if not holds(value):
            raise SchemaError(key, f"expected {wanted}, not {value!r:.60}")

    return check


def _matching(pattern: str, wanted: str) -> Check:
    return _expect(wanted, lambda value: isinstance(value, str) and re.fullmatch(pattern, value))


def _one_of(*choices: str) -> Check:
    return _expect(" or ".join(map(repr, choices)), lambda value: value in choices)


def as_list(value: Any) -> list[Any]:
    """One item may stand without brackets."""
    return value if isinstance(value, list) else [value]


def _list_of(item: Check) -> Check:
    def check(key: str, value: Any) -> None:
        for index, member in enumerate(as_list(value)):
            item(f"{key}[{index}]" if isinstance(value, list) else key, member)

    return check


_TABLE = _expect("a table", lambda value: isinstance(value, dict))


def _table(**fields: Check) -> Check:
    def check(key: str, value: Any) -> None:
        _TABLE(key, value)
        for name, member in value.items():
            if name not in fields:
                raise SchemaError(_child(key, name), f"unknown key; {suggest(name, fields)}")
            fields[name](_child(key, name), member)

    return check


def _named(name_check: Check, member_check: Check) -> Check:
    def check(key: str, value: Any) -> None:
        _TABLE(key, value)
        for name, member in value.items():
            name_check(_child(key, name), name)
            member_check(_child(key, name), member)

    return check


def _child(key: str, name: str) -> str:
    shown = name if name.isidentifier() else repr(name)
    return f"{key}.{shown}" if key else shown


_TEXT = _expect("text", lambda value: isinstance(value, str))
_FLAG = _expect("true or false", lambda value: isinstance(value, bool))
_LABEL = _expect("a label with a letter or digit", lambda value: isinstance(value, str) and label_key(value))
_PROPERTY = _matching(r"\^?P[0-9]+", "a Wikidata property such as 'P50' or '^P50'")
_TYPE_NAME = _expect("a name of letters, digits and _ that is not a Cypher keyword", is_plain_name)
_RELATION_NAME = _expect(
    "an UPPER_SNAKE_CASE name that is not a Cypher keyword",
    lambda name: is_plain_name(name) and name == name.upper() != "ROWID",  # LadybugDB has that property
)
_SENSE = {
    "subject": _list_of(_TEXT),
    "object": _list_of(_TEXT),
    "synonyms": _list_of(_LABEL),
    "inverse_synonyms": _list_of(_LABEL),
}
_FILE = _table(
    extends=_one_of("default", "nothing"),
    refine_labels=_FLAG,
    properties=_named(_matching("P[0-9]+", "a Wikidata property such as P50"), _LABEL),
    types=_named(
        _TYPE_NAME,
        _table(
            description=_TEXT,
            schema_org=_matching("[A-Za-z0-9]+", "a schema.org class such as 'Person'"),
            wikidata=_matching("Q[0-9]+", "a Wikidata item such as 'Q5'"),
            synonyms=_list_of(_LABEL),
        ),
    ),
    relations=_named(
        _RELATION_NAME,
        _table(
            description=_TEXT,
            value=_one_of("text", "date", "gender"),
            single=_FLAG,
            symmetric=_FLAG,
            time=_one_of("event", "state", "none"),
            schema_org=_matching(r"\^?[A-Za-z0-9]+", "a schema.org property such as 'worksFor'"),
            wikidata=_list_of(_PROPERTY),
            narrower=_list_of(_table(wikidata=_PROPERTY, role=_TEXT, **_SENSE)),
            **_SENSE,
        ),
    ),
)


def check_form(content: Mapping[str, Any]) -> None:
    _FILE("", content)
