from pathlib import Path

import ladybug
import pytest

from kgbuilder.records import Fact
from kgbuilder.schema import DATE, is_plain_name, load_schema, own_relation_name
from kgbuilder.schema.checks import check_form
from kgbuilder.schema.identifiers import RESERVED
from kgbuilder.schema.tem_docred import NAMES, PATTERNS, quadruple_names
from kgbuilder.schema.vocabulary import _default_layer

SCHEMA = load_schema()
BIOGRAPHY_LABELS = (
    "alias gender ethnicity nationality era birth_date death_date born_in died_in native_place occupation "
    "position achievement created award educated_at worked_for member_of founded participated_in "
    "spouse parent child sibling relative teacher student superior subordinate colleague friend "
    "hasName hasBirthPlace hasEthnic hasFiled hasSubordinate workFor "
    "Found belongTo ParticipateIn WinAward Create"
)


def test_the_default_is_a_valid_schema_file():
    check_form(_default_layer())
    assert all(relation.description for relation in SCHEMA.relations.values())


def test_every_property_is_known_by_id_and_by_label():
    assert len(SCHEMA.properties) >= 96
    for identifier, label in SCHEMA.properties.items():
        meaning = SCHEMA.lookup(identifier)
        assert meaning.wikidata == "^" * meaning.inverse + identifier
        assert SCHEMA.lookup(label) == meaning


def test_biography_labels_are_synonyms():
    assert [label for label in BIOGRAPHY_LABELS.split() if not SCHEMA.lookup(label)] == []


@pytest.mark.parametrize(
    ("label", "types", "expected"),
    [
        ("worked for", (), ("WORKED_FOR", False, "P108", None)),
        ("P50", (), ("CREATED", True, "^P50", "author")),
        ("father", (), ("HAS_PARENT", False, "P22", "father")),
        ("father of", (), ("HAS_PARENT", True, "P22", "father")),
        ("child", (), ("HAS_PARENT", True, "^P40", None)),
        ("teacher", (), ("HAS_STUDENT", True, "^P1066", None)),
        ("superior", (), ("HAS_SUPERVISOR", False, None, None)),
        ("has part", (), ("PART_OF", True, "^P527", None)),
        ("P527", ("Organization", "Person"), ("MEMBER_OF", True, "^P527", None)),
        ("MEMBER_OF", (), ("MEMBER_OF", False, None, None)),
        ("CREATED", (), ("CREATED", False, None, None)),
        ("directed", ("Person", "Thing"), ("CREATED", False, "^P57", "director")),
        ("directed", ("Thing", "Person"), ("CREATED", True, "^P57", "director")),
        ("participated by", ("Thing", "Person"), ("PARTICIPATED_IN", True, "^P710", None)),
        ("participated by", ("Person", "Organization"), ("MEMBER_OF", False, "P54", "member of sports team")),
        ("born in", ("Person", DATE), ("BIRTH_DATE", False, "P569", None)),
        ("P172", ("Place", "Thing"), ("HAS_ETHNIC_GROUP", False, "P172", None)),
        ("畢業於", (), ("EDUCATED_AT", False, "P69", None)),
    ],
)
def test_labels_fold(label, types, expected):
    meaning = SCHEMA.lookup(label, *types)
    assert (meaning.relation, meaning.inverse, meaning.wikidata, meaning.role) == expected


def test_what_is_not_narrower_does_not_fold():
    relations = {
        SCHEMA.lookup(label).relation for label in ("league", "residence", "work location", "P6", "P35")
    }
    assert relations.isdisjoint({"MEMBER_OF", "NATIVE_OF", "HELD_POSITION", "WORKED_FOR"})


def test_labels_imply_the_types_of_their_own_ends():
    assert (SCHEMA.lookup("P57").head_type, SCHEMA.lookup("P57").tail_type) == ("Work", "Person")
    assert SCHEMA.lookup("P607").tail_type == "Event"
    assert SCHEMA.lookup("located in").head_type == "Thing"


def fact_of(label, *types):
    meaning = SCHEMA.lookup(label, *types)
    ties, roles = (tuple(filter(None, [value])) for value in (meaning.wikidata, meaning.role))
    return Fact("f", "s", meaning.relation, "o", None, "1950", 1.0, (), ties, roles), meaning.inverse


@pytest.mark.parametrize("name", NAMES.values())
def test_tem_docred_names_come_back(name):
    types = {
        "directed": ("Work", "Person"),
        "character of": ("Work", "Person"),
        "produced": ("Organization",),
    }
    fact, inverse = fact_of(name, *types.get(name, ()))
    assert quadruple_names(fact) == [(name, inverse)]


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: f"{pattern.event}-{pattern.time}")
def test_the_dating_property_chooses_among_a_propertys_names(pattern):
    fact, inverse = fact_of(pattern.event)
    assert quadruple_names(fact, {pattern.time}) == [(pattern.name, inverse)]


def test_names_work_unquoted_in_the_embedded_database():
    connection = ladybug.Connection(ladybug.Database(":memory:", buffer_pool_size=1 << 28))
    attributes = [name.lower() for name, relation in SCHEMA.relations.items() if relation.is_attribute]
    columns = "".join(f", {name} STRING" for name in attributes)
    for name in SCHEMA.types:
        connection.execute(f"CREATE NODE TABLE {name}(id STRING PRIMARY KEY{columns})")
    own = {
        own_relation_name(label, SCHEMA.types)
        for label in (*RESERVED, "资助", "2nd coach", "a,b", "a`b", "work")
    }
    for name in {*SCHEMA.relations, *own}:
        assert is_plain_name(name)
        connection.execute(f"CREATE REL TABLE {name}(FROM Person TO Work)")
        assert connection.execute(f"MATCH ()-[r:{name}]->() RETURN count(r)").get_next() == [0]


def test_the_manual_lists_every_relation():
    page = (Path(__file__).parents[2] / "docs" / "schema.md").read_text(encoding="utf-8")
    assert [name for name in SCHEMA.relations if f"`{name}`" not in page] == []
