"""Entity alignment: B-cubed scores on linked entities, and speed beside neo4j-graphrag's fuzzy resolver.

    python -m benchmarks.alignment --gold dwie.jsonl --names 20000

The gold file holds import records whose entities have a `link`; those with equal links are the same, and
those without are not scored. The links are never shown to the aligner.
"""

import argparse
import json
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, count
from pathlib import Path
from typing import Any

from benchmarks.corpus import record
from kgbuilder.read import document_from
from kgbuilder.store import Store

Record = dict[str, Any]


def b_cubed(pairs: Sequence[tuple[Hashable, Hashable]]) -> tuple[float, float, float]:
    """Precision, recall and F1 in percent, from each item's found and true cluster."""
    both, found, true = Counter(pairs), Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    precision = 100 * sum(both[pair] / found[pair[0]] for pair in pairs) / len(pairs)
    recall = 100 * sum(both[pair] / true[pair[1]] for pair in pairs) / len(pairs)
    return precision, recall, 2 * precision * recall / (precision + recall)


def build(records: Iterable[Record], folder: str) -> Store:
    store = Store(folder, create=True)
    with store.writer() as writer:
        writer.add([(document_from(item), None) for item in records], None)
    return store


def aligned(records: Sequence[Record]) -> list[tuple[Record, str]]:
    """Each linked entity of the records, with the id of the node that it became."""
    nodes: dict[tuple[str, str], list[tuple[bool, str, str]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, build(records, folder).snapshot() as snapshot:
        for node, mentions in snapshot.entities_with_mentions():
            for mention in mentions:
                nodes[mention.document, mention.text].append((node.name != mention.text, node.type, node.id))

    def node_of(document: str, entity: Record) -> str:
        candidates = nodes[document, entity["name"].strip()]
        return min(candidates, key=lambda node: (node[1] != entity["type"], node))[2]

    return [(e, node_of(item["id"], e)) for item in records for e in item["entities"] if e["link"]]


def score(gold: Path) -> None:
    records = [json.loads(line) for line in gold.read_text(encoding="utf-8").splitlines()]
    print("documents                     method       precision  recall    F1")
    parts = {"odd lines (development)": records[::2], "even lines": records[1::2], "all": records}
    for part, chosen in parts.items():
        items = aligned(chosen)
        methods: dict[str, list[tuple[Hashable, Hashable]]] = {
            "kgbuilder": [(node, entity["link"]) for entity, node in items],
            "exact names": [((entity["type"], entity["name"]), entity["link"]) for entity, _ in items],
        }
        for method, pairs in methods.items():
            print(f"{part:29} {method:12} " + "{:9.2f}  {:6.2f}  {:5.2f}".format(*b_cubed(pairs)))


def distinct_names(total: int) -> list[Record]:
    entities: dict[str, Record] = {}
    for number in count():
        entities |= {entity["name"]: entity for entity in record(number)["entities"]}
        if len(entities) >= total:
            break
    return list(entities.values())[:total]


def race(total: int) -> None:
    """kgbuilder's time is a whole build on disk. The peer's is its scoring alone: all pairs of one label."""
    from neo4j_graphrag.components.resolver import FuzzyMatchResolver

    entities = distinct_names(total)
    records = [{"id": f"d{i}", "entities": entities[i : i + 10], "facts": []} for i in range(0, total, 10)]
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        build(records, folder)
        ours = time.perf_counter() - started
    similarity = FuzzyMatchResolver.__new__(FuzzyMatchResolver).compute_similarity  # needs no database
    started = time.perf_counter()
    for label in {entity["type"] for entity in entities}:
        names = [entity["name"] for entity in entities if entity["type"] == label]
        _ = [pair for pair in combinations(names, 2) if similarity(*pair) >= 0.8]
    peer = time.perf_counter() - started
    print(
        f"{total} names: kgbuilder {ours:.2f} s, FuzzyMatchResolver scoring {peer:.1f} s, {peer / ours:.0f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Score and time entity alignment.")
    parser.add_argument("--gold", type=Path, help="JSON Lines records whose entities have a `link`")
    parser.add_argument("--names", type=int, default=20_000, help="0 leaves out the timing")
    arguments = parser.parse_args()
    if arguments.gold:
        score(arguments.gold)
    if arguments.names:
        race(arguments.names)


if __name__ == "__main__":
    main()
