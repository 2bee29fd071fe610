"""Every address and path here is the test's own."""

import socket
from contextlib import closing

import pytest

from kgbuilder.cli import main
from tests.serve.server import client_of, get, id_of, refused, rows, running

TOKEN = "only-for-this-test"


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "localhost.rebound.example"},
        {"host": "rebound.example@localhost"},
        {"host": ""},
        {"origin": "https://site.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
        {"sec-fetch-site": "same-site", "sec-fetch-dest": "iframe"},
    ],
)
def test_other_origins_and_foreign_hosts_are_refused(api, headers):
    for method, path in [("GET", "/"), ("GET", "/api/export"), ("OPTIONS", "/api/query")]:
        answer = api.request(method, path, headers=headers)
        assert refused(answer, 403) and "access-control-allow-origin" not in answer.headers
    assert refused(api.post("/api/documents", files={"files": ("a.txt", b"Text")}, headers=headers), 403)
    assert get(api, "jobs")["total"] == 0


def test_its_own_pages_pass_and_another_site_may_only_link_to_them(api):
    own = f"localhost:{api.base_url.port}"
    api.get("/api/status", headers={"host": own, "origin": f"http://{own}"}).raise_for_status()
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    page = api.get("/", headers=link).raise_for_status()
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]
    assert refused(api.get("/api/export", headers=link), 403)


def test_a_token_guards_all_that_shows_the_graph(tmp_path):
    with (
        running(tmp_path / "kg", token=TOKEN, allowed_hosts=("kg.example",)) as url,
        client_of(url) as client,
    ):
        paths = client.get("/openapi.json").json()["paths"]
        for path, methods in paths.items():
            for method in methods if path != "/api/health" else ():
                for given in ({}, {"authorization": "Bearer wrong"}, {"authorization": f"Basic {TOKEN}"}):
                    answer = client.request(method, path, headers={"accept": "text/turtle", **given})
                    assert "needs its token" in refused(answer, 401)
        assert get(client, "health")["token_required"]
        assert client.get("/entity/any").headers["location"] == "/#/entity/any"
        assert client.get("/docs/%2e%2e/api/status").status_code == 404
        client.headers["authorization"] = f"Bearer {TOKEN}"
        client.get("/api/status", headers={"host": "KG.example:443"}).raise_for_status()
        assert refused(client.get("/api/status", headers={"host": "other.example"}), 403)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", "::"], "needs a token"),
        (["--allow-host", "kg.example"], "needs a token"),
        (["--base-iri", "no iri"], "must be absolute"),
    ],
)
def test_it_does_not_start_unsafely(tmp_path, capsys, monkeypatch, arguments, cause):
    monkeypatch.setenv("KGBUILDER_TOKEN", "")
    assert main(["serve", "--graph", str(tmp_path / "kg"), *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "kg").exists()


def test_a_taken_port_and_a_served_graph_are_explained(api, world, capsys):
    for port, cause in [(api.base_url.port, "cannot listen on"), (0, "another server is running")]:
        assert main(["serve", "--graph", str(world.directory), "--port", str(port)]) == 1
        assert cause in capsys.readouterr().err


def test_queries_neither_write_nor_reach_files_or_servers(api, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("word\nhidden\n")
    count = rows(api, "MATCH (n) RETURN count(n)")
    with closing(socket.create_server(("127.0.0.1", 0))) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        for cypher in [
            "CREATE (:Person {id: 'x'})",
            "MATCH (n) DETACH DELETE n",
            "RETURN 1; MATCH (n) SET n.name = 'x'",
            f"LOAD FROM '{secret}' RETURN *",
            f"WITH 1 AS a LOAD /**/ FROM '{secret}' RETURN *",
            f"CALL read_csv_serial('{secret}') RETURN *",
            f"COPY (MATCH (n) RETURN n.name) TO '{tmp_path}/out.csv'",
            f"EXPORT DATABASE '{tmp_path}/out'",
            f"ATTACH '{secret}' AS other (dbtype lbug)",
            f"LOAD EXTENSION '{secret}'",
            f"INSTALL json FROM '{url}'",
            f"LOAD CSV FROM '{url}' AS line RETURN line",
        ]:
            assert "hidden" not in refused(api.post("/api/query", json={"cypher": cypher}), 400)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert list(tmp_path.iterdir()) == [secret]
    assert rows(api, "MATCH (n) RETURN count(n)") == count


def test_queries_stop_at_the_limits_on_rows_and_time(api):
    answer = api.post("/api/query", json={"cypher": "UNWIND range(1, 1000) AS n RETURN n"}).json()
    assert (len(answer["rows"]), answer["truncated"]) == (50, True)
    nodes = ", ".join(f"({name})" for name in "abcdefgh")
    endless = f"MATCH {nodes} WHERE a.id + b.id + c.id + d.id < e.id + f.id + g.id + h.id"
    assert "time limit" in refused(api.post("/api/query", json={"cypher": f"{endless} RETURN count(*)"}), 400)
    assert rows(api, "RETURN 1 AS one") == [{"one": 1}]


def test_no_route_takes_a_path(api, world):
    file = world.directory / "graph.sqlite"
    for path in [
        "/explorer/..%2fapp.py",
        "/docs/page/%2e%2e/app.py",
        "/api/jobs/..%2fdistinct",
        f"/explorer/{file}",
    ]:
        assert api.get(path).status_code == 404
    assert "no JSON object" in refused(api.post("/api/documents", json=[str(file)]), 400)
    assert "no file" in refused(api.post("/api/documents", files={"files": (None, str(file))}), 400)
    assert refused(api.get("/api/document", params={"id": str(file)}), 404)


def test_a_request_over_the_limit_is_refused_and_leaves_nothing(api, world):
    large, json = b" " * (1 << 20), {"content-type": "application/json"}
    for answer in [
        api.post("/api/documents", files={"files": ("a.txt", large)}),
        api.post("/api/documents", content=iter([b"[", large, b"{}]"]), headers=json),
        api.post("/api/query", content=iter([large, b"{}"]), headers=json),
    ]:
        assert "limit of 1 MiB" in refused(answer, 413)
    assert not list(world.directory.glob("jobs/*.json"))


def test_names_stay_text_on_an_entitys_page(api):
    name = '<script>alert(1)</script> & "Co" {type}'
    body = {"entity": id_of(api, "Vane Prize"), "new_name": name}
    made = api.post("/api/corrections/amend", json=body).raise_for_status().json()
    pages = [api.get(f"/entity/{entity}").text for entity in (made["entity"], id_of(api, "Mira Talven"))]
    api.delete(f"/api/corrections/{made['id']}").raise_for_status()
    for page in pages:
        assert "&lt;script&gt;alert(1)&lt;/script&gt; &amp; &quot;Co&quot; {type}" in page
        assert "<script" not in page
