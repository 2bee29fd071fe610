"""The named queries of `cypher/`. Each file opens with a summary and declares its parameters:

// @param NAME KIND [= DEFAULT] -- what it is for
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuilder.emit.databases.parameters import missing
from kgbuilder.emit.databases.rows import Rows
from kgbuilder.errors import UsageError

if TYPE_CHECKING:
    from kgbuilder.store import Snapshot

_PARAMETER = re.compile(r"^// @param (\w+) (\w+)(?: = (\S+))? -- (.+)$", re.MULTILINE)
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: str  # time, integer, boolean, text, entity, or an entity type
    default: str | None  # as a user would type it; `null` for no value
    help: str

    @property
    def required(self) -> bool:
        return self.default is None

    def bind(self, value: Any, snapshot: "Snapshot | None") -> dict[str, Any]:
        """The Cypher parameters that a value gives: a time gives its first and last day."""
        if value is None and self.default == "null":
            return {self.name: None}
        text = str(self.default if value is None else value).strip()
        if self.kind == "time":
            from kgbuilder.normalize.times import parse_time

            year = re.fullmatch(r"(-?)([0-9]{1,3})", text)  # EDTF wants four digits
            time = parse_time(year[1] + year[2].zfill(4) if year else text)
            if time is None or time.first is None or time.last is None:
                raise self._not(text, "a date such as 1925, 1925-03-14 or '44 BC'")
            return {f"{self.name}_first": time.first, f"{self.name}_last": time.last}
        if self.kind == "integer":
            if not re.fullmatch(r"[0-9]{1,9}", text):
                raise self._not(text, "a whole number")
            return {self.name: int(text)}
        if self.kind == "boolean":
            if text.lower() not in _TRUTH:
                raise self._not(text, "true or false")
            return {self.name: _TRUTH[text.lower()]}
        if self.kind == "text" or snapshot is None:
            return {self.name: text}
        from kgbuilder.fuse.lookup import find_entity

        return {self.name: find_entity(snapshot, text, None if self.kind == "entity" else self.kind).id}

    def _not(self, text: str, expected: str) -> UsageError:
        return UsageError(f"the parameter {self.name} must be {expected}, not {text[:60]!r}")

    def __str__(self) -> str:
        if self.required:
            return f"{self.name}=<{self.kind.lower()}>"
        return f"[{self.name}={f'<{self.kind.lower()}>' if self.default == 'null' else self.default}]"


@dataclass(frozen=True, slots=True)
class LibraryQuery:
    name: str
    summary: str
    parameters: tuple[Parameter, ...]
    cypher: str

    def bind(self, given: Mapping[str, Any], snapshot: "Snapshot | None") -> dict[str, Any]:
        """With a snapshot, any name or alias of an entity becomes its id."""
        usage = f"{self.name} takes {' '.join(map(str, self.parameters)) or 'no parameters'}"
        if unknown := given.keys() - {parameter.name for parameter in self.parameters}:
            raise UsageError(f"unknown parameter {min(unknown)}: {usage}")
        values = {}
        for parameter in self.parameters:
            if parameter.required and given.get(parameter.name) is None:
                raise UsageError(f"{missing([parameter.name])}: {usage}")
            values.update(parameter.bind(given.get(parameter.name), snapshot))
        return values

    def cypher_by_id(self) -> str:
        """For entities given by id: without the tests of their names, which scan the embedded nodes."""
        return re.sub(r" OR \w+\.name = \$\w+", "", self.cypher)


@cache
def library() -> Mapping[str, LibraryQuery]:
    """By name."""
    here = Path(__file__).resolve().parent
    folder = here / "cypher" if (here / "cypher").is_dir() else here.parents[2] / "cypher"  # wheel, checkout
    return {path.stem: _read(path) for path in sorted(folder.glob("*.cypher"))}


def list_queries() -> Rows:
    listed = ((each.name, " ".join(map(str, each.parameters)), each.summary) for each in library().values())
    return Rows(("name", "parameters", "summary"), listed)


def _read(path: Path) -> LibraryQuery:
    cypher = path.read_text(encoding="utf-8")
    parameters = tuple(Parameter(*match.groups()) for match in _PARAMETER.finditer(cypher))
    return LibraryQuery(path.stem, cypher.partition("\n")[0].removeprefix("// "), parameters, cypher)
