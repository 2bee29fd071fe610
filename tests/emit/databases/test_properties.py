"""The edge of a much-cited fact is made from a part of its evidence."""

import random

from kgbuilder.emit.databases.properties import Projection
from kgbuilder.records import Document, Extraction, Referent, Statement
from kgbuilder.store import rows
from tests.emit.databases.graphs import Graph


def test_that_part_gives_the_same_edge_as_the_whole(tmp_path, monkeypatch):
    rng = random.Random(0)
    labels = ["father", "mother", "HAS_PARENT"]

    def extracted(number):
        people = [Referent(name, "Person") for name in ("Mira Talven", "Jon Arvel", "Ada Quill", "Bo Renn")]
        statements = [
            Statement(
                0, rng.choices(labels, [1, 1, 30])[0], rng.randint(1, 3), confidence=rng.randint(5, 9) / 10
            )
            for _ in range(4)
        ]
        date = rng.choice([None, str(rng.randint(1900, 1990)), f"{rng.randint(1900, 1990)}-06"])
        return Document(f"d{number}", f"Text {number}", date), Extraction(tuple(people), tuple(statements))

    store = Graph(tmp_path).store
    with store.writer() as writer:
        assert not writer.add(map(extracted, range(60)), "test")
    with store.snapshot() as snapshot:
        assert all(len(fact.evidence) <= 8 < support for fact, support in snapshot.abridged_facts(3))
        abridged = list(Projection(snapshot).edges(10))
        monkeypatch.setattr(rows, "_FEW", 1000)
        assert abridged == list(Projection(snapshot).edges(10)) != []
