"""The graph depends on what the documents are, never on how they came."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from shutil import copy

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuilder.errors import KgbuilderError
from kgbuilder.store import Store
from tests.store.graphs import MEMORY, add, build, contents, entity, fact, record

# Names that collide in every way that alignment knows.
PEOPLE = [
    "Jon Arvel",
    "Jon K. Arvel",
    "Jon L. Arvel",
    "J. Arvel",
    "Arvel",
    "Dr. Arvel",
    "Mira Arvel",
    "Orbix",
]
PEOPLE += ["周慎之", "周伯言", "伯言"]
BODIES = [
    "Orbix",
    "Orbix Systems",
    "Orbix Systems Inc.",
    "OSG",
    "Orbix Systems Group",
    "Orbix Systemworks Guild",
]
BODIES += ["Senate", "French Senate", "Orbix Star Yard", "Orbix Sea Line"]
PLACES = ["Corvale", "Arvel", "France", "French", "Italy"]
TIMES = [None, None, "1901", "1908", "March 1908", "1915", "1975", "the 1970s", "1999"]
IRIS = [(), (), (), (), ("https://a.example/1",), ("https://a.example/2",), ("https://b.example/1",)]

people, bodies, places, times = map(st.sampled_from, (PEOPLE, BODIES, PLACES, TIMES))


def entities(names, types):
    def make(name, type, aliases, same_as):
        return entity(name, type, *aliases, same_as=same_as)

    return st.builds(make, names, st.sampled_from(types), st.lists(names, max_size=2), st.sampled_from(IRIS))


items = st.one_of(
    entities(people, ["Person", "Person", "Thing"]),
    entities(places, ["Place"]),
    entities(bodies, ["Organization", "Organization", "Thing"]),
    st.builds(fact, people, st.just("worked for"), bodies, times),
    st.builds(fact, people, st.just("worked for"), bodies, st.none(), times, times),
    st.builds(fact, people, st.just("birth date"), st.sampled_from([*TIMES[2:], "long ago"])),
    st.builds(fact, people, st.sampled_from(["born in", "citizen of"]), places, times),
    st.builds(fact, people, st.sampled_from(["spouse", "father", "alias"]), people),
    st.builds(fact, people, st.just("HELD_POSITION"), st.just("mayor"), times),
    st.builds(fact, bodies | places, st.just("located in"), places),
)
names = st.one_of(people, bodies)
ids = st.sampled_from("abcdefg")
documents = st.builds(lambda id, parts: record(id, *parts), ids, st.lists(items, min_size=1, max_size=5))
steps = st.one_of(
    st.tuples(st.just("add"), st.lists(documents, min_size=1, max_size=3, unique_by=lambda item: item["id"])),
    st.tuples(st.just("add"), st.lists(documents, min_size=1, max_size=1)),
    st.tuples(st.just("remove"), st.integers(0, 6)),
    st.tuples(
        st.sampled_from(["merge", "split", "reject", "rename", "retype", "retime", "undo"]),
        st.integers(0, 99),
    ),
)
QUICK = settings(
    max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)


def correct(store, action, choice):
    with store.snapshot() as snapshot:
        nodes, found = list(snapshot.entities_with_mentions()), list(snapshot.fact_ids())
        made = snapshot.corrections()
    if not nodes:
        return
    node, mentions = nodes[choice % len(nodes)]
    with store.writer() as writer, suppress(KgbuilderError):
        if action == "merge":
            writer.merge([node.id, nodes[choice // 7 % len(nodes)][0].id])
        elif action == "split":
            writer.split(node.id, documents=[mentions[0].document])
        elif action == "rename":
            writer.amend(node.id, new_name=PEOPLE[choice % len(PEOPLE)])
        elif action == "retype":
            writer.amend(node.id, new_type="Organization")
        elif action == "undo" and made:
            writer.undo(made[choice % len(made)][0].id)
        elif action == "reject":
            writer.reject(found[choice % len(found)] if found and choice % 3 else node.id)
        elif found:
            writer.amend(found[choice % len(found)], new_time="1950")


def apply(store, current, action, argument):
    if action == "add":
        add(store, *argument)
        current.update({item["id"]: item for item in argument})
    elif action != "remove":
        correct(store, action, argument)
    elif current:
        with store.writer() as writer:
            writer.remove([current.pop(sorted(current)[argument % len(current)])["id"]])


@QUICK
@given(st.lists(steps, min_size=4, max_size=12))
def test_any_history_ends_in_the_graph_of_a_fresh_build(history):
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        store, current = Store(Path(folder) / "changed", create=True), {}
        for step in history:
            apply(store, current, *step)
        fresh = Store(Path(folder) / "fresh", create=True)
        with suppress(FileNotFoundError):
            copy(store.directory / "corrections.toml", fresh.directory)
        assert contents(store) == contents(add(fresh, *reversed(current.values())))


@QUICK
@given(st.lists(steps, min_size=3, max_size=8))
def test_the_changes_since_a_revision_bring_a_copy_up_to_date(history):
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        store, current = build(folder), {}
        mirror = {}
        with store.snapshot() as snapshot:
            revision = snapshot.revision
        for step in history:
            apply(store, current, *step)
            with store.snapshot() as snapshot:
                removed = snapshot.removed(revision)
                for name in removed.entities + removed.facts:
                    mirror.pop(name, None)
                mirror |= by_id(snapshot, revision)
                assert mirror == by_id(snapshot, None)
                revision = snapshot.revision


def by_id(snapshot, since):
    nodes = {e.id: (e.type, e.name, e.aliases, e.same_as, e.attributes) for e in snapshot.entities(since)}
    return nodes | {found.id: found for found in snapshot.facts(since)}


@settings(QUICK, max_examples=20)
@given(st.lists(documents, min_size=3, max_size=7, unique_by=lambda item: item["id"]))
def test_removing_every_document_empties_every_table(records):
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        store = build(folder, *records)
        for item in records:
            with store.writer() as writer:
                writer.remove([item["id"]])
        with closing(sqlite3.connect(Path(folder) / "graph.sqlite")) as db:
            tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
            filled = {name for name in tables if db.execute(f"SELECT 1 FROM {name}").fetchone()}
        assert filled <= {"meta", "revisions", "removed", "watched"}  # settings and hashes
