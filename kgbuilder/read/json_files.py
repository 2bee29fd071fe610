"""JSON and JSON Lines: one record at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from kgbuilder.read.items import Located, Unreadable
from kgbuilder.read.values import kind_of

_DECODER = json.JSONDecoder(strict=False)  # a raw tab or line break in a string is harmless
# Besides commas: comments, and the fence that a chat model puts around its answer.
_BETWEEN = re.compile(r"(?:[\s,\x1a\x1e]++|(?:#|//|```).*+)*+")
_MAX_FAULTS = 100  # in one JSON text; locating each takes a pass over what precedes it
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_RECORDS = ("", "[", "]")


def json_lines(lines: Iterable[str | Unreadable]) -> Iterator[Located]:
    for number, line in enumerate(lines, 1):
        if isinstance(line, Unreadable):
            yield f"line {number}", line
        elif (written := line.strip()) not in _NOT_RECORDS:
            yield from json_values(written, number)


def json_values(text: str, line: int = 1) -> Iterator[Located]:
    """The records of an array, or objects one after another. An array is never in memory as a whole."""
    position = counted = faults = 0
    in_array = False
    while (position := _after(_BETWEEN, text, position)) < len(text):
        line += text.count("\n", counted, position)
        counted = position
        if text[position] == ("]" if in_array else "[") and (in_array or _opens_records(text, position)):
            in_array = not in_array
            position += 1
            continue
        try:
            value, position = _value(text, position, line)
        except Unreadable as error:
            faults += 1
            position = _next_record(text, position) if faults < _MAX_FAULTS else -1
            is_rest_lost = position < 0 and (in_array or faults == _MAX_FAULTS)
            yield f"line {line}", Unreadable(f"{error}; nothing after it was read") if is_rest_lost else error
            if position < 0:
                return
        else:
            yield f"line {line}", _record(value)
    if in_array:
        yield f"line {line}", Unreadable("the array is not closed: the file may be cut off")


def _after(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _next_record(text: str, start: int) -> int:
    """Where the next object starts that is indented like the one at `start`, or -1."""
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    return -1 if indent.strip() else text.find(f"\n{indent}{{", start)


def _opens_records(text: str, position: int) -> bool:
    """False for a list that is itself a record: ["Mira Talven", "founded", "Orbix", "1991"]."""
    first = _after(_BETWEEN, text, position + 1)
    return text[first : first + 1] != '"'


def _value(text: str, start: int, line: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if _SURROGATE_ESCAPE.search(
            text, start, end
        ):  # half of an emoji, left by a cut, can be stored nowhere
            value = json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    except json.JSONDecodeError as error:
        line += text.count("\n", start, error.pos)
        problem = error.msg.removesuffix(" at")
        raise Unreadable(f"not valid JSON: {problem} at line {line}, column {error.colno}") from None
    except RecursionError:
        raise Unreadable("its JSON is nested over the limit of about 900 levels") from None
    except ValueError:
        raise Unreadable("a number in it has too many digits") from None
    return value, end


def _record(value: Any) -> dict[str, Any] | Unreadable:
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and len(value) in (3, 4):
        return dict(zip(("subject", "relation", "object", "time"), value, strict=False))
    return Unreadable(f"a record must be a JSON object, not {kind_of(value)}")
