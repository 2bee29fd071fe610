import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder.normalize.names import fold, parse_name


@pytest.mark.parametrize(
    ("entity_type", "first", "second"),
    [
        ("Person", "Mira Talven", "MIRA  TALVEN"),
        ("Person", "Mira Talven", "Talven, Mira"),
        ("Person", "Mira Talven", "Prof. Dr. Mira Talven, PhD"),
        ("Person", "Zoë Łaska", "Zoe Laska"),
        ("Person", "Jon O’Arvel", "Jon O'Arvel"),
        ("Person", "Jon Arvel, Jr.", "Arvel, Jon, Jr."),
        ("Person", "Jon Arvel Junior", "Jon Arvel Jr"),
        ("Person", "陈国华", "陳國華"),
        ("Organization", "北岭 Institute", "北嶺Institute"),
        ("Organization", "The Orbix Press", "Ｏｒｂｉｘ Press"),
        ("Organization", "Orbix, Inc.", "Orbix"),
        ("Organization", "C. I. T.", "CIT"),
        ("Organization", "Arvel & Sons", "Arvel and Sons"),
        ("Organization", "Ministry of Defence", "Defense Ministry"),
        ("Place", "U.S.", "American"),
        ("Place", "St. Corvale", "Saint Corvale"),
    ],
)
def test_spellings_of_one_name_have_one_key(entity_type, first, second):
    assert parse_name(first, entity_type).key == parse_name(second, entity_type).key


@pytest.mark.parametrize(
    ("entity_type", "first", "second"),
    [
        ("Person", "Jon Arvel Jr.", "Jon Arvel Sr."),
        ("Person", "Jon Arvel Jr.", "Jon Arvel"),
        ("Person", "Harald II", "Harald III"),
        ("Person", "Ann Aberg", "Anna Berg"),
        ("Person", "Agent 1 North", "Agent 17 North"),
        ("Person", "王乾", "王干"),
        ("Organization", "University of Corvale", "Corvale University"),
        ("Thing", "C", "C++"),
        ("Thing", "!!!", "???"),
        ("Thing", "はは", "ばば"),
        ("Thing", "English", "England"),
    ],
)
def test_different_names_have_different_keys(entity_type, first, second):
    assert parse_name(first, entity_type).key != parse_name(second, entity_type).key


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text() | st.text(" ,.()'-IJr周a"), st.sampled_from(["Person", "Place", "Organization"]))
def test_any_text_has_a_key(text, entity_type):
    assert parse_name(text, entity_type).key or not fold(text)
