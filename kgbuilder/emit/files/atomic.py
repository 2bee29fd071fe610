"""Output that appears whole or not at all: it is written beside its place, then renamed."""

import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from kgbuilder.errors import KgbuilderError

_STANDARD_OUTPUT = 1


@contextmanager
def whole_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text stream, without newline translation, that replaces `path` when the block ends well."""
    with _naming(path):
        if path.is_dir():
            raise KgbuilderError(f"cannot write {path}: it is a folder")
        is_output = str(path) in ("-", "/dev/stdout")
        if is_output or (path.exists() and not path.is_file()):
            # Renaming over a pipe or a device would destroy it.
            outlet = os.dup(_STANDARD_OUTPUT) if is_output else path
            with open(outlet, "w", encoding=encoding, newline="") as stream:  # noqa: PTH123
                yield stream
            return
        target = path.resolve()
        draft = _beside(target)
        try:
            with draft.open("x", encoding=encoding, newline="") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path, replaceable: Collection[str]) -> Iterator[Path]:
    """An empty folder that replaces `path` when the block ends well.

    An existing folder is replaced only if each of its files matches a glob in `replaceable`.
    """
    with _naming(path):
        target = path.resolve()
        for entry in target.iterdir() if target.exists() else ():
            if entry.is_dir() or not any(entry.match(pattern) for pattern in replaceable):
                raise KgbuilderError(f"cannot write {path}: it holds {entry.name}, which no export wrote")
        draft, previous = _beside(target), _beside(target)
        draft.mkdir()
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            if target.exists():
                target.rename(previous)
            draft.rename(target)
        finally:
            if previous.exists() and not target.exists():
                previous.rename(target)
            shutil.rmtree(draft, ignore_errors=True)
            shutil.rmtree(previous, ignore_errors=True)


def _beside(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return target.with_name(f".kgbuilder-{secrets.token_hex(6)}.part")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KgbuilderError(f"cannot write {path}: {error.strerror or error}") from error
