import csv
import json
import random

import pytest

from kgbuilder.emit.files.spreadsheet import as_text
from kgbuilder.errors import KgbuilderError
from kgbuilder.schema.tem_docred import NAMES
from tests.small_world import RECORDS, SOURCE, fact, graph_of, small_world


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("world"))


def quadruples(graph, path, **options):
    graph.export(path, "quadruples", **options)
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header[:4] == ["subject", "relation", "object", "time"]
    return {tuple(row[:4]) for row in rows}


def tem_docred(graph, path):
    graph.export(path, "tem-docred")
    return {record["title"]: record for record in json.loads(path.read_text(encoding="utf-8"))}


def test_quadruples_are_the_same_once_imported(tmp_path):
    graph = small_world(tmp_path / "kg")
    rows = quadruples(graph, tmp_path / "first.csv")
    assert rows >= {
        ("Mira Talven", "WORKED_FOR", "Helix Labs", "1980/1985"),
        ("Mira Talven", "OCCUPATION", "chemist", ""),
        ("Ada Rhee", "BIRTH_DATE", "in the year of the great flood", ""),
        ("Gaius Verro", "FOUNDED", "Verran League", "'-0043"),
    }
    assert quadruples(graph_of(tmp_path / "again", tmp_path / "first.csv"), tmp_path / "second.csv") == rows


def test_formulas_stay_text_and_come_back_as_they_were(tmp_path):
    names = ["=SUM(A1:A9)", "+Plus Ltd", "-Minus Ltd", "@Home", "'=Quoted", 'Say "when", Inc', "Back\\"]
    record = {"id": "=1+1", "facts": [fact("Mira Talven", "worked for", name) for name in names]}
    quadruples(graph_of(tmp_path / "kg", record), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]
    with graph_of(tmp_path / "again", tmp_path / "out.csv").snapshot() as snapshot:
        assert {entity.name for entity in snapshot.entities()} == {"Mira Talven", *names}
    assert [as_text(cell) for cell in ("\t=1", "'s-Hertogenbosch", "a=b")] == [
        "'\t=1",
        "'s-Hertogenbosch",
        "a=b",
    ]


def test_tem_docred_names_turn_a_fact_around_where_they_run_the_other_way(world, tmp_path):
    assert quadruples(world, tmp_path / "out.csv", tem_docred_names=True) >= {
        ("Verran League", "founded by", "Gaius Verro", "'-0043"),
        ("Mira Talven", "worked for", "Orbix", "1991/"),
        ("Mira Talven", "HAS_PARENT", "Jon Talven", ""),
    }


def test_the_date_that_gave_a_fact_its_time_chooses_its_name(tmp_path):
    facts = [
        fact("Orbix", "P17", "Norland", at="1950"),
        fact("Orbix", "P571", "1950"),
        fact("Red Dawn", "P17", "Norland", at="1960"),
        fact("Red Dawn", "P577", "1960"),
        fact("Mira Talven", "P102", "Green Party", at="1970"),
    ]
    rows = quadruples(
        graph_of(tmp_path / "kg", {"facts": facts}), tmp_path / "out.csv", tem_docred_names=True
    )
    assert {(subject, name) for subject, name, _, time in rows if time} == {
        ("Orbix", "established in"),
        ("Red Dawn", "published in"),
        ("Mira Talven", "joined"),
    }


def test_tem_docred_has_the_papers_form(world, tmp_path):
    records = tem_docred(world, tmp_path / "out.json")
    assert set(records) == {"talven", "rome", "周慎之", "rumour"}
    talven = records["talven"]
    assert talven["sents"][0] == ["Mira", "Talven", "joined", "Orbix", "in", "1991", "."]
    assert talven["source"] == SOURCE
    names = [vertex[0]["name"] for vertex in talven["vertexSet"]]
    assert {(names[x["h"]], NAMES[x["r"]], names[x["t"]], names[x["time"]]) for x in talven["labels"]} == {
        ("Mira Talven", "worked for", "Orbix", "1991"),
        ("Mira Talven", "worked for", "Helix Labs", "1980"),
        ("Mira Talven", "born in", "Corvale", "14 July 1954"),
        ("Mira Talven", "award received", "Vane Prize", "last year"),
    }


def test_importing_tem_docred_gives_the_same_quadruples(tmp_path):
    married = {
        "id": "married",
        "text": "Dr. Ivo J. Senn married Eva O'Lorn in May 1970.",
        "facts": [fact("Ivo J. Senn", "spouse", "Eva O'Lorn", from_="May 1970")],
    }
    graph = graph_of(tmp_path / "kg", [married, *(record for record in RECORDS if "text" in record)])
    dated = {row for row in quadruples(graph, tmp_path / "first.csv") if row[3]}
    assert len(dated) == 8
    tem_docred(graph, tmp_path / "out.json")
    again = graph_of(tmp_path / "again", tmp_path / "out.json", docred="facts")
    assert quadruples(again, tmp_path / "second.csv") == dated


def test_each_mention_is_whole_tokens_of_one_sentence_in_any_text(tmp_path):
    rng = random.Random(0)
    pieces = ["Ab", "cd", " ", " ", ". ", "! ", "\n", "北", "岭。", "-", "3.5", "'s", "é"]
    records = []
    for number in range(40):
        names = [f"N{'北Ab'[i]}{''.join(rng.choices(pieces, k=3))}岭" for i in range(3)]
        text = " ".join(rng.choice([*names, *pieces]) for _ in range(30)) + f" {names[0]}"
        records.append({"id": str(number), "text": text, "entities": names, "facts": []})
    for record in tem_docred(graph_of(tmp_path / "kg", records), tmp_path / "out.json").values():
        assert "".join(map("".join, record["sents"])) == "".join(record["text"].split())
        for mention in (mention for vertex in record["vertexSet"] for mention in vertex):
            tokens = record["sents"][mention["sent_id"]][slice(*mention["pos"])]
            assert "".join(tokens) == "".join(mention["name"].split())


def test_what_tem_docred_cannot_hold_is_reported(tmp_path, caplog):
    with pytest.raises(KgbuilderError, match="needs documents with text"):
        graph_of(tmp_path / "kg", RECORDS[1]).export(tmp_path / "out.json", "tem-docred")
    assert not (tmp_path / "out.json").exists()
    record = {"text": "She joined Orbix.", "facts": [fact("Mira Talven", "worked for", "Orbix", at="1991")]}
    tem_docred(graph_of(tmp_path / "kg", record), tmp_path / "out.json")
    assert "left out 1 dated" in caplog.text
