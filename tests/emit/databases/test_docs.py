"""Runs the examples of docs/cypher.md and docs/neo4j.md."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from kgbuilder.emit.databases import library
from tests.emit.databases.graphs import Graph, document, fact
from tests.manual import blocks

DOCS = Path(__file__).parents[3] / "docs"


def examples(page, language):
    found = blocks(page, language)
    assert found
    return found


def run_commands(page, folder, uri=""):
    """The output of each."""
    lines = "".join(examples(page, "sh")).replace("bolt://localhost:7687", uri).splitlines()
    commands = ([Path(sys.executable).with_name("kgbuilder"), *shlex.split(line)[1:]] for line in lines)
    return [subprocess.check_output(command, cwd=folder, text=True) for command in commands]


@pytest.fixture
def graph(tmp_path):
    record = document(
        "orbix",
        fact("Mira Talven", "birth date", "1954"),
        fact("Mira Talven", "worked for", "Orbix", since="1991", until="March 1995"),
        fact("Ivo Lenn", "worked for", "Orbix", since="1993"),
        entities=[{"name": "Mira Talven", "type": "Person", "aliases": ["Talven"]}],
    )
    return Graph(tmp_path / "kg", record)


def test_the_commands_of_the_cypher_page(graph, tmp_path):
    assert all(re.search("Mira Talven|1954", output) for output in run_commands("cypher.md", tmp_path))


def test_the_neo4j_page_and_the_cypher_of_both(graph, neo4j, tmp_path):
    assert "Mira Talven" in run_commands("neo4j.md", tmp_path, neo4j.uri)[1]
    assert (tmp_path / "graph.cypher").is_file()
    assert (tmp_path / "graph-csv/import.args").is_file()
    for cypher in examples("neo4j.md", "cypher"):
        assert "Mira Talven" in str(graph.query(cypher, neo4j=neo4j.uri))
    for cypher in examples("cypher.md", "cypher"):
        assert "Mira Talven" in str(graph.query(cypher))
        assert graph.query(cypher) == graph.query(cypher, neo4j=neo4j.uri)


def test_the_page_lists_each_query_with_its_parameters():
    page = (DOCS / "cypher.md").read_text(encoding="utf-8")
    for query in library().values():
        names = "".join(f" `{parameter.name}`," for parameter in query.parameters).rstrip(",")
        assert f"| `{query.name}` |{names} |" in page
