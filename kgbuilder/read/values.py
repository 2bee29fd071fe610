"""Keys and values of records, as people and their tools write them."""

import datetime
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from kgbuilder.read.items import Unreadable
from kgbuilder.read.wrapping import visible

_SEPARATORS = re.compile(r"[\s_\-]+")


@lru_cache(maxsize=4096)
def plain_key(key: object) -> str:
    """`Date of Birth`, `dateOfBirth` and `date_of_birth` are one key."""
    return _SEPARATORS.sub("", str(key)).casefold()


def words(value: Any, what: str) -> str:
    """A single value as text; empty when there is none."""
    if isinstance(value, str):
        return (value if value.isprintable() else visible(value)).strip()
    if value is None or value != value:  # data frames write NaN for nothing
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, int | float | Decimal | datetime.date) and not isinstance(value, bool):
        return str(value)
    raise Unreadable(f"{what} must be text or a number, not {kind_of(value)}")


def is_day_number(written: str) -> bool:
    """A date from 1927 to 2173, as a spreadsheet counts them. Shorter ones look like years."""
    return len(written) == 5 and written.isascii() and written.isdigit()


def listed(value: Any) -> list[Any]:
    """One value where a list may stand is a list of one."""
    if isinstance(value, list | tuple):
        return list(value)
    return [] if value is None or value == "" else [value]


def kind_of(value: object) -> str:
    names = {dict: "an object", list: "a list", str: "text", bool: "true or false", type(None): "null"}
    return names.get(type(value), "a number" if isinstance(value, int | float) else type(value).__name__)
