"""corrections.toml, which people may read, edit and keep under version control."""

import tomllib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.corrections import Correction
from kgbuilder.normalize.times import Time
from kgbuilder.schema import Schema
from kgbuilder.store.database import write_whole

FILE_NAME = "corrections.toml"
_HEADER = (
    "# Corrections to this graph, applied in order. After editing this file, run `kgbuilder build` again.\n"
)


def read_corrections(directory: Path, schema: Schema) -> list[Correction]:
    path = directory / FILE_NAME
    where = str(path)
    corrections: dict[str, Correction] = {}
    try:
        content = tomllib.loads(_text(path))
        tables = content.pop("correction", [])
        if content or not isinstance(tables, list):
            raise ValueError(
                f"expected only [[correction]] tables, not {next(iter(content), 'correction')!r}"
            )
        for number, table in enumerate(tables, 1):
            where = f"{path}, correction {number}"
            correction = _checked(msgspec.convert(table, Correction), schema)
            corrections.pop(correction.id, None)
            corrections[correction.id] = correction
    except (ValueError, msgspec.ValidationError) as error:
        raise KgbuilderError(f"{where}: {error}") from error
    return list(corrections.values())


def edit_corrections(directory: Path, add: Sequence[Correction] = (), drop: Collection[str] = ()) -> None:
    """Keeps the user's comments and layout. A correction that is made again moves to the end."""
    import tomlkit

    path = directory / FILE_NAME
    text = _text(path) or _HEADER
    leaving = {*drop, *(correction.id for correction in add)}
    tables = tomllib.loads(text).get("correction", [])
    positions = [i for i, table in enumerate(tables) if msgspec.convert(table, Correction).id in leaving]
    if positions:
        document: Any = tomlkit.parse(text)
        for position in reversed(positions):
            del document["correction"][position]
        if not document["correction"]:
            del document["correction"]  # an empty list could not be added to
        text = tomlkit.dumps(document)
    for correction in add:
        table = msgspec.to_builtins(correction)
        for side in table.keys() & {"entities", "into"}:
            selectors, table[side] = table[side], tomlkit.array().multiline(len(table[side]) > 1)
            table[side].extend(selectors)
        text += f"\n[[correction]]\n{tomlkit.dumps(table)}"
    write_whole(path, [text.encode()])


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        raise ValueError("TOML must be saved as UTF-8, and this file is not") from error


def _checked(correction: Correction, schema: Schema) -> Correction:
    """A key that its action would ignore is a mistake, and could reject or change more than was meant."""
    of_fact = {"relation", "objects", "times"} if correction.relation else set()
    changes = {"new_value", "new_time"} if correction.relation else {"new_name", "new_type"}
    needed = {"amend": changes, "link": {"same_as"}, "merge": {"into"}}.get(correction.action, set())
    allowed = needed | (of_fact if correction.action in ("reject", "amend") else set())
    given = msgspec.to_builtins(correction).keys() - {"action", "entities", "note"}
    if given - allowed:
        raise ValueError(f"`{min(given - allowed)}` does not go with this {correction.action}")
    if not correction.entities or (needed and not needed & given):
        raise ValueError(f"it needs {' or '.join(sorted(needed)) if correction.entities else 'entities'}")
    if correction.new_type and correction.new_type not in schema.types:
        raise ValueError(f"unknown type {correction.new_type!r}; the schema has {', '.join(schema.types)}")
    is_date = schema.relation(correction.relation or "").value == "date"
    if correction.new_value == "" or correction.new_name == "":
        raise ValueError("the new value or name is empty")
    for text in (correction.new_time, correction.new_value if is_date else None, *correction.times):
        if text:
            Time.from_edtf(text)
    return correction
