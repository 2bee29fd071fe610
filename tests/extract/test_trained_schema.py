"""Which schema a build uses when its extractor was trained with one."""

from dataclasses import dataclass

import pytest

from kgbuilder import Graph, UsageError
from tests.toy import Toy

SHIPS = '[types.Ship]\n[relations.COMMANDED]\nobject = "Ship"\n'
ONLY_SHIPS = f'extends = "nothing"\nrefine_labels = false\n{SHIPS}'
TEXT = {"text": "Mira Talven joined Orbix in 1991."}
IMPORTED = {"facts": [["Jon Arvel", "founded", "Halcor"]]}


@dataclass(frozen=True)
class Tuned(Toy):
    def folders(self):
        return [self.folder]


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path / "kg")


@pytest.fixture
def tuned(tmp_path):
    def tuned(schema):
        (tmp_path / "schema.toml").write_text(schema)
        return Tuned(tmp_path)

    return tuned


@pytest.fixture
def boats(tmp_path):
    (path := tmp_path / "boats.toml").write_text("[types.Boat]")
    return path


def types_of(graph):
    with graph.snapshot() as snapshot:
        return set(snapshot.schema.types) & {"Person", "Ship", "Boat"}


def test_a_new_graph_takes_it(graph, tuned):
    graph.build(TEXT, extractor=tuned(ONLY_SHIPS))
    assert types_of(graph) == {"Ship"}


def test_a_graph_with_the_default_takes_it_only_if_it_loses_nothing(graph, tuned):
    graph.build(IMPORTED)
    with pytest.raises(UsageError, match=r"defines COMMANDED.*--schema .*schema\.toml"):
        graph.build(TEXT, extractor=tuned(ONLY_SHIPS))
    assert (types_of(graph), graph.status().counts.documents) == ({"Person"}, 1)
    graph.build(TEXT, extractor=tuned(SHIPS))
    assert types_of(graph) == {"Person", "Ship"}


def test_a_schema_that_the_user_chose_is_never_replaced(graph, tuned, boats):
    with pytest.raises(UsageError, match="defines COMMANDED"):
        graph.build(TEXT, extractor=tuned(SHIPS), schema=boats)
    assert not graph.directory.exists()
    graph.build(IMPORTED, schema=boats)
    with pytest.raises(UsageError, match="defines COMMANDED"):
        graph.build(TEXT, extractor=tuned(SHIPS))
    boats.write_text(f"[types.Boat]\n{SHIPS}")
    graph.build(schema=boats)
    graph.build(TEXT, extractor=tuned(SHIPS))
    assert types_of(graph) == {"Person", "Ship", "Boat"}
