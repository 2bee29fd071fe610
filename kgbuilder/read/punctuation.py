"""Puts tokens that were split at punctuation together again, as people write them."""

import re
from collections.abc import Sequence

_OPENS = frozenset(["(", "[", "{", "“", "‘", "«", "(;", "$", "£", "€", "¥", "#", "¿", "¡", "„"])
_CLOSES = re.compile(r"[,.;:!?%)\]}”’»…°][,.;:!?)\]\"—-]*|['’](?:s|S|m|d|re|ve|ll)|n['’]t")
_JOINS = frozenset("-/—‐‑")


def spaces_before(tokens: Sequence[str]) -> list[bool]:
    """Whether a space goes before each token of one sentence."""
    spaces = []
    in_double = in_single = False
    glued = True
    last_quote = max((i for i, token in enumerate(tokens) if token == "'"), default=-1)
    for position, token in enumerate(tokens):
        opens = closes = False
        if token.isalnum():
            closes = token == "not" and position > 0 and tokens[position - 1] == "can"
        elif token == '"':
            closes = in_double or position == len(tokens) - 1
            opens = in_double = not closes
        elif token == "'":
            possessive = position > 0 and tokens[position - 1].endswith("s")
            opens = in_single = not in_single and not possessive and position < last_quote
            closes = not opens
        elif token in _JOINS or (token == "–" and _joins_range(tokens, position)):
            opens = closes = True
        else:
            opens = token in _OPENS or (len(token) <= 3 and token.endswith("$"))
            closes = _CLOSES.fullmatch(token) is not None
        spaces.append(not (glued or closes))
        glued = opens
    return spaces


def _joins_range(tokens: Sequence[str], position: int) -> bool:
    """1853–1856 is closed up; 4 May 1853 – 2 June 1856 is not."""
    if not 0 < position < len(tokens) - 1:
        return False
    before, after = tokens[position - 1], tokens[position + 1]
    next_is_day = len(after) <= 2 and "".join(tokens[position + 2 : position + 3]).istitle()
    return (
        before.isdigit() and (after.isdigit() or after == "present") and not (len(before) > 2 and next_is_day)
    )
