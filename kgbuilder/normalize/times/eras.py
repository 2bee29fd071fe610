"""Reign eras, the sixty-year cycle and the lunar calendar."""

import csv
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from kgbuilder.normalize.times.values import Date

STEMS = "甲乙丙丁戊己庚辛壬癸"
BRANCHES = "子丑寅卯辰巳午未申酉戌亥"
FIRST_WESTERN_YEAR = 1912  # when China took up the Western calendar
FIRST_CERTAIN_LUNAR_YEAR = 763  # before it, rival states and reforms left calendars that tables disagree on
# One character for one, so that offsets hold.
# Only the characters of dates: era names are listed in both scripts.
SIMPLIFIED = str.maketrans(
    "歲載閏臘農曆歷陰陽舊約後間時紀號兩個當現來從於년월일",
    "岁载闰腊农历历阴阳旧约后间时纪号两个当现来从于年月日",
)

_LONGEST_NAME = 6
_DISTANCES = (100, 50, 20, 1)  # years: the only era this near the text's other dates is the one meant
# An era of these is meant where a small state used the name too, and nothing else decides.
_GREAT_STATES = re.compile("[东西]汉|曹魏|蜀汉|东吴|北魏|刘宋|南[齐梁]|北[齐周]|[晋陈隋唐宋辽金元明清]")


@dataclass(frozen=True, slots=True)
class Era:
    state: str
    first: int
    last: int | None

    @property
    def imperial(self) -> bool:
        """Its months are lunar."""
        return self.state not in ("民国", "日本")

    def has(self, reign_year: int) -> bool:
        # Taiwan still counts from 1912, and an era's last lunar year runs into the next Western one.
        return self.last is None or self.state == "民国" or self.first + reign_year - 1 <= self.last + 1

    def distance(self, year: int) -> int:
        return max(self.first - year, year - (self.last or year), 0)


@cache
def _eras() -> dict[str, list[Era]]:
    lines = Path(__file__).with_suffix(".csv").read_text(encoding="utf-8").splitlines()
    eras: dict[str, list[Era]] = {}
    for name, traditional, state, first, last in csv.reader(line for line in lines if line[0] != "#"):
        # 祐 is often typed as 佑.
        for spelling in {name, traditional.translate(SIMPLIFIED) or name, name.replace("祐", "佑")}:
            eras.setdefault(spelling, []).append(Era(state, int(first), int(last) if last else None))
    return eras


def _split(words: str) -> tuple[str, list[Era]]:
    """清康熙 is 清 and the eras named 康熙."""
    for start in range(max(len(words) - _LONGEST_NAME, 0), len(words) - 1):
        if eras := _eras().get(words[start:]):
            return words[:start], eras
    return words, []


def era_name_length(words: str) -> int:
    """The length of the era name that `words` end with, or 0."""
    return len(words) - len(_split(words)[0])


def find_era(words: str, reign_year: int, near: int | None) -> Era | None:
    """The one era that `words` end with. Length, dynasty or a year nearby tell namesakes apart."""
    prefix, named = _split(words)
    eras = [era for era in named if era.has(reign_year)]
    eras = [era for era in eras if era.state in prefix] or eras
    eras = [era for era in eras if era.state[-1] in prefix] or eras  # 魏 for 北魏
    for years in _DISTANCES:
        eras = [era for era in eras if near is not None and era.distance(near) <= years] or eras
    eras = [era for era in eras if _GREAT_STATES.fullmatch(era.state)] or eras
    return eras[0] if len(eras) == 1 else None


def cycle_index(name: str) -> int | None:
    stem, branch = STEMS.index(name[0].replace("已", "己")), BRANCHES.index(name[1])
    return next((index for index in range(stem, 60, 10) if index % 12 == branch), None)


def cycle_year(index: int, earliest: int) -> int:
    """The first year from `earliest` on with that place in the cycle. AD 4 was 甲子."""
    return earliest + (index - (earliest - 4)) % 60


@lru_cache(4096)
def lunar_month(year: int, month: int, leap: bool) -> tuple[Date, ...]:
    """The Western days of a lunar month, Julian before October 1582; none if there was no such month."""
    from lunar_python import LunarMonth, Solar

    found = LunarMonth.fromYm(year, -month if leap else month) if 1 <= year < 9999 else None
    if found is None:
        return ()
    days = (Solar.fromJulianDay(found.getFirstJulianDay() + day) for day in range(found.getDayCount()))
    return tuple(Date(day.getYear(), day.getMonth(), day.getDay()) for day in days)
