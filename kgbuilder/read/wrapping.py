"""Joins the lines of hard-wrapped paragraphs, and keeps headings and list items apart."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate

_NARROWEST, _WIDEST = 30, 260  # columns between which text is taken to be wrapped
_NEIGHBOURS = 4  # the width is measured nearby, since columns and quotations have their own
_FULL = 0.85  # in proportional type, full lines differ in their number of characters

_LIST_ITEM = re.compile(
    r"[•·▪◦●■‣\ue000-\uf8ff]|(?:[-*+]|#+|\(?\d{1,2}\)|\(?[a-z]\))\s|[一二三四五六七八九十\d]+、|[-=_*]{3}"
)
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d+)*\.\s")
_LABELLED = re.compile(r"[^\W\d][\w ]{0,20}(?::\s|：)")
_FINISHED = re.compile(r"""[.!?:。！？：…]["'”’)\]）」』》]*\Z""")
_UNFINISHED = re.compile(r"(?:[,，、]|\b(?:the|of|in|and|at|by|to|for|from|with|was|a|an))\Z")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_ODD_SPACE = re.compile("[\xa0\u2007\u202f]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def clean(text: str) -> str:
    """Removes the differences that a reader of the text cannot see."""
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text))
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    return unicodedata.normalize("NFC", text)


def unwrap(text: str) -> str:
    return join_lines(clean(text).strip().splitlines())[0]


def unwrap_in_place(text: str) -> str:
    """As `unwrap`, but spaces stand in for the breaks, so that offsets into the given text stay true."""
    if "\n" not in text:
        return text
    lines = text.split("\n")
    wraps = _wraps([line.strip() for line in lines])
    pieces = (
        line.replace("\r", " ") + " " if wrap else line + "\n"
        for line, wrap in zip(lines, wraps, strict=True)
    )
    return "".join(pieces)[:-1]


def join_lines(written: Sequence[str]) -> tuple[str, list[int]]:
    """The text, and where in it each line starts."""
    lines = [line.strip() for line in written]
    pieces = [
        line + (glue(line, following) if wrap else "\n")
        for line, following, wrap in zip(lines, [*lines[1:], ""], _wraps(lines), strict=False)
    ]
    return "".join(pieces).rstrip(), [0, *accumulate(map(len, pieces))][:-1]


def glue(line: str, following: str) -> str:
    """What stands for a wrap between two lines."""
    last, first = line[-1:], following[:1]
    if (_is_unspaced(last) or _is_unspaced(first)) and _is_unspaced_line(line, following):
        return ""
    return "" if last in ("-", "–", "—") and line[-2:-1].isalnum() else " "


def _is_unspaced(character: str) -> bool:
    return "\u2e80" <= character < "\uac00" or "\uf900" <= character < "\ufff0" or character >= "\U00020000"


def _is_unspaced_line(line: str, following: str) -> bool:
    """False for a Chinese name that is quoted in English text."""
    return any(map(_is_unspaced, line[-8:])) and any(map(_is_unspaced, following[:8]))


def _columns(line: str) -> int:
    return len(line) if line.isascii() else (len(line) + len(line.encode(errors="replace"))) // 2


def _wraps(lines: Sequence[str]) -> list[bool]:
    """For each line, whether its paragraph runs on in the next."""
    widths = [_columns(line) for line in lines]
    wraps = [False] * len(lines)
    after_full_stop = []
    for number in range(len(lines) - 1):
        line, following = lines[number], lines[number + 1]
        if not line or not following or _LIST_ITEM.match(following):
            continue
        finished = _FINISHED.search(line[-6:]) is not None
        if not finished and _UNFINISHED.search(line[-6:]):
            wraps[number] = True
            continue
        width = max(widths[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1])
        next_word = 2 if _is_unspaced(following[0]) else 1 + len(following[:30].partition(" ")[0])
        full = _NARROWEST <= width <= _WIDEST and widths[number] + next_word >= _FULL * width
        if _NUMBERED.match(following) and (finished or _NUMBERED.match(line) or not full):
            continue
        if _LABELLED.match(following) and _LABELLED.match(line):
            continue
        if not finished:
            wraps[number] = full or (following[0].islower() and 2 * widths[number] >= min(width, _WIDEST))
        elif full:
            after_full_stop.append(number)
    # A text with one sentence or one paragraph a line has full lines too, but none that stops midway.
    if any(wraps):
        for number in after_full_stop:
            wraps[number] = True
    return wraps
