"""Dates in Chinese, and in the same year-month-day form in Japanese and Korean."""

import re
from dataclasses import replace

from kgbuilder.normalize.times.eras import BRANCHES, STEMS, cycle_index, era_name_length
from kgbuilder.normalize.times.phrases import Phrase, Shift, Unit
from kgbuilder.normalize.times.values import AUTUMN, SPRING, SUMMER, WINTER

_DIGITS = dict(zip("〇零○oO一二两三四五六七八九", map(int, "000001223456789"), strict=True))
_TENS = {"廿": "二十", "卅": "三十"}
_SEASONS = {"春": SPRING, "夏": SUMMER, "秋": AUTUMN, "冬": WINTER}
_LUNAR_MONTHS = {"正": 1, "冬": 11, "腊": 12}
_YEAR_SHIFTS = {
    **dict.fromkeys(
        ("同年", "是年", "是岁", "当年", "该年", "其年", "这年", "那年", "这一年"), Shift(0, "year", "story")
    ),
    **dict.fromkeys(("次年", "翌年", "第二年", "逾年", "越年", "又明年", "转年"), Shift(1, "year", "story")),
    **dict.fromkeys(("前一年", "上一年"), Shift(-1, "year", "story")),
    **dict.fromkeys(("今年", "本年"), Shift(0, "year", "written")),
    **dict.fromkeys(("去年", "上年"), Shift(-1, "year", "written")),
    "前年": Shift(-2, "year", "written"),
    "明年": Shift(1, "year", "written"),
    "后年": Shift(2, "year", "written"),
}
_MONTH_SHIFTS = {
    **dict.fromkeys(("同月", "是月", "当月"), Shift(0, "month", "story")),
    **dict.fromkeys(("次月", "翌月"), Shift(1, "month", "story")),
    **dict.fromkeys(("本月", "这个月"), Shift(0, "month", "written")),
    **dict.fromkeys(("上月", "上个月"), Shift(-1, "month", "written")),
    **dict.fromkeys(("下月", "下个月"), Shift(1, "month", "written")),
}
_OTHER_SHIFTS = {
    **dict.fromkeys(("同日", "是日", "当日", "当天"), Shift(0, "day", "story")),
    **dict.fromkeys(("次日", "翌日", "第二天"), Shift(1, "day", "story")),
    **dict.fromkeys(("今天", "今日", "目前", "现在"), Shift(0, "day", "written")),
    **dict.fromkeys(("昨天", "昨日"), Shift(-1, "day", "written")),
    **dict.fromkeys(("明天", "明日"), Shift(1, "day", "written")),
    **dict.fromkeys(("年初", "年底", "年末"), Shift(0, "year", "story")),
}
_UNITS: dict[str, Unit] = {"年": "year", "个月": "month", "月": "month", "天": "day", "日": "day"}

_ONES = "[一二三四五六七八九]"
SMALL = rf"(?:[0-9]{{1,2}}|[二三四五六七八九]?十{_ONES}?|[廿卅]{_ONES}?|{_ONES}|两)"
_DIGIT = "[〇零○oO一二三四五六七八九]"
_YEAR_DIGITS = rf"(?:[0-9]{{1,4}}|{_ONES}(?:{_DIGIT}{{3}}|{_DIGIT}{{2}}(?=年)))"
CYCLE = f"[{STEMS}己已][{BRANCHES}]"
YEAR_SHIFT = "|".join(sorted(_YEAR_SHIFTS, key=len, reverse=True))
OTHER_SHIFT = "|".join([*_MONTH_SHIFTS, *_OTHER_SHIFTS])
_CALENDAR = "(?P<calendar>农历|阴历|旧历|夏历|公历|阳历|西历|藏历|回历)"
_DAY = rf"(?P<day>初?{SMALL})(?P<day_mark>[日号])?"
_ERA = r"(?P<era>\D{2,12}?(?<![一二三四五六七八九十廿卅]))??"
_WITHIN_YEAR = (
    rf"(?:{CYCLE}[年岁]?)?的?{_CALENDAR}?(?:[初仲孟季暮深]?(?P<season>[春夏秋冬])(?!月)[天季]?)?"
    rf"(?:(?P<leap>闰)?(?P<month>{SMALL}|[正元冬腊])月份?(?:{_DAY})?)?"
)
_PART = (
    r"(?:年?[初底末中]|[上中下]旬|[上下]半[年叶]|[初中末早晚前后][期叶]|[期之]?间|年?度|赛季|时|之?[际交]"
    rf"|(?<=[日号])(?:[上中下]午|凌晨|[早晚]上?|[晨夜])?(?:{SMALL}[时点](?:{SMALL}分)?许?|\d+:\d\d(?::\d\d)?)?)?"
)
_FORMS = [
    re.compile(form + _PART)
    for form in (
        rf"(?P<epoch>(?:公元|西元)前?|前)?(?P<year>{_YEAR_DIGITS})(?:年|$){_WITHIN_YEAR}",
        rf"(?P<epoch>(?:公元|西元)前?|前)(?P<year>{SMALL}|元)年{_WITHIN_YEAR}",
        rf"(?P<shift>{YEAR_SHIFT}|[其是](?=[春夏秋冬])){_WITHIN_YEAR}",
        rf"(?P<shift>{'|'.join(_MONTH_SHIFTS)})(?:{_DAY})?",
        rf"{_ERA}(?:(?P<reign>{SMALL}|元|(?<=[国國])(?:1[0-9][0-9]|一[〇零一二][〇零一二三四五六七八九]))[年载]|(?P<first>改元)){_WITHIN_YEAR}",
        rf"{_ERA}(?P<cycle>{CYCLE})[年岁]?{_WITHIN_YEAR}",
        _WITHIN_YEAR,
        rf"(?=.*[初日]){_DAY}",
    )
]
_ERA_ALONE = re.compile(
    r"(?P<era>\D{2,12}?)(?:(?P<early>初[年期]?)|(?P<late>末[年期]?|季年)|年间|间|中|时期?|朝|帝时)"
)
_CENTURY = re.compile(
    rf"(?:(?P<bc>(?:公元|西元)?前)|公元|西元)?(?:(?P<century>{SMALL}|上个?|本)世纪)?"
    rf"(?:(?P<decade>[0-9]{{1,3}}0|[一二三四五六七八九]?十|[一二][〇零一二三四五六七八九]{{2}}[〇零])年代)?{_PART}"
)
_COUNTED = re.compile(rf"(?P<count>{SMALL})(?P<unit>年|个?月|天|日)[之以]?(?P<way>[后前])")
_WRAPPED = re.compile(r"[在于]?(?P<about>大?约)?[在于]?(?P<date>.+?)(?P<roughly>左右|前后)?")
_GLOSSED = re.compile(r"(?P<before>[^()]+)\((?:即)?(?P<gloss>[^()]+)\)?(?P<after>[^()]*)")


def read_chinese(text: str) -> Phrase | None:
    match = _WRAPPED.fullmatch(text)
    if not match:
        return None
    glossed = _GLOSSED.fullmatch(match["date"])
    phrase = _read_glossed(glossed) if glossed else _read_bare(match["date"])
    return replace(phrase, about=True) if phrase and (match["about"] or match["roughly"]) else phrase


def _read_glossed(match: re.Match[str]) -> Phrase | None:
    """光绪二年（1876年）五月, or 1876年（光绪二年）5月: the same date twice."""
    outer, gloss = _read_bare(match["before"] + match["after"]), _read_bare(match["gloss"])
    if outer is None or gloss is None or gloss.year is None or outer.year is not None:
        return outer or gloss
    # A gloss with no month may name either Western year that the lunar one touches.
    if gloss.day or (gloss.month and not outer.day) or not (outer.month or outer.season or outer.era):
        return replace(gloss, era=outer.era, reign_year=outer.reign_year)
    return replace(outer, year=gloss.year, bc=gloss.bc, shift=None)


def _read_bare(text: str) -> Phrase | None:
    if text in _OTHER_SHIFTS:
        return Phrase(shift=_OTHER_SHIFTS[text], classical=text == "明日")
    if match := _COUNTED.fullmatch(text):
        amount, unit = number(match["count"]), _UNITS[match["unit"]]
        if match["way"] == "后":
            return Phrase(shift=Shift(amount, unit, "story")) if match["unit"] != "月" else None
        return Phrase(shift=Shift(-amount, unit, "written")) if match["unit"] != "月" else None
    if (match := _CENTURY.fullmatch(text)) and (match["century"] or match["decade"]):
        return _century(match)
    for form in _FORMS:
        if (match := form.fullmatch(text)) and (phrase := _calendar_date(match.groupdict())):
            return phrase
    if (match := _ERA_ALONE.fullmatch(text)) and _names_era(match["era"]):
        reign_year = 1 if match["early"] else -1 if match["late"] else None
        return Phrase(era=match["era"], reign_year=reign_year, about=reign_year is not None)
    return None


def _calendar_date(parts: dict[str, str | None]) -> Phrase | None:
    month_text, day_text, calendar = parts.get("month") or "", parts.get("day") or "", parts.get("calendar")
    if calendar in ("藏历", "回历"):
        month_text = day_text = ""
    month = _LUNAR_MONTHS.get(month_text) or number(month_text) if month_text else None
    day = number(day_text.removeprefix("初")) if day_text else None
    year, epoch, cycle = parts.get("year"), parts.get("epoch"), parts.get("cycle")
    reign = parts.get("reign") or (parts.get("first") and "元")
    lunar: bool | None
    if calendar:
        lunar = calendar in ("农历", "阴历", "旧历", "夏历")
    elif month_text in _LUNAR_MONTHS or parts.get("leap") or day_text.startswith("初"):
        lunar = True
    else:
        # Western dates keep to one kind of numeral: 1945年12月 or 一九四五年十二月, but not 1509年九月.
        lunar = False if (month_text or day_text).isascii() or (year and not year.isascii()) else None
    shift = parts.get("shift")
    phrase = Phrase(
        year=number(year) if year else None,
        bc=epoch.endswith("前") if epoch else None,
        month=month,
        day=day,
        season=None if month else _SEASONS.get(parts.get("season") or ""),
        shift=_MONTH_SHIFTS.get(shift) or _YEAR_SHIFTS.get(shift, _YEAR_SHIFTS["同年"]) if shift else None,
        era=parts.get("era"),
        reign_year=number(reign) if reign else None,
        cycle=cycle_index(cycle) if cycle else None,
        lunar=lunar,
        leap=bool(parts.get("leap")),
        classical=shift == "明年",
    )
    if (month is not None and not 1 <= month <= 12) or (cycle and phrase.cycle is None):
        return None
    if phrase.era and not _names_era(phrase.era):
        return None
    return phrase if phrase.has_year or month or day or phrase.season else None


def _names_era(words: str) -> bool:
    """An era's name, perhaps after its dynasty and ruler, but not after another date."""
    length = era_name_length(words)
    return length > 0 and not re.search("[年月至到从自或~-]", words[:-length])


def _century(match: re.Match[str]) -> Phrase | None:
    century, decade = match["century"], number(match["decade"]) if match["decade"] else None
    bc = True if match["bc"] else None
    if not century:
        return Phrase(decade, bc, short=decade is not None and decade < 100, years=10)
    years = 100 if decade is None else 10
    if century[0] in "上本":
        return Phrase((decade or 0) % 100, years=years, shift=Shift(-(century != "本"), "century", "written"))
    hundreds = number(century) - 1
    return Phrase(hundreds * 100 + (decade or 0) % 100, bool(bc), years=years) if hundreds >= 0 else None


def number(text: str) -> int:
    """元, 廿三, 六十一, 一九〇八 or 1908."""
    if text == "元":
        return 1
    tens, ten, ones = (_TENS.get(text[0], text[0]) + text[1:]).partition("十")
    if ten:
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS.get(char, char)) for char in text))
