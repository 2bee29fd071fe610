"""`kgbuilder serve` as a process of its own, which is stopped, killed and started again."""

import re
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

from kgbuilder import Graph
from tests.manual import blocks
from tests.serve.server import client_of, finished, get, id_of, rows
from tests.toy import text_number, wait_until


@contextmanager
def started(toy, graph):
    command = [sys.executable, "-m", "tests.toy", toy.folder, "serve", "--graph", graph, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            with client_of(re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]) as client:
                yield process, client
        finally:
            process.kill()


def have_ended(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return not any(map(runs, processes))


def test_jobs_go_on_after_a_kill_and_end_in_the_graph_of_one_build(toy, tmp_path):
    texts = [f"{text_number(n)} {'HANG' if n == 3 else 'Calm'}{' Filler.' * 1200}" for n in range(6)]
    records = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    edit = {"id": "0", "text": text_number(50)}
    with started(toy, tmp_path / "kg") as (server, client):
        answers = [client.post("/api/documents", json=batch) for batch in (records, [edit])]
        rows(client, "RETURN 1")
        wait_until(lambda: toy.logged("hangs"))
        helpers = psutil.Process(server.pid).children(recursive=True)
        server.kill()
    wait_until(lambda: have_ended(helpers))
    toy.mend()

    with started(toy, tmp_path / "kg") as (server, client):
        assert [finished(client, answer)["documents"] for answer in answers] == [6, 1]
        assert len(toy.texts()) == len(texts) + 2, "only the text in hand is extracted twice"
        Graph(tmp_path / "whole").build(edit, records[1:], extractor=toy)
        Graph(tmp_path / "whole").export(tmp_path / "whole.jsonl")
        assert client.get("/api/export").content == (tmp_path / "whole.jsonl").read_bytes()

        helpers = psutil.Process(server.pid).children(recursive=True)
        server.send_signal(signal.SIGTERM)
        assert server.wait() == 0
        assert server.stderr.read() == "Stopped. Unfinished jobs go on at the next start.\n"
        wait_until(lambda: have_ended(helpers))


def test_the_manuals_requests_work(toy, tmp_path):
    (tmp_path / "notes.txt").write_text(text_number(1))
    requests = next(block for block in blocks("service.md", "sh") if block.startswith("curl"))
    with started(toy, tmp_path / "kg") as (_, client):
        answers = []
        for request in requests.replace("\\\n", "").splitlines():
            _, *arguments = shlex.split(request.replace("localhost:8000", client.base_url.netloc.decode()))
            curl = ["curl", "--fail", "--noproxy", "*", *arguments]
            answers.append(subprocess.run(curl, cwd=tmp_path, check=True, capture_output=True).stdout)
            wait_until(lambda: all(job["finished"] for job in get(client, "jobs")["items"]))
    assert all(b"Orbix" in answer for answer in answers[4:7])
    assert answers[-1] == b'{"removed":1}'


def test_a_document_that_crashes_the_extractor_fails_alone(toy, tmp_path):
    with started(toy, tmp_path / "kg") as (_, client):
        records = [{"id": "bad", "text": "CRASH"}, {"id": "good", "text": text_number(1)}]
        job = finished(client, client.post("/api/documents", json=records))
        assert (job["state"], job["extracted"]) == ("done", 1)
        assert job["failures"] == [{"id": "bad", "reason": "it crashes the worker every time"}]
        loads = len(toy.logged("loads"))
        finished(client, client.post("/api/documents", json=[{"text": text_number(2)}]))
        assert id_of(client, "Talven2") and get(client, "health")["extractor"] == "ready"
        assert len(toy.logged("loads")) == loads, "later jobs use the warm extractor again"
