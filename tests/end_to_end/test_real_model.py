"""The main job with nothing replaced: the bundled model, Ray, both databases and RDF."""

import subprocess
import sys

import pytest
import rdflib

from kgbuilder import Graph
from tests.conftest import ROOT
from tests.end_to_end.corpora import exported

DATED = """
    MATCH (p:Person)-[r]->(o) WHERE r.year_from IS NOT NULL
    RETURN p.name AS person, type(r) AS relation, o.name AS other, r.time AS time, r.date_from AS since
    ORDER BY r.year_from, r.id
"""


def build(graph, workers):
    arguments = ["build", "ingest/sample", "--graph", graph, "--workers", str(workers), "--device", "cpu"]
    ran = subprocess.run(
        [sys.executable, "-m", "kgbuilder", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return graph


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return build(tmp_path_factory.mktemp("sample") / "kg", workers=2)


@pytest.mark.parametrize("workers", [0, 1])
def test_the_number_of_workers_changes_no_byte(sample, tmp_path, workers):
    assert Graph(sample).status().counts.facts > 50
    assert exported(build(tmp_path / "kg", workers)) == exported(sample)


def test_both_databases_give_the_same_rows(sample, cli, neo4j):
    assert cli("sync", "--graph", sample, "--neo4j", neo4j.uri).status == 0
    for query in ([DATED], ["as-of", "--param", "date=1910"], ["timeline", "--param", "name=Marie Curie"]):
        asking = ("query", *query, "--graph", sample, "--format", "json")
        embedded = cli(*asking).json
        assert len(embedded) > 3
        assert cli(*asking, "--neo4j", neo4j.uri).json == embedded


def test_rdflib_parses_the_turtle(sample, cli):
    assert cli("export", "sample.ttl", "--graph", sample).status == 0
    labels = rdflib.Graph().parse("sample.ttl").objects(predicate=rdflib.RDFS.label)
    assert "Marie Curie" in set(map(str, labels))
