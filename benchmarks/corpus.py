"""A generated corpus of imported facts, in which a few names are everywhere and most are rare.

python -m benchmarks.corpus corpus.jsonl --documents 50000
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FACTS_PER_DOCUMENT = 20
MILLION = 81_000  # documents, whose statements fuse into 1,001,798 facts
_SYLLABLES = [a + b + c for a in "bdfghjklmnprstvz" for b in "aeiou" for c in ("", "l", "n", "r")]
_KINDS = ["Institute", "Works", "University", "Press", "Bank", "Society", "Laboratories", "Museum"]
_OFFICES = ["Mayor", "Governor", "Bishop"]
_POOL = {"Person": 2_000_000, "Organization": 400_000, "Place": 50_000, "Position": 20_000}
_SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗"
_GIVEN = (
    "安柏邦宝彬博昌超成春达德东恩芳飞丰峰福刚光广国海浩和恒宏华辉慧吉佳嘉建江杰金锦景静俊凯康兰乐立良亮玲"
    "龙茂梅美敏明楠宁鹏平奇启清庆秋泉仁荣瑞山慎生盛诗思松涛天廷伟文武熙祥晓新秀雪雅彦毅英永宇玉元泽振志忠"
)
_FIRST_BIRTH, _YEARS = 1800, 170  # each run of 170 ranks has one birth in each year


def _word(number: int) -> str:
    """A pronounceable word, another for each number."""
    number = number * 7919 % len(_SYLLABLES) ** 3
    size = len(_SYLLABLES)
    return "".join(_SYLLABLES[number // size**place % size] for place in range(3)).title()


def name_of(entity_type: str, rank: int) -> str:
    if entity_type == "Person":
        # Surnames and given names are shared, as real ones are; the pair is unique.
        return f"{_word(rank // 5003 + rank % 5003 % 400)} {_word(10_000 + rank % 5003)}"
    if entity_type == "Organization":
        return f"{_word(100_000 + rank)} {_KINDS[rank % len(_KINDS)]}"
    if entity_type == "Position":
        return f"{_OFFICES[rank % len(_OFFICES)]} of {name_of('Place', rank)}"
    return _word(1_000_000 + rank)


def aliases_of(rank: int) -> list[str]:
    """A person's surname, and for every tenth a Chinese name."""
    surname = name_of("Person", rank).split()[1]
    given, family = divmod(rank // 10, len(_SURNAMES))
    first, second = divmod(given, len(_GIVEN))
    chinese = _SURNAMES[family] + _GIVEN[(first + second + 1) % len(_GIVEN)] + _GIVEN[second]
    return [surname, chinese] if rank % 10 == 1 else [surname]


def _birth(rank: int) -> int:
    return _FIRST_BIRTH + rank * 37 % _YEARS


def _elder(rank: int, years: int, juniors: int) -> int | None:
    """Someone born so many years earlier and better known, who is the elder of `juniors` people."""
    if _birth(rank) - years < _FIRST_BIRTH:
        return None
    return rank // (_YEARS * juniors) * _YEARS + (rank - years * pow(37, -1, _YEARS)) % _YEARS


def _draw(rng: random.Random, entity_type: str) -> int:
    """A rank by Zipf's law: the chance of rank k falls as 1/k."""
    return int(_POOL[entity_type] ** rng.random())


class _Draft:
    """The entities and facts of one document."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self.entities: dict[str, dict[str, Any]] = {}
        self.facts: list[dict[str, str]] = []

    def add_person(self) -> None:
        """Five facts: an employer and its place, another affiliation, a birth or death, and a tie."""
        rng = self._rng
        rank, employer_rank = _draw(rng, "Person"), _draw(rng, "Organization")
        person, employer = self._entity("Person", rank), self._entity("Organization", employer_rank)
        start = _birth(rank) + rng.randint(20, 50)
        self._state(person, "worked for", employer, from_=start, to=start + rng.randint(1, 9))
        self._state(employer, "located in", self._entity("Place", 1 + employer_rank % 3000))
        relation = rng.choices(["member of", "studied at", "head of", "held position"], [5, 2, 1, 2])[0]
        kind = "Position" if relation == "held position" else "Organization"
        self._state(person, relation, self._entity(kind, _draw(rng, kind)), from_=start)
        self._add_life(person, rank)
        if len(self.facts) < 5:  # one name stands in every document
            self.entities["United States"] = {"name": "United States", "type": "Place"}
            self._state(person, "citizen of", "United States")
        else:
            self._add_tie(person, rank)

    def _add_life(self, person: str, rank: int) -> None:
        born, chance = _birth(rank), self._rng.random()
        if chance < 0.4:
            self._state(person, "birth date", str(born + (chance < 0.004)))  # a few sources disagree
        elif chance < 0.8:
            self._state(person, "born in", self._entity("Place", 1 + rank % _POOL["Place"]), at=born)
        else:
            self._state(person, "death date", str(born + 60 + rank % 31))

    def _add_tie(self, person: str, rank: int) -> None:
        relation, other = self._rng.choice(
            [
                ("child of", _elder(rank, 28, 4)),
                ("studied under", _elder(rank, 19, 8)),
                ("spouse", rank ^ 1),
                ("colleague", None),
            ]
        )
        if other is None:
            relation, other = "colleague", _draw(self._rng, "Person") + 1
        self._state(person, relation, self._entity("Person", other))

    def _entity(self, entity_type: str, rank: int) -> str:
        name = name_of(entity_type, rank)
        listed: dict[str, Any] = {"type": entity_type}
        if entity_type == "Person":
            listed["aliases"] = aliases_of(rank)
            if self._rng.random() < 0.1:
                name = name.replace(" ", f" {chr(65 + rank % 26)}. ")
        self.entities.setdefault(name, {"name": name, **listed})
        return name

    def _state(self, subject: str, relation: str, value: str, **times: int) -> None:
        words = {key.rstrip("_"): str(year) for key, year in times.items()}
        self.facts.append({"subject": subject, "relation": relation, "object": value, **words})


def record(number: int, seed: int = 0) -> dict[str, Any]:
    """Document `number`: the same whatever the size of the corpus. It states 20 facts about 4 people."""
    draft = _Draft(random.Random(f"{seed}:{number}"))
    for _ in range(4):
        draft.add_person()
    date = f"{1990 + number % 30}-{1 + number % 12:02}-{1 + number % 28:02}"
    entities = list(draft.entities.values())
    return {"id": f"d{number:07}", "date": date, "entities": entities, "facts": draft.facts}


def records(documents: int, start: int = 0, seed: int = 0) -> Iterator[dict[str, Any]]:
    return (record(number, seed) for number in range(start, start + documents))


def write_corpus(path: Path, documents: int, start: int = 0, seed: int = 0) -> Path:
    """Write documents `start` onward as JSON Lines."""
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(item) + "\n" for item in records(documents, start, seed))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the generated corpus as JSON Lines.")
    parser.add_argument("path", type=Path)
    parser.add_argument("--documents", type=int, default=5000)
    parser.add_argument("--start", type=int, default=0, help="number of the first document")
    arguments = parser.parse_args()
    write_corpus(arguments.path, arguments.documents, arguments.start)


if __name__ == "__main__":
    main()
