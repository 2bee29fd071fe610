import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.pairs.cropping import cropped
from kgbuilder.pairs import FARTHEST_NEIGHBOUR, Pair, Sentences
from kgbuilder.read.pairs import read_pairs
from kgbuilder.records import Mention

SEMEVAL = (
    '1\t"The <e1>café</e1> sells <e2>cakes</e2>."\nProduct-Producer(e2,e1)\nComment: <e1> is odd\n\n'
    '2\t"A <e1>cat</e1> saw a <e2>dog</e2>."\nOther\nComment:\n\n'
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="pairs.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(pair.text, *pair.names, str(label)) for pair, label in read_pairs(tmp_path / name)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        SEMEVAL,
        SEMEVAL.replace("\n", "\r\n"),
        SEMEVAL.replace("\t", "   ").replace("\n\n", "\n"),
        SEMEVAL.replace("(e2,e1)", " (e2, e1) "),
        SEMEVAL.encode("utf-8-sig"),
        SEMEVAL.encode("utf-16"),
        gzip.compress(SEMEVAL.encode(), mtime=0),
    ],
    ids=range(7),
)
def test_semeval_however_it_is_saved(read, content):
    assert read(content) == [
        ("The café sells cakes.", "café", "cakes", "Product-Producer(e2,e1)"),
        ("A cat saw a dog.", "cat", "dog", "Other"),
    ]


def test_kbp37_has_spaces_in_its_tags_and_some_empty_entities(read):
    content = '0\t" <e1> Ivo Lenn </e1> of <e2> </e2> sang . "\nper:employee_of(e1,e2) \n\n\n'
    assert read(content) == [("Ivo Lenn of  sang .", "Ivo Lenn", "", "per:employee_of(e1,e2)")]


def test_direction_follows_the_text_where_e2_comes_first(read):
    assert read("<e2>Smoke</e2> from <e1>fire</e1>\nCause-Effect(e1,e2)")[0][3] == "Cause-Effect(e2,e1)"


def test_gds(read):
    rows = [
        "/m/1\t/m/2\tIvo_Lenn_\tLyon\t/people/person/place_of_birth\tLyonnais: in Lyon , Ivo_Lenn_ was born.",
        "/m/3\t/m/2\tAda_of_Lyon\tLyon\tNA\tAda_of_Lyon sang.",
    ]
    assert read("".join(f"{row} ###END### \ta remark\n" for row in rows), "dev.tsv") == [
        (
            "Lyonnais: in Lyon , Ivo Lenn  was born.",
            "Lyon",
            "Ivo Lenn",
            "/people/person/place_of_birth(e2,e1)",
        ),
        ("Ada of Lyon sang. Lyon", "Ada of Lyon", "Lyon", "NA"),
    ]


def test_json_lines_give_facts_and_the_pairs_that_have_none(read):
    records = [
        {
            "text": "It rained. Orbix hired Ivo Lenn in Lyon.",
            "entities": ["Orbix", "Ivo Lenn", "Lyon"],
            "facts": [{"subject": "Ivo Lenn", "relation": "worked for", "object": "Orbix"}],
        },
        {"text": "Ada saw Oslo.", "facts": [{"subject": "Oslo", "relation": "NA", "object": "Ada"}]},
    ]
    assert read("\n".join(map(json.dumps, records)), "pairs.jsonl") == [
        ("Orbix hired Ivo Lenn in Lyon.", "Orbix", "Ivo Lenn", "worked for(e2,e1)"),
        ("Orbix hired Ivo Lenn in Lyon.", "Orbix", "Lyon", "no_relation"),
        ("Orbix hired Ivo Lenn in Lyon.", "Ivo Lenn", "Lyon", "no_relation"),
        ("Ada saw Oslo.", "Ada", "Oslo", "no_relation"),
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("<e1>a</e1> <e2>b</e2>\n<e1>a</e1> <e2>b</e2>\nOther", "a.txt", "line 1: no label follows"),
        ("<e1>a <e2>b</e2></e1>\nOther", "a.txt", "line 1: it must mark one"),
        ("<e1>a</e1> <e2>b</e2>\nOther\nstray", "a.txt", "line 3: a sentence with"),
        ("<e1>a</e1> <e2>b</e2>\n??", "a.txt", "has no letters"),
        ("/m/1\t/m/2\tAda\tNA\tAda ###END###", "a.tsv", "line 1: it must have 6 columns"),
        ('{"text": "Ada sang.", "facts": [["Ada", "born in", "Oslo"]]}', "a.jsonl", "does not hold both"),
        ("Just prose.", "a.txt", "no text with facts"),
        ("", "a.txt", "holds no labelled pairs"),
    ],
)
def test_a_bad_record_is_named(read, content, name, message):
    with pytest.raises(KgbuilderError, match=message):
        read(content, name)


def test_pairs_grow_linearly_with_a_list_of_names():
    things = [[Mention("Ab", start, start + 2)] for start in range(0, 4000, 4)]
    assert (
        len(things) < len(list(Sentences("Ab, " * 1000).meetings(things))) < FARTHEST_NEIGHBOUR * len(things)
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.text("ab 北.\n", max_size=300),
    st.lists(st.integers(0, 300), min_size=4, max_size=4),
    st.integers(1, 9),
)
def test_cropping_keeps_what_is_nearest(text, offsets, margin):
    a, b, c, d = sorted(offsets)
    near = ["".join(part.split()) for part in cropped(Pair.named(text, (a, b), (c, d)), margin)]
    assert "".join(text[:a].split()).endswith(near[0])
    assert "".join(text[a:b].split()).startswith(near[1])
    assert "".join(text[d:].split()).startswith(near[4])
    assert len(near[2]) <= 24 * (2 * margin + 1)
