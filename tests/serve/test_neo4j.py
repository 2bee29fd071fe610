from contextlib import closing
from socket import socket

from kgbuilder import Graph
from tests.serve.server import finished, get, id_of, refused, rows, served
from tests.small_world import fact, small_world
from tests.toy import wait_until

EDGES = "MATCH (s:Entity)-[r]->(o:Entity) RETURN s.name, type(r), o.name, r.time ORDER BY r.id"


def test_neo4j_follows_jobs_corrections_removals_and_the_command_line(neo4j, tmp_path):
    def edges():
        wait_until(lambda: get(client, "health")["neo4j"]["state"] == "in step")
        found = neo4j.run(EDGES)
        assert found == rows(client, EDGES) == rows(client, EDGES, database="neo4j")
        return {(row["s.name"], row["o.name"]) for row in found}

    with served(small_world(tmp_path / "kg").directory, neo4j=neo4j.uri, query_rows=50) as client:
        assert ("Gaius Verro", "Verran League") in edges()
        finished(client, client.post("/api/documents", json=[{"text": "Kai Moor joined Orbix in 1951."}]))
        assert ("Kai Moor", "Orbix") in edges()
        body = {"entity": id_of(client, "Kai Moor"), "new_name": "Kai Moorland"}
        client.post("/api/corrections/amend", json=body).raise_for_status()
        client.delete("/api/documents?id=rome").raise_for_status()
        Graph(tmp_path / "kg").build({"facts": [fact("Lea Dunn", "founded", "Arno")]})
        now = edges()
        assert {("Kai Moorland", "Orbix"), ("Lea Dunn", "Arno")} <= now
        assert ("Gaius Verro", "Verran League") not in now

        for cypher in ["MATCH (n) DETACH DELETE n", f"LOAD CSV FROM '{tmp_path.as_uri()}' AS x RETURN x"]:
            answer = client.post("/api/query", json={"cypher": cypher, "database": "neo4j"})
            assert "read-only" in refused(answer, 400)
        assert len(rows(client, "UNWIND range(1, 1000) AS n RETURN n", database="neo4j")) == 50
        assert edges() == now


def test_it_serves_on_while_neo4j_is_down(tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "unused")
    with closing(socket()) as unheard:
        unheard.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{unheard.getsockname()[1]}"
        with served(small_world(tmp_path / "kg").directory, neo4j=uri) as client:
            wait_until(lambda: get(client, "health")["neo4j"]["state"] == "failed")
            assert uri in get(client, "health")["neo4j"]["error"]
            assert id_of(client, "Orbix")
