"""Files and records in, Documents out."""

from kgbuilder.read.documents import document_from
from kgbuilder.read.files import HeavyFile
from kgbuilder.read.items import Item, ReadOptions, Skipped, Unreadable
from kgbuilder.read.reader import Reader, read_documents
from kgbuilder.read.tables import read_table

__all__ = [
    "HeavyFile",
    "Item",
    "ReadOptions",
    "Reader",
    "Skipped",
    "Unreadable",
    "document_from",
    "read_documents",
    "read_table",
]
