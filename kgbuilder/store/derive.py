"""Finding the documents whose part in the graph is out of date, and deriving it anew."""

import gc
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from msgspec import json

from kgbuilder.fuse.corrections import Correction
from kgbuilder.fuse.ids import id_of_name
from kgbuilder.schema import Schema
from kgbuilder.store.database import EACH, get_meta, listed, new_revision, reset_derived, set_meta
from kgbuilder.store.record import IMPORTED
from kgbuilder.store.steps import read_steps
from kgbuilder.store.tables import DERIVATION, LIVE, NEW, OLD
from kgbuilder.store.upkeep import Upkeep, documents_of

SMALLEST_STEP = 500  # documents


def derive(
    db: sqlite3.Connection, schema: Schema, corrections: Sequence[Correction], progress: Callable[[int], None]
) -> None:
    """Runs in the caller's transaction, so readers see the graph before it or after it."""
    basis = {"derivation": str(DERIVATION), "graph_schema": schema.to_text()}
    if any(get_meta(db, key) != value for key, value in basis.items()):
        reset_derived(db)
        new_revision(db)
        db.execute(f"DELETE FROM documents WHERE state = {OLD}")
        db.execute(f"UPDATE documents SET state = {NEW} WHERE state = {LIVE}")
        for key, value in basis.items():
            set_meta(db, key, value)
    waiting = {name for (name,) in db.execute(f"SELECT id FROM documents WHERE state != {LIVE}")}
    pending = sorted(waiting | _corrected_documents(db, schema, corrections))
    if not pending:
        return
    revision, done, size = new_revision(db), 0, _make_room(db)
    with without_cycle_collection(), closing(read_steps(db, schema, corrections, pending, size)) as steps:
        for step in steps:
            Upkeep(db, schema, revision).run(step.documents, step.readings, step.forms)
            names = listed(step.documents)
            db.execute(f"DELETE FROM documents WHERE state = {OLD} AND id IN {EACH}", names)
            db.execute(f"UPDATE documents SET state = {LIVE} WHERE state = {NEW} AND id IN {EACH}", names)
            done += len(step.documents)
            progress(done)
    _drop_unused_shapes(db)


def _make_room(db: sqlite3.Connection) -> int:
    """Sizes the page cache, and returns the documents per step.

    After extraction fusing is a small part of the work, so memory stays flat. A large import is nothing but
    fusing, and takes more memory, up to a limit, to go faster.
    """
    query = f"SELECT count(*) FROM documents WHERE state != {LIVE} AND +extractor = ?"
    (imported,) = db.execute(query, (IMPORTED,)).fetchone()
    db.execute(f"PRAGMA cache_size = -{min(max(imported * 20, 32 << 10), 1 << 20)}")  # KiB
    return min(max(imported // 10, SMALLEST_STEP), 4000)


def _corrected_documents(
    db: sqlite3.Connection, schema: Schema, corrections: Sequence[Correction]
) -> set[str]:
    """The documents that the corrections made, undone or reordered since the last time may bear on."""
    before: list[str] = json.decode(get_meta(db, "corrections", "[]"))
    now = {correction.id: correction for correction in corrections}
    if before == list(now):
        return set()
    set_meta(db, "corrections", json.encode(list(now)).decode())
    kept = [name for name in before if name in now]
    still = set(kept)
    if kept != [name for name in now if name in still]:
        still = set()
    query = f"SELECT DISTINCT document FROM applied WHERE correction IN {EACH}"
    documents = {document for (document,) in db.execute(query, listed(set(before) - still))}
    ids = set()
    for name in now.keys() - still:
        for selector in now[name].selectors:
            documents.update(selector.documents)
            if not selector.documents:
                ids |= {id_of_name(entity_type, selector.name) for entity_type in schema.types}
    named = db.execute(f"SELECT DISTINCT entity FROM names WHERE id IN {EACH}", listed(ids))
    return documents | documents_of(db, [entity for (entity,) in named])


def _drop_unused_shapes(db: sqlite3.Connection) -> None:
    """A symmetric fact may have variants of another shape, so a relation's shapes go together."""
    db.execute("DELETE FROM shapes WHERE relation NOT IN (SELECT relation FROM shapes WHERE facts > 0)")


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """A step makes millions of objects and no cycles, so the collector would only waste time on them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
