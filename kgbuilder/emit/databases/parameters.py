"""The values of a query's parameters, from the command line's text or from a program."""

import datetime
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from kgbuilder.errors import UsageError

_INT64 = range(-(2**63), 2**63)


class Typed(str):
    """Text as a user typed it, which may stand for a number, a truth value or a list."""

    __slots__ = ()


def parse_parameters(assignments: Iterable[str]) -> dict[str, Any]:
    """Reads `name=value` texts."""
    parameters: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        name = name.strip().removeprefix("$")
        if not equals or not name:
            raise UsageError(f"a parameter is written name=value, not {assignment[:60]!r}")
        if name in parameters:
            raise UsageError(f"the parameter {name} is given twice")
        parameters[name] = Typed(value)
    return parameters


def cypher_parameters(names: Collection[str], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values of the parameters that a query uses. Typed text is read as JSON where it is JSON."""
    if absent := sorted(set(names) - given.keys()):
        raise UsageError(missing(absent))
    return {name: _checked(name, _from_text(given[name])) for name in names}


def missing(names: Sequence[str]) -> str:
    return (
        f"the query needs a value for {', '.join(names)} (on the command line, add --param {names[0]}=VALUE)"
    )


def _from_text(value: Any) -> Any:
    if not isinstance(value, Typed):
        return value
    try:
        read = json.loads(value, parse_constant=str)
    except (ValueError, RecursionError):
        return str(value)
    # An id such as 12e4567890123456 is JSON too, but not the way that its number would be written.
    is_id = isinstance(read, float) and "e" in value.lower() and "." not in value
    return str(value) if is_id or (isinstance(read, int) and read not in _INT64) else read


def _checked(name: str, value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if (
        value is None
        or isinstance(value, float | datetime.date)
        or (isinstance(value, int) and value in _INT64)
    ):
        return value
    if isinstance(value, list | tuple):
        return [_checked(name, item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): _checked(name, item) for key, item in value.items()}
    raise UsageError(f"the parameter {name} holds {value!r:.40}, which Cypher has no type for")
