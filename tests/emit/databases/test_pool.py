import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kgbuilder.emit.databases import QueryPool
from kgbuilder.emit.databases import pool as module
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.store import BusyError
from tests.emit.databases.graphs import Graph, document, fact

COUNT = "MATCH (n) RETURN count(n) AS n"
ENDLESS = "".join(f"UNWIND range(1, 9999) AS {name} " for name in "ijk") + "RETURN max(i + j + k)"
# One call of a function, within which the database does not look at the clock.
ONE_LONG_CALL = "RETURN levenshtein(repeat('ab', 300000), repeat('ba', 300000))"


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path, document("a", fact("Mira Talven", "worked for", "Orbix", since="1991")))


@pytest.fixture
def pool(graph):
    with QueryPool(graph.directory, size=1) as pool:
        yield pool


def test_a_pool_answers_from_the_graph_as_it_is_now(graph, pool):
    assert pool.query("timeline", {"name": "Orbix"}) == graph.query("timeline", {"name": "Orbix"})
    graph.add(document("b", fact("Ivo Lenn", "worked for", "Orbix")))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(pool.query, [COUNT] * 8)) == [[{"n": 3}]] * 8
    rows = pool.query("MATCH (n) RETURN n.name AS name ORDER BY name", max_rows=1, truncate=True)
    assert (rows, rows.columns, rows.truncated) == ([{"name": "Ivo Lenn"}], ("name",), True)
    with pytest.raises(UsageError, match="add --param date"):
        pool.query("as-of")
    with pytest.raises(KgbuilderError, match="read-only"):
        pool.query("MATCH (n) DELETE n")


def test_a_pool_outlives_queries_that_overstep_its_limits(pool, monkeypatch):
    monkeypatch.setattr(module, "GRACE_SECONDS", 0.1)
    with pytest.raises(KgbuilderError, match=r"time limit of 0\.1 s"):
        pool.query(ONE_LONG_CALL, timeout=0.1)
    with pytest.raises(KgbuilderError, match="over 64 MB"):
        pool.query("RETURN repeat('0123456789', 7000000)")
    monkeypatch.setattr(module, "MEMORY_SHARE", 2**26 / psutil.virtual_memory().total)
    with pytest.raises(KgbuilderError, match="over 64 MB of memory"):
        pool.query("RETURN size(range(1, 100000000))")
    assert pool.query(COUNT) == [{"n": 2}]


def test_a_process_that_dies_is_replaced_and_closing_ends_a_query(pool):
    others = set(multiprocessing.active_children())
    with ThreadPoolExecutor(1) as thread:
        for end in (lambda: (set(multiprocessing.active_children()) - others).pop().kill(), pool.close):
            assert pool.query(COUNT) == [{"n": 2}]
            running = thread.submit(pool.query, ENDLESS)
            with pytest.raises(BusyError):
                while True:
                    pool.query(COUNT, timeout=0.2)
            end()
            with pytest.raises(KgbuilderError, match="ended the process"):
                running.result()
    with pytest.raises(KgbuilderError, match="stopping"):
        pool.query(COUNT)


def test_a_query_ends_with_a_server_that_is_killed(graph):
    program = f"""
from kgbuilder.emit.databases import QueryPool
pool = QueryPool({str(graph.directory)!r})
pool.refresh()
print(flush=True)
pool.query({ENDLESS!r})
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        assert psutil.Process(server.pid).children()
        server.kill()
        assert server.stdout.read() == b""  # it ends when every process that shares it has
