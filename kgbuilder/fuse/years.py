"""When a fact held, given its time and its parties' lives. The rule is that of cypher/as-of.cypher."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kgbuilder.normalize.times import Time

_BEGINNINGS = ("birth_date", "inception", "start_date", "event_date", "publication_date")
_ENDINGS = ("death_date", "dissolved", "end_date", "event_date")
_LONGEST_ACTIVITY = 100  # years, of anything that a person does

Span = tuple[int | None, int | None]  # the first and last year; None is an open side


class Bounds(NamedTuple):
    """The earliest and latest day on which something may have begun and ended, such as 19540714."""

    start_min: int | None = None
    start_max: int | None = None
    end_min: int | None = None
    end_max: int | None = None


class Life(NamedTuple):
    began: Time | None
    ended: Time | None


@dataclass(frozen=True, slots=True)
class Years:
    """A span is None if it has no year. Only an undated fact is `reported`, from its first source on."""

    possible: Span | None = None
    certain: Span | None = None
    reported: Span | None = None

    def may_include(self, year: int) -> bool:
        if self.possible is None:
            return False
        first, last = self.possible
        return (first is None or first <= year) and (last is None or year <= last)


def bounds(time: Time) -> Bounds:
    if time.kind == "point":
        return Bounds(time.first, time.last, time.first, time.last)
    start_max = min(time.start.last, time.last or time.start.last) if time.start else None
    end_min = max(time.end.first, time.first or time.end.first) if time.end else None
    return Bounds(time.first, start_max, end_min, time.last)


def life(attributes: Mapping[str, object]) -> Life:
    """An entity's birth and death, or what stands for them in a thing."""
    return Life(_first_time(attributes, _BEGINNINGS), _first_time(attributes, _ENDINGS))


def years_of(time: str | None, reported: str | None, subject: Life, other: Life, *, of_person: bool) -> Years:
    days = bounds(Time.from_edtf(time)) if time else Bounds()
    start_min, start_max, end_min, end_max = map(year_of, days)
    firsts, lasts = [start_min], [end_max]
    if start_min is None:
        firsts.append(subject.began.year_from if subject.began else None)
        if of_person and end_min is not None:
            firsts.append(end_min - _LONGEST_ACTIVITY)
    if end_max is None:
        # It ends with either party, unless it began after that.
        ends = (party.ended.last for party in (subject, other) if party.ended)
        lasts += [year_of(end) for end in ends if end is not None and end >= (days.start_min or end)]
        if of_person and start_max is not None:
            lasts.append(start_max + _LONGEST_ACTIVITY)
    if time is None:
        since = Time.from_edtf(reported).year_from if reported else None
        return Years(reported=None if since is None else _span([*firsts, since], lasts))
    surely_begun = end_max if start_max is None else start_max
    surely_lasting = start_min if end_min is None else end_min
    is_ever_certain = surely_begun is not None and surely_lasting is not None
    certain = _span([*firsts, surely_begun], [*lasts, surely_lasting]) if is_ever_certain else None
    return Years(_span(firsts, lasts), certain)


def year_of(day: int | None) -> int | None:
    return None if day is None else day // 10000


def _span(firsts: Iterable[int | None], lasts: Iterable[int | None]) -> Span | None:
    first = max((year for year in firsts if year is not None), default=None)
    last = min((year for year in lasts if year is not None), default=None)
    return None if first is not None and last is not None and first > last else (first, last)


def _first_time(attributes: Mapping[str, object], names: Iterable[str]) -> Time | None:
    for name in names:
        if isinstance(value := attributes.get(name), str):
            try:
                return Time.from_edtf(value)
            except ValueError:  # a user's schema may give this name to plain text
                continue
    return None
