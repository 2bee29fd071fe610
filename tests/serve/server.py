"""A real server on loopback, for the tests of the API and of the explorer."""

import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx

from kgbuilder.serve.server import listen, url_of, web_server
from kgbuilder.serve.settings import Settings
from tests.toy import Toy, wait_until


@contextmanager
def running(graph, extractor=None, **options):
    """Gives its address. `options` are the fields of Settings."""
    graph = Path(graph)
    settings = Settings(graph=graph, extractor=extractor or Toy(graph.with_name("toy")), port=0, **options)
    with listen(settings) as listener, web_server(settings) as server:
        url = url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def client_of(url, **options):
    return httpx.Client(base_url=url, timeout=120, trust_env=False, **options)


@contextmanager
def served(graph, **options):
    with running(graph, **options) as url, client_of(url) as client:
        yield client


def get(client, path, **parameters):
    answer = client.get(f"/api/{path}", params=parameters)
    assert answer.status_code == 200, answer.text
    return answer.json()


def finished(client, answer):
    assert answer.status_code == 202, answer.text
    path = f"jobs/{answer.json()['id']}"
    return wait_until(lambda: (job := get(client, path))["finished"] and job)


def id_of(client, name):
    return get(client, "search", q=name)["items"][0]["id"]


def refused(answer, status):
    """The message of an answer with this status."""
    assert answer.status_code == status, answer.text
    return answer.json()["error"]


def rows(client, cypher, **more):
    answer = client.post("/api/query", json={"cypher": cypher, **more})
    assert answer.status_code == 200, answer.text
    return answer.json()["rows"]


def files_holding(folder, words):
    """In another process: closing a database's file in this one would drop the server's locks on it."""
    found = subprocess.run(["grep", "-rli", words, folder], capture_output=True, text=True)
    return found.stdout.splitlines()
