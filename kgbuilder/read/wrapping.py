"""Joins the lines of hard-wrapped paragraphs, and keeps headings and list items apart."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise

_NARROWEST, _WIDEST = 30, 260  # columns between which text is taken to be wrapped
_NEIGHBOURS = 4  # the width is measured nearby, since columns and quotations have their own
_FULL = 0.85  # in proportional type, full lines differ in their number of characters
_CONTEXT = 16  # characters on each side of a break that show the script

_CHINESE = re.compile("[\u2e80-\ua4cf\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")
_LIST_ITEM = re.compile(
    r"[•·▪◦●■‣\ue000-\uf8ff]|(?:[-*+]|#+|\(?\d{1,2}\)|\(?[a-z]\))\s|[一二三四五六七八九十\d]+、|[-=_*]{3}"
)
_NUMBERED = re.compile(r"\d{1,2}(?:\.\d+)*\.\s")
_LABELLED = re.compile(r"[^\W\d][\w ]{0,20}(?::\s|：)")
_FINISHED = re.compile(r"""[.!?:。！？：…]["'”’)\]）」』》]*\Z""")
_UNFINISHED = re.compile(r"(?:[,，、]|\w[-–]|\b(?:the|of|in|and|at|by|to|for|from|with|was|a|an))\Z")
_YEAR_ENTRY = re.compile(r"\d{4}(?:[^\s,.;)]*\s+[^a-z\s]|年)")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_ODD_SPACE = re.compile("[\xa0\u2007\u202f]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def clean(text: str) -> str:
    """Removes the differences that a reader of the text cannot see."""
    if text.isascii():
        return visible(text)
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), visible(text))
    return unicodedata.normalize("NFC", text)


def visible(text: str) -> str:
    """Without control characters, and with ordinary spaces."""
    return _ODD_SPACE.sub(" ", _INVISIBLE.sub("", _COLOUR_CODE.sub("", text)))


def unwrap(text: str) -> str:
    return join_lines(clean(text).strip().splitlines())[0]


def unwrap_in_place(text: str) -> str:
    """As `unwrap`, but spaces stand in for the breaks, so that offsets into the given text stay true."""
    text = text.replace("\0", " ")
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
    if last in ("-", "–", "—") and line[-2:-1].isalnum():
        return ""
    # Chinese has no spaces, even around a number; a Chinese name that is quoted in English has.
    in_chinese = _CHINESE.search(line[-_CONTEXT:]) and _CHINESE.search(following[:_CONTEXT])
    between_words = last.isascii() and last.isalpha() and first.isascii() and first.isalpha()
    return "" if in_chinese and not between_words else " "


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(_CHINESE.findall(line[: 2 * _WIDEST]))


def _wraps(lines: Sequence[str]) -> list[bool]:
    """For each line, whether its paragraph runs on in the next."""
    widths = [_columns(line) for line in lines]
    lengths = [len(line) for line in lines]
    wraps = [False] * len(lines)
    after_full_stop = []
    for number, (line, following) in enumerate(pairwise(lines)):
        if not line or not following or _LIST_ITEM.match(following):
            continue
        finished = _FINISHED.search(line[-6:]) is not None
        if not finished and _UNFINISHED.search(line[-6:]):
            wraps[number] = True
            continue
        if any(entry.match(following) and entry.match(line) for entry in (_LABELLED, _YEAR_ENTRY)):
            continue
        nearby = slice(max(0, number - _NEIGHBOURS), number + _NEIGHBOURS + 1)
        width = max(widths[nearby])
        is_chinese = _CHINESE.search(line[-_CONTEXT:]) is not None
        next_word = 2 if is_chinese else 1 + len(following[:30].partition(" ")[0])
        # Some programs wrap by columns, where a Chinese character takes two, and some by characters.
        full = _NARROWEST <= width <= _WIDEST and (
            widths[number] + next_word >= _FULL * width
            or lengths[number] + next_word >= _FULL * max(lengths[nearby])
        )
        if is_chinese and not full and not finished and _NARROWEST <= widths[number] <= _WIDEST:
            # Lines of one width show a narrow column beside wider text.
            beside = [*widths[max(0, number - 1) : number], widths[number + 1]]
            full = any(abs(widths[number] - other) <= 2 for other in beside)
        if _NUMBERED.match(following) and (finished or _NUMBERED.match(line) or not full):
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
