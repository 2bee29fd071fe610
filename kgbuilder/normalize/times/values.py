"""Times as values, and their EDTF text (https://www.loc.gov/standards/datetime/)."""

import datetime
import re
from calendar import monthrange
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

SPRING, SUMMER, AUTUMN, WINTER = 21, 22, 23, 24
# "Winter 1867" may be either end of that year.
_SEASON_MONTHS = {SPRING: (3, 5), SUMMER: (6, 8), AUTUMN: (9, 11), WINTER: (1, 12)}
_DATE = re.compile(r"(-?)(\d\d(?:\d\d|\dX|XX))(?:-(\d\d|XX)(?:-(\d\d|XX))?)?([~?%]?)", re.ASCII)
CACHE_SIZE = 1 << 17


def days_in(year: int, month: int) -> int:
    return monthrange(year, month)[1]


@dataclass(frozen=True, slots=True)
class Date:
    """A day, month, season, year, decade or century. Year 0 is 1 BC."""

    year: int  # the first, where it spans several
    month: int | None = None
    day: int | None = None
    season: int | None = None
    years: int = 1  # 10 for a decade, 100 for a century
    qualifier: str = ""  # EDTF's ~ (about), ? (uncertain) or % (both)
    edtf: str = field(init=False, compare=False)

    def __post_init__(self) -> None:
        digits = f"{abs(self.year):04d}"
        if self.years > 1:
            digits = digits[:3] + "X" if self.years == 10 else digits[:2] + "XX"
        parts = "".join(f"-{part:02d}" for part in (self.season, self.month, self.day) if part)
        object.__setattr__(self, "edtf", f"{'-' if self.year < 0 else ''}{digits}{parts}{self.qualifier}")

    @classmethod
    def from_edtf(cls, text: str) -> "Date":
        match = _DATE.fullmatch(text)
        if not match or text.startswith("-0000"):
            raise ValueError(f"not an EDTF date: {text!r:.60}")
        sign, digits, month_text, day_text, qualifier = match.groups()
        year = -int(digits.replace("X", "9")) if sign else int(digits.replace("X", "0"))
        years = 10 ** digits.count("X")
        if years > 1 or month_text in (None, "XX"):
            return cls(year, years=years, qualifier=qualifier)
        month, day = int(month_text), None if day_text in (None, "XX") else int(day_text)
        if month in _SEASON_MONTHS and day_text is None:
            return cls(year, season=month, qualifier=qualifier)
        if not 1 <= month <= 12 or (day is not None and not 1 <= day <= days_in(year, month)):
            raise ValueError(f"no such date: {text!r}")
        return cls(year, month, day, qualifier=qualifier)

    @property
    def first(self) -> int:
        """The first day covered, as year * 10000 + month * 100 + day, which sorts across year 0 too."""
        month = _SEASON_MONTHS[self.season][0] if self.season else self.month or 1
        return self.year * 10000 + month * 100 + (self.day or 1)

    @property
    def last(self) -> int:
        year = self.year + self.years - 1
        month = _SEASON_MONTHS[self.season][1] if self.season else self.month or 12
        return year * 10000 + month * 100 + (self.day or days_in(year, month))

    def contains(self, other: "Date") -> bool:
        return self.first <= other.first and other.last <= self.last


@dataclass(frozen=True, slots=True)
class Time:
    """A point lies somewhere within its bounds; a period lasts throughout them. None is an unknown side.

    A plain point has one Date as both `start` and `end`. A point that is known only by its bounds is an
    EDTF set: `[1964,1965]`, `[1851..1861]`, `[..1950]`.
    """

    edtf: str
    kind: Literal["point", "period"]
    start: Date | None
    end: Date | None
    first: int | None  # as `Date.first`
    last: int | None

    @staticmethod
    def at(date: Date) -> "Time":
        return Time(date.edtf, "point", date, date, date.first, date.last)

    @staticmethod
    def period(start: Date | None, end: Date | None) -> "Time":
        return _bounded("period", "{}/{}", start, end)

    @staticmethod
    def within(start: Date | None, end: Date | None) -> "Time":
        if start and start == end:
            return Time.at(start)
        start, end = _set_member(start, 0), _set_member(end, -1)
        if start and end:  # EDTF wants one precision on both sides of the dots
            has_day, has_month = start.day or end.day, start.month or end.month
            start, end = (
                Date(key // 10000, has_month and key // 100 % 100, has_day and key % 100)
                for key in (start.first, end.last)
            )
        return Time.at(start) if start and start == end else _bounded("point", "[{}..{}]", start, end)

    @staticmethod
    def either(one: Date, other: Date) -> "Time":
        start, end = sorted((one, other), key=lambda date: date.first)
        if start.last >= end.first or any(date != _set_member(date, 0) for date in (start, end)):
            return Time.within(start, max(start, end, key=lambda date: date.last))
        return _bounded("point", "[{},{}]", start, end)

    @staticmethod
    @lru_cache(CACHE_SIZE)
    def from_edtf(text: str) -> "Time":
        """Raises ValueError for anything but the forms that a Time writes, and `..` for an open end."""
        if text.startswith("[") and text.endswith("]"):
            if text.count(",") == 1:
                return Time.either(*map(Date.from_edtf, text[1:-1].split(",")))
            start, dots, end = text[1:-1].partition("..")
            return Time.within(_side(start), _side(end if dots else start))
        start, slash, end = text.partition("/")
        return Time.period(_side(start), _side(end)) if slash else Time.at(Date.from_edtf(text))

    @property
    def year_from(self) -> int | None:
        return None if self.first is None else self.first // 10000

    @property
    def year_to(self) -> int | None:
        return None if self.last is None else self.last // 10000

    @property
    def date_from(self) -> datetime.date | None:
        """None too outside the years 1 to 9999."""
        return _native(self.first)

    @property
    def date_to(self) -> datetime.date | None:
        return _native(self.last)

    @property
    def date(self) -> Date | None:
        """The one Date of a plain point."""
        return self.start if self.kind == "point" and self.start == self.end else None

    def contains(self, other: "Time") -> bool:
        """Whether the bounds of `other` lie within these. An unknown side has no limit."""
        return self._limits[0] <= other._limits[0] and other._limits[1] <= self._limits[1]

    def overlaps(self, other: "Time") -> bool:
        """Whether the two may share a day. An unknown side has no limit."""
        return self._limits[0] <= other._limits[1] and other._limits[0] <= self._limits[1]

    @property
    def _limits(self) -> tuple[int, int]:
        return -(10**9) if self.first is None else self.first, 10**9 if self.last is None else self.last

    def __hash__(self) -> int:
        return hash(self.edtf)

    def __str__(self) -> str:
        return self.edtf


def _bounded(kind: Literal["point", "period"], form: str, start: Date | None, end: Date | None) -> Time:
    edtf = form.format(start.edtf if start else "", end.edtf if end else "")
    if not (start or end) or (start and end and start.first > end.last):
        raise ValueError(f"no such time: {edtf!r}")
    return Time(edtf, kind, start, end, start.first if start else None, end.last if end else None)


def _set_member(date: Date | None, side: int) -> Date | None:
    """The ends of an EDTF set are plain years, months or days."""
    if date is None:
        return None
    if date.season:
        return Date(date.year, _SEASON_MONTHS[date.season][side])
    return replace(date, year=range(date.year, date.year + date.years)[side], years=1, qualifier="")


def _side(text: str) -> Date | None:
    return None if text in ("", "..") else Date.from_edtf(text)


def _native(key: int | None) -> datetime.date | None:
    if key is None or not 1 <= key // 10000 <= 9999:
        return None
    return datetime.date(key // 10000, key // 100 % 100, key % 100)
