"""What time words say by themselves, in any language, before the context fills in the rest."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["year", "month", "day"]
Form = Literal["at", "range", "or", "since", "until", "after", "before"]


@dataclass(frozen=True, slots=True)
class Shift:
    """So many units from the story so far ("the next year") or from the document's date ("last year")."""

    amount: int
    unit: Unit | Literal["century", "weekday", "named"]  # "named": the month or season in "last June"
    base: Literal["story", "written"]


@dataclass(frozen=True, slots=True)
class Phrase:
    year: int | None = None  # as written: 44 for 44 BC, and 1800 for the 19th century
    bc: bool | None = None  # None where the words do not say
    short: bool = False  # the year lacks its century: '88, the 90s
    years: int = 1  # 10 for a decade, 100 for a century
    month: int | None = None
    day: int | None = None
    season: int | None = None
    swappable: bool = False  # 3/4/1950: month and day may be the other way round
    weekday: int | None = None
    about: bool = False
    shift: Shift | None = None
    era: str | None = None  # the words before a reign year: 清康熙
    reign_year: int | None = None  # -1 for the era's last
    cycle: int | None = None  # place in the sixty-year cycle, from 0 for 甲子
    lunar: bool | None = False  # None: lunar if the year is an imperial one
    leap: bool = False  # a lunar leap month
    classical: bool = False  # 明年: "next year" today, but "the next year" in a chronicle

    @property
    def has_year(self) -> bool:
        return bool(self.shift or self.era) or (self.year, self.reign_year, self.cycle) != (None, None, None)


@dataclass(frozen=True, slots=True)
class Expression:
    form: Form
    first: Phrase
    second: Phrase | None = None  # of a range, or after "or"
