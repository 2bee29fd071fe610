"""The part of a pair's text that a model reads: the entities and the words near them."""

import re
from typing import NamedTuple

from kgbuilder.pairs import Pair

# With the space before it. Each Chinese character is a word, and an endless word counts as several.
_WORD = re.compile(r"\s?(?:[\u2e80-\uffff]|[^\s\u2e80-\uffff]{1,24})")
_TOKEN = re.compile(r"[^\W\u2e80-\uffff]+|\S")
_LONGEST_NAME = 16  # words


class Cropped(NamedTuple):
    before: str
    first: str
    between: str
    second: str
    after: str

    def marked(self, first: str = "[{}]", second: str = "[{}]") -> str:
        parts = self.before, " ", first.format(self.first), self.between, " ", second.format(self.second)
        return ("".join(parts) + self.after).strip()


def cropped(pair: Pair, margin: int) -> Cropped:
    """Keeps `margin` words on each side of each entity. No part ends with a space."""
    before, between, after = (_WORD.findall(part) for part in pair.around())
    first, second = ("".join(_WORD.findall(name)[:_LONGEST_NAME]).strip() for name in pair.names)
    if len(between) > 2 * margin + 1:
        between[margin:-margin] = [" ..."]
    return Cropped("".join(before[-margin:]), first, "".join(between), second, "".join(after[:margin]))


def words_by_part(pair: Pair, margin: int) -> list[list[str]]:
    """The lower-case words and punctuation marks of each of the five parts."""
    return [_TOKEN.findall(part.lower()) for part in cropped(pair, margin)]
