import json

import pytest

from kgbuilder.read import Unreadable
from kgbuilder.read.docred import docred_document, docred_text


def vertex(kind, *places):
    return [{"type": kind, "sent_id": sentence, "pos": [first, stop]} for sentence, first, stop in places]


SENTENCES = ['Mira " Mia " Talven ( born 1954 ) is a chemist .', "In 1991 \xa0 Talven joined Orbix - Nord ."]
RECORD = {
    "title": "Mira Talven",
    "sents": [sentence.split(" ") for sentence in SENTENCES],
    "vertexSet": [
        vertex("PER", (1, 3, 4), (0, 0, 5)),
        vertex("TIME", (0, 7, 8)),
        vertex("ORG", (1, 5, 8)),
        vertex("TIME", (1, 1, 2)),
    ],
    "labels": [{"h": 0, "r": "P569", "t": 1, "evidence": [0]}, {"h": 0, "r": "T1", "t": 2, "time": 3}],
}
NAMES = {"T1": "joined", "P569": "date of birth"}


@pytest.mark.parametrize(
    ("tokens", "written"),
    [
        ("It did n't cost US$ 5 , or 10 % .", "It didn't cost US$5, or 10%."),
        ("The Smiths ' hit ' Ask ' is AC / DC 's .", "The Smiths' hit 'Ask' is AC/DC's."),
        ("( 1853 – 1856 ; 4 May 1853 – 2 June 1856 )", "(1853–1856; 4 May 1853 – 2 June 1856)"),
    ],
)
def test_punctuation_is_closed_up(tokens, written):
    assert docred_text({"sents": [tokens.split()], "vertexSet": []}).text == written


def test_both_forms_have_exact_offsets():
    assert docred_text(RECORD, tokenized=True).text == " ".join(SENTENCES)
    parsed = docred_text(RECORD)
    assert parsed.text == 'Mira "Mia" Talven (born 1954) is a chemist. In 1991 Talven joined Orbix-Nord.'
    found = [[parsed.text[m.start : m.end] for m in vertex.mentions] for vertex in parsed.vertices]
    assert found == [['Mira "Mia" Talven', "Talven"], ["1954"], ["Orbix-Nord"], ["1991"]]


def test_a_file_is_text_entities_or_facts(read, write, facts_of):
    content = json.dumps([RECORD])
    [text], [entities] = read("a.json", content), read("a.json", content, docred="entities")
    assert (text.id, text.entities, text.imported) == ("Mira Talven", (), None)
    assert [referent.type for referent in entities.entities] == ["Person", "Time", "Organization", "Time"]
    assert "rel_info.json" in read("a.json", content, docred="facts")[0].reason
    write("rel_info.json", json.dumps(NAMES))
    [facts] = read("a.json", content, docred="facts")
    assert [fact[1:] for fact in facts_of(facts)] == [("P569", "1954"), ("joined", "Orbix-Nord", "1991")]
    assert facts.text[slice(*facts.imported.statements[1].passage)] == "In 1991 Talven joined Orbix-Nord."


def test_the_keys_that_the_export_adds(read, facts_of):
    record = {
        "title": "zhou",
        "date": "1900",
        "text": "周慎之著北岭集。",
        "sents": [["周慎之", "著", "北岭集", "。"]],
        "vertexSet": [vertex("PER", (0, 0, 1)), [{**vertex("MISC", (0, 2, 3))[0], "entity_type": "Work"}]],
        "labels": [{"h": 0, "r": "T6", "t": 1, "relation": "created", "edtf": "1860/"}],
    }
    [document] = read("a.json", json.dumps([record]), docred="facts")
    assert (document.text, document.date, document.imported.referents[1].type) == (
        record["text"],
        "1900",
        "Work",
    )
    assert facts_of(document) == [("周慎之", "created", "北岭集", "1860/")]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"vertexSet": [vertex("PER", (5, 0, 1))]}, "outside its sentence"),
        ({"labels": [{"h": 0, "r": "P1", "t": -1}]}, "no index"),
        ({"labels": [{"h": 0, "t": 2}]}, "lacks the key 'r'"),
        ({"vertexSet": [vertex("PER", (None, 0, 1))]}, "'sent_id' is None"),
        ({"sents": SENTENCES}, "list of tokens"),
    ],
)
def test_a_bad_record_names_its_cause(change, cause):
    with pytest.raises(Unreadable, match=cause):
        docred_document(RECORD | change, NAMES)
