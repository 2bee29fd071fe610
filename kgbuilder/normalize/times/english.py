"""Dates in English or in figures. The text is lower case, with plain hyphens and no space around them."""

import re
from dataclasses import replace

from kgbuilder.normalize.times.phrases import Phrase, Shift, Unit
from kgbuilder.normalize.times.values import AUTUMN, SPRING, SUMMER, WINTER


def _numbered(words: str, start: int = 1) -> dict[str, int]:
    return {word: number for number, word in enumerate(words.split(), start)}


# The calendar module's names follow the process's locale.
MONTH_NAMES = _numbered(
    "january february march april may june july august september october november december"
)
MONTHS = MONTH_NAMES | {name[:3]: month for name, month in MONTH_NAMES.items()} | {"sept": 9}
_WEEKDAYS = _numbered("monday tuesday wednesday thursday friday saturday sunday", 0)
_SEASONS = {"spring": SPRING, "summer": SUMMER, "autumn": AUTUMN, "fall": AUTUMN, "winter": WINTER}
_FEASTS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "new year's day": (1, 1),
    "new year's eve": (12, 31),
}
_COUNTS = (
    _numbered("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen")
    | _numbered("sixteen seventeen eighteen nineteen", 16)
    | {
        word: n * 10
        for word, n in _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 2).items()
    }
    | {"a": 1}
)
_ORDINALS = (
    _numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth")
    | _numbered("fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth", 14)
    | {"thirtieth": 30}
)

MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
SEASON = "|".join(_SEASONS)
COUNT = rf"\d{{1,3}}|(?:{'|'.join(_COUNTS)})(?:[- ](?:{'|'.join(list(_COUNTS)[:9])}))?"
BC = r"b\.? ?c\.?(?: ?e\.?)?"
AD = r"a\.? ?d\.?|c\.? ?e\.?"
_ORDINAL = rf"\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[- ])?(?:{'|'.join(_ORDINALS)})"
_DAY = rf"(?P<day>{_ORDINAL}|\d\d?)"
_MONTH = rf"(?P<month>{MONTH})\.?"
_WEEKDAY = "|".join(_WEEKDAYS)
_EPOCH = rf"(?: ?(?:(?P<bc>{BC})|(?P<ad>{AD})))?"
_RELATIVE_YEAR = (
    r"(?P<near>(?:the )?(?:following|next|previous|preceding|prior|same|that same|that|last|this) year"
    r"|the year (?:after|before))"
)
_YEAR = rf"(?:(?:(?P<ad_first>{AD}) ?)?(?P<tick>')?(?P<year>\d{{1,4}}){_EPOCH}|{_RELATIVE_YEAR})"
_AND_YEAR = rf"(?:(?:,? (?:of |in )?|[-,/]){_YEAR})?"

# Words that name a part of a date and leave its precision alone: "late 1943" is 1943.
_LEAD = re.compile(
    r"(?:(?:early|mid)[ -](?:to|and)"
    r"|in|on|at|during|throughout|as of|dated|sometime|some time|early|earlier|mid|late|later|very|years?"
    r"|born|died|[bd]\.|fl\.?"
    r"|the(?! (?:next|last|year (?:after|before)|day (?:after|before))\b)"
    r"|(?:start|beginning|middle|end|close|rest|course|morning|afternoon|evening|night) of"
    r"|(?:first|second|third|fourth|last|latter|final|early|later|[1-4](?:st|nd|rd|th))"
    r" (?:half|part|quarter|days?|weeks?|months?) of"
    rf"|q[1-4]|(?:{_WEEKDAY}|mon|tues?|wed|thur?s?|fri|sat|sun)\.?,?)[ -](?=.)"
)
_ABOUT = re.compile(
    r"(?:(?:circa|about|around|approximately|approx|roughly|abt|ca|c)(?:\. ?| |(?=\d))|~ ?)(?=.)"
)
_TRAIL = re.compile(
    r"(?:,? (?:at )?\d\d?(?::\d\d(?::\d\d)?(?: ?[ap]\.?m)?| ?[ap]\.?m)(?: [a-z]{1,4}| ?[+-]\d{4})?"
    r"| season| \(aged? \d+|(?<=\d{4})\.0+)$"
)

_CALENDAR_FORMS = [
    re.compile(form)
    for form in (
        _YEAR,
        rf"{_DAY}(?: day)?(?: of |[ -/]?){_MONTH}{_AND_YEAR}",
        rf"{_MONTH},? ?(?:the )?{_DAY}{_AND_YEAR}",
        rf"{_MONTH}{_AND_YEAR}",
        rf"(?P<year>\d{{4}}),?[ -]{_MONTH}(?:[ -]{_DAY})?",
        rf"(?P<season>{SEASON}){_AND_YEAR}",
        rf"(?P<year>\d{{4}}) (?P<season>{SEASON})",
        rf"(?P<feast>{'|'.join(_FEASTS)}){_AND_YEAR}",
        r"(?P<year>\d{4})(?P<mark>[-./])(?P<month>\d\d?)(?:(?P=mark)(?P<day>\d\d?))?",
        r"(?P<year>1\d{3}|20\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)",
        r"(?P<month>\d\d?)[./](?P<year>\d{4})",
        r"(?P<day>\d\d?)(?:st|nd|rd|th)",
    )
]
FIGURES = re.compile(r"(\d\d?)([-./]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_DECADE = re.compile(rf"'?(?P<year>\d{{1,3}}0)'?s{_EPOCH}")
_CENTURY = re.compile(rf"(?P<number>{_ORDINAL})[ -]?(?:century|centuries|cent|c)\.?{_EPOCH}")
_COUNTED = re.compile(
    rf"(?P<count>{COUNT}) (?P<unit>decade|year|month|week|day)s? "
    r"(?P<way>later|after(?:wards?)?|earlier|before|ago)"
)
_NEIGHBOUR = re.compile(
    r"(?P<way>the next|the last|following|previous|preceding|prior|same|that same|that|last|this|next) "
    rf"(?:(?P<unit>year|month|day|morning|evening|night)|(?P<month>{MONTH})|(?P<season>{SEASON})|(?P<weekday>{_WEEKDAY}))"
)
_FIXED = {
    **dict.fromkeys(("today", "tonight", "now", "currently", "present"), Shift(0, "day", "written")),
    "yesterday": Shift(-1, "day", "written"),
    "tomorrow": Shift(1, "day", "written"),
    "the day after": Shift(1, "day", "story"),
    "the day before": Shift(-1, "day", "story"),
    "year": Shift(0, "year", "story"),  # what is left of "the end of the year"
}
_WAYS = {
    **dict.fromkeys(("following", "the next", "after"), Shift(1, "year", "story")),
    **dict.fromkeys(("previous", "preceding", "prior", "before"), Shift(-1, "year", "story")),
    **dict.fromkeys(("same", "that same", "that"), Shift(0, "year", "story")),
    "last": Shift(-1, "year", "written"),
    "this": Shift(0, "year", "written"),
    "next": Shift(1, "year", "written"),
}
_UNITS: dict[str, Unit] = {"decade": "year", "year": "year", "month": "month"}


def read_english(text: str) -> Phrase | None:
    text, about = _TRAIL.sub("", text), False
    while not (phrase := _read_bare(text)):
        if lead := _ABOUT.match(text):
            about = True
        elif not (lead := _LEAD.match(text)):
            return None
        text = text[lead.end() :]
    return replace(phrase, about=True) if about else phrase


def _read_bare(text: str) -> Phrase | None:
    for form in _CALENDAR_FORMS:
        if match := form.fullmatch(text):
            phrase = _calendar_date(match.groupdict())
            if phrase:
                return phrase
    if match := FIGURES.fullmatch(text):
        return _figures(match)
    if match := _DECADE.fullmatch(text):
        year, bc = int(match["year"]), _epoch(match.groupdict())
        # "The 1800s" may be a decade or a century, and the century holds both.
        years = 100 if year % 100 == 0 and 0 < year < 2000 else 10
        return Phrase(year, bc, short=year < 100 and bc is None, years=years)
    if match := _CENTURY.fullmatch(text):
        number = _number(match["number"])
        return Phrase((number - 1) * 100, _epoch(match.groupdict()), years=100) if number else None
    return _relative(text)


def _calendar_date(parts: dict[str, str | None]) -> Phrase | None:
    month_text, day_text, year_text = parts.get("month"), parts.get("day"), parts.get("year")
    month = MONTHS.get(month_text) or int(month_text) if month_text else None
    day = _number(day_text) if day_text else None
    if month == day == 0:  # 1954-00-00, as databases write a bare year
        month = day = None
    if feast := parts.get("feast"):
        month, day = _FEASTS[feast]
    if (month is not None and not 1 <= month <= 12) or (day is not None and day > 31 and not year_text):
        return None
    phrase = Phrase(month=month, day=day, season=_SEASONS.get(parts.get("season") or ""))
    if near := parts.get("near"):
        way = near.removesuffix(" year").removeprefix("the year ")
        shift = _WAYS.get(way if way in ("the next", "the last") else way.removeprefix("the "))
        return replace(phrase, shift=shift) if shift else None
    if year_text is None:
        return phrase
    short = bool(parts.get("tick")) or (len(year_text) == 2 and year_text[0] == "0")
    return replace(phrase, year=int(year_text), bc=_epoch(parts), short=short)


def _epoch(parts: dict[str, str | None]) -> bool | None:
    if parts.get("bc"):
        return True
    return False if parts.get("ad") or parts.get("ad_first") else None


def _figures(match: re.Match[str]) -> Phrase | None:
    one, other, year = int(match[1]), int(match[3]), match[4]
    day, month = (other, one) if other > 12 else (one, other)
    if not 1 <= month <= 12 or day > 31:
        return None
    swappable = day != month and 1 <= day <= 12
    return Phrase(int(year), False, short=len(year) == 2, month=month, day=day, swappable=swappable)


def _relative(text: str) -> Phrase | None:
    if text in _FIXED:
        return Phrase(shift=_FIXED[text])
    if match := _COUNTED.fullmatch(text):
        amount = _number(match["count"]) * {"week": 7, "decade": 10}.get(match["unit"], 1)
        sign = 1 if match["way"].startswith(("later", "after")) else -1
        unit = _UNITS.get(match["unit"], "day")
        shift = Shift(sign * amount, unit, "written" if match["way"] == "ago" else "story")
        return Phrase(shift=shift, about=match["unit"] in ("week", "decade"))
    match = _NEIGHBOUR.fullmatch(text)
    if not match or match["way"] not in _WAYS:
        return None
    shift = _WAYS[match["way"]]
    if match["unit"]:
        return Phrase(shift=replace(shift, unit=_UNITS.get(match["unit"], "day")))
    if match["weekday"]:
        return Phrase(shift=replace(shift, unit="weekday"), weekday=_WEEKDAYS[match["weekday"]])
    month, season = MONTHS.get(match["month"]), _SEASONS.get(match["season"])
    return Phrase(shift=replace(shift, unit="named"), month=month, season=season)


def _number(text: str) -> int:
    if text[0].isdigit():
        return int(text.rstrip("stndrh"))
    return sum(_COUNTS.get(word) or _ORDINALS[word] for word in re.split("[- ]", text))
