import numpy as np
import pytest

from kgbuilder.extract.encoder.assembly import usual_name, without_contradictions
from kgbuilder.extract.encoder.decode import chosen_times
from kgbuilder.extract.encoder.spans import Kind
from tests.extract.test_dating import finding


@pytest.mark.parametrize(
    ("names", "kind", "usual"),
    [
        (["Curie", "Marie Curie", "Maria Salomea Skłodowska"], Kind.PERSON, "Marie Curie"),
        (["Tajik", "zaboni tojikī"], Kind.THING, "Tajik"),
        (["Mawei", "Mā-muōi", "Mawei District"], Kind.PLACE, "Mawei District"),
        (["GM", "the General\nMotors company"], Kind.ORGANIZATION, "General Motors company"),
    ],
)
def test_the_usual_name(names, kind, usual):
    assert usual_name(names, kind) == usual


def test_a_second_time_in_one_role_must_be_nearly_as_sure_as_the_first():
    one_year = [[0.95, 0, 0], [0.6, 0, 0]]
    twice = [[0.95, 0, 0], [0.9, 0, 0]]
    period = [[0.3, 0.65, 0], [0, 0, 0.5]]
    chosen = chosen_times(np.array([one_year, twice, period]), 0.4)
    assert chosen == [(0, 0, 0), (1, 0, 0), (1, 1, 0), (2, 0, 1), (2, 1, 2)]
    assert chosen_times(np.zeros((2, 0, 3)), 0.4) == []


def test_nobody_is_both_father_and_mother():
    sure = [finding("a", "HAS_PARENT", "b"), finding("a", "P22", "c")]
    assert without_contradictions([finding("a", "P22", "b"), finding("a", "P25", "b"), *sure]) == sure
