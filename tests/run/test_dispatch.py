"""Dispatch in this process. test_actors.py has what needs Ray."""

import itertools
import os
import random

import pytest

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.read import Skipped
from kgbuilder.records import Document, Failure
from kgbuilder.run import Extracted, Placement, extract_all
from kgbuilder.run.dispatch import LARGE_TEXT
from kgbuilder.run.jobs import Backlog, weight
from kgbuilder.run.placement import ActorPlan, plan_actors
from tests.toy import Toy, extraction_of, text_number

HERE = Placement(workers=0, device="cpu")


def run(work, toy, placement=HERE, **options):
    return [result for results in extract_all(work, toy, placement, **options) for result in results]


def documents(*texts):
    return [Document(f"d{i}", text, origin=f"/corpus/d{i}") for i, text in enumerate(texts)]


def test_a_small_job_stays_in_this_process_and_loads_once(tmp_path):
    toy, work = Toy(tmp_path), documents(*map(text_number, range(100)))
    results = run(work, toy, Placement(device="cpu"))
    assert {r.document.id: r.extraction for r in results} == {d.id: extraction_of(d.text) for d in work}
    assert [load["pid"] for load in toy.logged("loads")] == [os.getpid()]


def test_nothing_is_loaded_or_joined_when_nothing_is_needed(tmp_path):
    toy, work = Toy(tmp_path), [*documents("a"), Failure("b", "bad"), Skipped("c", "empty")]
    results = run(work, toy, Placement(address="not an address"), needed=lambda document: False)
    assert results == [Extracted(work[0], None), *work[1:]]
    assert not toy.logged("loads")


def test_copies_share_one_extraction_but_another_hint_does_not(tmp_path):
    toy, text = Toy(tmp_path), text_number(1)
    results = run([*documents(text, text), Document("hinted", text, about="Mira")], toy)
    assert sorted(result.document.id for result in results) == ["d0", "d1", "hinted"]
    assert toy.texts() == [text, text]


def test_an_exception_fails_only_its_document_and_its_copies(tmp_path):
    results = run(documents("a", "RAISE", "b", "REFUSE", "RAISE"), Toy(tmp_path))
    assert {r.document.id for r in results if isinstance(r, Extracted)} == {"d0", "d2"}
    assert {r for r in results if isinstance(r, Failure)} == {
        Failure("d1", "ValueError: cannot cope with this", "/corpus/d1"),
        Failure("d4", "ValueError: cannot cope with this", "/corpus/d4"),
        Failure("d3", "its language is not supported", "/corpus/d3"),
    }


def test_running_out_of_memory_halves_the_batch_for_good(tmp_path):
    toy = Toy(tmp_path, most_documents=6)
    results = run(documents(*map(text_number, range(1000, 1400))), toy)
    assert len(results) == 400 and all(isinstance(result, Extracted) for result in results)
    sizes = [len(call["texts"]) for call in toy.logged("calls")]
    assert [size for size in sizes if size > 6] == [42, 21, 10]


def test_a_document_that_alone_runs_out_of_memory_fails(tmp_path):
    (result,) = run(documents("a"), Toy(tmp_path, most_documents=0))
    assert result.reason == "OutOfMemoryError: CUDA out of memory"


def test_an_extractor_that_cannot_load_ends_the_run_once(tmp_path):
    toy = Toy(tmp_path, on_load="raise")
    with pytest.raises(KgbuilderError, match="could not be loaded: FileNotFoundError: no weights here"):
        run(documents("a", "b", "c"), toy)
    assert len(toy.logged("loads")) == 1


@pytest.mark.parametrize("text_of", [lambda i: f"{i:1000}", lambda i: "the same" * 125])
def test_an_endless_stream_is_read_a_bounded_way_ahead(tmp_path, text_of):
    numbers = itertools.count()
    done = 0
    for results in extract_all((Document(str(i), text_of(i)) for i in numbers), Toy(tmp_path), HERE):
        done += len(results)
        if done > 2000:
            break
    assert (next(numbers) - done) * 1000 <= LARGE_TEXT


def test_batches_hold_like_lengths_within_the_budget_and_lose_nothing():
    generator, backlog = random.Random(7), Backlog()
    work = documents(*("x" * generator.choice([10, 11, 1000, 1010, 20_000]) for _ in range(300)))
    for document in work:
        backlog.add(document)
    batches = []
    while backlog.weight:
        batches.append(backlog.take(5000).documents)
    assert work[0] in batches[0]
    assert sorted(d.id for batch in batches for d in batch) == sorted(d.id for d in work)
    assert all(len(batch) == 1 or sum(map(weight, batch)) <= 5000 for batch in batches)
    padded = sum(len(batch) * max(map(weight, batch)) for batch in batches)
    assert padded < 1.02 * sum(map(weight, work))


@pytest.mark.parametrize(
    ("options", "resources", "plan"),
    [
        ({}, {"CPU": 8, "memory": 2**36}, (8, "cpu", 0)),
        ({}, {"CPU": 64, "memory": 7 * 2**30}, (3, "cpu", 0)),
        ({}, {}, (1, "cpu", 0)),
        ({}, {"CPU": 8, "GPU": 4}, (4, "cuda", 1)),
        ({"workers": 3}, {"GPU": 2}, (3, "cuda", 0.5)),
        ({"workers": 3, "device": "cpu"}, {"CPU": 8, "GPU": 2}, (3, "cpu", 0)),
    ],
)
def test_actors_are_planned_from_what_the_cluster_has(options, resources, plan):
    assert plan_actors(Placement(**options), resources) == ActorPlan(*plan)


def test_cuda_without_a_gpu_is_refused():
    with pytest.raises(KgbuilderError, match="no CUDA GPU"):
        plan_actors(Placement(device="cuda"), {"CPU": 8})


@pytest.mark.parametrize("options", [{"workers": -1}, {"workers": 0, "address": "auto"}, {"device": "tpu"}])
def test_impossible_placements_are_refused(options):
    with pytest.raises(UsageError):
        Placement(**options)
