import pytest

from kgbuilder.errors import KgbuilderError
from kgbuilder.evaluate.profiles import WEIGHTS, score_profiles
from kgbuilder.fuse.profile import Claim, build_profile
from kgbuilder.schema.profile_fields import PROFILE_FIELDS


def profile(**values):
    return build_profile("曾国藩", [Claim(key, value) for key, listed in values.items() for value in listed])


def test_each_weighting_covers_the_fields_and_sums_to_one():
    for weights in WEIGHTS.values():
        assert list(weights) == [field.english for field in PROFILE_FIELDS]
        assert sum(weights.values()) == pytest.approx(1)


def test_exact_fields_and_empty_fields_score_all_or_nothing():
    gold = profile(BIRTH_DATE=["1811-11-26"], ALIAS=["伯涵", "涤生"], OCCUPATION=["政治家"])
    predicted = profile(BIRTH_DATE=["1811-11"], ALIAS=["涤生", "伯涵"], ERA=["晚清"])
    scores = score_profiles([(predicted, gold), (gold, gold)])
    assert {field: score for field, score in scores.fields.items() if score < 100} == {
        "date_of_birth": 50,
        "era": 50,
        "domain": 50,
    }
    assert scores.weighted == pytest.approx(
        {
            "equal": 100 - 50 * 3 / 14,
            "importance": 100 - 50 * (0.07 + 0.06 + 0.08),
            "random-1": 100 - 50 * (0.0371 + 0.1084 + 0.1056),
        }
    )


def test_other_fields_score_by_meaning_in_both_languages():
    gold = profile(ACHIEVED=["创建湘军"], OCCUPATION=["physicist"])
    near = score_profiles([(profile(ACHIEVED=["组建了湘军"], OCCUPATION=["physics researcher"]), gold)])
    far = score_profiles([(profile(ACHIEVED=["发现了青霉素"], OCCUPATION=["football player"]), gold)])
    for field in ("achievements", "domain"):
        assert 0 <= far.fields[field] < 50 < 75 < near.fields[field] < 100


def test_no_profiles_are_no_score():
    with pytest.raises(KgbuilderError, match="no profiles"):
        score_profiles([])
