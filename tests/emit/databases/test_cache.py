import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from kgbuilder.emit.databases import cache, drop_cache, embedded, tables
from kgbuilder.errors import KgbuilderError
from tests.emit.databases.graphs import Graph, add_doubtful, awkward_records, document, fact

NAMES = "MATCH (n) RETURN n.name AS name ORDER BY name"


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path, document("a", fact("Mira Talven", "worked for", "Orbix")))


def names(graph, **options):
    return [row["name"] for row in graph.query(NAMES, **options)]


def files(graph):
    return list(graph.directory.glob("cache/*.lbug"))


def as_a_new_process():
    embedded.LastUsed.cache = None


def test_an_empty_graph_gives_no_rows(tmp_path):
    assert Graph(tmp_path).query("MATCH (p:Person)-[r:WORKED_FOR]->(o) RETURN p, r.time") == []
    assert Graph(tmp_path).query("as-of", {"date": 1990}) == []


def test_the_file_is_written_once_for_each_change(graph):
    assert files(graph) == []
    assert names(graph) == ["Mira Talven", "Orbix"]
    (first,) = files(graph)
    written = first.stat().st_mtime_ns
    as_a_new_process()
    assert names(graph) == ["Mira Talven", "Orbix"]
    assert first.stat().st_mtime_ns == written
    graph.add(document("b", fact("Ivo Lenn", "worked for", "Orbix")))
    assert names(graph) == ["Ivo Lenn", "Mira Talven", "Orbix"]
    graph.add(document("c", fact("Ada Quill", "worked for", "Orbix")))
    assert len(names(graph)) == 4
    assert len(files(graph)) == 2
    assert not first.exists()


def test_small_and_large_graphs_are_written_alike(tmp_path, monkeypatch):
    inserted = Graph(tmp_path / "inserted", *awkward_records()).contents()
    monkeypatch.setattr(tables, "FEW_ROWS", 0)
    assert Graph(tmp_path / "copied", *awkward_records()).contents() == inserted


@pytest.mark.parametrize("left", [0, 100, 0.5])
def test_a_damaged_file_is_written_again(graph, left):
    names(graph)
    as_a_new_process()
    (file,) = files(graph)
    data = file.read_bytes()
    file.write_bytes(data[: left if isinstance(left, int) else int(len(data) * left)])
    assert names(graph) == ["Mira Talven", "Orbix"]


def test_a_folder_that_cannot_be_written_is_no_obstacle(graph):
    (graph.directory / "cache").write_text("in the way")
    assert names(graph) == ["Mira Talven", "Orbix"]


def test_least_confidence(graph):
    add_doubtful(graph, "b", "Ivo Lenn", "Orbix", 0.4)
    count = "MATCH ()-[r]->() RETURN count(r) AS edges"
    assert [graph.query(count, min_confidence=least)[0]["edges"] for least in (0, 0.5, 0.4)] == [2, 1, 2]


def test_a_removed_document_leaves_no_trace(graph):
    graph.add(document("b", fact("Zyxwold Quarn", "worked for", "Orbix")))
    names(graph)
    assert b"Zyxwold" in files(graph)[0].read_bytes()
    graph.remove("b")
    drop_cache(graph.directory)
    assert not [file for file in graph.directory.glob("cache/*") if file.read_bytes()]
    assert names(graph) == ["Mira Talven", "Orbix"]


def test_a_query_that_an_erasure_overtook_leaves_no_file_of_the_old_graph(graph, monkeypatch):
    def write_and_be_overtaken(projection, path):
        tables.write_database(projection, path)
        projection.snapshot.close()
        graph.remove("a")

    monkeypatch.setattr(cache, "write_database", write_and_be_overtaken)
    assert len(names(graph)) == 2
    assert files(graph) == []


def test_processes_and_threads_query_at_once_while_the_graph_grows(graph):
    reader = f"""
import sys
from kgbuilder.emit.databases import run_query
from kgbuilder.store import Store
for _ in range(5):
    with Store(sys.argv[1]).snapshot() as snapshot:
        assert len(run_query(snapshot, snapshot.directory, {NAMES!r})) == snapshot.counts().entities
"""
    readers = [subprocess.Popen([sys.executable, "-c", reader, graph.directory]) for _ in range(2)]
    with ThreadPoolExecutor(3) as threads:
        for number in range(4):
            graph.add(document(f"d{number}", fact("Mira Talven", "created", f"Opus {number}")))
            assert {len(found) for found in threads.map(names, [graph] * 3)} == {3 + number}
    assert [process.wait() for process in readers] == [0, 0]


def test_a_date_that_python_lacks_is_an_error_and_not_a_crash(graph):
    with pytest.raises(KgbuilderError, match="outside the years 1 to 9999"):
        graph.query("RETURN [date('0001-01-01') - 500]")


def test_ctrl_c_stops_a_long_query(graph):
    names(graph)
    endless = "".join(f"UNWIND range(1, 9999) AS {name} " for name in "ijk") + "RETURN max(i + j + k)"
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        graph.query(endless)
    assert names(graph) == ["Mira Talven", "Orbix"]


@pytest.mark.parametrize(
    ("cypher", "cause"),
    [
        ("RETURN " + "1 + " * 25_000 + "1", "over 100,000 characters"),
        ("RETURN " + "(" * 60 + "1" + ")" * 60, "nested over 50 deep"),
        ("RETURN [1]" + "[0]" * 60, "too deeply nested"),
        ("MATCH ()" + "--()" * 31 + " RETURN 1", "30 edges at most"),
    ],
    ids=["length", "depth", "subscripts", "edges"],
)
def test_a_query_past_a_limit_is_refused(graph, cypher, cause):
    with pytest.raises(KgbuilderError, match=cause):
        graph.query(cypher)
