import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.normalize.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mira J. Talven founded Orbix.", "Dr. Talven led it."],
        ["She moved to the U.S. in 1991.", "It was No. 1 in St. Louis."],
        ["She joined Orbix Inc.", "The firm grew (c. 1995) by 2.5 times."],
        ["He fought in World War I.", "He left."],
        ['She said "Go!" and left.', '"Why?"', "Nobody knew..."],
        ["Orbix moved.[11][12]", "It grew."],
    ],
)
def test_english(sentences):
    text = "  ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_chinese_and_line_breaks():
    text = "周慎之\n字伯言。曰：“可乎？”乃行!生于1811.11.26"
    found = [text[start:end] for start, end in split_sentences(text)]
    assert found == ["周慎之", "字伯言。", "曰：“可乎？”", "乃行!", "生于1811.11.26"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("Ab 1.!?\n\"')。周"))
def test_sentences_cover_the_text_in_order(text):
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
