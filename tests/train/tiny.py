"""One labelled sentence, and a way to save records."""

import json

from kgbuilder.extract.encoder.spans import Kind
from kgbuilder.read.facts import Claim
from kgbuilder.schema import load_schema
from kgbuilder.train.encoder.examples import Coverage, Example
from kgbuilder.train.encoder.locating import add_claims

TEXT = "Mira Talven (born 1954) was director of Orbix from 1991."
CLAIMS = [
    Claim("Mira Talven", "birth_date", "1954"),
    Claim("Mira Talven", "position", "director of Orbix", since="1991"),
    Claim("Mira Talven", "worked_for", "Orbix", since="1991"),
]
LABELS = frozenset({"BIRTH_DATE", "HELD_POSITION", "WORKED_FOR"})


def example():
    made = Example("talven", TEXT, Coverage())
    add_claims(made, CLAIMS, load_schema())
    made.coverage = Coverage(frozenset(Kind), LABELS)
    return made


def saved(path, *records):
    """A string stands as it is, for lines that are not JSON."""
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
