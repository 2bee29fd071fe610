"""A text, a right reply to it, and what a graph then holds."""

TEXT = "Mira Talven was born in Corvale in 1954. She joined Orbix in 1991."


def fact(subject, relation, object, **times):
    return {
        "subject": subject,
        "relation": relation,
        "object": object,
        "at": "",
        "from": "",
        "to": "",
        **times,
    }


BORN = fact("Mira Talven", "BORN_IN", "Corvale", at="1954")
JOINED = fact("Mira Talven", "WORKED_FOR", "Orbix", **{"from": "1991"})
REPLY = {"entities": [{"name": "Mira Talven", "type": "Person", "aliases": []}], "facts": [BORN, JOINED]}
EDGES = {("Mira Talven", "BORN_IN", "Corvale", "1954"), ("Mira Talven", "WORKED_FOR", "Orbix", "1991/")}


def edges(graph):
    with graph.snapshot() as found:
        names = {entity.id: entity.name for entity in found.entities()}
        return {(names[f.subject], f.relation, names[f.object], f.time) for f in found.facts() if f.object}


def texts(count):
    return [{"id": f"d{number}", "text": f"{TEXT} Note {number}."} for number in range(count)]
