"""The schema that an extractor was trained with, which its folder keeps."""

import logging
import shlex
from collections.abc import Iterable
from pathlib import Path

from kgbuilder.errors import UsageError
from kgbuilder.schema import Schema, load_schema

SCHEMA_FILE = "schema.toml"
_NAMED = 3

log = logging.getLogger(__name__)


def schema_file_in(folders: Iterable[Path]) -> Path | None:
    return next((folder / SCHEMA_FILE for folder in folders if (folder / SCHEMA_FILE).exists()), None)


def schema_for(
    folders: Iterable[Path], given: Schema | None, stored: Schema | None = None, *, is_empty: bool = True
) -> Schema:
    """The schema to read an extractor's labels by. `stored` and `is_empty` tell of the graph, if any.

    Without its own, the labels would lose their types or be taken for other relations. So its own is used
    unless the user chose another, or a graph would lose relations by it.
    """
    default = load_schema()
    in_use = given or stored or default
    if (file := schema_file_in(folders)) is None or (trained := load_schema(file)) == in_use:
        return in_use
    if (
        given is None
        and in_use == default
        and (is_empty or trained.relations.keys() >= default.relations.keys())
    ):
        log.info(f"Using the schema that the extractor was trained with, {file}.")
        return trained
    if missing := [name for name in trained.relations if name not in default.relations | in_use.relations]:
        named = ", ".join(missing[:_NAMED]) + (" and more" if len(missing) > _NAMED else "")
        raise UsageError(
            f"the extractor {file.parent} was trained with a schema that defines {named}, and the schema "
            f"in use does not: give --schema {shlex.quote(str(file))}, or one that includes it"
        )
    return in_use
