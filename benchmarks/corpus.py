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
_SYLLABLES = [a + b + c for a in "bdfghjklmnprstvz" for b in "aeiou" for c in ("", "l", "n", "r")]
_KINDS = ["Institute", "Works", "University", "Press", "Bank", "Society", "Laboratories", "Museum"]
_POOL = {"Person": 2_000_000, "Organization": 400_000, "Place": 50_000}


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
    return _word(1_000_000 + rank)


def _draw(rng: random.Random, entity_type: str) -> int:
    """A rank by Zipf's law: the chance of rank k falls as 1/k."""
    return int(_POOL[entity_type] ** rng.random())


def record(number: int, seed: int = 0) -> dict[str, Any]:
    """Document `number`: the same whatever the size of the corpus. It states 20 facts about 4 people."""
    rng = random.Random(f"{seed}:{number}")
    entities: dict[str, dict[str, Any]] = {}
    facts: list[dict[str, str]] = []

    def entity(entity_type: str, rank: int) -> str:
        name = name_of(entity_type, rank)
        listed: dict[str, Any] = {"type": entity_type}
        if entity_type == "Person":
            given, surname = name.split()
            listed["aliases"] = [surname]
            if rng.random() < 0.1:
                name = f"{given} {chr(65 + rank % 26)}. {surname}"
        entities.setdefault(name, {"name": name, **listed})
        return name

    def state(subject: str, relation: str, value: str, **times: int) -> None:
        words = {key.rstrip("_"): str(year) for key, year in times.items()}
        facts.append({"subject": subject, "relation": relation, "object": value, **words})

    for _ in range(4):
        rank = _draw(rng, "Person")
        person, born = entity("Person", rank), 1800 + rank * 37 % 170
        employer_rank = _draw(rng, "Organization")
        employer, start = entity("Organization", employer_rank), born + rng.randint(20, 50)
        state(person, "worked for", employer, from_=start, to=start + rng.randint(1, 9))
        state(employer, "located in", entity("Place", 1 + employer_rank % 3000))
        state(person, "member of", entity("Organization", _draw(rng, "Organization")), from_=start)
        if rng.random() < 0.5:
            state(person, "birth date", str(born))
        else:
            state(person, "born in", entity("Place", 1 + rank % _POOL["Place"]), at=born)
        if len(facts) < 5:  # one name stands in every document
            entities["United States"] = {"name": "United States", "type": "Place"}
            state(person, "citizen of", "United States")
        else:
            state(person, "colleague", entity("Person", _draw(rng, "Person") + 1))
    date = f"{1990 + number % 30}-{1 + number % 12:02}-{1 + number % 28:02}"
    return {"id": f"d{number:07}", "date": date, "entities": list(entities.values()), "facts": facts}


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
