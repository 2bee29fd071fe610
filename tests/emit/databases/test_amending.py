"""A cache that was amended holds what one that was written anew holds."""

import random

import pytest

import kgbuilder
from benchmarks.corpus import records
from kgbuilder.emit.databases import amending, embedded, run_query, tables
from kgbuilder.emit.databases.amending import log_of
from tests.emit.databases.graphs import AWKWARD, Graph, add_doubtful, awkward_records, document, fact

COUNT = "MATCH (n) RETURN count(n) AS n"
IVO = document("ivo", fact("Ivo Lenn", "worked for", "Orbix"))


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.setattr(amending, "LOG_SHARE", 100)
    monkeypatch.setattr(tables, "FEW_ROWS", 0)
    graph = Graph(tmp_path / "kg", document("a", fact("Mira Talven", "worked for", "Orbix")))
    graph.query(COUNT)
    return graph


def current_file():
    return embedded.LastUsed.cache.path


def everything(graph, folder, **options):
    """Each direction of an edge is stored apart."""
    queries = (
        "MATCH (n) RETURN n ORDER BY n.id",
        "MATCH (s)-[r]-(o) RETURN s.id, r, o.id, startNode(r) = s AS out ORDER BY r.id, out",
    )
    with graph.store.snapshot() as snapshot:
        return [run_query(snapshot, folder, cypher, **options) for cypher in queries]


@pytest.mark.parametrize("least", [0, 0.5])
def test_any_history_of_edits_and_corrections(graph, least):
    rng = random.Random(least)
    people = ["Mira Talven", "Mira J. Talven", "Ivo Lenn", "Ada Quill"]

    def random_fact():
        relation, value, times = rng.choice(
            [
                ("worked for", "Orbix", {"since": str(rng.randint(1950, 1953))}),
                ("worked for", "Orbix", {}),
                ("birth date", str(rng.randint(1920, 1922)), {}),
                ("occupation", rng.choice(AWKWARD), {}),
                ("created", rng.choice(AWKWARD), {"at": "44 BC"}),
                (f"relation {rng.randint(1, 3)}", "Lumen", {}),
            ]
        )
        return fact(rng.choice(people), relation, value, **times)

    graph.add(*awkward_records(), *records(5))
    graph.remove("a")  # so that the next file is written whole
    everything(graph, graph.directory, min_confidence=least)
    whole = current_file().read_bytes()
    twin = Graph(graph.directory / "twin").directory
    for step in range(9):
        more = rng.choice([{}, {"date": "1999"}, {"source": {"title": str(step)}}])
        graph.add(document(rng.choice("bcd"), *(random_fact() for _ in range(3)), **more))
        graph.add({**next(records(1, seed=step)), "id": f"d{rng.randrange(5):07}"})
        add_doubtful(graph, "guess", "Bo Renn", "Orbix", rng.choice([0.4, 0.6]))
        if step == 4:
            with graph.store.writer() as writer:
                writer.merge(["Bo Renn", "Jon Talven"])
        amended = everything(graph, graph.directory, min_confidence=least)
        assert current_file().read_bytes() == whole
        if step % 3 == 2:
            assert amended == everything(graph, twin, min_confidence=least)
            assert not log_of(current_file()).exists()


@pytest.mark.parametrize("left", [0, 0.5, 0.99, None])
@pytest.mark.parametrize("grows", [False, True])
def test_a_log_that_is_cut_or_lost_gives_no_stale_answer(graph, left, grows):
    graph.add(IVO)
    graph.query(COUNT)
    log = log_of(current_file())
    data = log.read_bytes()
    log.unlink()
    if left is not None:
        log.write_bytes(data[: int(len(data) * left)])
    embedded.LastUsed.cache = None
    if grows:
        graph.add(document("ada", fact("Ada Quill", "worked for", "Orbix")))
    assert graph.query(COUNT) == [{"n": 3 + grows}]


def test_a_long_log_makes_way_for_a_new_file(graph, monkeypatch):
    monkeypatch.setattr(amending, "LOG_SHARE", 0.5)
    has_log = []
    for number in range(5):
        graph.add(document(f"d{number}", fact("Mira Talven", "created", f"Opus {number}")))
        assert graph.query(COUNT) == [{"n": 3 + number}]
        has_log.append(log_of(current_file()).exists())
    assert has_log == [True, True, False, True, True]


def test_an_addition_keeps_the_files_and_an_erasure_leaves_no_word(graph):
    public = kgbuilder.Graph(graph.directory)
    public.build([document("b", fact("Zyxwold Quarn", "worked for", "Orbix"))])
    public.query(COUNT)
    assert b"Zyxwold" in log_of(current_file()).read_bytes()
    public.remove("b")
    assert not list(graph.directory.glob("cache/*.lbug*"))
    assert public.query(COUNT) == [{"n": 2}]
