"""How free relation labels are mapped, beside the paper's rule of always taking the nearest.

python -m benchmarks.labels
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from kgbuilder.normalize.labels import Labels
from kgbuilder.normalize.refinement import label_scores
from kgbuilder.normalize.similarity import ENGLISH_MODEL, MULTILINGUAL_MODEL
from kgbuilder.schema import Meaning, label_key, load_schema

Mapper = Callable[[str], Meaning | None]


def outcomes(mapper: Mapper, half: str) -> dict[str, str]:
    """For each label: right, missed (left alone), wrong or flipped; or for a far one, kept or forced."""
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t")[1:] for line in lines if line.startswith(half)]
    return {label: _outcome(mapper(label), expected) for label, expected in rows}


def _outcome(meaning: Meaning | None, expected: str) -> str:
    if expected == "-":
        return "forced" if meaning else "kept"
    if meaning is None:
        return "missed"
    if meaning.relation != expected.lstrip("^"):
        return "wrong"
    either_way = load_schema().relations[meaning.relation].symmetric
    return "right" if either_way or meaning.inverse == expected.startswith("^") else "flipped"


def nearest(label: str) -> Meaning | None:
    schema, key = load_schema(), label_key(label)
    known = [other for other in schema.meanings if other.isascii() == key.isascii()]
    scores = label_scores(key, known, ENGLISH_MODEL if key.isascii() else MULTILINGUAL_MODEL)
    return schema.lookup(known[scores.index(max(scores))])


def main() -> None:
    columns = ("right", "missed", "wrong", "flipped", "kept", "forced")
    mappers: dict[str, Mapper] = {
        "synonyms alone": load_schema().lookup,
        "always the nearest": nearest,
        "kgbuilder": Labels(load_schema()).find,
    }
    print(f"{'':30}" + "".join(f"{column:>9}" for column in columns))
    for half in ("dev", "held-out"):
        for name, mapper in mappers.items():
            counts = Counter(outcomes(mapper, half).values())
            print(f"{half:10}{name:20}" + "".join(f"{counts[column]:9}" for column in columns))


if __name__ == "__main__":
    main()
