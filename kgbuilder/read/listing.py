"""From paths, folders and globs to the files that they name."""

import glob
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from kgbuilder.errors import KgbuilderError
from kgbuilder.read.formats import FORMAT_NAMES, format_of
from kgbuilder.read.items import ReadOptions, Skipped
from kgbuilder.records import Failure

RELATION_NAMES_FILE = "rel_info.json"
_HIDDEN = (".", "~$", "__MACOSX", "__pycache__")  # `~$` starts the lock file of an open Word document


@dataclass(frozen=True, slots=True)
class SourceFile:
    id: str
    path: Path | None  # absolute; None for standard input
    format: str | None  # None leaves it to the first bytes
    size: int = 0
    is_pipe: bool = False

    @property
    def origin(self) -> str | None:
        return None if self.is_pipe or self.path is None else _printable(str(self.path))


Listed = SourceFile | Failure | Skipped


class Listing:
    """Gives each file once, in the order of the names, however many paths lead to it."""

    def __init__(self, options: ReadOptions) -> None:
        self._format = format_of(f".{options.input_format}")
        self._excluded = {Path(folder).resolve() for folder in options.exclude}
        self._here = Path.cwd()
        self._visited: set[Path] = set()
        self._roots: set[Path] = set()
        self._patterns: list[tuple[str, ...]] = []

    def add(self, source: str | os.PathLike[str] | SourceFile) -> list[Listed]:
        if isinstance(source, SourceFile):  # an upload, which brings its own id and origin
            self._roots.update([Path(source.origin)] if source.origin else [])
            return [source]
        if source == "-":
            return [SourceFile("stdin", None, self._format, is_pipe=True)]
        written = os.fspath(source)
        path = _absolute(written)
        if written and os.path.lexists(path):
            self._roots.add(path)
            return list(self._visit(path, named=True))
        if not any(sign in written for sign in "*?["):
            raise KgbuilderError(f"{_printable(written[:300])!r}: no such file or folder")
        matches = sorted(glob.glob(os.path.expanduser(written), recursive=True))  # noqa: PTH111, PTH207
        if not matches:
            raise KgbuilderError(f"no file matches {_printable(written[:300])!r}")
        self._patterns.append(path.parts)
        paths = [
            found for found in map(_absolute, matches) if self._excluded.isdisjoint(found.resolve().parents)
        ]
        return [entry for found in paths for entry in self._visit(found, named=False)]

    def covers(self, origin: str) -> bool:
        """Whether a file at this path would be listed, if it were there."""
        path = Path(origin)
        return not self._roots.isdisjoint((path, *path.parents)) or any(
            _matches(pattern, path.parts) for pattern in self._patterns
        )

    def _visit(self, path: Path, *, named: bool, real: Path | None = None) -> Iterator[Listed]:
        name = _printable(self._relative(path).as_posix())
        if not named and path.name.startswith(_HIDDEN):
            yield Skipped(name, "hidden")
            return
        try:
            status = path.stat()
            real = real if real and not path.is_symlink() else path.resolve()
            if real in self._visited or real in self._excluded:
                return
            if not stat.S_ISDIR(status.st_mode):
                entry = self._file(name, path, status, named)
                if not isinstance(entry, Skipped):
                    self._visited.add(real)
                yield entry
                return
            self._visited.add(real)
            # A link comes last, so that a file with both a name and a link keeps its name as its id.
            with os.scandir(path) as entries:
                children = sorted((entry.is_symlink(), entry.name) for entry in entries)
        except OSError as error:
            yield Failure(name, f"it cannot be read: {error.strerror}", _printable(str(path)))
            return
        for _, child in children:
            yield from self._visit(path / child, named=False, real=real / child)

    def _file(self, name: str, path: Path, status: os.stat_result, named: bool) -> Listed:
        format = format_of(path.name)
        if not stat.S_ISREG(status.st_mode):
            if named and stat.S_ISFIFO(status.st_mode):
                return SourceFile("stdin", path, format or self._format, is_pipe=True)
            return Skipped(name, "not a regular file")
        if path.name == RELATION_NAMES_FILE:
            return Skipped(name, "DocRED's relation names")
        bare = "." not in path.name.lower().removesuffix(".gz")
        if format or self._format or (named and bare):
            return SourceFile(name, path, format or self._format, status.st_size)
        if named:
            reason = f"its format is not known; convert it, or give --input-format ({FORMAT_NAMES})"
            return Failure(name, reason, _printable(str(path)))
        return Skipped(name, "unsupported format")

    def _relative(self, path: Path) -> Path:
        return path.relative_to(self._here) if path.is_relative_to(self._here) else path


def _absolute(written: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(written)))  # noqa: PTH100, PTH111 (links keep their names)


def _printable(name: str) -> str:
    """A name that is not UTF-8 can be neither stored nor shown as it is."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _matches(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    """Whether the pattern matches the path or a folder above it."""
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(pattern[1:], parts[skip:]) for skip in range(len(parts) + 1))
    if not parts or not (parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0])):
        return False
    return _matches(pattern[1:], parts[1:])
