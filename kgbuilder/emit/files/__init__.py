"""Exports to files, each written whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

from kgbuilder.emit.files.atomic import whole_file
from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.store import Snapshot, correction_file, database

__all__ = ["FORMATS", "ExportOptions", "export"]

_EXTENSIONS = ("jsonl", "ttl", "nt", "nq", "jsonld", "cypher")
FORMATS = (*_EXTENSIONS, "quadruples", "tem-docred", "neo4j-csv", "ontology", "shapes")
_OTHER_NAMES = {
    "turtle": "ttl",
    "n-triples": "nt",
    "ntriples": "nt",
    "n-quads": "nq",
    "nquads": "nq",
    "json-ld": "jsonld",
    "csv": "quadruples",
}
_RECORD_FILES = (database.FILE_NAME, correction_file.FILE_NAME)
_DEFAULTS = ExportOptions()


def export(
    snapshot: Snapshot, path: Path, format: str | None = None, options: ExportOptions = _DEFAULTS
) -> None:
    """Write the graph in the named format, or in the one that the path's extension tells."""
    format = _choose_format(path, format)
    if options.tem_docred_names and format not in ("quadruples", "tem-docred"):
        raise UsageError(f"Tem-DocRED's relation names apply to the format quadruples, not to {format}")
    _spare_inputs(snapshot, path)
    if format in ("cypher", "neo4j-csv"):
        from kgbuilder.emit.databases.bulk_csv import write_neo4j_csv
        from kgbuilder.emit.databases.script import write_cypher_script

        write = write_cypher_script if format == "cypher" else write_neo4j_csv
        write(snapshot, path, min_confidence=options.min_confidence, quotes=options.quotes)
        return
    pieces = _pieces(snapshot, format, options)
    # Without the byte order mark, Excel reads a CSV file in the machine's legacy encoding.
    with whole_file(path, "utf-8-sig" if format == "quadruples" else "utf-8") as stream:
        stream.writelines(pieces)


def _choose_format(path: Path, named: str | None) -> str:
    wanted = (path.suffix if named is None else named).lower().removeprefix(".")
    format = _OTHER_NAMES.get(wanted, wanted)
    if format in FORMATS:
        return format
    problem = f"the name {path.name!r} tells no format" if named is None else f"unknown format {named!r}"
    raise UsageError(f"{problem}: give --format, one of {', '.join(FORMATS)}")


def _spare_inputs(snapshot: Snapshot, path: Path) -> None:
    """Corpora are .jsonl and .csv files too, so one slip of the name would destroy one."""
    if not path.is_file():
        return
    target = path.resolve()
    if target.parent == snapshot.directory.resolve() and target.name.startswith(_RECORD_FILES):
        raise KgbuilderError(f"cannot write {path}: it is part of the graph")
    origins = {document.origin for document in snapshot.documents(text=False) if document.origin}
    if str(target) in origins or str(path.absolute()) in origins:
        raise KgbuilderError(f"cannot write {path}: the graph's documents were read from it")


def _pieces(snapshot: Snapshot, format: str, options: ExportOptions) -> Iterable[str]:
    """The text of an export. A format's module is imported only when it is asked for."""
    match format:
        case "jsonl":
            from kgbuilder.emit.files.jsonl import jsonl_lines

            return jsonl_lines(snapshot, options)
        case "quadruples":
            from kgbuilder.emit.files.quadruples import quadruple_lines

            return quadruple_lines(snapshot, options)
        case "tem-docred":
            from kgbuilder.emit.files.tem_docred import tem_docred_lines

            return tem_docred_lines(snapshot, options)
        case _:
            from kgbuilder.emit.rdf import rdf_text

            return rdf_text(snapshot, format, options)
