"""What is read from a model's reply, however wrong that is."""

import json
from random import Random

import pytest

from kgbuilder.extract.generative.asking import Reply
from kgbuilder.extract.generative.extractor import Generative
from kgbuilder.extract.generative.facts import Facts
from kgbuilder.extract.generative.parts import PART_BYTES, Part, parts_of
from kgbuilder.extract.generative.profile import Profile
from kgbuilder.extract.generative.quadruples import Quadruples
from kgbuilder.extract.generative.replies import MAX_REPLY
from kgbuilder.extract.generative.sifting import as_in
from kgbuilder.read.facts import Claim, referents_from
from kgbuilder.records import Document, Failure, Mention
from tests.generative.facts import BORN, JOINED, REPLY, TEXT

LISTED = tuple(referents_from(["Mira Talven", "Corvale", "Orbix"]))
PROFILE = {
    "name": "Mira Talven",
    "alias": ["Talven"],
    "gender": "female",
    "birthplace": [{"value": "Corvale", "relation": "born in"}],
    "date_of_birth": "1954",
    "family_relations": [{"value": "Orbix", "relation": "child"}],
    "positions_held": [{"value": "Orbix", "time": "from 1991"}],
}
RIGHT = [
    (Facts(), json.dumps(REPLY)),
    (Profile(), json.dumps(PROFILE)),
    (Quadruples(), "<Mira Talven, born in, Corvale, 1954>, <Mira Talven, employer, Orbix, 1991>"),
]
SPLINTERS = [
    *"{}[]<>\"',:\\\n\0`（，⟨\ud800\u202eİß",
    *(
        "null",
        "true",
        "NaN",
        "1e999",
        "9" * 5000,
        "[" * 30,
        '{"a":' * 30,
        "\\ud83d",
        "\\u0000",
        "/*",
        "//",
        "#",
    ),
    *("```json", "<think>", "</think>", "from ", " to ", "none", "Mira", "1954", '"facts":', '"name":', '""'),
]
VALUES = [
    None,
    True,
    7,
    1.5,
    "",
    " ",
    "\ud800",
    [],
    {},
    [[]],
    [None],
    {"a": {"b": 1}},
    ["Orbix", 1],
    "male",
    "(",
    "-",
]


class Saying:
    def __init__(self, text, cut=False):
        self.reply = Reply(text, cut)

    def answer(self, prompts):
        return [self.reply] * len(prompts)


def extracted(task, reply, cut=False):
    document = Document("talven", TEXT, entities=LISTED if task.needs_entities else ())
    [result] = Generative(task, Saying(reply, cut), None).extract([document])
    return result


def claims(result):
    if isinstance(result, Failure):
        return set()

    def words(part):
        return part and part.text if not isinstance(part, int) else result.referents[part].name

    return {
        (words(s.subject), s.label, *map(words, (s.object, s.at, s.since, s.until)))
        for s in result.statements
    }


def damaged(text, random):
    for _ in range(random.randint(1, 5)):
        start = random.randint(0, len(text))
        end = start + random.choice([0, 0, 1, 1, 5, 40, len(text)])
        text = text[:start] + random.choice(["", *SPLINTERS, text[start:end] * 2]) + text[end:]
    return text


def reshaped(value, random):
    if random.random() < 0.08:
        return random.choice([*VALUES, [value], {"value": value}])
    if isinstance(value, dict):
        return {key: reshaped(each, random) for key, each in value.items()}
    return [reshaped(each, random) for each in value] if isinstance(value, list) else value


def wrong_reply(seed):
    random = Random(seed)
    task, right = random.choice(RIGHT)
    if right[0] == "{" and random.random() < 0.5:
        return task, json.dumps(reshaped(json.loads(right), random))
    return task, damaged(right, random)


def check_grounded(result):
    if isinstance(result, Failure):
        assert result.reason.isprintable() and len(result.reason) < 1500
        return
    repr([(each.name, each.type) for each in result.referents]).encode()
    for each in result.referents:
        f"{each.type}".encode()
        assert each.name in TEXT and all(m.text in TEXT for m in each.mentions)
    for each in result.statements:
        each.label.encode()
        for part in (each.object, each.at, each.since, each.until):
            if isinstance(part, Mention) and part.text not in ("male", "female"):
                assert part.start is not None and TEXT[part.start : part.end] == part.text
        assert each.passage


def test_whatever_a_model_writes_only_words_of_the_text_are_kept():
    for seed in range(1500):
        check_grounded(extracted(*wrong_reply(seed)))


@pytest.mark.parametrize(("task", "right"), RIGHT)
@pytest.mark.parametrize("flagged", [True, False])
def test_a_reply_cut_anywhere_gives_only_whole_items(task, right, flagged):
    whole, earlier = claims(extracted(task, right)), set()
    for end in range(len(right)):
        result = extracted(task, right[:end], flagged)
        assert earlier <= (earlier := claims(result)) <= whole, right[:end]
        assert isinstance(result, Failure) or (
            earlier and (result.dropped or right[:end].strip(", ")[-1] == ">")
        )
    assert len(earlier) >= len(whole) - 1 > 0


@pytest.mark.parametrize(
    ("reply", "kept", "dropped"),
    [
        ([BORN, JOINED], 2, {}),
        (BORN, 1, {}),
        ([REPLY], 2, {}),
        ({"result": REPLY}, 2, {}),
        ([["Mira Talven", "born in", "Corvale", 1954]], 1, {}),
        ({"facts": []}, 0, {}),
        ([BORN, {**JOINED, "object": {"name": "Orbix"}}, 7], 1, {"incomplete": 2}),
        ([BORN, {**JOINED, "from": "1992"}], 2, {"time not in the text": 1}),
        ([BORN, {**JOINED, "object": "Orb"}], 1, {"not in the text": 1}),
        (f"<think>Say {{}} or {json.dumps(BORN)}?</think>{json.dumps(REPLY)}", 2, {}),
        (f"The facts [] were hard to find: {json.dumps(REPLY)}", 2, {}),
        (f"{json.dumps(BORN)}\n{json.dumps(JOINED)}", 2, {}),
        (str(REPLY), 2, {}),
        (json.dumps(REPLY).replace("}]}", "},]}"), 2, {}),
    ],
)
def test_what_is_valid_is_kept_and_the_rest_is_counted(reply, kept, dropped):
    result = extracted(Facts(), reply if isinstance(reply, str) else json.dumps(reply))
    assert (len(result.statements), result.dropped) == (kept, dropped)


@pytest.mark.parametrize("task", [task for task, _ in RIGHT])
@pytest.mark.parametrize(
    "reply",
    [
        "{}",
        '{"error": "I cannot help"}',
        '{"facts": null}',
        '{"facts": [7]}',
        "[" * 50_000,
        "<think>Hm",
        "x" * (MAX_REPLY + 1),
    ],
    ids=lambda reply: reply[:20],
)
def test_a_reply_with_nothing_readable_is_a_failure(task, reply):
    assert isinstance(extracted(task, reply), Failure)


def test_any_listed_name_comes_back_from_a_quadruple():
    random = Random(0)
    pieces = [
        "Ada",
        "van",
        "of",
        ",",
        ", ",
        " ",
        '"',
        "'",
        "<",
        ">",
        "，",
        "湖南",
        "1999",
        "May",
        "\\",
        "\n",
        "none",
    ]
    for _ in range(1500):
        subject, target = (
            first + "".join(random.choices(pieces, k=4)).rstrip()
            for first in random.sample(["A", "b", '"C', "湘", "1"], 2)
        )
        claim = Claim(
            subject, "born in", target, random.choice(["1954", "May 3, 1954", "the Sixties", "Spring"])
        )
        part = Part("", names=(subject, target), times=(claim.at,))
        assert Quadruples().read(Reply(Quadruples().answer([claim])), part).claims == [claim]


@pytest.mark.parametrize(
    ("words", "spelled"),
    [
        ("o'neill-ray", "O’Neill–Ray"),
        ("Neil", None),
        ("湘乡", "湘乡"),
        ("195", None),
        ("(", None),
        ("A .*", None),
    ],
)
def test_a_name_is_kept_as_the_text_spells_it(words, spelled):
    assert as_in("A Ms O’Neill–Ray (湖南湘乡人), 1954.", words) == spelled


def test_parts_fit_a_prompt_and_lose_no_word():
    random = Random(0)
    for _ in range(30):
        pieces = ["Orbix grew. ", "word ", "湘乡", "。", "\n\n", "x" * 900, "😀" * 400]
        text = "".join(random.choices(pieces, [random.random() ** 4 for _ in pieces], k=150))
        parts = parts_of(Document("long", text))
        assert all(len(p.text.encode()) <= PART_BYTES and text.startswith(p.text, p.start) for p in parts)
        assert "".join("".join(p.text for p in parts).split()) == "".join(text.split())
