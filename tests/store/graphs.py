"""Small graphs from records written out in a test."""

import os

from kgbuilder.read import document_from
from kgbuilder.store import Store

# Where these tests keep their graphs: on a disk, most of their time would go to fsync.
MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


def entity(name, type="Person", *aliases, same_as=()):
    return {"name": name, "type": type, "aliases": list(aliases), "same_as": list(same_as)}


def fact(subject, relation, object, at=None, since=None, until=None):
    times = {key: words for key, words in (("at", at), ("from", since), ("to", until)) if words}
    return {"subject": subject, "relation": relation, "object": object, **times}


def record(id, *items, **fields):
    entities = [item for item in items if "name" in item]
    return {"id": id, "entities": entities, "facts": [item for item in items if "relation" in item], **fields}


def add(store, *records):
    with store.writer() as writer:
        assert writer.add([(document_from(item), None) for item in records], None) == []
    return store


def build(folder, *records):
    return add(Store(folder, create=True), *records)


def contents(store):
    """All that a reader can learn of the graph."""
    with store.snapshot() as snapshot:
        return (
            list(snapshot.entities_with_mentions()),
            list(snapshot.facts()),
            list(snapshot.documents()),
            snapshot.relations(),
            snapshot.status(),
        )


def groups(store, type="Person"):
    """Each entity of a type as the documents that mention it, such as ["ab", "c"]."""
    with store.snapshot() as snapshot:
        return sorted(
            "".join(sorted({mention.document for mention in mentions}))
            for node, mentions in snapshot.entities_with_mentions()
            if node.type == type
        )


def facts(store, relation=None):
    """Each fact as subject, relation, object or value, time, and its sources."""
    with store.snapshot() as snapshot:
        names = {node.id: node.name for node in snapshot.entities()}
        found = [
            (
                names[f.subject],
                f.relation,
                names[f.object] if f.object else f.value,
                f.time,
                "".join(piece.document for piece in f.evidence),
            )
            for f in snapshot.facts()
            if relation in (None, f.relation)
        ]
    return sorted(found, key=str)


def node(store, name):
    with store.snapshot() as snapshot:
        (found,) = snapshot.find(name)
    return found
