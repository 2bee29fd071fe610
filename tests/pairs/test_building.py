import pickle

from kgbuilder import Graph
from kgbuilder.extract import choose_extractor

TEXTS = {
    "born": "It was a cold year. Vienna is the birthplace of Mira Talven.",
    "work": "Jon Arvel joined Siemens in 1991. Jon Arvel read about Microsoft.",
    "types": "Seattle is the birthplace of Lumex Corporation.",
    "chinese": "周慎之，字伯言，湖南湘乡人。",
}


def test_a_classifier_labels_the_pairs_of_the_encoders_entities(svm, tmp_path):
    graph = Graph(tmp_path / "kg")
    spec = pickle.loads(pickle.dumps(choose_extractor(str(svm))))  # as it reaches a worker
    graph.build([{"id": id, "text": text} for id, text in TEXTS.items()], extractor=spec, workers=0)
    with graph.snapshot() as found:
        names = {entity.id: entity.name for entity in found.entities()}
        facts = list(found.facts())
        assert [(each.id, "(zh)" in each.reason) for each in found.failures()] == [("chinese", True)]
    assert {(names[f.subject], f.relation, names[f.object], f.time, f.evidence[0].text) for f in facts} == {
        ("Mira Talven", "BORN_IN", "Vienna", None, "Vienna is the birthplace of Mira Talven."),
        ("Jon Arvel", "WORKED_FOR", "Siemens", "1991/", "Jon Arvel joined Siemens in 1991."),
    }
    assert all(0.5 <= fact.confidence <= 1 for fact in facts)
    assert "Lumex Corporation" in names.values()


def test_the_users_schema_says_which_types_a_label_joins(svm, tmp_path):
    schema = tmp_path / "schema.toml"
    schema.write_text(
        '[relations.STARTED_IN]\nsubject = "Organization"\nobject = "Place"\nsynonyms = ["born in"]'
    )
    graph = Graph(tmp_path / "kg")
    graph.build([{"id": "types", "text": TEXTS["types"]}], extractor=svm, schema=schema, workers=0)
    with graph.snapshot() as found:
        assert [fact.relation for fact in found.facts()] == ["STARTED_IN"]
