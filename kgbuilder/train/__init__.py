"""Training of extractors."""

import hashlib
import math
import shutil
from collections.abc import Callable, Sequence
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.extract.trained_schema import SCHEMA_FILE, schema_file_in
from kgbuilder.schema import load_schema
from kgbuilder.train.card import write_card
from kgbuilder.train.folder import drafting
from kgbuilder.train.job import Job, Point, Trained
from kgbuilder.train.methods import METHODS

__all__ = ["Point", "Trained", "train"]

StrPath = str | PathLike[str]


def train(
    data: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    method: str = "encoder",
    base: StrPath | None = None,
    schema: StrPath | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    rate: float = 1.0,
    held_out: float = 0.15,
    seed: int = 0,
    skip_bad: bool = False,
    overwrite: bool = False,
    progress: Callable[[Point], None] = lambda point: None,
    **options: Any,
) -> Trained:
    """Trains an extractor into the folder `out`. After an interruption, the same call goes on."""
    options = {name: value for name, value in options.items() if value is not None}
    _check(method, options, held_out, {"--steps": steps or None, "--minutes": minutes, "--rate": rate})
    paths = tuple(map(Path, [data] if isinstance(data, str | PathLike) else data))
    schema = schema or schema_file_in([Path(base)] if base else [])
    vocabulary = load_schema(schema)
    choices: dict[str, Any] = {
        "method": method,
        "base": base and str(base),
        "steps": steps,
        "minutes": minutes,
        "rate": rate,
        "held_out": held_out,
        "seed": seed,
    }
    inputs = {"data": _digests(paths), "schema": hashlib.sha256(vocabulary.to_text().encode()).hexdigest()}
    with drafting(Path(out), choices | options | inputs, overwrite) as drafts:
        job = Job(
            data=paths,
            out=drafts,
            schema=vocabulary,
            skip_bad=skip_bad,
            options=options,
            progress=progress,
            **choices,
        )
        if schema:
            shutil.copyfile(schema, drafts / SCHEMA_FILE)
        trained: Trained = import_module(METHODS[method].module).train(job)
        write_card(job, trained)
    return trained


def _check(method: str, options: dict[str, Any], held_out: float, amounts: dict[str, float | None]) -> None:
    if method not in METHODS:
        raise UsageError(f"unknown method {method!r}: give one of {', '.join(METHODS)}")
    if stray := next((name for name in options if name not in METHODS[method].options), None):
        raise UsageError(f"--{stray.replace('_', '-')} does not apply to the method {method}")
    if not 0 <= held_out < 1:
        raise UsageError(f"--held-out is {held_out}; it must be a share from 0 to under 1")
    for option, amount in amounts.items():
        if amount is not None and not 0 < amount < math.inf:
            raise UsageError(f"{option} is {amount}; it must be above 0")


def _digests(paths: Sequence[Path]) -> list[str]:
    digests = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"no such file or folder: {path}")
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts):
                with file.open("rb") as stream:
                    digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digests
