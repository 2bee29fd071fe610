"""The script and the CSV files, loaded into a real Neo4j by its own tools."""

import os
import subprocess

import pytest

from kgbuilder.emit.databases import SyncReport
from kgbuilder.emit.databases.bulk_csv import write_neo4j_csv
from kgbuilder.emit.databases.script import write_cypher_script
from tests.emit.databases.graphs import Graph, add_doubtful, awkward_records, document, fact
from tests.neo4j_server import java, running_server


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    graph = Graph(tmp_path_factory.mktemp("graph"), *awkward_records())
    graph.add(document("no text", fact("Mira Talven", "worked for", "Orbix", since="1991")))
    add_doubtful(graph, "guess", "Ivo\tLenn", "Lumen", 0.00001)
    return graph


def export(graph, write, path, **options):
    with graph.store.snapshot() as snapshot:
        write(snapshot, path, **options)
    return path


def run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stdout + done.stderr


def cypher_shell(server, script):
    command = [*java("org.neo4j.shell.Main"), "--address", server.uri, "--file", script]
    run(command, env={**os.environ, **server.environment, "NEO4J_URI": server.uri, "LC_ALL": "C.UTF-8"})


def assert_loaded(graph, server):
    assert graph.contents(neo4j=server.uri) == graph.contents()
    assert graph.sync(server) == SyncReport()  # a sync takes over, and finds nothing to mend


def test_cypher_shell_loads_the_script_even_twice(graph, neo4j, neo4j_tools, tmp_path):
    script = export(graph, write_cypher_script, tmp_path / "graph.cypher")
    script.write_bytes(script.read_bytes() * 2)
    cypher_shell(neo4j, script)
    assert_loaded(graph, neo4j)


def test_neo4j_admin_imports_the_csv_files(graph, neo4j_tools, tmp_path, monkeypatch):
    folder = export(graph, write_neo4j_csv, tmp_path / "csv")
    home = tmp_path / "neo4j"
    (home / "conf").mkdir(parents=True)
    (home / "conf/neo4j.conf").write_text("db.tx_log.preallocate=false\n")
    (advice,) = (
        line.split() for line in (folder / "README.txt").read_text().splitlines() if "neo4j-admin" in line
    )
    environment = {**os.environ, "NEO4J_HOME": str(home), "NEO4J_CONF": str(home / "conf")}
    run([*java("org.neo4j.cli.AdminTool"), *advice[1:]], cwd=folder, env=environment)
    with running_server(home) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        cypher_shell(server, folder / "finish.cypher")
        assert_loaded(graph, server)


@pytest.mark.parametrize("write", [write_cypher_script, write_neo4j_csv])
def test_sentences_and_doubtful_facts_can_be_left_out(graph, write, tmp_path):
    def text(**options):
        path = export(graph, write, tmp_path / "out", **options)
        return (path / "edges.csv" if path.is_dir() else path).read_text(encoding="utf-8")

    assert "joined Orbix" in text()
    assert "guess" in text()
    assert "joined Orbix" not in text(quotes=False)
    assert "example.org/a" in text(quotes=False)
    assert "guess" not in text(min_confidence=0.5)
