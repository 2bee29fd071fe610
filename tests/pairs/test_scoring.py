from random import Random

import numpy as np
import pytest
from sklearn.metrics import f1_score

from kgbuilder.evaluate.pairs import PairEvaluation
from kgbuilder.extract.pairs.base import decide
from kgbuilder.pairs import PairLabel


def scored(*outcomes):
    labelled, found = (
        [each and PairLabel.parse(each) for each in side] for side in zip(*outcomes, strict=True)
    )
    return PairEvaluation.of(labelled, found).to_json()


def test_the_official_measure_counts_direction_and_leaves_other_out():
    result = scored(
        ("A(e1,e2)", "A(e1,e2)"),
        ("A(e2,e1)", "A(e1,e2)"),
        ("B(e1,e2)", "B(e1,e2)"),
        ("Other", "B(e2,e1)"),
        ("Other", "NA"),
    )
    # A: 1 right of 2 found and 2 labelled. B: 1 of 2 and 1.
    assert (result["accuracy"], result["micro_f1"], result["macro_f1"]) == (60, 57.14, 58.33)
    assert result["undirected"]["accuracy"] == result["undirected"]["micro_f1"] == 80
    assert result["confusion"]["A"] == {"A": 1, "(wrong direction)": 1}


def test_an_answer_that_names_no_label_is_wrong_even_for_other():
    result = scored(("Other", None), ("A", "A"))
    assert (result["accuracy"], result["unreadable"]) == (50, 1)


def test_kbp37_has_one_class_of_alternate_names_without_direction():
    result = scored(("per:alternate_names(e1,e2)", "org:alternate_names(e2,e1)"))
    assert (result["accuracy"], result["undirected"]["accuracy"]) == (0, 100)


@pytest.mark.parametrize("seed", range(5))
def test_f1_agrees_with_scikit_learn(seed):
    names = ["A", "B", "C", "Other"]
    labelled, found = (Random(seed + side).choices(names, k=80) for side in (0, 100))
    result = scored(*zip(labelled, found, strict=True))
    for average in ("micro", "macro"):
        for figures, counted in ((result, names[:3]), (result["undirected"], names)):
            expected = 100 * f1_score(labelled, found, labels=counted, average=average)
            assert figures[f"{average}_f1"] == pytest.approx(expected, abs=0.006)


def test_doubt_about_the_direction_does_not_change_the_relation():
    labels = [PairLabel("A"), PairLabel("A", True), PairLabel("B")]
    assert decide(np.log([[0.25, 0.35, 0.4]]), labels) == [(labels[1], pytest.approx(0.35))]
