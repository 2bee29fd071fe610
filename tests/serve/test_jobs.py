import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kgbuilder import Graph
from kgbuilder.run import Placement
from kgbuilder.store import Store
from kgbuilder.store.turns import is_awaited
from tests.serve.server import files_holding, finished, get, id_of, refused, rows, served
from tests.small_world import fact
from tests.store.test_format_1 import FIXTURE, lines, unpack
from tests.toy import Toy, text_number, wait_until


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return Toy(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return Graph(tmp_path_factory.mktemp("jobs") / "kg")


@pytest.fixture(scope="module")
def client(graph, toy):
    with served(graph.directory, extractor=toy, placement=Placement(workers=0)) as client:
        yield client


@pytest.fixture(autouse=True)
def _troubled(toy):
    for name in ("mended", "hangs"):
        (toy.folder / name).unlink(missing_ok=True)


def post(client, *records):
    return client.post("/api/documents", json=records)


def upload(client, **files):
    return client.post("/api/documents", files=[("files", each) for each in files.items()])


def counts(job):
    names = ("extracted", "imported", "reused", "unchanged", "replaced", "removed", "failure_count")
    return {name: job[name] for name in names if job[name]}


def test_records_are_queryable_once_their_job_is_done(client, toy):
    wait_until(lambda: get(client, "health")["extractor"] == "ready")
    answer = post(
        client,
        {"id": "senn", "text": "Ivo Senn joined Orbix in 1999."},
        {"facts": [fact("Ada Rhee", "worked for", "Orbix")]},
        {"id": "bad", "text": "RAISE"},
        {"txet": "misspelt"},
    )
    assert answer.headers["location"] == f"/api/jobs/{answer.json()['id']}"
    job = finished(client, answer)
    assert (job["state"], counts(job)) == ("done", {"extracted": 1, "imported": 1, "failure_count": 2})
    assert {each["id"] for each in job["failures"]} == {"bad", "record, line 4"}
    finished(client, post(client, {"text": "Eva Lorn joined Orbix in 2001."}))
    staff = rows(client, "MATCH (p)-[:WORKED_FOR]->({name: 'Orbix'}) RETURN p.name ORDER BY p.name")
    assert [row["p.name"] for row in staff] == ["Ada Rhee", "Eva Lorn", "Ivo Senn"]
    assert len(toy.logged("loads")) == 1


def test_a_files_id_is_its_name_and_never_a_path(client, graph):
    files = {
        "../../outside.txt": "Jon Arvel joined Helix in 1950.".encode("utf-16"),
        "C:\\notes\\传.html": b"<html><body><p>Kai Moor joined Helix in 1951.</p></body></html>",
        "rows.csv.gz": gzip.compress(b"id;text\nrow;Lea Dunn joined Helix in 1952.\n"),
        "broken.pdf": b"%PDF-1.7 and no more",
        "picture.png": b"\x89PNG",
    }
    job = finished(client, upload(client, **files))
    assert counts(job) == {"extracted": 3, "failure_count": 2}
    quoted = get(client, f"entities/{id_of(client, 'Helix')}/mentions")["items"]
    assert [each["document"] for each in quoted] == ["outside.txt", "row", "传.html"]
    assert [path.name for path in graph.directory.parent.iterdir()] == ["kg"]
    assert not (graph.directory / "jobs" / job["id"]).exists()


def test_a_job_says_when_it_replaced_a_document(client):
    first, second = (f"Noa Berg joined Velmar in {year}.".encode() for year in (1960, 1961))
    jobs = [finished(client, upload(client, **{"berg.txt": text})) for text in (first, first, second)]
    assert list(map(counts, jobs)) == [{"extracted": 1}, {"unchanged": 1}, {"extracted": 1, "replaced": 1}]
    assert get(client, "jobs", limit=3)["items"] == jobs[::-1]


@pytest.mark.parametrize(
    ("body", "kind", "status", "cause"),
    [
        (b'{"text": "one"}', "application/json", 400, "a JSON array"),
        (b'[{"text": "\xff"}]', "application/json", 400, "in UTF-8"),
        (b"[" * 100_000, "application/json", 400, "a JSON array"),
        (b"[]", "application/json", 400, "no record"),
        (b'[{"text": "one"}]', "text/plain", 415, "application/json"),
        (b"no form", "multipart/form-data; boundary=x", 400, ""),
    ],
    ids=range(6),
)
def test_a_bad_body_makes_no_job(client, body, kind, status, cause):
    before = get(client, "jobs")["total"]
    assert cause in refused(
        client.post("/api/documents", content=body, headers={"content-type": kind}), status
    )
    assert get(client, "jobs")["total"] == before


def test_a_failed_job_keeps_its_input_but_not_a_removed_document(client, graph, toy):
    private = {"id": "private", "text": "Zed Quorra joined Vexlin in 1970."}
    finished(client, post(client, private))
    job = finished(
        client, post(client, private, {"id": "later", "text": "STOP. Uma Holt joined Arno in 1971."})
    )
    assert (job["state"], job["error"]) == ("failed", "the base model cannot be downloaded")
    assert rows(client, "MATCH (o {name: 'Vexlin'}) RETURN o.type") and id_of(client, "Quorra")
    assert any("jobs" in Path(file).parts for file in files_holding(graph.directory, "Quorra"))

    assert client.delete("/api/documents?id=private").json() == {"removed": 1}
    assert files_holding(graph.directory, "Quorra") == []
    toy.mend()
    assert counts(finished(client, client.post(f"/api/jobs/{job['id']}/retry"))) == {"extracted": 1}
    assert id_of(client, "Uma Holt") and not get(client, "search", q="Quorra")["items"]
    assert "only a failed job" in refused(client.post(f"/api/jobs/{job['id']}/retry"), 400)
    client.delete(f"/api/jobs/{job['id']}").raise_for_status()
    assert refused(client.get(f"/api/jobs/{job['id']}"), 404)


def test_a_job_waits_for_the_command_line(client, graph):
    with Store(graph.directory).writer():
        answer = post(client, {"text": "Pia Roth joined Senlo in 1980."})
        wait_until(lambda: get(client, f"jobs/{answer.json()['id']}")["stage"] == "waiting")
    assert counts(finished(client, answer)) == {"extracted": 1}


def test_a_long_job_gives_way_to_a_correction(client, graph, toy):
    finished(client, post(client, {"text": "Tom Weil joined Ostra in 1985."}))
    # Texts this long are extracted one at a time.
    texts = [f"{text_number(n)} {'HANG' if n == 1 else 'Calm'}{' Filler.' * 1200}" for n in range(6)]
    answer = post(client, *({"text": text} for text in texts))
    wait_until(lambda: toy.logged("hangs"))
    assert get(client, f"jobs/{answer.json()['id']}")["state"] == "running"
    assert get(client, "search", q="Weil")["items"]
    with ThreadPoolExecutor(1) as thread:
        body = {"entity": id_of(client, "Tom Weil"), "new_name": "Thomas Weil"}
        correcting = thread.submit(client.post, "/api/corrections/amend", json=body)
        wait_until(lambda: is_awaited(graph.directory))
        toy.mend()
        assert correcting.result().status_code == 201
    assert counts(finished(client, answer)) == {"extracted": 6}
    assert sorted(text for text in toy.texts() if "Filler" in text) == sorted(texts)


def test_a_graph_of_format_1_is_served_whole_and_takes_facts_though_the_extractor_fails(tmp_path):
    unpack(tmp_path)
    toy = Toy(tmp_path / "toy", on_load="raise")
    with served(tmp_path, extractor=toy) as client:
        wait_until(lambda: get(client, "health")["extractor"] == "failed")
        assert "no weights here" in get(client, "health")["extractor_error"]
        assert id_of(client, "Gaius Verro")
        exported = [json.loads(line) for line in client.get("/api/export").iter_lines()]
        assert exported == lines(FIXTURE / "export.jsonl")
        assert counts(finished(client, post(client, {"facts": [fact("A B", "spouse", "C D")]}))) == {
            "imported": 1
        }
        assert "no weights here" in finished(client, post(client, {"text": "Some text."}))["error"]
    with Graph(tmp_path).snapshot() as snapshot:
        assert snapshot.is_quick_on_hubs()
