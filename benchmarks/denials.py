"""How many denied, planned or merely nearby facts become facts, and how many true ones beside them.

python -m benchmarks.denials training/data/en-test-denials.jsonl [MORE...]
"""

import json
import sys
import tempfile
from pathlib import Path

from kgbuilder import Graph
from kgbuilder.evaluate.report import score_graph
from kgbuilder.read import document_from


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            graph = Graph(folder)
            graph.build([{"id": record["id"], "text": record["text"]} for record in records])
            with graph.snapshot() as snapshot:
                for key in ("not_facts", "facts"):
                    labelled = [document_from(record | {"facts": record.get(key, [])}) for record in records]
                    score = score_graph(snapshot, labelled, frozenset()).overall
                    print(f"{path.name}: {score.right} of {score.labelled} {key} are in the graph")


if __name__ == "__main__":
    main()
