"""Small graphs of imported facts, and ways to read both databases whole."""

from kgbuilder.emit.databases import run_query, sync
from kgbuilder.read import read_documents
from kgbuilder.records import Document, Extraction, Referent, Statement
from kgbuilder.store import Store

AWKWARD = [
    'O\'Brien "the" Bold',
    "ends in a backslash\\",
    "=1+1; DROP",
    "<script>`x`</script>",
    "\\u0027 \\\\u0060 // not a comment",
    "周慎之 😀",
    '["looks", "like JSON"]',
    '{"a": 1}',
    "null",
]


def fact(subject, relation, value, at=None, since=None, until=None):
    times = {key: words for key, words in (("at", at), ("from", since), ("to", until)) if words}
    return {"subject": subject, "relation": relation, "object": value, **times}


def document(name, *facts, **more):
    return {"id": name, "facts": list(facts), **more}


class Graph:
    def __init__(self, directory, *records):
        self.directory = directory
        self.store = Store(directory, create=True)
        self.add(*records)

    def add(self, *records):
        with self.store.writer() as writer:
            assert not writer.add([(each, None) for each in read_documents(list(records))], None)

    def remove(self, *ids):
        with self.store.writer() as writer:
            writer.remove(ids)

    def query(self, cypher, parameters=None, **options):
        with self.store.snapshot() as snapshot:
            return run_query(snapshot, self.directory, cypher, parameters, **options)

    def sync(self, server, **options):
        with self.store.snapshot() as snapshot:
            return sync(snapshot, server.uri, **options)

    def contents(self, **options):
        """Every node and edge that kgbuilder wrote, with all their properties."""
        nodes = "MATCH (n:Entity) WHERE n.type IS NOT NULL RETURN n, labels(n) AS labels ORDER BY n.id"
        edges = "MATCH (s)-[r]->(o) WHERE r.support > 0 RETURN s.id, r, o.id ORDER BY r.id"
        found = self.query(nodes, **options)
        return [(row["n"], sorted(row["labels"])) for row in found], self.query(edges, **options)


def awkward_records():
    """Every kind of property, with text that each format has to escape."""
    text = 'Mira Talven said: "I; never\\ left".\tShe joined Orbix in 1991, for\r\ngood.'
    return [
        document(
            "a;b.txt",
            fact("Mira Talven", "worked for", "Orbix", since="1991"),
            fact("Mira Talven", "birth date", "14 July 1954"),
            fact("Mira Talven", "occupation", "chemist; poet"),
            fact("Mira Talven", "father", "Jon Talven"),
            text=text,
            date="1999-06-01",
            source={"title": 'It\'s "quoted"', "url": "https://example.org/a"},
            entities=[{"name": "Orbix", "type": "Organization", "same_as": ["https://example.org/orbix"]}],
        ),
        document(
            "b", fact("Mira Talven", "birth date", "1955"), fact("Mira Talven", "资助", "Orbix", at="199X")
        ),
        document("c", fact("Gaius Verrus", "founded", "Collegium", at="44 BC")),
        document("d", *(fact("Ada Quill", "created", name) for name in [*AWKWARD, "long " * 150])),
    ]


def add_doubtful(graph, name, person, employer, confidence):
    """As an extractor would: imported facts are never in doubt."""
    referents = (Referent(person, "Person"), Referent(employer, "Organization"))
    found = Extraction(referents, (Statement(0, "WORKED_FOR", 1, confidence=confidence),))
    with graph.store.writer() as writer:
        assert not writer.add([(Document(name, f"{person}, {employer}, {confidence}"), found)], "test")
