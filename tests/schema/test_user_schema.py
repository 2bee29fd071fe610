import pickle
import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.errors import KgbuilderError
from kgbuilder.schema import Schema, is_plain_name, load_schema, own_relation_name
from kgbuilder.schema.checks import check_form

SHIPS = """
[types.Ship]
synonyms = ["vessel"]

[relations.COMMANDED]
subject = "Person"
object = "Ship"
synonyms = ["captain of", "led"]
inverse_synonyms = ["captain"]

[relations.LAUNCHED]
subject = "Ship"
value = "date"
single = true

[relations.WORKED_FOR]
synonyms = ["sailed for"]
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "schema.toml").write_text(text, encoding=encoding)
        return load_schema(tmp_path / "schema.toml")

    return load


def test_a_schema_extends_the_default(load):
    schema = load(SHIPS, "utf-8-sig")
    captain = schema.lookup("Captain")
    assert (captain.relation, captain.inverse, captain.head_type) == ("COMMANDED", True, "Ship")
    assert schema.entity_type("VESSEL") == "Ship"
    assert schema.lookup("launched").tail_type == "Date"
    assert schema.lookup("sailed for") == schema.lookup("worked for") == load_schema().lookup("worked for")
    assert (schema.lookup("led").relation, load_schema().lookup("led").relation) == ("COMMANDED", "HEADED")


def test_a_new_relation_takes_its_name_from_the_synonyms(load):
    assert load("[relations.MENTORED]").lookup("mentored").relation == "MENTORED"


def test_a_schema_may_stand_alone(load):
    schema = load('extends = "nothing"\n[types.Gene]\n[relations.INHIBITS]\nsubject = "Gene"')
    assert (list(schema.types), list(schema.relations)) == (["Thing", "Gene"], ["INHIBITS"])
    assert schema.lookup("born in") is None


def test_a_schema_is_restored_from_its_text(load):
    schema = load(SHIPS)
    for restored in (Schema.from_text(schema.to_text()), pickle.loads(pickle.dumps(schema))):
        assert restored == schema != load_schema()
        assert (restored.relations, restored.meanings) == (schema.relations, schema.meanings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[relation.X]", "relation: unknown key; did you mean 'relations'"),
        ("[relations.X]\nsynonym = []", "relations.X.synonym: unknown key; did you mean 'synonyms'"),
        (
            "[relations.X]\nsubject = 'person'",
            "relations.X.subject: unknown type 'person'; did you mean 'Person'",
        ),
        ("[relations.X]\nsingle = 'yes'", "relations.X.single: expected true or false"),
        ("[relations.X]\nsynonyms = ['a', 3]", r"relations.X.synonyms\[1\]: expected a label"),
        ("[[relations.X.narrower]]\nobject = 'Boat'", r"relations.X.narrower\[0\].object: unknown type"),
        ("[relations.X]\nvalue = 'text'\nobject = 'Place'", "relations.X.object: does not apply"),
        ("[relations.'sailed on']", "relations.'sailed on': expected an UPPER_SNAKE_CASE name"),
        ("[relations.PERSON]", "relations.PERSON: .* Person exists"),
        ("[relations.NAME]\nvalue = 'text'", "relations.NAME: every node already has"),
        ("[types.Order]", "types.Order: .* not a Cypher keyword"),
        ("[relations.X\n", "line 1"),
        ("[relations.ROWID]\nvalue = 'text'", "relations.ROWID: .* not a Cypher keyword"),
        pytest.param(f"x = {'[' * 3000}", "nested too deeply", id="deep list"),
        pytest.param(f"extends{'.a' * 3000} = 1", "extends|nested too deeply", id="deep table"),
        pytest.param(f"x = {'9' * 5000}", "digits", id="long number"),
    ],
)
def test_errors_name_the_file_and_the_key(load, text, message):
    with pytest.raises(KgbuilderError, match=f"schema.toml: .*{message}"):
        load(text)


def test_an_unreadable_file_is_named(load, tmp_path):
    with pytest.raises(KgbuilderError, match=r"missing\.toml: No such file"):
        load_schema(tmp_path / "missing.toml")
    with pytest.raises(KgbuilderError, match="UTF-8"):
        load(SHIPS, "utf-16")


WORDS = (
    "Thing X P1 ^P1 date text none subject object value narrower wikidata role synonyms inverse_synonyms time"
)
words = st.sampled_from(WORDS.split())
values = st.recursive(
    words | st.booleans() | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["types", "relations", "properties"]), st.dictionaries(words, values, max_size=2))
def test_any_table_loads_or_names_its_key(section, table):
    layer = {section: {"X": table}}
    try:
        check_form(layer)
        schema = Schema([layer])
    except KgbuilderError as error:
        assert str(error).startswith(f"{section}.X")
    else:
        assert Schema.from_text(schema.to_text()).meanings == schema.meanings


@pytest.mark.parametrize("seed", range(5))
def test_any_damaged_file_loads_or_is_refused_in_one_line(load, seed):
    random = Random(seed)
    for _ in range(40):
        at = random.randrange(len(SHIPS))
        damage = random.choice(
            ["", "[", "]", "=", '"', "\n", ".", "\0", "{", "\ntime = []\n", "\nvalue = 1979-05-27\n"]
        )
        try:
            schema = load(SHIPS[:at] + damage + SHIPS[at + random.randrange(3) :])
        except KgbuilderError as error:
            assert re.fullmatch(r"schema .*schema\.toml: .+", str(error))
        else:
            assert all(schema.lookup(name).relation == name for name in schema.relations)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(max_size=8))
def test_any_label_gives_a_plain_name(label):
    assert is_plain_name(own_relation_name(f"{label} x"))
