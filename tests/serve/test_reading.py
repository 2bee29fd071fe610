import io
import json
import zipfile

import pytest
import rdflib

from tests.serve.server import get, id_of, refused, rows
from tests.small_world import SENTENCE


def test_a_reader_goes_from_a_search_to_the_sentence(api):
    (hit,) = get(api, "search", q="mira")["items"]
    assert (hit["name"], hit["born"], hit["documents"]) == ("Mira Talven", "1954-07-14", 3)
    mira = f"entities/{hit['id']}"
    assert {"relation": "WORKED_FOR", "direction": "out", "count": 2} in get(api, mira)["relations"]
    assert len(get(api, f"{mira}/profile")["fields"]) == 14
    assert get(api, f"{mira}/timeline", min_confidence=0.5)["items"][-1]["object"]["name"] == "Vane Prize"
    assert get(api, f"{mira}/mentions", limit=1)["total"] == 3
    (job,) = get(api, f"{mira}/neighbourhood", relation="WORKED_FOR", year=1995)["edges"]
    quote = get(api, f"facts/{job['id']}")["evidence"]["items"][0]
    document = get(api, "document", id=quote["document"])
    assert document["entities"][0]["name"] == "Mira Talven"
    assert document["text"][quote["start"] : quote["end"]] == quote["text"] == SENTENCE


def test_a_row_of_the_library_leads_to_its_fact(api):
    for row in api.post("/api/query", json={"name": "as-of", "params": {"date": "1995"}}).json()["rows"]:
        (fact,) = get(api, "facts", **row)["items"]
        assert (fact["object"]["name"], fact["time"]) == (row["object"], row["time"])
    assert get(api, "facts", **row | {"time": "1066"})["total"] == 0


def test_status_counts_as_the_command_line_does(api, world):
    status = get(api, "status")
    assert status["counts"] == world.status("en").counts._asdict()
    assert status["limits"] == {"upload_bytes": 1 << 20, "query_rows": 50, "query_seconds": 3}
    assert [each["id"] for each in get(api, "documents", q="ER")["items"]] == ["painter", "player"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("entities/nobody", 404, "no entity 'nobody'"),
        ("facts/zz", 404, "no fact 'zz'"),
        ("document?id=gone", 404, "no document 'gone'"),
        ("jobs/0123456789abcdef", 404, "no job"),
        ("search?limit=0", 422, "limit: "),
        ("search?type=Planet", 400, "unknown type"),
        ("export?format=xls", 400, "must be one of jsonl"),
        ("nothing", 404, "Not Found"),
    ],
)
def test_an_error_names_its_cause(api, path, status, cause):
    assert cause in refused(api.get(f"/api/{path}"), status)


def test_queries_give_the_rows_of_the_command_line(api, world):
    cypher = "MATCH (p:Person {name: $who})-[r:WORKED_FOR]->(o) RETURN o.name, r.date_from ORDER BY o.name"
    who = {"who": "Mira Talven"}
    assert rows(api, cypher, params=who) == rows(api, cypher, parameters=who) == world.query(cypher, who)
    assert rows(api, cypher, params=who)[1] == {"o.name": "Orbix", "r.date_from": "1991-01-01"}
    named = api.post("/api/query", json={"name": "as-of", "params": {"date": "1983"}}).json()
    assert named["rows"] == world.query("as-of", {"date": "1983"}) != []
    assert "as-of" in [query["name"] for query in get(api, "queries")]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({}, 422, "give either"),
        ({"cypher": "RETURN 1", "parms": {}}, 422, "parms: Extra inputs"),
        ({"cypher": "MATCH ("}, 400, "bad Cypher"),
        (
            {"cypher": "RETURN $x", "params": {"x": json.loads("[" * 600 + "]" * 600)}},
            422,
            "depth exceeded",
        ),
        ({"name": "as-off"}, 400, "did you mean as-of"),
        ({"cypher": "RETURN $x"}, 400, "x"),
        ({"cypher": "RETURN 1", "database": "neo4j"}, 400, "start it with --neo4j"),
    ],
)
def test_a_bad_query_is_explained(api, body, status, cause):
    assert cause in refused(api.post("/api/query", json=body), status)


def test_exports_are_those_of_the_command_line(api, world, tmp_path):
    world.export(tmp_path / "graph.jsonl", min_confidence=0.5)
    assert api.get("/api/export?min_confidence=0.5").content == (tmp_path / "graph.jsonl").read_bytes()
    formats = get_formats(api)
    assert all(api.get("/api/export", params={"format": name}).raise_for_status().content for name in formats)
    tables = zipfile.ZipFile(io.BytesIO(api.get("/api/export?format=neo4j-csv").content))
    assert b"Mira Talven" in tables.read("nodes.csv")
    assert not list((world.directory / "cache" / "downloads").iterdir())


def get_formats(api):
    parameters = api.get("/openapi.json").json()["paths"]["/api/export"]["get"]["parameters"]
    return next(each["schema"]["enum"] for each in parameters if each["name"] == "format")


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "text/html"),
        ("*/*", "text/html"),
        ("", "text/html"),
        ("text/turtle", "text/turtle"),
        ("text/html;q=0.2, text/turtle;q=0.9", "text/turtle"),
        ("text/html;q=0, */*", "text/turtle"),
        ("application/ld+json, text/turtle;q=0.5", "application/ld+json"),
        ('application/ld+json;profile="http://www.w3.org/ns/json-ld#compacted"', "application/ld+json"),
        ("application/n-triples", "application/n-triples"),
    ],
)
def test_an_iri_answers_in_the_form_asked_for(api, accept, media_type):
    iri = get(api, f"entities/{id_of(api, 'Orbix')}")["iri"]
    for method in ("HEAD", "GET"):
        answer = api.request(method, iri, headers={"accept": accept})
        assert answer.headers["content-type"].partition(";")[0] == media_type
        assert answer.headers["vary"] == "Accept"
    assert "Mira Talven" in answer.text


def test_an_iri_gives_the_exports_own_triples_about_it(api):
    iri = get(api, f"entities/{id_of(api, 'Mira Talven')}")["iri"]
    whole = rdflib.Graph().parse(data=api.get("/api/export?format=ttl").text, format="turtle")
    about = (rdflib.URIRef(iri), None, None)
    for media_type in ("text/turtle", "application/ld+json"):
        part = rdflib.Graph().parse(data=api.get(iri, headers={"accept": media_type}).text, format=media_type)
        assert set(part.triples(about)) == set(whole.triples(about)) != set()
        assert len(part) < len(whole)
    assert "text/turtle" in refused(api.get(iri, headers={"accept": "image/png"}), 406)
    assert refused(api.get("/entity/nobody", headers={"accept": "text/turtle"}), 404)
