"""Which of the times given for one subject, relation and object are of the same occasion."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise

from kgbuilder.normalize.times import Time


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
        fitting = fitting or [period for period in half_open if _sides(period.time)[0].overlaps(point)]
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


def _sides(period: Time) -> list[Time]:
    """Its known start and end, as points."""
    return [Time.from_edtf(side) for side in period.edtf.split("/") if side]


def _fuse_periods(periods: list[Time]) -> list[_Occasion]:
    closed = _unite_overlapping([period for period in periods if period.start and period.end])
    loose = []
    for form, opening in (("{}/", True), ("/{}", False)):
        sides = [_sides(p)[0] for p in periods if (p.end if opening else p.start) is None]
        for same in _fuse_points(sides, [], lasting=False):
            given = [Time.from_edtf(form.format(side.edtf)) for side in same.given]
            fitting = [period for period in closed if _falls_in(same.time, period.time, opening)]
            if len(fitting) == 1:
                fitting[0].given += given
            else:
                loose.append(_Occasion(given[0], given))
    for period in closed:
        if len(period.given) > 1:
            period.time = _extent(period.given)
    return _pair_halves(closed + loose)


def _unite_overlapping(periods: list[Time]) -> list[_Occasion]:
    united: list[_Occasion] = []
    for period in sorted(periods, key=lambda time: time.first or 0):
        if united and (period.first or 0) <= (united[-1].time.last or 0):
            last = united[-1]
            last.given.append(period)
            if (period.last or 0) > (last.time.last or 0):
                last.time = Time.period(last.time.start, period.end)
        else:
            united.append(_Occasion(period, [period]))
    return united


def _falls_in(side: Time, period: Time, opening: bool) -> bool:
    """A start in the year in which a period ends begins another one."""
    near, far = _sides(period)[:: 1 if opening else -1]
    return side.overlaps(near) or (side.overlaps(period) and not side.overlaps(far))


def _extent(periods: list[Time]) -> Time:
    starts, ends = zip(*(period.edtf.split("/") for period in periods), strict=True)
    start = min(_most_precise(starts), key=lambda side: side.first or 0)
    end = max(_most_precise(ends), key=lambda side: side.last or 0)
    return Time.period(start.start, end.end) if (start.first or 0) <= (end.last or 0) else periods[0]


def _most_precise(sides: Iterable[str]) -> list[Time]:
    kept: list[Time] = []
    for side in sorted(map(Time.from_edtf, set(sides) - {""}), key=_vagueness):
        if not any(side.contains(other) for other in kept):
            kept.append(side)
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
