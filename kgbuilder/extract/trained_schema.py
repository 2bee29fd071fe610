"""The schema that an extractor was trained with, which its folder keeps."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from kgbuilder.errors import UsageError
from kgbuilder.schema import Schema, load_schema

SCHEMA_FILE = "schema.toml"
_NAMED = 3


def check_schema(folders: Iterable[Path], schema: Schema) -> None:
    """Without its schema an extractor's labels would lose their types, or be taken for other relations."""
    for file in (folder / SCHEMA_FILE for folder in folders):
        if file.exists():
            own = [name for name in load_schema(file).relations if name not in load_schema().relations]
            if missing := [name for name in own if name not in schema.relations]:
                named = ", ".join(missing[:_NAMED]) + (" and more" if len(missing) > _NAMED else "")
                raise UsageError(
                    f"the extractor {file.parent} was trained with a schema that defines {named}, and the "
                    f"schema in use does not: give --schema {shlex.quote(str(file))}, or one that includes it"
                )
