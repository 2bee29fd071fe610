"""Which facts an adapter met in training, kept as hashes, for the Ign F1 measure."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kgbuilder.evaluate.matching import Triple
from kgbuilder.schema import Schema

SEEN_FILE = "trained_facts.npy"


def hashes_of(triple: Triple, schema: Schema) -> Iterator[int]:
    """By relation and without direction, so that every wording of a fact gives the same."""
    meaning = schema.lookup(triple.label)
    relation = meaning.relation if meaning else triple.label
    for subject in triple.subject:
        for target in triple.object:
            yield zlib.crc32("\t".join([relation, *sorted((subject, target))]).encode())


def save_seen(folder: Path, triples: Iterable[Triple], schema: Schema, earlier: Iterable[Path] = ()) -> None:
    """`earlier` are the adapters that this one was trained from."""
    hashes = load_seen(earlier) | {number for triple in triples for number in hashes_of(triple, schema)}
    np.save(folder / SEEN_FILE, np.array(sorted(hashes), dtype="<u4"))


def load_seen(folders: Iterable[Path]) -> frozenset[int]:
    files = [folder / SEEN_FILE for folder in folders if (folder / SEEN_FILE).exists()]
    return frozenset(number for file in files for number in np.load(file).tolist())
