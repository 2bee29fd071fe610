"""From words to an Expression: one date, two dates, or a date with an open side."""

import re
import unicodedata
from dataclasses import replace

from kgbuilder.normalize.times.chinese import read_chinese
from kgbuilder.normalize.times.english import read_english
from kgbuilder.normalize.times.eras import SIMPLIFIED
from kgbuilder.normalize.times.foreign import read_foreign
from kgbuilder.normalize.times.phrases import Expression, Form, Phrase
from kgbuilder.normalize.times.values import WINTER

_MARKS = str.maketrans("‐‑‒–—―−〜’`", "--------''", '\u200b\u200e\u200f\ufeff"“”') | SIMPLIFIED
_HAN = re.compile("[\u4e00-\u9fff]")
_CALENDAR_NOTE = re.compile(r"[\[(] ?[on]\.? ?s\b[^\])]*[\])]")
_SPACE_BY_MARK = re.compile(r" (?=[-/,.])|(?<=[-/]) ")
_SHORT_RANGE = re.compile(
    r"(?<![\d./-])([12][0-9]{3})( ?[-‐‑‒–—―−/] ?)'?([0-9]{1,2})(?! ?[-./]? ?\d|\w? ?[月世]|st|nd|rd|th)"
)
_ONGOING = r"(?:the )?(?:present(?: day)?|now|today|date|current|ongoing|\?)"
_OPEN_FORMS: list[tuple[Form, re.Pattern[str]]] = [
    ("since", re.compile(rf"(?:since |from )?(.+?)(?:-|/| to | until | till ){_ONGOING}")),
    ("since", re.compile(r"(?:from )?(.+?)(?:-| on| onwards?)")),
    ("since", re.compile(r"(?:ever )?(?:since|from|(?:starting|beginning)(?: from)?) (.+)")),
    ("until", re.compile(r"(?:(?:up )?until |till |(?:up )?to |through |\?-)(.+)")),
    ("after", re.compile(r"(?:(?:shortly |soon |just )?after |aft\.? ?|post-|not before )(.+)")),
    ("before", re.compile(r"(?:(?:shortly |just )?before |bef\.? ?|pre-|prior to |by |not after )(.+)")),
    ("since", re.compile(r"(?:自从?|从)?(.+?)(?:起|开始|以来|-?[至迄]今|-今)")),
    ("since", re.compile(r"(?:自从?|从)(.+)")),
    ("until", re.compile(r"(?:[直截]?[至到])(.+?)(?:为?止)?")),
    ("until", re.compile(r"(.+?)为?止")),
    ("after", re.compile(r"(.+?)[之以]?后")),
    ("before", re.compile(r"(.+?)[之以]?前")),
]
_PAIR = re.compile(r"(?:(?:in|during) )?(?:from |between |自|从)?(.+?)")
_JOINT = re.compile(r"(?P<or> or |或)|-/|-+|/| (?:to|until|till|through|and|&) |[至到~]")
_SHORT_YEAR = re.compile(r"'?(\d\d?)(?:年|年?度|年?赛季| season)?")


def tidy(text: str) -> str:
    """One spelling for "August 20 , 1920", "1997 – 8" and "１９２０ 年"."""
    text = _SHORT_RANGE.sub(_both_years, unicodedata.normalize("NFKC", text)).lower().translate(_MARKS)
    if _HAN.search(text):
        text = "".join(text.split())
    else:
        text = _SPACE_BY_MARK.sub("", " ".join(_CALENDAR_NOTE.sub(" ", text).split()))
    return text.strip(" ,.;:()[]。、")


def _both_years(match: re.Match[str]) -> str:
    """Spells out 1998–99 and 1901–05. With a plain hyphen or slash, 1901-05 is a month, but not 1904-05."""
    first, joint, digits = int(match[1]), match[2], match[3]
    ahead = (int(digits) - first) % 10 ** len(digits)
    same_century = first % 100 + ahead < 100
    may_be_month = joint in "-/" and 1 <= int(digits) <= 12
    if ahead == 1 or (ahead and not may_be_month and (same_century or ahead <= 20)):
        return f"{first}-{first + ahead}"
    return match[0]


def read_expression(words: str) -> Expression | None:
    text = tidy(words)
    if phrase := _read_phrase(text):
        return Expression("at", phrase)
    for form, pattern in _OPEN_FORMS:
        if (match := pattern.fullmatch(text)) and (phrase := _read_phrase(match[1])):
            return Expression(form, phrase)
    return _read_pair(text)


def _read_phrase(text: str) -> Phrase | None:
    if _HAN.search(text):
        return read_chinese(text)
    phrase = read_english(text)
    if phrase is None and text.endswith("?") and (phrase := read_english(text.rstrip("? "))):
        return replace(phrase, about=True)
    return phrase or read_foreign(text)


def _read_pair(text: str) -> Expression | None:
    match = _PAIR.fullmatch(text)
    pair = match[1] if match else ""
    for joint in _JOINT.finditer(pair):
        left, right = pair[: joint.start()], pair[joint.end() :]
        if (one := _read_phrase(left)) and (other := _read_phrase(right) or _read_day_and_year(right, one)):
            first, second = _share(one, other, right)
            if joint[0] == " and " and not text.startswith("between") and not _adjacent(first, second):
                return None  # "1990 and 1998" says nothing of the years between
            return _pair("or" if joint["or"] else "range", first, second)
    return None


def _pair(form: Form, first: Phrase, second: Phrase) -> Expression:
    if first.season == WINTER and not second.season and first.year and second.year == first.year + 1:
        # "The winter of 1941-42" says which winter.
        return Expression("range", replace(first, season=None, month=12), replace(second, month=2))
    return Expression(form, first, second)


def _read_day_and_year(text: str, left: Phrase) -> Phrase | None:
    """The "23, 2013" of "April 17-23, 2013"."""
    phrase = read_english(f"january {text}") if left.month and left.day else None
    return replace(phrase, month=left.month) if phrase and phrase.day else None


def _share(first: Phrase, second: Phrase, right: str) -> tuple[Phrase, Phrase]:
    """Each side of a pair takes what only the other says."""
    short = _SHORT_YEAR.fullmatch(right)
    if short and first.day and not first.has_year:  # June 4-5
        second = Phrase(month=first.month, day=int(short[1]))
    elif short and first.day and int(short[1]) <= 31:  # 1942年6月4-5
        second = replace(first, day=int(short[1]))
    elif short and first.year is not None and first.year >= 100 and not first.bc:  # 1998 to 99, 627-49
        step = 10 ** len(short[1])
        second = Phrase(first.year // step * step + int(short[1]), first.bc)
    elif (number := first.year) and number <= 31 and first == Phrase(number, short=first.short):
        if second.day:  # 4-5 June 1942
            first = replace(second, day=number)
        elif second.month and not second.has_year and number <= 12:  # 3至5月
            first = replace(second, month=number)
    elif second.years == 100 and first.day and not first.month:  # 19th-20th century
        first = replace(second, year=(first.day - 1) * 100)
    if first.day and not first.month and second.day:
        first = replace(first, month=second.month)
    if not first.has_year and second.year is not None:
        wraps = bool(first.month and second.month and first.month > second.month)
        first = replace(first, year=second.year + (wraps if second.bc else -wraps), bc=second.bc)
    if first.bc is None and second.bc:
        first = replace(first, bc=True)
    return first, second


def _adjacent(first: Phrase, second: Phrase) -> bool:
    if first.year != second.year and first.year is not None and second.year is not None:
        return abs(second.year - first.year) == first.years
    if first.month != second.month and first.month and second.month:
        return second.month - first.month == 1 and not first.day
    return bool(first.day and second.day and second.day - first.day == 1)
