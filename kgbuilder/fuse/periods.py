"""Which of the times given for one subject, relation and object are of the same occasion."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

from kgbuilder.normalize.times import Time
from kgbuilder.normalize.times.values import Date


@dataclass(slots=True, eq=False)
class _Occasion:
    time: Time
    given: list[Time]


def fuse_times(given: Collection[str | None], lasting: bool) -> dict[str | None, str | None]:
    """The fused time of each given one, all as EDTF. `lasting` says that the relation is a state."""
    if len(given) == 1:
        return {text: text for text in given}
    times = [Time.from_edtf(text) for text in sorted(filter(None, given))]
    periods = _fuse_periods([time for time in times if time.kind == "period"])
    return _by_text(_fuse_points([time for time in times if time.kind == "point"], periods, lasting), given)


def fuse_dates(given: Collection[str | None]) -> dict[str | None, str | None]:
    """The same for the values of a date attribute, where a range only says that the date is uncertain."""
    times = [Time.from_edtf(text) for text in sorted(filter(None, given))]
    return _by_text(_fuse_points(times, [], lasting=False), given)


def _by_text(occasions: list[_Occasion], given: Collection[str | None]) -> dict[str | None, str | None]:
    fused: dict[str | None, str | None] = {
        time.edtf: occasion.time.edtf for occasion in occasions for time in occasion.given
    }
    if None in given:
        fused[None] = occasions[0].time.edtf if len(occasions) == 1 else None
    return fused


def _fuse_points(points: list[Time], periods: list[_Occasion], lasting: bool) -> list[_Occasion]:
    """A point supports the one period that it falls in, or else the one more precise point within it."""
    closed = [period for period in periods if period.time.start and period.time.end]
    half_open = [period for period in periods if not (period.time.start and period.time.end)]
    precise: list[_Occasion] = []
    ambiguous: list[_Occasion] = []
    for point in sorted(points, key=_vagueness):
        fitting = [period for period in closed if period.time.overlaps(point)]
        fitting = fitting or [period for period in half_open if _known_side(period.time).overlaps(point)]
        if lasting and not fitting:
            fitting = [period for period in half_open if period.time.overlaps(point)]
        fitting += [other for other in precise if point.contains(other.time)]
        if len(fitting) == 1:
            fitting[0].given.append(point)
        else:
            (ambiguous if fitting else precise).append(_Occasion(point, [point]))
    return periods + precise + ambiguous


def _vagueness(time: Time) -> tuple[float, int, str]:
    width = float("inf") if time.first is None or time.last is None else time.last - time.first
    return width, len(time.edtf), time.edtf


def _known_side(period: Time) -> Time:
    date = period.start or period.end
    assert date is not None
    return Time.at(date)


def _fuse_periods(periods: list[Time]) -> list[_Occasion]:
    closed = _unite_overlapping([period for period in periods if period.start and period.end])
    loose = []
    for opening in (True, False):
        halves = {_known_side(p): p for p in periods if (p.end if opening else p.start) is None}
        for same in _fuse_points(list(halves), [], lasting=False):
            half = _Occasion(halves[same.time], [halves[side] for side in same.given])
            fitting = [period for period in closed if _falls_in(same.time, period.time, opening)]
            if len(fitting) == 1:
                fitting[0].given += half.given
            else:
                loose.append(half)
    for period in closed:
        period.time = _extent(period.given)
    return _pair_halves(closed + loose)


def _unite_overlapping(periods: list[Time]) -> list[_Occasion]:
    united: list[_Occasion] = []
    for period in sorted(periods, key=lambda time: time.first or 0):
        if united and united[-1].time.overlaps(period):
            last = united[-1]
            last.given.append(period)
            if (period.last or 0) > (last.time.last or 0):
                last.time = Time.period(last.time.start, period.end)
        else:
            united.append(_Occasion(period, [period]))
    return united


def _falls_in(side: Time, period: Time, opening: bool) -> bool:
    """A start in the year in which a period ends begins another one."""
    near, far = (period.start, period.end) if opening else (period.end, period.start)
    assert near is not None and far is not None
    return side.overlaps(Time.at(near)) or (side.overlaps(period) and not side.overlaps(Time.at(far)))


def _extent(periods: list[Time]) -> Time:
    starts = _most_precise(period.start for period in periods if period.start)
    ends = _most_precise(period.end for period in periods if period.end)
    start, end = min(starts, key=lambda date: date.first), max(ends, key=lambda date: date.last)
    return Time.period(start, end) if start.first <= end.last else periods[0]


def _most_precise(dates: Iterable[Date]) -> list[Date]:
    kept: list[Date] = []
    for date in sorted(set(dates), key=lambda date: _vagueness(Time.at(date))):
        if not any(date.contains(other) for other in kept):
            kept.append(date)
    return kept


def _pair_halves(periods: list[_Occasion]) -> list[_Occasion]:
    """A start and the end that follows it are one period, unless another start or end could be meant."""

    def moment(period: _Occasion) -> tuple[int, str]:
        time = period.time
        return (time.last if time.first is None else time.first) or 0, time.edtf

    periods = sorted(periods, key=moment)
    sides = ["", *("(" if not p.time.end else ")" if not p.time.start else "" for p in periods), ""]
    closings = set()
    for index, (one, following) in enumerate(pairwise(periods)):
        before, first, second, after = sides[index : index + 4]
        if first + second == "()" and before != "(" and after != ")":
            one.time = Time.period(one.time.start, following.time.end)
            one.given += following.given
            closings.add(following)
    return [period for period in periods if period not in closings]
