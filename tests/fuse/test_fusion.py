import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.fuse.periods import fuse_dates, fuse_times
from kgbuilder.normalize.times import Time


@pytest.mark.parametrize(
    ("stated", "fused"),
    [
        ("2001/2004 2010/2012", "2001/2004 2010/2012"),
        ("2001/2004 2010/2012 -", "2001/2004 2010/2012 -"),
        ("2001/2004 -", "2001/2004"),
        ("2001/2004 2003", "2001/2004"),
        ("2001/2004 2007", "2001/2004 2007"),
        ("2001/2004 2003/2008", "2001/2008"),
        ("2001/2004 2001-03/2004", "2001-03/2004"),
        ("2001/2004 2001-03/", "2001-03/2004"),
        ("2001/2004 2004/", "2001/2004 2004/"),
        ("2001/ /2004", "2001/2004"),
        ("2001/ /2004 2010/ /2012", "2001/2004 2010/2012"),
        ("2001/ 2003/ /2008", "2001/ 2003/ /2008"),
        ("2010/ /2004", "2010/ /2004"),
        ("2001/ 2005", "2001/"),
        ("2001/ 1999", "2001/ 1999"),
        ("1954 1954-07 1954-07-14", "1954-07-14"),
        ("1954 1954-07 1954-09", "1954 1954-07 1954-09"),
        ("195X 1954", "1954"),
        ("1500~ 1500", "1500"),
        ("-0043 -0043-03-15 0043", "-0043-03-15 0043"),
    ],
)
def test_times_of_a_state(stated, fused):
    def times(text):
        return {None if word == "-" else word for word in text.split()}

    assert set(fuse_times(times(stated), lasting=True).values()) == times(fused)


def test_an_open_period_does_not_swallow_a_later_event():
    assert set(fuse_times({"2001/", "2005"}, lasting=False).values()) == {"2001/", "2005"}


def test_a_range_of_birth_dates_is_a_vague_date():
    assert set(fuse_dates({"1850/1852", "1851", None}).values()) == {"1851"}


dates = st.sampled_from(
    ["199X", "1994", "1994~", "1994-03", "1994-22", "1994-11-02", "1999", "2001", "2001-06"]
)
sides = st.just("") | dates


def is_valid(text):
    try:
        return Time.from_edtf(text).edtf == text
    except ValueError:
        return False


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists((dates | st.builds("{}/{}".format, sides, sides)).filter(is_valid), min_size=1, unique=True))
def test_every_time_is_kept_by_a_fact_that_it_fits(stated):
    fused = fuse_times(stated, lasting=True)
    assert fused == fuse_times(stated[::-1], lasting=True)
    assert fused.keys() == set(stated)
    for text, result in fused.items():
        assert Time.from_edtf(result).kind == "period" or Time.from_edtf(text).kind == "point"
