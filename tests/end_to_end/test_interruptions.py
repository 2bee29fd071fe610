"""Real processes that are killed, interrupted, or run out of disk."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from kgbuilder import Graph
from kgbuilder.run import CRASHED
from tests.end_to_end.corpora import exported, write_records
from tests.toy import text_number, wait_until

FILLER = " Filler." * 700  # makes each document a batch of its own


def corpus(**trouble):
    """100 documents; `HANG=50` puts that word into document 50."""
    words = {number: word for word, number in trouble.items()}
    records = ({"id": i, "text": f"{text_number(i)}{FILLER} {words.get(i, ''):5}"} for i in range(100, 200))
    return write_records("corpus.jsonl", *records)


def command(toy, *arguments):
    return [sys.executable, "-m", "tests.toy", str(toy.folder), *arguments]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextmanager
def hanging_build(toy, workers):
    """A build that has stored 50 documents and hangs in the next. It must leave no process behind."""
    arguments = command(toy, "build", corpus(HANG=150), "--workers", str(workers), "--device", "cpu")
    with subprocess.Popen(
        arguments,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as build:
        children = []
        try:
            wait_until(lambda: toy.logged("hangs") and Graph().status().unfused == 50)
            children = psutil.Process(build.pid).children(recursive=True)
            assert bool(children) == bool(workers)
            # Ray's idle agents take a minute to notice a kill -9.
            working = [child for child in children if "Agent" not in child.cmdline()[0]]
            yield build
            wait_until(lambda: not any(map(is_alive, working)))
        finally:
            for process in (build, *children):
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def assert_resumes(toy, stored):
    toy.mend()
    before = len(toy.texts())
    report = Graph().build("corpus.jsonl", workers=0)
    assert (report.unchanged, len(toy.texts()) - before) == (stored, 100 - stored)
    Graph("unbroken").build("corpus.jsonl", workers=0)
    assert exported() == exported("unbroken")
    assert Graph().status().counts.facts == 100


@pytest.mark.parametrize("workers", [0, 1])
def test_after_kill_9_only_the_rest_is_extracted(toy, cli, workers):
    with hanging_build(toy, workers) as build:
        build.kill()
    if workers:
        home = Path(toy.logged("hangs")[0]["home"])
        assert home.name.startswith("kg-ray-")
        shutil.rmtree(home)
    assert "Not yet in the graph: 50 documents" in cli("status").out
    assert "not yet in the graph: 50" in cli("export", "early.jsonl").err
    assert_resumes(toy, stored=50)


@pytest.mark.parametrize(("workers", "number"), [(0, signal.SIGINT), (0, signal.SIGTERM), (1, signal.SIGINT)])
def test_ctrl_c_stops_cleanly_and_loses_nothing(toy, workers, number):
    with hanging_build(toy, workers) as build:
        os.killpg(build.pid, number)
        _, said = build.communicate(timeout=60)
    assert build.returncode == 130
    assert "the same command goes on" in said and "Traceback" not in said
    assert not workers or not Path(toy.logged("hangs")[0]["home"]).exists()
    assert_resumes(toy, stored=50)


def test_a_full_disk_is_one_line_and_loses_nothing(toy):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    arguments = command(toy, "build", corpus(), "--workers", "0", "--device", "cpu")
    build = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=small_disk)
    assert build.returncode == 1
    assert build.stderr.splitlines()[-1].startswith("error: cannot use the graph in kg: ")
    stored = Graph().status().unfused
    assert 0 < stored < 100
    assert_resumes(toy, stored)


def test_a_document_that_kills_a_small_build_is_isolated_by_the_next(toy):
    write_records("corpus.jsonl", {"id": "good", "text": text_number(1)}, {"id": "deadly", "text": "CRASH"})
    arguments = command(toy, "build", "corpus.jsonl", "--device", "cpu")
    assert subprocess.run(arguments).returncode == -signal.SIGKILL
    again = subprocess.run(arguments, capture_output=True, text=True)
    assert again.returncode == 3 and f"failed: deadly: {CRASHED}" in again.stderr
    assert again.stdout == "" and Graph().status().counts.facts == 1
