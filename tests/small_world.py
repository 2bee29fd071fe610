"""A small graph with a little of everything, for the tests of exports and views."""

from dataclasses import replace

from kgbuilder import Graph
from kgbuilder.read import document_from
from kgbuilder.store import Store

SOURCE = {"title": "A Life of Talven", "author": "Ida Brun", "url": "https://example.org/a life", "n": [1]}
SENTENCE = "Mira Talven joined Orbix in 1991."


def fact(subject, relation, object, **times):
    written = {key.rstrip("_"): words for key, words in times.items()}
    return {"subject": subject, "relation": relation, "object": object, **written}


RECORDS = [
    {
        "id": "talven",
        "date": "1999-06-01",
        "source": SOURCE,
        "text": f"{SENTENCE} Talven, a chemist, was born in Corvale on 14 July 1954. "
        "Her father was Jon Talven. She studied under Ada Rhee, was at Helix Labs from 1980 to 1985, "
        "and won the Vane Prize last year.",
        "entities": [
            {"name": "Mira Talven", "type": "Person", "aliases": ["Talven"], "same_as": ["urn:isni:0001"]}
        ],
        "facts": [
            fact("Mira Talven", "worked for", "Orbix", from_="1991"),
            fact("Mira Talven", "worked for", "Helix Labs", from_="1980", to="1985"),
            fact("Mira Talven", "born in", "Corvale", at="14 July 1954"),
            fact("Mira Talven", "birth_date", "14 July 1954"),
            fact("Mira Talven", "occupation", "chemist"),
            fact("Mira Talven", "gender", "female"),
            fact("Mira Talven", "father", "Jon Talven"),
            fact("Mira Talven", "teacher", "Ada Rhee"),
            fact("Mira Talven", "award", "Vane Prize", at="last year"),
        ],
    },
    {
        "id": "notes/orbix (old).txt",
        "facts": [
            fact("Mira Talven", "worked for", "Orbix", from_="1991"),
            fact("Mira Talven", "birth_date", "1955"),
            fact("Ada Rhee", "worked for", "Orbix", to="2002"),
            fact("Ada Rhee", "birth_date", "in the year of the great flood"),
            fact("Ivo Senn", "worked for", "Orbix", at="the 2000s"),
            fact("Ivo Senn", "worked for", "Helix Labs"),
            fact("Jon Talven", "mother", "Eva Lorn"),
            fact("Jon Talven", "birth_date", "March 1920"),
            fact("Orbix", "owned by", "Helix Labs", at="c. 1990"),
        ],
    },
    {
        "id": "rome",
        "text": "Gaius Verro founded the Verran League in 44 BC. He died on 15 March 40 BC.",
        "facts": [
            fact("Gaius Verro", "founded", "Verran League", at="44 BC"),
            fact("Gaius Verro", "death_date", "15 March 40 BC"),
        ],
    },
    {
        "id": "周慎之",
        "text": "周慎之，字伯言，湖南湘乡人。1912年任北岭大学校长，著有《山居集》。",
        "facts": [
            fact("周慎之", "alias", "伯言"),
            fact("周慎之", "native_place", "湖南湘乡"),
            fact("周慎之", "position", "北岭大学校长", from_="1912年"),
            fact("周慎之", "worked_for", "北岭大学", from_="1912年"),
            fact("周慎之", "created", "山居集"),
        ],
    },
    {"id": "painter", "facts": [fact("Jon Arvel", "birth_date", "1901")]},
    {"id": "player", "facts": [fact("Jon Arvel", "birth_date", "1975")]},
]
# Stated with a confidence of 0.4.
RUMOUR = {
    "id": "rumour",
    "text": "Mira Talven, a spy, may have joined the Night Circle in 2005.",
    "facts": [fact("Mira Talven", "joined", "Night Circle", from_="2005"), fact("Mira Talven", "job", "spy")],
}


def graph_of(folder, *sources, **options):
    graph = Graph(folder)
    report = graph.build(*sources, **options)
    assert not report.failures
    return graph


def small_world(folder, records=RECORDS):
    graph = graph_of(folder, records)
    rumour = document_from(RUMOUR)
    doubted = tuple(replace(statement, confidence=0.4) for statement in rumour.imported.statements)
    with Store(graph.directory).writer() as writer:
        writer.add([(replace(rumour, imported=None), replace(rumour.imported, statements=doubted))], "test")
    return graph
