"""How well `kgbuilder label` agrees with a temporal set that was made from the same DocRED documents.

python -m benchmarks.temporal_labels DOCRED TEMPORAL [--judge MODEL --judge MODEL] [--documents N]
"""

import json
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from kgbuilder.evaluate.matching import Score
from kgbuilder.label import label


def quadruples(path: Path, titles: set[str]) -> set[tuple[object, ...]]:
    records = (record for record in json.loads(path.read_bytes()) if record["title"] in titles)
    return {(r["title"], q["h"], q["r"], q["t"], q["time"]) for r in records for q in r["labels"]}


def main(
    docred: Path,
    temporal: Path,
    judge: Annotated[list[str] | None, typer.Option()] = None,
    documents: int | None = None,
) -> None:
    records = json.loads(docred.read_bytes())
    records = Random(0).sample(records, documents or len(records))
    titles = {record["title"] for record in records}
    with TemporaryDirectory() as folder:
        data, plain, judged = (Path(folder, f"{name}.json") for name in ("docred", "plain", "judged"))
        data.write_text(json.dumps(records), encoding="utf-8")
        label(data, plain)
        started = time.process_time()
        report = label(data, judged, judges=judge or ())
        seconds = time.process_time() - started
        by_patterns, found, expected = (quadruples(path, titles) for path in (plain, judged, temporal))
    print(f"{len(records)} documents, {report.remaining} remaining facts, {seconds:.0f} CPU seconds")
    print(*(f"dropped {count}: {reason}" for reason, count in report.dropped.most_common()), sep="\n")
    for name, ours, theirs in (
        ("patterns alone", by_patterns, expected),
        ("the judges' part", found - by_patterns, expected - by_patterns),
        ("both", found, expected),
    ):
        score = Score(len(ours & theirs), len(ours), len(theirs))
        figures = f"precision {score.precision:.1f}, recall {score.recall:.1f}, F1 {score.f1:.1f}"
        print(f"{name}: {score.right} of {len(ours)} agree, of {len(theirs)}; {figures}")


if __name__ == "__main__":
    typer.run(main)
