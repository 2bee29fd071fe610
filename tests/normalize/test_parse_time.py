import datetime
import re
from pathlib import Path
from random import Random

import edtf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.errors import UsageError
from kgbuilder.normalize.times import Time, parse_time


def table(text):
    return [tuple(cell.strip() for cell in line.split("|")) for line in text.strip().splitlines()]


ABSOLUTE = table("""
    1976 | 1976
    800 | 0800
    March 1954 | 1954-03
    14 July 1954 | 1954-07-14
    August 20 , 1920 | 1920-08-20
    Sept. 5th, 1950 | 1950-09-05
    the fourth of July 1776 | 1776-07-04
    Christmas 1963 | 1963-12-25
    the end of April 1942 | 1942-04
    12 January [ NS ] 1730 | 1730-01-12
    July 14, 1954 (age 70) | 1954-07-14
    the summer of 2006 | 2006-22
    the winter of 1941–42 | 1941-12/1942-02
    the mid-to-late 1990s | 199X
    the 1800s | 18XX
    the 19th century | 18XX
    late 19th–early 20th century | 18XX/19XX
    c. 1500 | 1500~
    44 BC | -0043
    15 March 44 B.C. | -0043-03-15
    AD 51 | 0051
    5th century BCE | -04XX
    the 490s BC | [-0498..-0489]
    480–479 BC | -0479/-0478
    1853–1856 | 1853/1856
    1998–99 | 1998/1999
    1999-00 | 1999/2000
    1997 - 8 | 1997/1998
    1901–05 | 1901/1905
    1901-05 | 1901-05
    2019-21 | 2019/2021
    the 2011–12 season | 2011/2012
    April 17–23 , 2013 | 2013-04-17/2013-04-23
    4–5 June 1942 | 1942-06-04/1942-06-05
    December to February 1951 | 1950-12/1951-02
    1964 or 1965 | [1964,1965]
    since 2001 | 2001/
    2001–present | 2001/
    until 1942 | /1942
    before 1950 | [..1950]
    30 February 1901 | 1901-02
    1901-02-30 | 1901-02
    3/4/1950 | 1950
    25/12/1950 | 1950-12-25
    12/25/1950 | 1950-12-25
    1999-06-01T23:30:00-05:00 | 1999-06-01
    Tue, 01 Jun 1999 10:00:00 +0000 | 1999-06-01
    1954-00-00 | 1954
    1991.0 | 1991
    2001/.. | 2001/
    14 juillet 1789 | 1789-07-14
    3. März 1950 | 1950-03-03
    12 de octubre de 1492 | 1492-10-12
    12 апреля 1961 года | 1961-04-12
    11 listopada 1918 | 1918
    1950년 6월 25일 | 1950-06-25
    一八五三年 | 1853
    一九五八年七月九日 | 1958-07-09
    １８３５年12月 11日 | 1835-12-11
    約公元前179年 | -0178~
    20世纪80年代 | 198X
    1904—1911年 | 1904/1911
    1950年5月3日至9日 | 1950-05-03/1950-05-09
    2001年至今 | 2001/
    嘉庆十六年 | 1811
    嘉庆十六年十月十一日 | 1811-11-26
    嘉慶十六年十月十一日 | 1811-11-26
    光绪五年十二月初三 | 1880-01-14
    宣统三年八月十九日 | 1911-10-10
    万历十五年十二月 | [1587-12..1588-01]
    清康熙三十三年 | 1694
    乾隆元年 | 1736
    永乐元年 | 1403
    贞观元年 | 0627
    北魏太和十八年 | 0494
    嘉靖丙辰 | 1556
    咸丰初 | 1851~
    咸丰年间 | [1851..1861]
    咸丰二年至同治元年 | 1852/1862
    光绪二年（1876年） | 1876
    太和三年（229年） | 0229
    民国14年 | 1925
    民國100年 | 2011
    民国三十八年十月一日 | 1949-10-01
    民国二十三年农历九月初九 | 1934-10-16
    2015年藏历正月 | 2015
    昭和20年8月15日 | 1945-08-15
""")

RELATIVE = table("""
    last year | 1999-06-01 | 1998
    the following year | 1950 | 1951
    the following year | 1500~ | 1501~
    the following year | 0000 | 0001
    the following year | 2001/2004 | 2005
    three years later | 1950-03 | 1953
    two months later | 1950-11-05 | 1951-01
    the next day | 1999-12-31 | 2000-01-01
    on 5 June | 1944-01 | 1944-06-05
    December | 1999-01-10 | 1998-12
    January | 1944-12-16 | 1945-01
    5 June of the following year | 1950 | 1951-06-05
    last June | 1999-03-01 | 1998-06
    last Tuesday | 1999-06-01 | 1999-05-25
    the '80s | 1999 | 198X
    7/14/54 | 2020 | 1954-07-14
    492 | -0492 | -0491
    1939 | -0492 | 1939
    同年9月 | 1922 | 1922-09
    次年 | 1853 | 1854
    去年 | 1999-06-01 | 1998
    辛亥年 | 1905 | 1911
    太和三年 | 0470 | 0479
""")

NO_TIME = [
    *("", "three years", "23 years", "1500 years", "a week", "age 21", "10:30pm", "World War II", "Tuesday"),
    *("Windows 2000", "Set 2000", "2,000", "9999", "12", "1956-1853", "1838 and 1856", "recently"),
    *("三年", "十年间", "十四岁", "晚年", "九一八后", "乾隆", "咸丰二十年", "赵孝成王七年", "1954 " * 10_000),
]


@pytest.mark.parametrize(("words", "expected"), ABSOLUTE)
def test_absolute_words(words, expected):
    assert parse_time(words).edtf == expected


@pytest.mark.parametrize(("words", "reference", "expected"), RELATIVE)
def test_words_relative_to_a_reference(words, reference, expected):
    assert parse_time(words, reference).edtf == expected


@pytest.mark.parametrize("words", NO_TIME, ids=lambda words: words[:20])
def test_what_is_no_time_gives_none(words):
    assert parse_time(words) is None
    assert parse_time(words, "1999-06-01") is None


@pytest.mark.parametrize(
    "words", ["last year", "today", "5 June", "the 80s", "14-Jul-54", "次年", "太和三年"]
)
def test_nothing_comes_from_the_clock_or_a_guess(words):
    assert parse_time(words) is None


def test_a_vague_reference_does_not_give_a_sharp_time():
    assert parse_time("the following year", "199X") is None
    assert parse_time("two months later", "1950") is None


def test_a_bad_reference_is_named():
    with pytest.raises(UsageError, match="'last June'"):
        parse_time("today", "last June")


@pytest.mark.parametrize("text", sorted({row[-1] for row in ABSOLUTE}))
def test_results_are_edtf_and_pass_through(text):
    assert str(edtf.parse_edtf(text)).replace(" ", "") == text
    assert parse_time(text).edtf == text


@pytest.mark.parametrize(
    "text", ["1976", "1900-02", "2000-02", "2006-22", "199X", "18XX", "1853/1856-03", "-0043-03"]
)
def test_bounds_agree_with_the_edtf_library(text):
    time, oracle = Time.from_edtf(text), edtf.parse_edtf(text)
    for key, bound in ((time.first, oracle.lower_strict()), (time.last, oracle.upper_strict())):
        assert key == bound.tm_year * 10000 + bound.tm_mon * 100 + bound.tm_mday


def test_unknown_sides_and_years_before_one_have_no_native_date():
    began, ides = Time.from_edtf("2001/"), Time.from_edtf("-0043-03-15")
    assert (began.kind, began.date_from, began.year_to) == ("period", datetime.date(2001, 1, 1), None)
    assert (ides.kind, ides.year_from, ides.year_to, ides.date_from) == ("point", -43, -43, None)
    century = Time.from_edtf("-04XX")
    assert (century.year_from, century.year_to) == (-499, -400)


def test_containing_and_overlapping():
    year, day, since = map(Time.from_edtf, ("1954", "1954-07-14", "1955/"))
    assert year.contains(day) and not day.contains(year)
    assert day.overlaps(year) and not year.overlaps(since)
    assert since.contains(Time.from_edtf("199X"))


@pytest.mark.parametrize("text", ["", "/", "[..]", "1954-13", "1901-02-29", "1956/1853", "54", "-0000"])
def test_bad_edtf_is_refused(text):
    with pytest.raises(ValueError, match=r"not an EDTF date|no such"):
        Time.from_edtf(text)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dates(datetime.date(1000, 1, 1), datetime.date(2999, 12, 31)))
def test_every_day_in_every_usual_spelling(day):
    chinese = f"{day.year}年{day.month}月{day.day}日"
    for words in (f"{day:%d %B %Y}", f"{day:%b %d, %Y}", f"{day:%Y/%m/%d}", chinese):
        assert parse_time(words).date_from == parse_time(words).date_to == day


PIECES = (
    "0 00 1 2 12 13 29 31 44 99 800 1500 1954 9999 - – / . , ( ) [ ] .. ~ ? X s th BC AD c. May "
    "February winter "
    "century the last following year month day later ago since before between and or to Tuesday ٣ ² "
    "年 月 日 初 十 廿 二 〇 元 闰 腊 前 后 至 约 世纪 年代 咸丰 民国 令和 次年 同月 甲子 农历 年间 末"
)
soup = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=8).map("".join)
references = st.sampled_from(
    [None, "1999-06-01", "0001-01-01", "-0043", "9999-12-31", "18XX", "1500-02", "2006-24"]
)


@settings(max_examples=1000, derandomize=True, deadline=None)
@given(soup | st.text(max_size=12), references)
def test_any_words_give_none_or_a_time_that_reads_back(words, reference):
    time = parse_time(words, reference)
    assert time is None or Time.from_edtf(time.edtf) == time


@pytest.mark.parametrize("seed", range(3))
def test_any_two_dates_as_alternatives_give_a_valid_set_that_holds_both(seed):
    random = Random(seed)
    dates = [
        "1954",
        "c. 1954",
        "March 1954",
        "14 July 1954",
        "the 1950s",
        "spring 1960",
        "c. 1500",
        "1 May 1956",
    ]
    for _ in range(25):
        one, other = random.sample(dates, 2)
        time = parse_time(f"{one} or {other}")
        assert time.contains(parse_time(one)) and time.contains(parse_time(other))
        assert Time.from_edtf(time.edtf) == time
        assert edtf.parse_edtf(time.edtf)


def test_the_manuals_examples():
    page = (Path(__file__).parents[2] / "docs" / "time.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|$", page, re.MULTILINE)
    assert len(rows) > 10
    assert [(words, parse_time(words).edtf) for words, _ in rows] == rows
