"""Real Ray actors, on one cluster on loopback whose GPUs are only logical."""

import contextlib
import os
import signal
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.read import HeavyFile, Reader
from kgbuilder.records import Document, Failure
from kgbuilder.run import CRASHED, Extracted, Placement, extract_all
from kgbuilder.run.cluster import private_home, private_ray, ray_session
from kgbuilder.run.dispatch import LARGE_TEXT
from tests.toy import Toy, die, extraction_of, text_number, wait_until

TWO_CORES = Placement(workers=2, device="cpu")
ONE_CORE = Placement(workers=1, device="cpu")


def run(work, toy, placement):
    results = [result for results in extract_all(work, toy, placement) for result in results]
    done = {r.document.id: r.extraction for r in results if isinstance(r, Extracted)}
    failed = {r.id: r.reason for r in results if isinstance(r, Failure)}
    assert len(done) + len(failed) == len(results)
    return done, failed


def corpus(count, *others):
    return [Document(text, text) for text in [*others, *map(text_number, range(count))]]


def expected(work):
    return {document.id: extraction_of(document.text) for document in work}


class DeadlyFile(HeavyFile):
    id, origin = "deadly.pdf", None

    def __init__(self):
        pass

    def __reduce__(self):
        return DeadlyFile, ()

    def parse(self):
        die()


class Unimportable(Toy):
    def __reduce__(self):
        return __import__, ("a_module_that_the_cluster_lacks",)


class TestAddresses:
    @pytest.mark.parametrize("address", ["localhost", "local", "127.0.0.1:port", "ray://"])
    def test_a_malformed_one_is_wrong_usage(self, tmp_path, address):
        with pytest.raises(UsageError, match="Ray address"):
            run(corpus(1), Toy(tmp_path), Placement(address=address))

    def test_one_where_nothing_listens_is_refused_at_once(self, tmp_path):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            with pytest.raises(KgbuilderError, match=f"no Ray cluster answers at {address}"):
                run(corpus(1), Toy(tmp_path), Placement(address=address))


@pytest.fixture(scope="class")
def cluster():
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(private_ray())
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("RAY_TMPDIR", str(folder))
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        stack.callback(cluster.shutdown)

        def add_node(**options):
            with private_home(folder):
                return cluster.add_node(include_dashboard=False, **options)

        add_node(num_cpus=2, num_gpus=2)
        stack.enter_context(ray_session(Placement(address=cluster.address)))
        yield cluster, add_node


@pytest.mark.usefixtures("cluster")
class TestOnACluster:
    def test_each_core_gets_one_actor_that_loads_once(self, tmp_path):
        toy, work = Toy(tmp_path, company=2), corpus(500)
        assert run(work, toy, TWO_CORES) == (expected(work), {})
        loads = toy.logged("loads")
        assert [(load["device"], load["threads"]) for load in loads] == [("cpu", 1)] * 2
        assert {call["pid"] for call in toy.logged("calls")} == {load["pid"] for load in loads}
        assert len(toy.texts()) == 500

    def test_a_large_job_finds_the_gpus_by_itself(self, tmp_path, monkeypatch):
        monkeypatch.setattr("kgbuilder.run.dispatch.local_cores", lambda: 2)
        toy = Toy(tmp_path, company=2)
        work = [Document(str(i), f"{i:{LARGE_TEXT}}") for i in range(8)]
        assert run(work, toy, Placement()) == (expected(work), {})
        assert sorted((load["device"], load["gpus"]) for load in toy.logged("loads")) == [
            ("cuda", "0"),
            ("cuda", "1"),
        ]

    def test_more_workers_than_gpus_share_them(self, tmp_path):
        toy = Toy(tmp_path, company=4)
        run(corpus(500), toy, Placement(workers=4))
        assert Counter(load["gpus"] for load in toy.logged("loads")) == {"0": 2, "1": 2}

    def test_a_worker_that_finds_no_room_holds_nothing_up(self, tmp_path):
        work = corpus(300)
        assert run(work, Toy(tmp_path), Placement(workers=3, device="cpu")) == (expected(work), {})

    def test_a_killed_actors_work_is_done_again(self, tmp_path):
        toy, work = Toy(tmp_path), corpus(200, "HANG")
        with ThreadPoolExecutor() as threads:
            running = threads.submit(run, work, toy, ONE_CORE)
            os.kill(wait_until(lambda: toy.logged("hangs"))[0]["pid"], signal.SIGKILL)
            toy.mend()
            assert running.result() == (expected(work), {})
        assert len(toy.logged("loads")) == 2

    def test_what_kills_its_worker_every_time_is_passed_over(self, tmp_path):
        toy, good = Toy(tmp_path), corpus(100)
        deadly = [*corpus(0, "CRASH", "DEVICE", "RAISE"), DeadlyFile()]
        done, failed = run([*good[:50], *deadly, *good[50:]], toy, TWO_CORES)
        assert done == expected(good)
        assert failed.pop("RAISE").startswith("ValueError")
        assert failed == dict.fromkeys(["CRASH", "DEVICE", "deadly.pdf"], CRASHED)

    def test_heavy_files_are_parsed_on_workers_with_no_shared_disk(self, tmp_path, monkeypatch):
        import docx

        file = docx.Document()
        file.add_paragraph(text_number(1))
        file.save(tmp_path / "a.docx")
        (heavy,) = Reader(tmp_path / "a.docx").deferring()
        (tmp_path / "a.docx").unlink()
        monkeypatch.delattr(HeavyFile, "parse")  # in this process only
        assert run([heavy], Toy(tmp_path), ONE_CORE) == ({heavy.id: extraction_of(text_number(1))}, {})

    @pytest.mark.parametrize(
        ("kind", "on_load", "message"),
        [
            (Toy, "raise", "^the extractor could not be loaded: FileNotFoundError: no weights here$"),
            (Toy, "die", "keep dying while they load"),
            (Toy, None, "^the base model cannot be downloaded$"),
            (Unimportable, None, "could not start .* 'a_module_that_the_cluster_lacks'$"),
        ],
    )
    def test_an_extractor_that_cannot_load_ends_the_run(self, tmp_path, kind, on_load, message):
        with pytest.raises(KgbuilderError, match=message):
            run(corpus(20, "STOP"), kind(tmp_path, on_load=on_load), ONE_CORE)

    def test_a_lost_nodes_work_goes_to_the_others(self, tmp_path, cluster):
        nodes, add_node = cluster
        node = add_node(num_cpus=1)
        raylet = node.all_processes["raylet"][0].process.pid
        toy = Toy(tmp_path, company=3)
        work = [Document(str(i), f"{text_number(i)} HANG") for i in range(600)]
        with ThreadPoolExecutor() as threads:
            running = threads.submit(run, work, toy, Placement(workers=3, device="cpu"))
            wait_until(lambda: len(toy.logged("hangs")) == 3)
            (doomed,) = [load["pid"] for load in toy.logged("loads") if load["parent"] == raylet]
            nodes.remove_node(node, allow_graceful=False)
            with contextlib.suppress(ProcessLookupError):
                os.kill(doomed, signal.SIGKILL)
            toy.mend()
            assert running.result() == (expected(work), {})
        assert max(Counter(toy.texts()).values()) == 2
