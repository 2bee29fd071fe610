import subprocess
import sys

import pytest

from kgbuilder.errors import KgbuilderError
from kgbuilder.normalize.labels import Labels, object_type_of
from kgbuilder.normalize.similarity import ENGLISH_MODEL, cosine_similarities
from kgbuilder.schema import DATE, load_schema


def edge(label, *types, schema=None):
    meaning = Labels(schema or load_schema()).meaning(label, *types)
    return "^" * meaning.inverse + meaning.relation


PLAIN = {
    "was born in": "BORN_IN",
    "/people/deceased_person/place_of_death": "DIED_IN",
    "org:founded_by": "^FOUNDED",
    "is the father of": "^HAS_PARENT",
    "isFather": "^HAS_PARENT",
    "hasFather": "HAS_PARENT",
    "acquires": "^OWNED_BY",
    "was acquired": "OWNED_BY",
    "was awarded": "WON_AWARD",
    "memebr of": "MEMBER_OF",
    "曾就读于": "EDUCATED_AT",
    "P9999": "P9999",
}


@pytest.mark.parametrize(("label", "expected"), PLAIN.items())
def test_plain_variants_of_synonyms(label, expected):
    assert edge(label) == expected


def test_plain_variants_load_no_model():
    script = (
        "import sys; from kgbuilder.normalize.labels import Labels; from kgbuilder.schema import load_schema;"
        f"[Labels(load_schema()).meaning(label) for label in {list(PLAIN)!a}]; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("town of birth", "BORN_IN"),
        ("location of death", "DIED_IN"),
        ("originally founded by", "^FOUNDED"),
        ("co-established", "FOUNDED"),
        ("penned by", "^CREATED"),
        ("employees", "^WORKED_FOR"),
        ("employers", "WORKED_FOR"),
        ("teachers", "^HAS_STUDENT"),
    ],
)
def test_near_labels_are_refined_in_their_own_direction(label, expected):
    assert edge(label) == expected


@pytest.mark.parametrize(
    "label",
    [
        *("funded by", "buried in", "never worked for", "worked against", "nominated for", "stepfather of"),
        *("enemy of", "not born in", "resigned from", "lost award", "teaches", "frobnicates"),
    ],
)
def test_far_and_opposite_labels_become_their_own_relations(label):
    assert Labels(load_schema()).find(label) is None
    assert edge(label) == label.upper().replace(" ", "_")


def test_types_can_rule_a_near_label_out():
    assert edge("town of birth", "Person", "Place") == "BORN_IN"
    assert edge("town of birth", "Work", "Event") == "TOWN_OF_BIRTH"


def test_a_users_relations_take_part_and_refinement_can_be_turned_off(tmp_path):
    path = tmp_path / "schema.toml"
    path.write_text('extends = "nothing"\n[relations.INVESTED_IN]\nsynonyms = ["investor in"]')
    assert edge("investors in", schema=load_schema(path)) == "INVESTED_IN"
    path.write_text("refine_labels = false")
    assert edge("town of birth", schema=load_schema(path)) == "TOWN_OF_BIRTH"


@pytest.mark.parametrize("label", ["", "`", " , ", "word " * 10_000], ids=len)
def test_an_unusable_label_is_refused_by_name(label):
    with pytest.raises(KgbuilderError, match="the relation label"):
        edge(label)


def test_a_date_as_object_chooses_the_attribute():
    assert edge("born in", "Person", object_type_of("July 1954")) == "BIRTH_DATE"
    assert (edge("built in", "Thing", DATE), edge("built in")) == ("INCEPTION", "BUILT_IN")
    assert object_type_of("一八五三年") == object_type_of("last year") == DATE
    assert [object_type_of(name) for name in ("May", "Apollo 13", "Corvale")] == [None] * 3


def test_sentence_similarity():
    scores = cosine_similarities(["a doctor"], ["a doctor", "a physician", "a railway"], ENGLISH_MODEL)[0]
    assert scores[0] == pytest.approx(1, abs=1e-4)
    assert scores[1] > 0.7 > scores[2]


def test_a_missing_model_is_one_line(tmp_path):
    with pytest.raises(KgbuilderError, match=r"^cannot load the sentence model [^\n]*$"):
        cosine_similarities(["a"], ["b"], str(tmp_path))
