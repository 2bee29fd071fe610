"""Reading stored documents, a step's worth at a time.

For a large job a helper process reads one step ahead, while the writer aligns and writes the last. It is
started as a plain command: forking is unsafe beside a model's threads, and `multiprocessing` would run the
caller's own script again.
"""

import gc
import os
import pickle
import sqlite3
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import Struct, msgpack

from kgbuilder.fuse.corrections import Correction
from kgbuilder.fuse.forms import Form
from kgbuilder.fuse.reading import Reader, Reading
from kgbuilder.schema import Schema
from kgbuilder.store.database import connect
from kgbuilder.store.record import DOCUMENT_COLUMNS, IMPORTED, document_from, extraction_from
from kgbuilder.store.tables import OLD

HELPER_PAYS_FROM = 1500  # documents
CLAIMS_PER_DOCUMENT = 30  # long documents make a step of fewer


class Step(Struct):
    documents: list[str] = []
    readings: dict[str, Reading] = {}  # a removed document has none
    forms: dict[int, Form] = {}


def read_steps(
    db: sqlite3.Connection, schema: Schema, corrections: Sequence[Correction], documents: list[str], size: int
) -> Generator[Step, None, None]:
    done = 0
    if len(documents) >= HELPER_PAYS_FROM and (os.cpu_count() or 1) > 1:
        directory = Path(db.execute("PRAGMA database_list").fetchone()[2]).parent
        for step in _from_helper((directory, schema.to_text(), corrections, documents, size)):
            done += len(step.documents)
            yield step
    # If the helper stopped short, its error comes up again here, where it can be reported.
    yield from _steps(db, Reader(schema, corrections), documents[done:], size)


def _steps(db: sqlite3.Connection, reader: Reader, documents: list[str], size: int) -> Iterator[Step]:
    query = f"""SELECT {DOCUMENT_COLUMNS}, text, extractor, body
        FROM documents JOIN extractions USING (input, extractor) WHERE id = ? AND state != {OLD}"""
    step, claims = Step(), 0
    for name in documents:
        step.documents.append(name)
        for *columns, extractor, body in db.execute(query, (name,)).fetchall():
            document, extraction = document_from(*columns), extraction_from(body)
            if extractor == IMPORTED:
                document = replace(document, imported=extraction)
            step.readings[name], forms = reader.read(document, extraction)
            step.forms |= forms
            claims += len(extraction.statements)
        if len(step.documents) >= size or claims >= size * CLAIMS_PER_DOCUMENT:
            yield step
            step, claims = Step(), 0
    if step.documents:
        yield step


def _from_helper(job: object) -> Iterator[Step]:
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with (
        suppress(OSError, EOFError, pickle.UnpicklingError),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment) as helper,
    ):
        assert helper.stdin and helper.stdout
        try:
            pickle.dump(job, helper.stdin)
            helper.stdin.flush()
            while True:
                yield msgpack.decode(pickle.load(helper.stdout), type=Step)
        finally:
            helper.kill()


def serve() -> None:
    """The helper. It sees the record as it was committed, which fusing does not change."""
    with os.fdopen(os.dup(1), "wb") as out:
        os.dup2(2, 1)  # what a library prints must not get between the steps
        directory, schema, corrections, documents, size = pickle.load(sys.stdin.buffer)
        gc.disable()
        for step in _steps(
            connect(directory), Reader(Schema.from_text(schema), corrections), documents, size
        ):
            pickle.dump(msgpack.encode(step), out)
            out.flush()
