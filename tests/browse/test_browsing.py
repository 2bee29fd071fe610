"""Pages are cut from indexes. They must agree with reading the whole graph."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuilder import Graph
from kgbuilder.errors import UsageError
from kgbuilder.store import Store
from tests.small_world import SENTENCE, fact, graph_of, small_world
from tests.store.graphs import MEMORY, build
from tests.store.test_any_order import QUICK, apply, documents, steps


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("world"))


@pytest.fixture
def browser(world):
    with world.browse() as browser:
        yield browser


def found(graph, text, **options):
    with graph.browse() as browser:
        return [hit.name for hit in browser.search(text, **options)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("talven", ["Mira Talven", "Jon Talven"]),
        ("  TALVÉN mi", ["Mira Talven"]),
        ("jon", ["Jon Talven", "Jon Arvel", "Jon Arvel"]),
        ("伯言", ["周慎之"]),
        ("慎之", ["周慎之"]),
        ("北嶺大學", ["北岭大学", "北岭大学校长"]),
        ("alven", []),
        ('" OR orbix* NEAR(', []),
        ("\0", []),
        ("\ud800", []),
        ("!?", []),
    ],
)
def test_search_goes_by_the_beginnings_of_the_words_of_any_name(world, text, names):
    assert found(world, text) == names


def test_search_keeps_to_a_type_and_without_text_gives_the_best_connected(world):
    assert found(world, "", limit=1) == ["Mira Talven"]
    assert found(world, "", type="organization", limit=1) == ["Orbix"]
    assert found(world, "北岭", type="Position") == ["北岭大学校长"]
    with pytest.raises(UsageError, match="the schema has Thing, Person"):
        found(world, "a", type="Planet")


@pytest.mark.parametrize("text", ["", "talven"])
def test_pages_of_hits_add_up(world, text):
    pages = [found(world, text, limit=1, offset=offset) for offset in range(30)]
    assert [name for page in pages for name in page] == found(world, text, limit=100)


def test_an_equal_name_comes_before_better_connected_ones(tmp_path):
    staff = [fact(f"Clerk {n}", "worked for", f"Orbixa {n % 9} Works") for n in range(40)]
    graph = graph_of(tmp_path, {"facts": [*staff, fact("Ada Rhee", "worked for", "Orbix")]})
    assert found(graph, "orbix", limit=1) == ["Orbix"]


def test_a_damaged_index_is_made_again(tmp_path):
    graph = small_world(tmp_path)
    found(graph, "orbix")
    (tmp_path / "cache" / "search.sqlite").write_bytes(b"rubbish" * 1000)
    assert found(graph, "orbix") == ["Orbix"]


def test_a_removed_name_is_in_no_file(tmp_path):
    graph = small_world(tmp_path)
    assert found(graph, "verro") == ["Gaius Verro"]
    graph.remove("rome")
    assert found(graph, "verro") == []
    assert not [
        file for file in tmp_path.rglob("*") if file.is_file() and b"verr" in file.read_bytes().lower()
    ]


@settings(QUICK, max_examples=15)
@given(st.lists(steps, min_size=4, max_size=10))
def test_an_index_that_followed_any_history_equals_a_new_one(history):
    def hits():
        with graph.browse() as browser:
            return [browser.search(text, limit=100) for text in ("", "arvel", "orbix s", "伯言")]

    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        graph, store, current = Graph(folder), Store(folder, create=True), {}
        hits()
        for step in history:
            apply(store, current, *step)
        followed = hits()
        shutil.rmtree(Path(folder, "cache"))
        assert followed == hits()


@settings(QUICK, max_examples=15)
@given(st.lists(steps, min_size=4, max_size=8))
def test_a_browser_that_is_kept_through_any_history_sees_what_a_new_one_does(history):
    def seen(browser):
        return [(browser.entity(hit.id), browser.facts(hit.id)) for hit in browser.search("", limit=100)]

    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        graph, store, current = Graph(folder), Store(folder, create=True), {}
        with graph.browse() as kept:
            for step in history:
                kept.snapshot.pause()
                apply(store, current, *step)
                kept.resume()
                with graph.browse() as new:
                    assert seen(kept) == seen(new)


def paged(read, size=2):
    total = read(limit=size, offset=0).total
    return [item for offset in range(0, total + 1, size) for item in read(limit=size, offset=offset).items]


@settings(QUICK, max_examples=15)
@given(st.lists(documents, min_size=4, max_size=7, unique_by=lambda item: item["id"]))
def test_pages_add_up_to_the_facts_and_the_timeline(records):
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        build(folder, *records)
        graph = Graph(folder)
        with graph.browse() as browser:
            for entity in list(browser.snapshot.entities()):
                whole, name = browser.snapshot.facts_of(entity.id), entity.id
                facts = paged(lambda name=name, **page: browser.facts(name, **page))
                assert sorted(each.id for each in facts) == sorted(each.id for each in whole)
                assert browser.entity(name).degree == sum(bool(each.object) for each in whole)
                moments = paged(lambda name=name, **page: browser.timeline(name, **page))
                rows = graph.timeline(name)
                assert sorted((m.when, m.relation) for m in moments) == sorted(
                    (row["time"], row["relation"]) for row in rows
                )


@pytest.mark.parametrize("name", ["Mira Talven", "Jon Talven", "Ada Rhee", "Gaius Verro", "周慎之"])
@pytest.mark.parametrize("least", [0, 0.5])
def test_a_profile_and_a_timeline_are_those_of_the_command_line(world, name, least):
    with world.browse(min_confidence=least) as browser:
        fields, moments = browser.profile(name).fields, browser.timeline(name).items
    assert {field.key: {(v.value, v.relation, v.time) for v in field.values} for field in fields} == {
        key: {(v.value, v.relation, v.time) for v in values}
        for key, values in world.person(name, min_confidence=least).fields.items()
    }
    assert [m.when for m in moments] == [row["time"] for row in world.timeline(name, min_confidence=least)]


@pytest.mark.parametrize("year", [1850, 1912, 1954, 1983, 1991, 2003, 2100])
def test_the_years_of_an_edge_are_those_of_the_query_as_of(world, browser, year):
    def status(years):
        for name in ("certain", "possible", "reported"):
            span = getattr(years, name)
            if span and (span[0] is None or span[0] <= year) and (span[1] is None or year <= span[1]):
                return name
        return None

    entities = [entity.id for entity in browser.snapshot.entities()]
    edges = [edge for entity in entities for edge in browser.neighbourhood(entity, year=year).edges]
    shown = {(e.subject.name, e.relation, e.object.name, status(e.years)) for e in edges if status(e.years)}
    rows = world.query("as-of", {"date": str(year)})
    assert shown == {(row["subject"], row["relation"], row["object"], row["status"]) for row in rows}


def test_a_year_shows_its_own_edges_first_and_a_profile_marks_a_conflict(browser):
    assert [edge.time for edge in browser.neighbourhood("Helix Labs", year=1983).edges] == ["1980/1985", None]
    births = next(field for field in browser.profile("Mira Talven").fields if field.key == "date_of_birth")
    assert [(value.value, value.conflict) for value in births.values] == [
        ("1954-07-14", True),
        ("1955", True),
    ]


def test_a_quote_marks_the_names_and_the_time(browser):
    (job,) = [f for f in browser.facts("Orbix", "WORKED_FOR").items if f.subject.name == "Mira Talven"]
    quoted, bare = browser.fact(job.id).evidence.items
    assert (job.support, quoted.title, quoted.text, bare.text) == (2, "A Life of Talven", SENTENCE, None)
    marked = [(part.text, part.role) for part in quoted.parts if part.role]
    assert marked == [("Mira Talven", "subject"), ("Orbix", "object"), ("1991", "time")]
    assert quoted.after.startswith(" Talven, a chemist")


def test_support_counts_every_document_of_a_much_stated_fact(tmp_path):
    stated = [fact("Ada Rhee", "worked for", "Orbix")]
    graph = graph_of(tmp_path, [{"id": f"d{n}", "date": str(2020 - n), "facts": stated} for n in range(25)])
    with graph.browse() as browser:
        (job,) = browser.facts("Orbix").items
        assert (job.support, job.years.reported) == (25, (1996, None))


def test_duplicates_are_alike_in_name_and_not_told_apart_by_their_facts(tmp_path):
    facts = [
        fact("Katharine Osgood", "studied at", "Harlow School"),
        fact("Katherine Osgood", "studied at", "Harlow School"),
        fact("Johann Bergmann", "birth date", "1801"),
        fact("Johann Bergman", "birth date", "1902"),
        fact("Paulina Verhagen", "sibling", "Pauline Verhagen"),
    ]
    with graph_of(tmp_path, [{"facts": [each]} for each in facts]).browse() as browser:
        (pair,) = browser.duplicates().items
        assert {pair.a.name, pair.b.name} == {"Katharine Osgood", "Katherine Osgood"}
        assert pair.reason == "nearly the same spelling, and 1 neighbour in common"
        assert browser.duplicates("Katherine Osgood").items == [pair]


def test_a_common_word_is_no_duplicate_of_the_names_that_hold_it(tmp_path):
    kinds = ["Bank", "Press", "Works", "Mines", "Rail", "Foods", "Steel", "Glass", "Paper", "Mills"]
    names = ["Union", *(f"Union {kind}" for kind in kinds), "Velmar", "Velmar Foundry"]
    entities = [{"entities": [{"name": name, "type": "Organization"}], "facts": []} for name in names]
    with graph_of(tmp_path, entities).browse() as browser:
        assert [browser.duplicates(name).total for name in (None, "Union Bank", "Velmar Foundry")] == [
            1,
            0,
            1,
        ]


def test_duplicates_follow_a_merge_and_its_undoing_without_a_pass_over_all(tmp_path, monkeypatch):
    def suspicion(earlier):
        with graph.browse() as browser:
            return browser.suspicion(earlier)

    names = ["Katharine Osgood", "Katherine Osgood", "Johann Bergmann", "Johann Bergman"]
    graph = graph_of(tmp_path, [{"facts": [fact(name, "founded", name[::-1])]} for name in names])
    whole = suspicion(None)
    monkeypatch.setattr("kgbuilder.browse.duplicates._COST_OF_ONE", 0)
    monkeypatch.delattr("kgbuilder.store.search_index.SearchIndex.names")
    merge = graph.merge(*names[:2])
    merged = suspicion(whole)
    graph.undo(merge.id)
    assert len(merged.pairs) == len(whole.pairs) - 1
    assert suspicion(merged).pairs == whole.pairs
