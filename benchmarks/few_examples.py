"""What 50, 100 and 150 labelled sentences teach the Chinese adapter of four relations that it lacks.

`python -m benchmarks.few_examples DUIE OLD WORK`: DUIE is DuIE 1.0's JSON Lines, and OLD a labelled file in
the default schema, which shows how much is forgotten. The adapters are kept in WORK.
"""

import gzip
import json
import sys
import time
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Any

import typer

from kgbuilder.evaluation import evaluate
from kgbuilder.label.sampling import drawing_order
from kgbuilder.train import train

SCHEMA = """
[types.Taxon]

[relations.SERIALISED_ON]
subject = "Work"
object = "Organization"
synonyms = ["连载网站"]

[relations.ON_ALBUM]
subject = "Work"
object = "Work"
synonyms = ["所属专辑"]

[relations.IN_ORDER]
subject = "Taxon"
object = "Taxon"
synonyms = ["目"]

[relations.HEIGHT]
subject = "Person"
value = "text"
synonyms = ["身高"]
"""
PREDICATES = ("连载网站", "所属专辑", "目", "身高")
TEST_SENTENCES = 300
EMPTY_SHARE = 0.2  # sentences that state none of the four


def records_of(duie: Path) -> list[dict[str, Any]]:
    content = gzip.decompress(duie.read_bytes()) if duie.suffix == ".gz" else duie.read_bytes()
    records = {}
    for number, line in enumerate(content.splitlines()):
        row = json.loads(line)
        facts = [
            [f["subject"], f["predicate"], f["object"]]
            for f in row["spo_list"]
            if f["predicate"] in PREDICATES
        ]
        records[row["text"]] = {"id": f"duie-{number}", "text": row["text"], "facts": facts}
    chosen = [record for record in records.values() if record["facts"]]
    empty = [record for record in records.values() if not record["facts"]]
    chosen += Random(0).sample(empty, round(len(chosen) * EMPTY_SHARE / (1 - EMPTY_SHARE)))
    strata = [record["facts"][0][1] if record["facts"] else None for record in chosen]
    return [chosen[number] for number in drawing_order(strata, seed=0)]


def written(path: Path, records: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def main(duie: Path, old: Path, work: Path, size: Annotated[list[int] | None, typer.Option()] = None) -> None:
    records = records_of(duie)
    work.mkdir(exist_ok=True)
    test = written(work / "test.jsonl", records[-TEST_SENTENCES:])
    (schema := work / "schema.toml").write_text(SCHEMA, encoding="utf-8")
    print("examples  CPU seconds  new: precision  recall    F1  old: F1")
    for count in size or (0, 50, 100, 150):
        adapter = work / f"adapter-{count}"
        started = time.process_time()
        if count:
            data = written(work / f"train-{count}.jsonl", records[:count])
            train(data, adapter, schema=schema, overwrite=True, progress=partial(print, file=sys.stderr))
        seconds = time.process_time() - started
        options = {"extractor": str(adapter) if count else "zh", "schema": schema, "profiles": False}
        new, kept = (evaluate(file, workers=0, **options).to_json() for file in (test, old))
        figures = f"{new['precision']:14.1f}  {new['recall']:6.1f}  {new['f1']:4.1f}  {kept['f1']:7.1f}"
        print(f"{count:8}  {seconds:11.0f}  {figures}", flush=True)


if __name__ == "__main__":
    typer.run(main)
