import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.extract.encoder.network import load_tokenizer
from kgbuilder.extract.encoder.spans import MAX_SPAN_TOKENS, Kind, choose_spans
from kgbuilder.extract.encoder.windows import TokenizedText

PIECES = [
    "Mira Talven joined Orbix. ",
    "周慎之，湖南人。",
    "word ",
    "\n",
    "Heading\r\n",
    "“né” 🙂 ",
    "  ",
    "x" * 300,
]


@pytest.fixture(
    scope="module", params=["FacebookAI/roberta-base", "google-bert/bert-base-multilingual-cased"]
)
def tokenizer(request):
    return load_tokenizer(request.param)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(runs=st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 150)), max_size=6))
def test_windows_fit_the_model_and_cover_the_text(tokenizer, runs):
    words = "".join(piece * (count if len(piece) < 99 else 2) for piece, count in runs)
    text = TokenizedText(tokenizer, words)
    covered = set()
    for cut in text.cuts():
        window = text.window(cut, topic="A very long name " * 20)
        assert len(window.token_ids) <= 512
        for start, end in zip(window.starts, window.ends, strict=True):
            covered.update(range(start, end))
    assert covered >= {offset for offset, character in enumerate(words) if not character.isspace()}


def test_offsets_lead_back_to_the_words(tokenizer):
    words = "“Zoë Åberg”\r\n  met 周慎之 in Łódź."
    text = TokenizedText(tokenizer, words)
    window = text.window(next(text.cuts()), topic="Mira Talven")
    assert window.words(window.topic_span) == "Mira Talven"
    for name in ("Zoë Åberg", "周慎之", "Łódź"):
        start = words.index(name)
        assert window.words(window.span_at(start, start + len(name), Kind.PERSON)) == name


def test_special_tokens_in_a_text_are_only_text(tokenizer):
    text = TokenizedText(tokenizer, "One </s> two [SEP] three.")
    ids = text.window(next(text.cuts())).token_ids.tolist()
    assert ids.count(ids[-1]) == 1


def test_spans_nest_across_layers_but_not_within_one():
    logits = np.full((8, MAX_SPAN_TOKENS, len(Kind)), -9.0, dtype=np.float32)
    logits[1, 3, Kind.POSITION] = 3.0
    logits[3, 1, Kind.ORGANIZATION] = 2.0
    logits[3, 0, Kind.PLACE] = 1.0
    chosen = choose_spans(logits, 0.3, lambda span: True)
    assert [span[:3] for span in chosen] == [(1, 4, Kind.POSITION), (3, 4, Kind.ORGANIZATION)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("It left Orbix Bros., a label.", "Orbix Bros."),
        ("It is in Corvale (U.S.) now.", "U.S."),
        ("She sang Rain (Part 2), twice.", "Rain (Part 2)"),
        ("She sang Rain (Part 2).", "Rain (Part 2)"),
        ("It is Jon Arvel Jr.'s car.", "Jon Arvel Jr."),
    ],
)
def test_a_name_leaves_out_the_marks_that_share_its_last_token(tokenizer, text, name):
    tokenized = TokenizedText(tokenizer, text)
    window = tokenized.window(tokenized.cut_from(0))
    assert window.words(window.span_at(text.index(name), text.index(name) + len(name), Kind.THING)) == name
