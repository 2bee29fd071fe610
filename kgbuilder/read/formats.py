"""The formats that can be read, by the names of their files."""

_EXTENSIONS = {
    "txt": ("txt", "text"),
    "md": ("md", "markdown"),
    "html": ("html", "htm", "xhtml"),
    "pdf": ("pdf",),
    "docx": ("docx",),
    "epub": ("epub",),
    "jsonl": ("jsonl", "ndjson"),
    "json": ("json",),
    "csv": ("csv",),
    "tsv": ("tsv", "tab"),
    "parquet": ("parquet", "pq"),
}
_FORMATS = {extension: name for name, extensions in _EXTENSIONS.items() for extension in extensions}

EXTENSIONS = tuple(_FORMATS)
FORMAT_NAMES = ", ".join(_EXTENSIONS)
HEAVY_FORMATS = frozenset({"html", "pdf", "docx", "epub"})  # worth parsing on a worker


def format_of(name: str) -> str | None:
    _, dot, extension = name.lower().removesuffix(".gz").rpartition(".")
    return _FORMATS.get(extension) if dot else None


def stem_of(name: str) -> str:
    """The file's name without the extensions that give its format."""
    if name.lower().endswith(".gz"):
        name = name[:-3]
    return name.rpartition(".")[0] if format_of(name) else name
