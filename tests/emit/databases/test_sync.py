import logging
import random
import shutil
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from kgbuilder.emit.databases import SyncReport, check_neo4j, run_query, syncing
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.records import Document, Extraction, Referent, Statement
from kgbuilder.schema import load_schema
from tests.emit.databases.graphs import Graph, add_doubtful, awkward_records, document, fact
from tests.neo4j_server import free_port

MIRA = document(
    "mira",
    fact("Mira Talven", "worked for", "Orbix", since="2001", until="2004"),
    fact("Mira Talven", "worked for", "Orbix", since="2010", until="2012"),
)
IVO = document("ivo", fact("Ivo Lenn", "worked for", "Orbix"), fact("Ivo Lenn", "occupation", "chemist"))
NOTHING = SyncReport()


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path / "graph", MIRA, IVO)


def in_step(graph, neo4j, **options):
    return graph.contents(neo4j=neo4j.uri) == graph.contents(**options)


def node(neo4j, name):
    rows = neo4j.run("MATCH (n {name: $name}) RETURN n, labels(n) AS labels", name=name)
    return rows and (set(rows[0]["labels"]), {k: v for k, v in rows[0]["n"].items() if k[0] != "_"})


def test_a_first_sync_makes_the_graph_and_its_indexes(tmp_path, neo4j):
    neo4j.drop_indexes()
    graph = Graph(tmp_path, *awkward_records())
    report = graph.sync(neo4j)
    assert in_step(graph, neo4j)
    assert neo4j.run("MATCH (n) RETURN count(n) AS n") == [{"n": report.nodes_written}]
    assert str(report) == "Neo4j is up to date: wrote 16 nodes and 14 edges"
    indexes = {row["name"]: row["state"] for row in neo4j.run("SHOW INDEXES")}
    for name in ("id", "name", "name_Person", "names", "id_WORKED_FOR", "time_WORKED_FOR"):
        assert indexes[f"kgbuilder_{name}"] == "ONLINE"
    assert [row["name"] for row in neo4j.run("SHOW CONSTRAINTS")] == ["kgbuilder_id"]
    assert graph.sync(neo4j) == NOTHING
    assert graph.sync(neo4j, full=True) == NOTHING


def test_only_the_difference_is_read_and_written(graph, neo4j):
    graph.sync(neo4j)
    gone_through = []
    assert graph.sync(neo4j, progress=gone_through.append) == NOTHING
    assert gone_through == []
    graph.add(document("new", fact("Ada Quill", "founded", "Lumen")))
    assert graph.sync(neo4j, progress=gone_through.append) == SyncReport(nodes_written=2, edges_written=1)
    assert gone_through[-1] == 3
    graph.remove("ivo")
    assert graph.sync(neo4j) == SyncReport(nodes_deleted=1, edges_deleted=1)
    assert in_step(graph, neo4j)


def test_any_history_ends_in_the_same_graph(tmp_path, neo4j):
    rng = random.Random(3)
    people = ["Mira Talven", "Mira J. Talven", "Ivo Lenn", "Ada Quill"]

    def random_fact():
        year = str(rng.randint(1950, 1953))
        relation, value, times = rng.choice(
            [
                ("worked for", "Orbix", {"since": year}),
                ("worked for", "Orbix", {}),
                ("member of", "Lumen", {"at": year}),
                ("birth date", year, {}),
                ("occupation", rng.choice(["poet", "chemist"]), {}),
            ]
        )
        return fact(rng.choice(people), relation, value, **times)

    graph, present = Graph(tmp_path), set()
    for _ in range(15):
        for name in rng.sample("abcd", 2):
            if name in present and rng.random() < 0.5:
                graph.remove(name)
                present.remove(name)
            else:
                more = rng.choice([{}, {"date": "1999"}, {"source": {"title": str(rng.random())}}])
                graph.add(document(name, random_fact(), random_fact(), **more))
                present.add(name)
        graph.sync(neo4j)
        assert graph.sync(neo4j, full=True) == NOTHING
    assert in_step(graph, neo4j)


def test_least_confidence(graph, neo4j):
    add_doubtful(graph, "guess", "Ada Quill", "Lumen", 0.6)
    graph.sync(neo4j, min_confidence=0.5)
    add_doubtful(graph, "guess", "Ada Quill", "Lumen", 0.4)
    assert graph.sync(neo4j, min_confidence=0.5) == SyncReport(edges_deleted=1)
    assert in_step(graph, neo4j, min_confidence=0.5)
    assert graph.sync(neo4j) == SyncReport(edges_written=1)


def test_what_users_add_is_left_alone(graph, neo4j):
    graph.sync(neo4j)
    neo4j.run(
        """MATCH (m {name: 'Mira Talven'})-[r {year_from: 2001}]->(o)
           SET m:Favourite, m.occupation = 'mine', m.note = 1, r.checked = true
           CREATE (m)-[:WORKED_FOR {id: r.id}]->(o), (:Entity:Person {id: 'own', name: 'Own'})"""
    )
    graph.add(document("more", *MIRA["facts"], fact("Mira Talven", "occupation", "poet"), date="2020"))
    graph.sync(neo4j)
    graph.remove("more")
    graph.sync(neo4j, full=True)
    labels, mira = node(neo4j, "Mira Talven")
    assert ("Favourite" in labels, mira["occupation"], mira["note"]) == (True, "mine", 1)
    assert node(neo4j, "Own") == ({"Entity", "Person"}, {"id": "own", "name": "Own"})
    edges = (
        "MATCH ({name: 'Mira Talven'})-[r]->() RETURN r.checked AS checked, r.support AS n ORDER BY r.time"
    )
    assert [tuple(row.values()) for row in neo4j.run(edges)] == [(True, 1), (None, 1), (None, None)]


@pytest.mark.parametrize(
    ("add", "undo"),
    [
        ("CREATE (:Note)-[:ABOUT]->(n)", "MATCH (note:Note) DETACH DELETE note"),
        ("SET n.note = 'mine'", "MATCH (n) REMOVE n.note"),
    ],
)
def test_a_node_that_a_user_added_to_is_kept_and_reported(graph, neo4j, add, undo):
    graph.sync(neo4j)
    neo4j.run(f"MATCH (n {{name: 'Ivo Lenn'}}) {add}")
    graph.remove("ivo")
    report = graph.sync(neo4j)
    assert report == SyncReport(edges_deleted=1, kept=("Ivo Lenn",))
    assert "kept 1 node with your own links or properties as :RemovedEntity ('Ivo Lenn')" in str(report)
    labels, properties = node(neo4j, "Ivo Lenn")
    assert (labels, properties.keys() - {"note"}) == ({"RemovedEntity"}, {"id", "name"})
    assert in_step(graph, neo4j)

    graph.add(IVO)
    assert graph.sync(neo4j) == SyncReport(nodes_written=1, edges_written=1)
    assert node(neo4j, "Ivo Lenn")[0] == {"Entity", "Person"}
    graph.remove("ivo")
    assert graph.sync(neo4j).kept == ("Ivo Lenn",)
    neo4j.run(undo)
    assert graph.sync(neo4j) == SyncReport(nodes_deleted=1)


def test_a_merged_node_that_is_kept_points_to_its_successor(graph, neo4j):
    graph.sync(neo4j)
    neo4j.run("MATCH (n:Person) CREATE (:Note)-[:ABOUT]->(n)")
    with graph.store.writer() as writer:
        writer.merge(["Mira Talven", "Ivo Lenn"])
    assert len(graph.sync(neo4j).kept) == 1
    assert in_step(graph, neo4j)
    assert neo4j.run(
        "MATCH (:Note)-->(old:RemovedEntity), (:Note)-->(p:Person {id: old.merged_into}) RETURN 1"
    )


def test_another_graph_is_refused(graph, neo4j, tmp_path):
    graph.sync(neo4j)
    other = Graph(tmp_path / "other", MIRA, document("x", fact("Ada Quill", "founded", "Lumen")))
    for attempt in (lambda: other.sync(neo4j), lambda: check_neo4j(neo4j.uri, None)):
        with pytest.raises(KgbuilderError, match="holds another kgbuilder graph"):
            attempt()
    assert in_step(graph, neo4j)
    other.sync(neo4j, replace=True)
    assert in_step(other, neo4j)
    assert other.sync(neo4j) == NOTHING
    with pytest.raises(KgbuilderError, match="holds another kgbuilder graph"):
        graph.sync(neo4j)


def test_replacing_takes_over_even_from_a_graph_at_the_same_revision(graph, neo4j, tmp_path):
    graph.sync(neo4j)
    twin = Graph(tmp_path / "twin", MIRA, IVO)
    assert twin.sync(neo4j, replace=True) == SyncReport(nodes_written=3)
    assert twin.sync(neo4j) == NOTHING


@pytest.mark.parametrize(
    "damage",
    [
        "MATCH (n) DETACH DELETE n",
        "MATCH (n {name: 'Orbix'}) DETACH DELETE n",
        "MATCH ()-[r {year_from: 2010}]->() DELETE r",
        "MATCH (s)-[r {year_from: 2010}]->(o) CREATE (s)-[copy:WORKED_FOR]->(o) SET copy = properties(r)",
    ],
)
def test_a_damaged_database_is_mended(graph, neo4j, damage):
    graph.sync(neo4j)
    neo4j.run(damage)
    graph.sync(neo4j)
    assert in_step(graph, neo4j)


def test_a_full_sync_undoes_edits_by_hand(graph, neo4j):
    graph.sync(neo4j)
    neo4j.run("MATCH (n {name: 'Ivo Lenn'})-[r]->() SET n.name = 'x', r.support = 9 REMOVE n:Person")
    assert graph.sync(neo4j, full=True) == SyncReport(nodes_written=1, edges_written=1)
    assert in_step(graph, neo4j)


@pytest.mark.parametrize("batches", [1, 3, 5])
@pytest.mark.parametrize("is_first", [True, False])
def test_an_interrupted_sync_is_finished_by_the_next(graph, neo4j, monkeypatch, batches, is_first):
    monkeypatch.setattr(syncing, "BATCH", 1)
    if not is_first:
        graph.sync(neo4j)
        graph.remove("mira")
        graph.add(document("new", *(fact(name, "member of", "Lumen") for name in ("Ada Quill", "Bo Renn"))))

    def interrupt(done):
        if done == batches:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        graph.sync(neo4j, progress=interrupt)
    graph.sync(neo4j)
    assert in_step(graph, neo4j)


def test_a_database_or_a_graph_restored_from_a_backup(graph, neo4j, tmp_path):
    graph.sync(neo4j)
    backup = Graph(shutil.copytree(graph.directory, tmp_path / "backup"))
    graph.add(document("new", fact("Ada Quill", "founded", "Lumen")))
    graph.sync(neo4j)
    backup.sync(neo4j)  # as if the database had been restored
    assert in_step(backup, neo4j)
    assert graph.sync(neo4j) == SyncReport(nodes_written=2, edges_written=1)
    backup.add(document("new", fact("Bo Renn", "founded", "Vesta")))  # as many changes, but other ones
    backup.sync(neo4j)
    assert in_step(backup, neo4j)


def test_two_syncs_at_once(graph, neo4j):
    with ThreadPoolExecutor(2) as threads:
        assert NOTHING in list(threads.map(graph.sync, [neo4j] * 2))
    assert in_step(graph, neo4j)


def test_a_users_own_entity_nodes_need_no_unique_ids(graph, neo4j):
    neo4j.run("DROP CONSTRAINT kgbuilder_id IF EXISTS")
    neo4j.run("CREATE (:Entity {id: 1}), (:Entity {id: 1})")
    try:
        graph.sync(neo4j)
        assert graph.sync(neo4j) == NOTHING
        assert in_step(graph, neo4j)
    finally:
        neo4j.run("DROP INDEX kgbuilder_id IF EXISTS")


def test_credentials_may_stand_in_the_address(neo4j, monkeypatch, tmp_path):
    monkeypatch.delenv("NEO4J_PASSWORD")
    with pytest.raises(KgbuilderError, match=r"needs a password: set .*NEO4J_PASSWORD"):
        check_neo4j(neo4j.uri, None)
    uri = neo4j.uri.replace("://", f"://{neo4j.username}:{neo4j.password}@")
    assert run_query(None, tmp_path, "RETURN 1 AS one", neo4j=uri) == [{"one": 1}]


def failure(uri, caplog, kind=KgbuilderError):
    """The message, after checking that neither it, its traceback nor the log has the password."""
    with caplog.at_level(logging.DEBUG), pytest.raises(kind) as error:
        check_neo4j(uri, None)
    assert "s3cr" not in "".join(traceback.format_exception(error.value)) + caplog.text
    assert "\n" not in str(error.value)
    return str(error.value)


def test_a_wrong_password_or_database(neo4j, monkeypatch, caplog):
    refused = f"Neo4j at {neo4j.uri} refused the password of 'nobody'"
    assert failure(neo4j.uri.replace("://", "://nobody:s3cret@"), caplog).startswith(refused)
    monkeypatch.setenv("NEO4J_DATABASE", "missing")
    assert "missing" in failure(neo4j.uri, caplog)


@pytest.mark.parametrize("start", ["bolt://", "neo4j://me:s3cret@", "bolt://me:s3cr@e/t#?@"])
def test_an_unreachable_server(start, monkeypatch, caplog):
    monkeypatch.setenv("NEO4J_PASSWORD", "s3cret")
    address = f"127.0.0.1:{free_port()}"
    message = failure(start + address, caplog)
    assert message.startswith(f"cannot reach Neo4j at {start.partition(':')[0]}://{address}: ")


@pytest.mark.parametrize(
    "uri",
    ["", "me:s3cret@127.0.0.1", "http://me:s3cret@127.0.0.1", "bolt://me:s3cret", "bolt://127.0.0.1:99999"],
)
def test_a_malformed_address(uri, caplog):
    assert "Neo4j address" in failure(uri, caplog, UsageError)


def test_a_users_schema_and_a_change_of_schema(graph, neo4j, tmp_path):
    graph.sync(neo4j)
    (tmp_path / "ships.toml").write_text(
        """[types.Ship]
           [relations.HOME_PORT]
           subject = "Ship"
           object = "Place"
           single = true
           [relations.CONFLICTS]
           subject = "Ship"
           value = "text"
        """
    )
    with graph.store.writer() as writer:
        writer.use_schema(load_schema(tmp_path / "ships.toml"))
    graph.add(
        document("a", fact("Petrel", "HOME_PORT", "Corvale"), fact("Petrel", "CONFLICTS", "Crimea")),
        document("b", fact("Petrel", "HOME_PORT", "Lunmouth")),
    )
    graph.sync(neo4j)
    assert in_step(graph, neo4j)
    for where in (None, neo4j.uri):
        assert graph.query("MATCH (s:Ship) RETURN s.conflicts_value AS v", neo4j=where) == [{"v": ["Crimea"]}]
        claims = [row["claim"] for row in graph.query("conflicts", neo4j=where)]
        assert claims == ["HOME_PORT Corvale (a)", "HOME_PORT Lunmouth (b)"]
    graph.remove("b")
    graph.sync(neo4j)
    assert graph.query("conflicts", neo4j=neo4j.uri) == []


def test_a_name_too_long_for_an_index(graph, neo4j):
    name = "周慎之" * 3000
    referents = (Referent("Mira Talven", "Person"), Referent(name, "Work"))
    with graph.store.writer() as writer:
        writer.add([(Document("long", name), Extraction(referents, (Statement(0, "CREATED", 1),)))], "test")
    graph.sync(neo4j)
    (row,) = graph.query("MATCH (w:Work) RETURN size(w.name) AS size, w.aliases AS aliases", neo4j=neo4j.uri)
    assert row == {"size": 1000, "aliases": [name]}
