"""From all the sources of one build to its documents."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.read.documents import document_from, langchain_record
from kgbuilder.read.files import HeavyFile, read_file
from kgbuilder.read.items import Item, ReadOptions, Skipped, Unreadable
from kgbuilder.read.listing import Listing, SourceFile
from kgbuilder.records import Document, Failure

_DEFAULTS = ReadOptions()


def read_documents(sources: Any, options: ReadOptions = _DEFAULTS) -> Iterator[Item]:
    """Lazy. A source is a path, a glob, `-`, a record, a LangChain Document, or an iterable of these."""
    return iter(Reader(sources, options))


class Reader:
    """One pass over the sources. Files are listed at once, so a missing path fails before any work."""

    def __init__(self, sources: Any, options: ReadOptions = _DEFAULTS) -> None:
        self.total_bytes = 0
        self.done_bytes = 0
        self._options = options
        self._listing = Listing(options)
        self._records = 0
        self._contents: dict[str, int] = {}  # by id
        self._whole: dict[str, str] = {}  # by origin, the ids of the files that were read with no failure
        self._entries = list(self._listed(sources))

    def __iter__(self) -> Iterator[Item]:
        for item in self.deferring():
            yield item.parse() if isinstance(item, HeavyFile) else item

    def deferring(self) -> Iterator[Item | HeavyFile]:
        """Leaves the heavy files unparsed, for workers."""
        for item in self._items(self._entries):
            yield self._checked(item) if isinstance(item, Document | HeavyFile) else item

    def covers(self, origin: str | None) -> bool:
        """Whether a file at this absolute path lies under the paths and globs that were given."""
        return origin is not None and self._listing.covers(origin)

    def supersedes(self, document_id: str, origin: str | None) -> bool:
        """After the pass: whether a stored document is the old form of a record that has no id of its own."""
        file_id = self._whole.get(origin or "")
        made_here = file_id is not None and (document_id == file_id or document_id.startswith(f"{file_id}#"))
        return made_here and document_id not in self._contents

    def _listed(self, source: Any) -> Iterator[Any]:
        if isinstance(source, str | os.PathLike | SourceFile):
            for entry in self._listing.add(source):
                self.total_bytes += entry.size if isinstance(entry, SourceFile) else 0
                yield entry
        elif isinstance(source, list | tuple):
            for part in source:
                yield from self._listed(part)
        elif _is_langchain(source) or (
            isinstance(source, Iterable | Document | Failure) and not isinstance(source, bytes)
        ):
            yield source
        else:
            raise UsageError(f"a source must be a path, a record or a document, not {type(source).__name__}")

    def _items(self, entries: Iterable[Any]) -> Iterator[Item | HeavyFile]:
        for entry in entries:
            if isinstance(entry, SourceFile):
                yield from self._read(entry)
            elif isinstance(entry, Document | Failure | Skipped):
                yield entry
            elif isinstance(entry, Mapping) or _is_langchain(entry):
                yield self._record(entry)
            else:
                for part in entry:
                    yield from self._items(self._listed(part))

    def _read(self, file: SourceFile) -> Iterator[Item | HeavyFile]:
        before = self.done_bytes

        def progress(count: int) -> None:
            self.done_bytes = before + min(count, file.size)

        whole = True
        for item in read_file(file, self._options, progress):
            whole = whole and not isinstance(item, Failure)
            yield item
        progress(file.size)
        if whole and file.origin:
            self._whole[file.origin] = file.id

    def _record(self, entry: Any) -> Document | Failure:
        self._records += 1
        try:
            record, holder = (
                langchain_record(entry, self._options) if _is_langchain(entry) else (entry, "record")
            )
            return document_from(record, self._options, holder=holder)
        except Unreadable as error:
            return Failure(f"record {self._records}", str(error))

    def _checked(self, item: Document | HeavyFile) -> Item | HeavyFile:
        """Passes over what is empty, and lets no document take the place of another of the same run."""
        if isinstance(item, Document) and item.imported is None and not item.text.strip():
            return Skipped(item.id, "empty", item.origin)
        content = (
            hash(item.data)
            if isinstance(item, HeavyFile)
            else hash((item.text, item.date, item.about, item.entities, item.imported))
        )
        if item.id not in self._contents:
            self._contents[item.id] = content
            return item
        if self._contents[item.id] == content:
            return Skipped(item.id, "repeated", item.origin)
        reason = (
            "an earlier document has the same id: give each its own, or name another field with --id-field"
        )
        place = f" in {PurePath(item.origin).name}" if item.origin else ""
        return Failure(f"{item.id} (again{place})", reason, item.origin)


def _is_langchain(source: Any) -> bool:
    return hasattr(source, "page_content") and hasattr(source, "metadata")
