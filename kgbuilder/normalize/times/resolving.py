"""From an Expression to a Time. What neither the words nor the context says stays unsaid."""

import datetime
from dataclasses import dataclass, replace
from functools import lru_cache

from kgbuilder.normalize.times.eras import (
    FIRST_CERTAIN_LUNAR_YEAR,
    FIRST_WESTERN_YEAR,
    Era,
    cycle_year,
    find_era,
    lunar_month,
)
from kgbuilder.normalize.times.phrases import Expression, Phrase, Shift
from kgbuilder.normalize.times.values import CACHE_SIZE, WINTER, Date, Time, days_in

_NEAR = 100  # years within which a number as small as 59 is taken for a year
_LAST_YEAR = 2999  # a larger bare number is a quantity


@dataclass(frozen=True, slots=True)
class Moment:
    """A resolved date, with what the dates after it may take over."""

    time: Time  # a point
    date: Date  # as the text counts it: the year and month are lunar where `lunar` is
    lunar: bool = False
    era: Era | None = None

    @staticmethod
    def of(date: Date) -> "Moment":
        return Moment(Time.at(date), date)


@dataclass(frozen=True, slots=True)
class Context:
    story: Moment | None = None  # the last date before the words
    written: Moment | None = None  # the document's date
    near: int | None = None  # a year that the text speaks of, if the story has none yet
    day_first: bool | None = None

    @property
    def year(self) -> int | None:
        return self.story.date.year if self.story else self.near


def resolve(expression: Expression, context: Context) -> tuple[Time, Moment] | None:
    """The time, and the moment at which it leaves the story."""
    first = locate(expression.first, context)
    if first is None:
        return None
    try:
        if expression.second is None:
            return _open_time(expression, first.time), first
        second = locate(expression.second, replace(context, story=first))
        if second is None:
            return None
        if expression.form == "range":
            time = span(first.time, second.time)
        elif first.time.date and second.time.date:
            time = Time.either(first.time.date, second.time.date)
        else:
            time = Time.within(first.time.start, second.time.end)
    except ValueError:  # it would end before it begins
        return None
    return (time, second) if time else None


def _open_time(expression: Expression, time: Time) -> Time:
    match expression.form:
        case "since":
            return span(time, None) or time
        case "until":
            return span(None, time) or time
        case "after":
            return Time.within(time.start, None)
        case "before":
            return Time.within(None, time.end)
    return time


@lru_cache(CACHE_SIZE)
def span(since: Time | None, until: Time | None) -> Time | None:
    """The period from one time to another. Raises ValueError if it would end before it begins."""
    start, end = _endpoint(since, at_end=False), _endpoint(until, at_end=True)
    return Time.period(start, end) if start or end else None


def _endpoint(time: Time | None, *, at_end: bool) -> Date | None:
    if time is None:
        return None
    own, other = (time.end, time.start) if at_end else (time.start, time.end)
    if time.kind == "period":
        return own or other
    if time.date:
        return time.date
    # The ends of a period cannot be sets. A narrow set gives an approximate end, and a wide one none.
    if own and other and abs(own.year - other.year) > 1:
        return None
    return own and replace(own, day=None, qualifier="~")


def locate(phrase: Phrase, context: Context) -> Moment | None:
    moment = _locate(phrase, context)
    return moment if moment and abs(moment.date.year) <= 9999 else None  # EDTF years have four digits


def _locate(phrase: Phrase, context: Context) -> Moment | None:
    if phrase.era and phrase.reign_year is None and phrase.cycle is None:
        era = find_era(phrase.era, 1, context.year)
        if era is None or era.last is None:
            return None
        return Moment(Time.within(Date(era.first), Date(era.last)), Date(era.first, years=10), era=era)
    if phrase.shift:
        return _shifted(phrase, phrase.shift, context)
    if phrase.reign_year is not None or phrase.cycle is not None:
        return _reign_year(phrase, context)
    if phrase.year is None:
        return _yearless(phrase, context)
    if phrase.years > 1:
        return _decade_or_century(phrase, phrase.year, context)
    year = _full_year(phrase, phrase.year, context)
    return None if year is None else _in_year(phrase, year, context)


def _full_year(phrase: Phrase, year: int, context: Context) -> int | None:
    if phrase.short:
        return _with_century(year, context)
    near = context.year
    if year == 0 or (year > _LAST_YEAR and phrase.bc is None):
        return None
    if phrase.bc or (phrase.bc is None and near is not None and near < 0 and _is_bc(year, near)):
        return 1 - year
    if phrase.bc is None and year < 100 and (near is None or abs(year - near) > _NEAR):
        return _with_century(year, context) if phrase.day and year > 31 else None  # 14 July 54
    return year


def _is_bc(year: int, near: int) -> bool:
    """After 497 BC a bare 492 is BC too, but 1939 is not, nor is 14 after 4 BC."""
    return abs(1 - year - near) <= _NEAR and (near < -50 or year <= 1 - near)


def _with_century(year: int, context: Context) -> int | None:
    """The last such year up to the document's date, and not long after the story."""
    limits = [context.written.date.year] if context.written else []
    if context.story and context.story.date.year > 100:
        limits.append(context.story.date.year + 20)
    return min(limits) - (min(limits) - year) % 100 if limits and min(limits) >= 100 else None


def _decade_or_century(phrase: Phrase, written: int, context: Context) -> Moment | None:
    year = _with_century(written, context) if phrase.short else written
    if year is None:
        return None
    near = context.year
    if phrase.bc or (phrase.bc is None and near is not None and near < 0 and _is_bc(year + 50, near)):
        if phrase.years == 10:  # the 490s BC are -0498 to -0489, which is no EDTF decade
            return Moment(Time.within(Date(-year - 8), Date(min(1 - year, 0))), Date(-year - 8, years=10))
        year = -year - 99
    return Moment.of(Date(year, years=phrase.years, qualifier="~" * phrase.about))


def _reign_year(phrase: Phrase, context: Context) -> Moment | None:
    glossed = None if phrase.year is None else 1 - phrase.year if phrase.bc else phrase.year
    near = context.year if glossed is None else glossed
    if phrase.era:
        era = find_era(phrase.era, phrase.reign_year or 1, near)
    else:
        era = context.story.era if context.story else None
    if phrase.cycle is not None and phrase.era:
        year = _only_cycle_year(phrase.cycle, era) if era else None
    elif phrase.cycle is not None:
        year = None if near is None else cycle_year(phrase.cycle, near - (5 if near != glossed else 30))
    elif era and phrase.reign_year is not None and era.has(phrase.reign_year):
        year = era.last if phrase.reign_year < 0 else era.first + phrase.reign_year - 1
        if not phrase.era and near is not None and year is not None and year < near - 1:
            year = None  # a chronicle moves on, so a new era has probably begun
    else:
        year = None
    if glossed is not None and (
        year is None or abs(year - glossed) > (1 if phrase.lunar is not False else 0)
    ):
        year, era = glossed, None
    if year is None or phrase.reign_year == 0 or year > _LAST_YEAR:
        return None
    if era and phrase.lunar is None:
        phrase = replace(phrase, lunar=era.imperial)
    moment = _in_year(phrase, year, context)
    return replace(moment, era=era) if era else moment


def _only_cycle_year(cycle: int, era: Era) -> int | None:
    year = cycle_year(cycle, era.first)
    return year if era.last is not None and year <= era.last < year + 60 else None


def _in_year(phrase: Phrase, year: int, context: Context) -> Moment:
    """The month and day of `phrase`, in `year`. A day that the month lacks is left out."""
    era = context.story.era if context.story else None
    if era and era.distance(year):
        era = None
    month, day, qualifier = phrase.month, phrase.day, "~" * phrase.about
    if month and (year < FIRST_WESTERN_YEAR if phrase.lunar is None else phrase.lunar):
        return Moment(_lunar_time(year, month, phrase), Date(year, month), True, era)
    if phrase.swappable and not context.day_first:
        month, day = (None, None) if context.day_first is None else (day, month)
    if month is None or day is None or not 1 <= day <= days_in(year, month):
        day = None
    date = Date(year, month, day, phrase.season, qualifier=qualifier)
    return Moment(Time.at(date), date, era=era)


def _lunar_time(year: int, month: int, phrase: Phrase) -> Time:
    days = lunar_month(year, month, phrase.leap)
    if phrase.day and phrase.day <= len(days):
        date = days[phrase.day - 1]
        # A Julian 29 February, as in 1500, is no day of EDTF's calendar.
        date = (
            date if date.day and date.day <= days_in(date.year, date.month or 1) else replace(date, day=None)
        )
        return Time.at(replace(date, qualifier="~" * (phrase.about or year < FIRST_CERTAIN_LUNAR_YEAR)))
    if days and days[0].year != days[-1].year:
        return Time.within(replace(days[0], day=None), replace(days[-1], day=None))
    return Time.at(Date(days[0].year if days else year, qualifier="~" * phrase.about))


def _yearless(phrase: Phrase, context: Context) -> Moment | None:
    """ "On 5 June", "in the autumn", "the 17th"."""
    base = context.story or context.written
    if base is None or base.date.years > 1:
        return None
    year, known = base.date.year, base.date.month
    if phrase.day and not phrase.month:
        if known is None or (phrase.lunar and not base.lunar):
            return None
        return _in_year(replace(phrase, month=known, lunar=base.lunar), year, context)
    if phrase.month and known:
        # A story moves on, but news looks back: in November's, "March" is the last one.
        ahead, news = phrase.month - known, base is context.written
        if ahead < (-8 if news else -6):
            year += 1
        elif ahead > 6 and news:
            year -= 1
    return _in_year(phrase, year, context)


def _shifted(phrase: Phrase, shift: Shift, context: Context) -> Moment | None:
    base = context.story if shift.base == "story" else context.written
    # In classical Chinese 明年 and 明日 follow the story, and an undated text has no other reading.
    if phrase.classical and context.story and (base is None or context.story.era):
        base = context.story
    if base is None or base.date.years > 1:
        return None
    date = base.date
    if date.qualifier:
        phrase = replace(phrase, about=True)
    match shift.unit:
        case "year":
            return _in_year(phrase, date.year + shift.amount, context)
        case "century":
            year = (date.year // 100 + shift.amount) * 100 + (phrase.year or 0)
            return Moment.of(Date(year, years=phrase.years)) if year >= 0 else None
        case "named":
            year_ahead = _years_to_named(phrase, shift.amount, date)
            return None if year_ahead is None else _in_year(phrase, date.year + year_ahead, context)
        case "month":
            if date.month is None:
                return None
            year, month = divmod(date.year * 12 + date.month - 1 + shift.amount, 12)
            return _in_year(replace(phrase, month=month + 1, lunar=base.lunar), year, context)
    return _days_from(base.time.date, phrase, shift)


def _years_to_named(phrase: Phrase, way: int, base: Date) -> int | None:
    """How many years off "the following June" or "last spring" is."""
    if way == 0:
        return 0
    if phrase.season == WINTER:
        return None
    named = Date(base.year, phrase.month, season=phrase.season)
    if base.month is None and base.season is None:
        return way
    return 0 if (named.first > base.last if way > 0 else named.last < base.first) else way


def _days_from(base: Date | None, phrase: Phrase, shift: Shift) -> Moment | None:
    if base is None:
        return None
    if shift.amount == 0 and phrase.weekday is None:
        return Moment.of(base)
    if base.month is None or base.day is None:
        return None
    try:
        day, days = datetime.date(base.year, base.month, base.day), shift.amount
        if phrase.weekday is not None:
            if days == 0:
                return None
            days *= (days * (phrase.weekday - day.weekday())) % 7 or 7
        day += datetime.timedelta(days)
    except (ValueError, OverflowError):  # outside the years 1 to 9999
        return None
    return Moment.of(Date(day.year, day.month, day.day, qualifier="~" * phrase.about))
