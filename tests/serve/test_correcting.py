import pytest

from tests.serve.server import get, id_of, refused, rows


@pytest.fixture
def correct(api):
    """Makes corrections, whose undoing must give the graph back."""
    before, made = api.get("/api/export").content, []

    def make(verb, **body):
        answer = api.post(f"/api/corrections/{verb}", json=body)
        assert answer.status_code == 201, answer.text
        made.append(answer.json()["id"])
        return answer.json()

    yield make
    assert [each["id"] for each in get(api, "corrections")["items"]] == made[::-1]
    for correction in made[::-1]:
        api.delete(f"/api/corrections/{correction}").raise_for_status()
    assert api.get("/api/export").content == before


def test_a_merge_and_a_new_name_are_seen_by_search_and_queries(api, correct):
    merged = correct("merge", entities=[id_of(api, "Ada Rhee"), id_of(api, "Eva Lorn")], note="one person")
    assert id_of(api, "Ada Rhee") == id_of(api, "Eva Lorn") == merged["entity"]
    renamed = correct("amend", entity=merged["entity"], new_name="Ada Lorn-Rhee")
    assert id_of(api, "Ada Lorn") == renamed["entity"]
    cypher = "MATCH (:Person {name: 'Jon Talven'})-[:HAS_PARENT]->(p) RETURN p.name"
    assert rows(api, cypher) == [{"p.name": "Ada Lorn-Rhee"}]


def test_a_split_sets_a_document_apart(api, correct):
    correct("split", entity=id_of(api, "Mira Talven"), documents=["rumour"])
    assert [hit["documents"] for hit in get(api, "search", q="Mira Talven")["items"]] == [2, 1]


def test_rejecting_a_fact_settles_a_conflict_and_amending_one_dates_it(api, correct):
    (conflict,) = get(api, "conflicts")["items"]
    assert [fact["value"] for fact in conflict["facts"]] == ["1954-07-14", "1955"]
    correct("reject", fact=conflict["facts"][1]["id"])
    assert get(api, "conflicts")["total"] == 0
    mother = f"entities/{id_of(api, 'Eva Lorn')}"
    correct("amend", fact=get(api, f"{mother}/facts")["items"][0]["id"], new_time="March 1920")
    assert [moment["when"] for moment in get(api, f"{mother}/timeline")["items"]] == ["1920-03"]


def test_a_dismissed_duplicate_is_not_suggested_until_it_is_restored(api, correct):
    correct("amend", entity=id_of(api, "Ivo Senn"), new_name="Jon Talvan")
    pair = next(p for p in get(api, "duplicates")["items"] if p["a"]["name"].startswith("Jon Talv"))
    ids = {"a": pair["a"]["id"], "b": pair["b"]["id"]}
    api.post("/api/duplicates/dismiss", json=ids).raise_for_status()
    assert pair not in get(api, "duplicates")["items"] + get(api, "duplicates", entity=ids["a"])["items"]
    api.delete("/api/duplicates/dismiss", params=ids).raise_for_status()
    assert pair in get(api, "duplicates")["items"]


def test_a_wrong_correction_changes_nothing(api):
    mira, revision = id_of(api, "Mira Talven"), get(api, "status")["revision"]
    for verb, body, status, cause in [
        ("merge", {"entities": [mira, "nobody"]}, 404, "no entity"),
        ("reject", {}, 422, "either a fact or an entity"),
        ("reject", {"fact": mira}, 404, "no fact"),
        ("amend", {"entity": mira, "new_type": "Planet"}, 400, "Planet"),
        ("split", {"entity": mira, "documents": ["gone"]}, 404, "no document"),
    ]:
        assert cause in refused(api.post(f"/api/corrections/{verb}", json=body), status)
    assert "no correction" in refused(api.delete("/api/corrections/none"), 404)
    assert "nothing was removed" in refused(api.delete("/api/documents?id=rome&id=gone"), 404)
    assert get(api, "status")["revision"] == revision
