"""Finds the JSON in a model's reply, and keeps the whole items of one that was cut off."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from kgbuilder.errors import extra
from kgbuilder.extract.generative.asking import Reply

MAX_DEPTH = 20
MAX_REPLY = 100_000  # characters; the text that it answers has at most 3,000

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_OPENING = re.compile(r"""\{\s*["'}]|\[\s*[\[{\]]""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+(?:(?P<closed>")|\\?\Z)|[\[\]{}]', re.DOTALL)


def answer_in(reply: Reply) -> Reply:
    """Without the model's thoughts, and no longer than an answer can be."""
    text = _THOUGHTS.sub("", reply.text)
    return Reply(text[:MAX_REPLY], reply.cut or len(text) > MAX_REPLY)


def json_in(text: str) -> Iterator[tuple[Any, bool]]:
    """Each outermost object or list, and whether it was cut off. Prose may stand around them."""
    with extra("generative"):
        import json_repair

    position = 0
    while opening := _OPENING.search(text, position):
        position, cut = _end_of_whole_items(text, opening.start())
        yield json_repair.loads(text[opening.start() : position]), cut
        if cut:
            return


def unwrapped(found: Any) -> Any:
    """What a model wrapped in a list, or in an object with one key; None if it is no such wrapping."""
    inside = list(found.values()) if isinstance(found, dict) else found
    return (
        inside[0] if isinstance(inside, list) and len(inside) == 1 and isinstance(inside[0], dict) else None
    )


def _end_of_whole_items(text: str, start: int) -> tuple[int, bool]:
    unclosed: list[int] = []
    whole_until = start
    for token in _TOKEN.finditer(text, start):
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
    items = [inner for outer, inner in pairwise(unclosed) if text[outer] == "["]
    return items[-1] if items else whole_until, bool(unclosed)
