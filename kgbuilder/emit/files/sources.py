"""What an export says of the documents that it cites."""

from collections.abc import Iterable, Mapping
from typing import Any

from kgbuilder.store import Snapshot


class Sources:
    """The `source` of each document that has one."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._by_document = {d.id: d.source for d in snapshot.documents(text=False) if d.source}

    def of(self, documents: Iterable[str]) -> dict[str, Mapping[str, Any]]:
        known = self._by_document
        return {document: known[document] for document in documents if document in known} if known else {}
