import pytest

from kgbuilder.normalize.times import DocumentTimes
from kgbuilder.records import Mention, Statement


def resolve(marked, date=None):
    """The time of the words between braces."""
    start, end = marked.index("{"), marked.index("}") - 1
    text = marked.replace("{", "").replace("}", "")
    time = DocumentTimes(text, date).of(Mention(text[start:end], start, end))
    return time and time.edtf


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("She joined in 1991. {The following year} she left.", "1992"),
        ("In 1991 she joined. The next year she rose, and {two years later} she left.", "1994"),
        ("She served from 2001 to 2004. {The following year} she left.", "2005"),
        ("In 1991 she met Jon Arvel (1901–1992). {That year} she left.", "1991"),
        ("In 1812 he marched with 2000 men, attacked by 1500 soldiers. {The next year} he left.", "1813"),
        ("In 1991 she joined. Years later she rose. {The following year} she left.", None),
        ("{The following year} she left. She came back in 1995.", None),
        ("In January 1944 it began. In {November} it ended.", "1944-11"),
        ("In December 1944 it began. On {5 January} it ended.", "1945-01-05"),
        ("In November 1944 she met the April Fools. On {5 December} she left.", "1944-12-05"),
        ("It ran from {3 May} to 9 June 1950.", "1950-05-03"),
        ("In 1940 it opened. It ran from 3 May to {9 June} 1950.", "1950-06-09"),
        ("He ruled from {490} to 480 BC.", "-0489"),
        ("It was founded in {1200} BC.", "-1199"),
        ("In 497 BC it began, and in {492} it ended.", "-0491"),
        ("He played in {2011-12} for Corvale.", "2011/2012"),
        ("She came on {3/4/1950} and left on 25/12/1950.", "1950-04-03"),
        ("She came on {3/4/1950} and left on 12/25/1950.", "1950-03-04"),
        ("She came on {3/4/1950}.", "1950"),
        ("On 12/25/1950, 25/12/1950 and {3/4/1950}.", "1950"),
        ("Orbix moved {last year}. It was founded in 1950.", None),
        ("咸丰二年，率乡团。{三年}，援江西。", "1853"),
        ("道光十八年进士。{二十三年}，大考。", "1843"),
        ("咸豐二年中舉，{次年}入京。", "1853"),
        ("咸丰二年从军，历时{三年}。", None),
        ("咸丰十年从军。{二年}，擢知府。", None),
        ("同治初，调安徽。{四年}，署和州。", "1865"),
        ("民国二年任秘书；{九年}返湘。", "1920"),
        ("嘉庆十六年生。{十月十一日}，宴客。", "1811-11-26"),
        ("1922年进夜校，同年9月罢工，{12月}入党。", "1922-12"),
        ("光绪二年（1876年）出使，{同年}回国。", "1876"),
        ("{太和三年}（229年）卒。", "0229"),
        ("周慎之（450年－510年），{太和三年}入仕。", "0479"),
        ("咸丰元年举人，{明年}入京。", "1852"),
    ],
)
def test_the_story_so_far(marked, expected):
    assert resolve(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Founded in 1950, Orbix moved to Corvale {last year}.", "1998"),
        ("Orbix moved last year. {The year before} it grew.", "1997"),
        ("Orbix moved on {5 March}.", "1999-03-05"),
        ("Orbix, founded in 1950, moved in {March}.", "1999-03"),
        ("In 1950 Orbix was founded. It said on {28 May} that it would move.", "1999-05-28"),
        ("She joined Orbix in 1950. On {5 June} she married.", "1950-06-05"),
        ("She married. {The following year} she left.", None),
        ("公司1950年成立，{明年}迁址。", "2000"),
    ],
)
def test_a_dated_document(marked, expected):
    assert resolve(marked, "1 June 1999") == expected


def test_news_looks_back():
    assert resolve("Orbix moved in {December}.", "1999-01-10") == "1998-12"
    assert resolve("Orbix moved in {March}.", "1999-11-10") == "1999-03"


@pytest.mark.parametrize(
    ("at", "since", "until", "expected"),
    [
        ("1991", None, None, "1991"),
        (None, "1991", None, "1991/"),
        (None, None, "1942", "/1942"),
        (None, "2001", "March 2004", "2001/2004-03"),
        (None, "2008–09", "2011–12", "2008/2012"),
        (None, "1991", "the following year", "1991/1992"),
        (None, "1991", "present", "1991/"),
        (None, "1991", "his death", "1991/"),
        (None, "after 1949", None, "1949~/"),
        (None, "咸丰年间", None, "[1851..1861]"),
        ("1995", "the war", None, "1995"),
        (None, "2004", "2001", None),
        ("three years", None, None, None),
    ],
)
def test_a_statement_joins_its_words(at, since, until, expected):
    time = DocumentTimes("", "1999-06-01").of_statement(
        *(words and Mention(words) for words in (at, since, until))
    )
    assert (time and time.edtf) == expected


def test_facts_without_a_text_show_the_order_of_day_and_month():
    statements = [Statement(0, "joined", 1, at=Mention(words)) for words in ("3/4/1950", "25/12/1950")]
    assert DocumentTimes(statements=statements).of(statements[0].at).edtf == "1950-04-03"


def test_a_long_story_keeps_its_place():
    text = "In 1000 it began. " + "The following year it grew. " * 900
    times, starts = DocumentTimes(text), range(18, len(text), 28)
    years = [times.of(Mention("The following year", start, start + 18)).year_from for start in starts]
    assert years == list(range(1001, 1901))
