"""Finds the JSON in a model's reply, and keeps the whole items of one that was cut off."""

import re
from itertools import pairwise
from typing import Any

from kgbuilder.errors import extra

MAX_DEPTH = 20

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_OPENING = re.compile(r"""\{\s*["'}]|\[\s*[\[{\]]""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+(?:(?P<closed>")|\\?\Z)|[\[\]{}]', re.DOTALL)


def without_thoughts(reply: str) -> str:
    return _THOUGHTS.sub("", reply)


def json_in(reply: str) -> tuple[Any, bool]:
    """The first object or list, or None, and whether it was cut off. Prose may stand around it."""
    with extra("generative"):
        import json_repair

    reply = without_thoughts(reply)
    if not (opening := _OPENING.search(reply)):
        return None, False
    unclosed: list[int] = []
    whole_until = opening.start()
    for token in _TOKEN.finditer(reply, opening.start()):
        if token[0] in ("[", "{"):
            unclosed.append(token.start())
        elif token[0] in ("]", "}"):
            unclosed.pop()
        elif not token["closed"]:
            break
        whole_until = token.end()
        if not unclosed or len(unclosed) > MAX_DEPTH:
            break
    # An item that lacks its end may lack its time as well.
    items = [inner for outer, inner in pairwise(unclosed) if reply[outer] == "["]
    return json_repair.loads(reply[opening.start() : items[-1] if items else whole_until]), bool(unclosed)
