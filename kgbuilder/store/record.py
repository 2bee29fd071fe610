"""Documents and their extractions: the record, from which all else is derived."""

import sqlite3
import zlib
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from msgspec import Struct, json

from kgbuilder.records import Document, Extraction, Referent
from kgbuilder.store.tables import LIVE, NEW, OLD

IMPORTED = ""  # in place of an extractor's key
Plan = Literal["unchanged", "ready", "extract"]
DOCUMENT_COLUMNS = "id, origin, details"  # as `document_from` takes them, before the text


class _Details(Struct, omit_defaults=True):
    date: str | None = None
    about: str | None = None
    source: dict[str, Any] = {}
    page_starts: tuple[int, ...] = ()
    entities: tuple[Referent, ...] = ()


class _Row(NamedTuple):
    state: int
    input: str
    extractor: str
    origin: str | None
    details: str


_encode = json.Encoder(enc_hook=str).encode
_decode_details = json.Decoder(_Details).decode
_decode_extraction = json.Decoder(Extraction).decode


def input_key(document: Document) -> str:
    """Equal for documents that an extractor would be given alike, and so share one extraction."""
    entities = [
        (entity.name, entity.type, [(m.text, m.start, m.end) for m in entity.mentions], entity.same_as)
        for entity in document.entities
    ]
    content = _encode((document.about, entities, document.imported))
    return blake2b(content + document.text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def document_from(name: str, origin: str | None, details: str, text: str = "") -> Document:
    known = _decode_details(details)
    return Document(
        name, text, known.date, known.about, known.source, origin, known.page_starts, known.entities
    )


def extraction_from(body: bytes) -> Extraction:
    return _decode_extraction(zlib.decompress(body))


class Record:
    """Changes happen in the caller's transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.replaced = 0

    def plan(self, document: Document, extractor: str | None, reextract: bool) -> Plan:
        row = self._current(document.id)
        if row is None and document.imported is not None:
            return "ready"
        key = input_key(document)
        if document.imported is not None:
            extractor = IMPORTED
        if row and row.input == key and (row.extractor == extractor or not reextract):
            same = (row.details, row.origin) == (_details(document), document.origin)
            return "unchanged" if same and not self._has_failed(document.id) else "ready"
        return "ready" if extractor == IMPORTED or self._has_extraction(key, extractor) else "extract"

    def put(self, document: Document, extraction: Extraction | None, extractor: str | None) -> None:
        """Without an extraction, the stored one of the same text is used."""
        key, details, row = input_key(document), _details(document), self._current(document.id)
        if document.imported is not None:
            extraction, extractor = document.imported, IMPORTED
        if extraction is not None:
            body = zlib.compress(_encode(extraction), 1)
            self._db.execute("INSERT OR IGNORE INTO extractions VALUES (?, ?, ?)", (key, extractor, body))
        elif not self._has_extraction(key, extractor):
            if row is None or row.input != key:
                raise LookupError(f"document {document.id!r} has no stored extraction")
            extractor = row.extractor
        if row and (row.input, row.extractor, row.details) == (key, extractor, details):
            self._db.execute(
                "UPDATE documents SET origin = ? WHERE id = ? AND state = ?",
                (document.origin, document.id, row.state),
            )
        else:
            if row:
                self.withdraw(document.id)
                self.replaced += row.input != key
            self._db.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?)",
                (document.id, NEW, key, extractor, document.origin, details, document.text),
            )
        self.clear_failure(document.id)

    def withdraw(self, name: str) -> bool:
        row = self._current(name)
        if row is None:
            return False
        self._db.execute("INSERT OR IGNORE INTO orphans VALUES (?, ?)", (row.input, row.extractor))
        if row.state == NEW:
            self._db.execute(f"DELETE FROM documents WHERE id = ? AND state = {NEW}", (name,))
        else:
            self._db.execute(f"UPDATE documents SET state = {OLD} WHERE id = ? AND state = {LIVE}", (name,))
        return True

    def clear_failure(self, name: str) -> bool:
        return self._db.execute("DELETE FROM failures WHERE id = ?", (name,)).rowcount > 0

    def drop_orphans(self) -> None:
        """Delete the extractions that no document uses any more."""
        self._db.execute(
            """DELETE FROM extractions WHERE (input, extractor) IN (
                SELECT input, extractor FROM orphans o WHERE NOT EXISTS (
                    SELECT 1 FROM documents d WHERE d.extractor = o.extractor AND d.input = o.input))"""
        )
        self._db.execute("DELETE FROM orphans WHERE true")

    def stale(self, extractor: str) -> Iterator[Document]:
        wanted = f"FROM documents WHERE state != {OLD} AND extractor NOT IN (?, '')"
        for (name,) in self._db.execute(f"SELECT id {wanted} ORDER BY id", (extractor,)).fetchall():
            query = f"SELECT {DOCUMENT_COLUMNS}, text {wanted} AND id = ?"
            for row in self._db.execute(query, (extractor, name)).fetchall():
                yield document_from(*row)

    def _current(self, name: str) -> _Row | None:
        query = f"SELECT {', '.join(_Row._fields)} FROM documents WHERE id = ? AND state != {OLD}"
        row = self._db.execute(query, (name,)).fetchone()
        return _Row(*row) if row else None

    def _has_extraction(self, key: str, extractor: str | None) -> bool:
        query = "SELECT 1 FROM extractions WHERE input = ? AND extractor = ?"
        return self._db.execute(query, (key, extractor)).fetchone() is not None

    def _has_failed(self, name: str) -> bool:
        return self._db.execute("SELECT 1 FROM failures WHERE id = ?", (name,)).fetchone() is not None


def _details(document: Document) -> str:
    source = {str(key): value for key, value in document.source.items()}
    return _encode(
        _Details(document.date, document.about, source, document.page_starts, document.entities)
    ).decode()
