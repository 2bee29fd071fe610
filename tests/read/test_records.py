import json
import random
import re

import pytest

from kgbuilder.read import Skipped, Unreadable, document_from
from kgbuilder.records import Failure, Mention
from kgbuilder.schema import load_schema

TEXT = "Mira Talven was born in 1954. Orbix grew in 1991. Talven joined Orbix in 1991. Talvenite is a rock."
MIRA = {"name": "Mira Talven", "type": "Person", "aliases": ["Talven", "M. T."], "same_as": "urn:mira"}
JOINED = {"subject": "Talven", "relation": "worked for", "object": "Orbix", "from": 1991}


def test_imported_facts_get_offsets_and_their_best_passage():
    imported = document_from({"text": TEXT, "entities": [MIRA], "facts": [JOINED]}).imported
    [mira], [fact] = imported.referents, imported.statements
    assert mira.mentions == (Mention("Mira Talven", 0, 11), Mention("Talven", 50, 56), Mention("M. T."))
    assert (mira.type, mira.same_as) == ("Person", ("urn:mira",))
    assert TEXT[slice(*fact.passage)] == "Talven joined Orbix in 1991."
    assert (fact.subject, fact.object, fact.since) == (0, Mention("Orbix", 64, 69), Mention("1991", 73, 77))


def test_entities_without_facts_are_given_to_the_extractor():
    document = document_from({"text": TEXT, "entities": ["Orbix"]})
    assert document.imported is None
    assert [mention.start for mention in document.entities[0].mentions] == [30, 64]
    assert document_from({"text": TEXT, "entities": ["Orbix"], "facts": []}).imported.statements == ()


def test_objects_are_referents_when_listed_or_subjects():
    facts = [["Mira", "founded", "Orbix"], ["Orbix", "located in", "Corvale"], ["Mira", "alias", "Mira"]]
    statements = document_from({"facts": facts}).imported.statements
    assert [s.object for s in statements] == [1, Mention("Corvale"), Mention("Mira")]


def test_a_name_of_two_types_is_left_to_the_relation():
    entities = [{"name": "Corvale", "type": "Place"}, {"name": "Corvale", "type": "Person"}]
    imported = document_from({"entities": entities, "facts": [["Corvale", "born in", "Corvale"]]}).imported
    [fact] = imported.statements
    assert (imported.referents[fact.subject].type, fact.object) == (None, Mention("Corvale"))


def test_a_chinese_fact_takes_the_time_word_beside_it():
    text = "同年，周慎之任知府。同年迁湘乡。"
    [fact] = document_from({"text": text, "facts": [["周慎之", "迁", "湘乡", "同年"]]}).imported.statements
    assert (fact.at, fact.passage) == (Mention("同年", 10, 12), (10, 16))


def test_mentions_are_the_whole_word_occurrences():
    rng = random.Random(1)
    for _ in range(100):
        text = "".join(rng.choices(["ab", "b", "é", " ", ". ", "-"], k=40))
        [referent] = document_from({"text": text, "entities": ["ab"], "facts": []}).imported.referents
        starts = [found.start() for found in re.finditer(r"\bab\b", text)]
        assert [mention.start for mention in referent.mentions] == (starts or [None])


def test_a_name_is_found_across_a_no_break_space():
    [mira] = document_from({"text": "Mira\xa0Talven left.", "entities": ["Mira Talven"]}).entities
    assert (mira.name, mira.mentions) == ("Mira Talven", (Mention("Mira\xa0Talven", 0, 11),))


def test_wrapped_text_keeps_its_offsets():
    text = "Mira Talven founded the firm of Orbix with Jon\r\nArvel in 1991.\n\nShe left."
    assert document_from({"text": text}).text == text.replace("\r\n", "  ")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"facts": [JOINED, {**JOINED, "relation": " "}]}, "fact 2: its relation is missing"),
        (
            {"facts": [{**JOINED, "object": {"name": "x"}}]},
            "'object' must be text or a number, not an object",
        ),
        ({"facts": [], "entities": [{"type": "Person"}]}, "entity 1 has no name"),
        ({"story": "x"}, "--text-field.* it has 'story'"),
        ({"name": "A", "gender": "f", "story": "x" * 300}, "'story' like a text"),
        ({"body": "x", "content": "y"}, "both 'content' and 'body'"),
        ({"text": "x", "source": {"a": json.loads("[" * 40 + "]" * 40)}}, "limit of 32 levels"),
    ],
)
def test_a_bad_record_names_its_cause(record, cause):
    with pytest.raises(Unreadable, match=cause):
        document_from(record)


def test_bad_lines_lose_only_themselves(read):
    lines = [
        b'{"id": 1, "text": "a"}',
        b'{"text": ',
        b"7",
        b"[" * 5000,
        b'{"id": 2, "text": "b \\ud83d", "n": NaN}',
    ]
    first, *failures, last = read("a.jsonl", b"\n".join(lines))
    assert (first.id, last.id, last.text) == ("1", "2", "b \ufffd")
    assert [failure.id for failure in failures] == [f"a.jsonl, line {number}" for number in (2, 3, 4)]
    assert "nested" in failures[2].reason


def test_a_line_in_another_encoding_fails_alone(read):
    bad, good = read("a.jsonl", b'{"text": "Z\xfcrich"}\n{"text": "Bern"}', encoding="utf-8")
    assert ("--encoding" in bad.reason, good.text) == (True, "Bern")


def test_a_flood_of_failures_is_counted(read):
    failures = read("a.jsonl", '{"story": "x"}\n' * 150)
    assert (len(failures), failures[-1].reason) == (101, "50 more of its records failed")


RECORDS = [{"id": "a", "text": "One."}, {"id": "b", "text": "Two."}]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 2, "data": RECORDS}),
        "\r\n\r\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        f"// made by a model\n```json\n{json.dumps(RECORDS)}\n```",
    ],
)
def test_json_in_every_arrangement(read, name, content):
    assert [(document.id, document.text) for document in read(name, content)] == [
        ("a", "One."),
        ("b", "Two."),
    ]


def test_a_damaged_array_gives_what_is_sound(read):
    content = json.dumps(RECORDS, indent=2)
    failure, second = read("a.json", content.replace('"a",', '"a"'))
    assert ("line 4" in failure.reason, second.id) == (True, "b")
    assert [type(item) is Failure for item in read("a.json", content[:-12])] == [False, True]


def test_ids_from_content_are_stable(read):
    [alone] = read("a.jsonl", '{"text": "Two."}')
    _, moved, again = read("a.jsonl", '{"text": "One."}\n{"Text": "Two.", "n": 1}\n{"text": "Two."}')
    assert alone.id == moved.id == "a.jsonl#0fecf25803ec348b"
    assert again == Skipped(alone.id, "repeated", alone.origin)


def test_an_id_used_twice_does_not_replace_the_first(read):
    first, second = read("a.jsonl", '{"id": 1, "text": "One."}\n{"id": 1, "text": "Two."}')
    assert (first.id, second.id) == ("1", "1 (again in a.jsonl)")
    assert "--id-field" in second.reason


def test_field_options(read):
    content = '{"key": 7, "story": "One.", "text": "no", "seen": 928195200000}'
    [document] = read("a.jsonl", content, text_field="story", id_field="key", date_field="seen")
    assert (document.id, document.text, document.date) == ("7", "One.", "1999-06-01")
    assert "--id-field" in read("a.jsonl", content, id_field="number")[0].reason
    assert "--date-field" in read("a.jsonl", content, date_field="day")[-1].reason


def test_a_graph_export_is_no_input(read):
    [skipped] = read(
        "graph.jsonl", '{"kind": "entity", "name": "Orbix", "aliases": [], "mentions": []}\n' * 2
    )
    assert skipped.reason == "an export of a graph"


def test_chinese_profile(facts_of):
    profile = {
        "姓名": "周慎之",
        "别名": "字伯言，号北岭",
        "性别": "男",
        "民族": "未知",
        "籍贯": "湖南湘乡（今双峰）",
        "主要作品": "《北岭集》《论语、孟子注》",
        "主要社会关系": "李原（学生）、好友：王岳",
        "主要家族关系": [{"姓名": "周麟", "关系": "父亲"}, {"姓名": "周远", "关系": "某亲"}],
        "历任职务": [{"职务": "知府", "时间": "1860年"}, "巡抚（1864—1870年）"],
    }
    assert [fact[1:] for fact in facts_of(document_from(profile))] == [
        ("alias", "伯言"),
        ("alias", "北岭"),
        ("gender", "male"),
        ("native_place", "湖南湘乡"),
        ("created", "北岭集"),
        ("created", "论语、孟子注"),
        ("学生", "李原"),
        ("好友", "王岳"),
        ("父亲", "周麟"),
        ("relative", "周远"),
        ("position", "知府", "1860年"),
        ("position", "巡抚", "1864—1870年"),
    ]


def test_english_profile_uses_labels_that_the_schema_knows(facts_of):
    profile = {
        "Name": "Mira Talven",
        "Ethnicity": "Sami",
        "Era": "Cold War",
        "Birthplace": "Corvale, Norland",
        "Date of Birth": "July 14, 1954",
        "dateOfDeath": 2020,
        "Achievements": ["discovered talvenite"],
        "Family Relations": {"father": "Jon Talven"},
        "Domain": "chemist, poet",
    }
    facts = facts_of(document_from(profile))
    assert [fact[2] for fact in facts] == [
        *("Sami", "Cold War", "Corvale, Norland", "July 14, 1954", "2020"),
        *("discovered talvenite", "Jon Talven", "chemist", "poet"),
    ]
    assert all(load_schema().lookup(label, "Person") for _, label, _ in facts)
