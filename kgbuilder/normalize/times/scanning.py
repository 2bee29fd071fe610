"""Finds the dates in running text that later words may lean on."""

import re
from collections.abc import Iterator

from kgbuilder.normalize.times import chinese, english
from kgbuilder.normalize.times.eras import SIMPLIFIED, era_name_length

_ = r"[^\S\n]{1,3}"
_MONTH = rf"\b(?-i:(?=[A-Z]))(?:{english.MONTH})\b(?: ?\.(?= ?\d))?"
_DAY = r"(?<![\d.,:])\b\d\d?(?:st|nd|rd|th)?\b"
_EPOCH = rf"{_}(?-i:(?=[A-Z]))(?:{english.BC}|{english.AD})(?![a-z])"
_NEAR_YEAR = rf"(?:the{_}(?:following|next|previous|preceding|same)|that(?:{_}same)?|last|this|next){_}year\b"
_YEAR = rf"(?:\d{{1,4}}{_EPOCH}|(?-i:A\.?D\.?){_}\d{{1,4}}|\d{{3,4}}(?![.,]?\d)\b|{_NEAR_YEAR})"
_AND_YEAR = rf"(?: ?,)?{_}(?:of{_})?{_YEAR}"
_TO = r" ?[-–—] ?"
_ENGLISH = re.compile(
    rf"""
      {_DAY}(?:{_TO}\d\d?)?{_}(?:of{_})?{_MONTH}(?:{_AND_YEAR})?
    | {_MONTH}{_}{_DAY}(?!{_EPOCH})(?:{_TO}\d\d?\b)?(?:{_AND_YEAR})?
    | (?:{_MONTH}|\b(?:{english.SEASON})){_AND_YEAR}
    | \b(?:(?:the{_})?following|the{_}next|that|last){_}{_MONTH}
    | (?P<cued_month>{_MONTH})
    | \b\d{{4}}(?P<mark>[-./])\d\d?(?P=mark)\d\d?\b | \b\d\d?[-./]\d\d?[-./]\d{{4}}\b
    | \b\d{{1,4}}(?:{_TO}\d{{1,4}})?{_EPOCH} | \b(?-i:A\.?D\.?){_}\d{{1,4}}\b
    | \b\d{{3}}0'?s\b | \b\d\d?(?:st|nd|rd|th)[\ -]century(?:{_EPOCH})?
    | (?<![\d.,:$£€\#])\b(?P<cued_year>\d{{3,4}})(?:{_TO}(?:\d{{4}}|\d\d))?(?![.,]?\d|%)\b
    | \b(?:{_NEAR_YEAR}|the{_}(?:following|next){_}(?:month|day)\b)
    | \b(?:{english.COUNT}){_}(?:year|month|day)s?{_}later\b
    | (?:\b(?:years|decades|decade|century|centuries){_}later\b)
    """.replace(" ?", "[ ]?"),
    re.IGNORECASE | re.VERBOSE,
)
_CUE = re.compile(
    r"(?:\b(?:(?P<strong>in|since|until|till|during|year|early|late|mid|circa|c ?\.)"
    r"|from|to|by|of|the|between|and|around|before|after|through|for|his|her|its|their|a)[\s-]{1,3}"
    r"|(?:^|[\n.])[\s*•-]{0,4})$",
    re.IGNORECASE,
)
# After a number, a plural or a unit makes it a quantity: "by 1500 soldiers".
_COUNTED = re.compile(
    r"\s(?:(?!was|[hi]i?s|as|has|thus|series|olympics|elections|census|championships)[a-z]+s"
    r"|men|women|people|children|feet|ft|km|m|kg|mm|cc|hp|rpm|hours|acre|square)\b"
)
_SINCE = re.compile(r"\b(?:since|the|an?) $")
_CLAUSE = re.compile(r", (?:wh\w+|\w+ed|born|built) [^,.]*$")
_NAME_GOES_ON = re.compile(r"\s(?!I\b)[A-Z][a-z]")

_SMALL = chinese.SMALL
_WITHIN_YEAR = (
    rf"(?:{chinese.CYCLE})?(?:[（(][^（()）\n]{{2,24}}[）)])?(?:[农阴旧]历)?(?:[春夏秋冬](?!月))?"
    rf"(?:闰?(?:{_SMALL}|[正元冬腊])月(?: ?初?{_SMALL}[日号]|初{_SMALL})?)?"
)
_CHINESE = re.compile(
    rf"(?<![0-9一二三四五六七八九十百千〇零])(?:"
    rf"(?:{_SMALL}(?:年|个月|天|日)[之以]?后)"
    r"|(?:公元前?|前)?(?:[0-9]{3,4}|(?<=[元前])[0-9]{1,2}|[一二][〇零○O一二三四五六七八九]{3})"
    rf" ?年代?{_WITHIN_YEAR}"
    rf"|(?:{chinese.YEAR_SHIFT}){_WITHIN_YEAR}"
    rf"|(?P<reign>(?:{_SMALL}|元)[年载]|{chinese.CYCLE}年?|改元|初年?|末年?|年间){_WITHIN_YEAR}"
    rf"|闰?(?:{_SMALL}|[正腊])月(?:初?{_SMALL}[日号]|初{_SMALL})?"
    r"|[次翌][月日]|(?:[数几多]年[之以]?后))"
)
_CLAUSE_END = "，。；：！？、,;:.\n\t 　）)至到于-—"
_SPAN_GOES_ON = re.compile("[间来内之前多余]|中[，,]")
_FIGURES = re.compile(rf"(?<![\d./-]){english.FIGURES.pattern}(?![./-]?\d)")
_GLOSS = re.compile(r"[(（]\D{0,3}\d{3}")
_PARENTHESES = re.compile(r"[(（][^()（）\n]{0,200}[)）]")


def find_dates(text: str) -> list[tuple[int, int]]:
    """Spans in order, apart from one another. Some name a time that cannot be known: "years later"."""
    found = list(_english_dates(text))
    if not text.isascii():
        found = sorted([*_chinese_dates(text.translate(SIMPLIFIED)), *found], key=lambda s: (s[0], -s[1]))
    spans: list[tuple[int, int]] = []
    for start, end in found:
        if not spans or start >= spans[-1][1]:
            spans.append((start, end))
    return spans


def find_asides(text: str) -> list[tuple[int, int]]:
    """Parentheses: the dates in them, such as another person's birth, do not move the story."""
    return [match.span() for match in _PARENTHESES.finditer(text)]


def day_comes_first(text: str) -> bool | None:
    """What 25/12/1950 or 12/25/1950 shows, unless the text has both."""
    pairs = ((int(match[1]), int(match[3])) for match in _FIGURES.finditer(text))
    orders = {one > 12 for one, other in pairs if 1 <= min(one, other) <= 12 < max(one, other) <= 31}
    return orders.pop() if len(orders) == 1 else None


def is_passing_remark(text: str, start: int, end: int) -> bool:
    """As 1950 is in "Orbix, founded in 1950, said" and "the best year since 1950"."""
    before = text[max(start - 40, 0) : start]
    return bool(_SINCE.search(before) or (_CLAUSE.search(before) and text[end : end + 2].lstrip()[:1] == ","))


def _english_dates(text: str) -> Iterator[tuple[int, int]]:
    for match in _ENGLISH.finditer(text):
        start, end = match.span()
        if match["cued_year"] or match["cued_month"]:
            cue = _CUE.search(text, max(start - 12, 0), start)
            if match["cued_month"]:
                if (
                    not cue
                    or not cue[0][:1].isalpha()
                    or (_NAME_GOES_ON.match(text, end) and not cue["strong"])
                ):
                    continue
            elif not _is_year(text, match, cue):
                continue
        yield start, end


def _is_year(text: str, match: re.Match[str], cue: re.Match[str] | None) -> bool:
    year = int(match["cued_year"])
    if year > 2100 or text[match.end() : match.end() + 2].lstrip().startswith("年"):
        return False
    if cue and cue["strong"] and year >= 1000:
        return True
    if _COUNTED.match(text, match.end()):
        return False
    if year < 1000:
        return bool(cue and cue["strong"])
    # A list or table has no cue, but its years stand alone.
    return bool(cue) or match.end() > match.end("cued_year") or text[match.start() - 1] in "(（，。–—"


def _chinese_dates(text: str) -> Iterator[tuple[int, int]]:
    for match in _CHINESE.finditer(text):
        start, end = match.span()
        if reign := match["reign"]:
            if length := era_name_length(text[max(start - 6, 0) : start]):
                start -= length
                if start and text[start - 1] not in _CLAUSE_END:
                    start -= 1  # perhaps its dynasty
            elif not reign.endswith(("年", "载")) or reign in ("初年", "末年"):
                continue
            elif _GLOSS.search(match[0]):
                pass  # its Western year follows
            elif reign == "元年" and start >= 2:
                start -= 2  # an era that is not listed
            elif (start and text[start - 1] not in _CLAUSE_END) or _SPAN_GOES_ON.match(text, end):
                continue  # a duration: 历时三年
        yield start, end
