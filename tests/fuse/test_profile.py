import json

import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.fuse.lookup import NamesakesError
from kgbuilder.fuse.profile import Claim, build_profile
from tests.small_world import SOURCE, fact, graph_of, small_world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("world"))


def plain(profile):
    return {
        field: [" / ".join(filter(None, (v.value, v.relation, v.time))) for v in values]
        for field, values in profile.fields.items()
        if values
    }


def test_a_profile_is_a_view_of_the_graph(world):
    assert plain(world.person("Mira Talven", min_confidence=0.5)) == {
        "name": ["Mira Talven"],
        "alias": ["Talven"],
        "gender": ["female"],
        "birthplace": ["Corvale / born in"],
        "date_of_birth": ["1954-07-14", "1955"],
        "achievements": ["Vane Prize / award / 1998"],
        "social_relations": ["Ada Rhee / teacher"],
        "family_relations": ["Jon Talven / father"],
        "domain": ["chemist"],
    }
    assert sorted(plain(world.person("Mira Talven"))["domain"]) == ["chemist", "spy"]


def test_a_tie_is_named_from_each_side(world):
    assert plain(world.person("Ada Rhee"))["social_relations"] == ["Mira Talven / student"]
    assert sorted(plain(world.person("Jon Talven"))["family_relations"]) == [
        "Eva Lorn / mother",
        "Mira Talven / child",
    ]


def test_a_date_that_could_not_be_resolved_shows_its_words(world):
    assert plain(world.person("Ada Rhee"))["date_of_birth"] == ["in the year of the great flood"]


def test_each_value_has_its_source(world):
    profile = world.person("Mira Talven")
    written = profile.to_json()
    assert len(written) == 14
    assert all(entry["sources"] for entries in written.values() for entry in entries)
    [source] = written["family_relations"][0]["sources"]
    assert (source["document"], source["text"], source["source"]) == (
        "talven",
        "Her father was Jon Talven.",
        SOURCE,
    )
    assert {"field": "gender", "value": "female", "time": "", "sources": "talven"} in profile.rows()


def test_any_alias_finds_the_person_and_the_keys_can_be_the_papers(world):
    written = world.person("伯言").to_json("zh")
    assert " ".join(written) == (
        "姓名 别名 性别 民族 所处时代 籍贯 出生日期 逝世日期 主要成就 主要作品 "
        "主要社会关系 主要家族关系 领域 历任职务"
    )
    assert [entry["value"] for key in ("姓名", "别名", "籍贯") for entry in written[key]] == [
        "周慎之",
        "伯言",
        "湖南湘乡",
    ]
    assert written["历任职务"][0]["time"] == "1912/"
    assert world.person(" mira TALVEN") == world.person("Mira Talven")
    with pytest.raises(UsageError, match="en or zh"):
        world.person("伯言").to_json("fr")


@pytest.mark.parametrize("name", ["周慎之", "Gaius Verro"])
def test_a_profile_can_be_imported_again(world, tmp_path, name):
    profile = world.person(name)
    (tmp_path / "profile.json").write_text(json.dumps(profile.to_json("zh")))
    assert plain(graph_of(tmp_path / "kg", tmp_path / "profile.json").person(name)) == plain(profile)


def test_namesakes_are_listed_and_an_id_chooses(world):
    with pytest.raises(NamesakesError) as caught:
        world.person("Jon Arvel")
    assert all(words in str(caught.value) for words in ("born 1901", "born 1975", "painter"))
    assert all(entity.id in str(caught.value) for entity in caught.value.namesakes)
    births = [plain(world.person(entity.id))["date_of_birth"] for entity in caught.value.namesakes]
    assert sorted(births) == [["1901"], ["1975"]]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Mira Talvn", "no person is called 'Mira Talvn'; did you mean 'Mira Talven'"),
        ("周慎知", "did you mean '周慎之'"),
        ("Orbix", "Organization, not Person"),
        ("Qqqq", "no person is called 'Qqqq'$"),
        ("", "no person is called ''$"),
    ],
)
def test_a_miss_says_what_to_try(world, name, message):
    with pytest.raises(KgbuilderError, match=message):
        world.person(name)


def test_a_profile_needs_no_store():
    claims = [
        Claim("DIED_IN", "Corvale", time="1934"),
        Claim("HELD_POSITION", "Mayor", time="1920/1922"),
        Claim("HELD_POSITION", "Mayor", time="1920/1922"),
        Claim("HELD_POSITION", "Mayor", time="1930/"),
        Claim("HAS_SUPERVISOR", "Ivo Senn", inverse=True),
        Claim("CREATED", "A sculptor", inverse=True),
        Claim("RIVAL_OF", "Eva Lorn", other_is_person=True),
        Claim("WORKED_FOR", "Orbix"),
    ]
    assert plain(build_profile("Jon Arvel", claims)) == {
        "name": ["Jon Arvel"],
        "date_of_death": ["1934"],
        "social_relations": ["Ivo Senn / subordinate", "Eva Lorn / rival of"],
        "positions_held": ["Mayor / 1920/1922", "Mayor / 1930/"],
    }


def test_a_timeline_has_the_dated_facts_of_both_directions_in_order(world):
    assert [(row["time"], row["subject"]) for row in world.timeline("orbix")] == [
        ("1990~", "Orbix"),
        ("1991/", "Mira Talven"),
        ("200X", "Ivo Senn"),
        ("/2002", "Ada Rhee"),
    ]
    assert world.timeline("Mira Talven")[-1] == {
        "time": "2005/",
        "subject": "Mira Talven",
        "relation": "MEMBER_OF",
        "object": "Night Circle",
        "confidence": 0.4,
        "sources": ["rumour"],
    }
    assert world.timeline("Mira Talven", min_confidence=0.5)[-1]["object"] == "Vane Prize"
    assert [row["time"] for row in world.timeline("Gaius Verro")] == ["-0043", "-0039-03-15"]


def test_a_death_comes_after_the_deeds_of_its_year(tmp_path):
    facts = [
        fact("Jon Arvel", "death_date", "1934"),
        fact("Jon Arvel", "award", "Vane Prize", at="May 1934"),
        fact("Jon Arvel", "birth_date", "999"),
    ]
    rows = graph_of(tmp_path, {"facts": facts}).timeline("Jon Arvel")
    assert [row["time"] for row in rows] == ["0999", "1934-05", "1934"]
