import pytest

from tests.neo4j_server import borrowed


@pytest.fixture(scope="module")
def uri(graph, neo4j_server):
    """Of a Neo4j that holds the module's `graph`."""
    with borrowed(neo4j_server) as server:
        graph.sync(server)
        yield server.uri


@pytest.fixture(params=["embedded", "neo4j"])
def query(request, graph):
    neo4j = request.getfixturevalue("uri") if request.param == "neo4j" else None
    return lambda *arguments, **options: graph.query(*arguments, neo4j=neo4j, **options)
