"""The output folder. A run works in a hidden folder inside it, so that no half-trained model is ever used."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.evaluate.seen import SEEN_FILE
from kgbuilder.extract.encoder.adapter import ADAPTER_FILES, SETTINGS_FILE
from kgbuilder.extract.trained_schema import SCHEMA_FILE
from kgbuilder.train.card import CHART_FILE, CURVE_FILE

CHECKPOINT_FILE = "checkpoint.safetensors"
DRAFTS = ".unfinished"
_CHOICES_FILE = "choices.json"


@contextmanager
def drafting(out: Path, choices: Mapping[str, Any], overwrite: bool) -> Iterator[Path]:
    """The folder to write in. It keeps its checkpoint for a run with the same choices."""
    _check_free(out, overwrite)
    drafts, is_new = out / DRAFTS, not out.exists()
    model = drafts / "model"
    drafts.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(drafts / "lock").acquire(blocking=False)
    except Timeout:
        raise KgbuilderError(f"another run is training into {out}") from None
    with lock:
        written = json.dumps(choices, default=str, ensure_ascii=False)
        if not _goes_on(out, json.loads(written), overwrite):
            shutil.rmtree(model, ignore_errors=True)
            model.mkdir()
            (drafts / _CHOICES_FILE).write_text(written, encoding="utf-8")
        try:
            yield model
        except BaseException:
            if not (model / CHECKPOINT_FILE).exists():
                shutil.rmtree(out if is_new else drafts)
            raise
        _publish(model, out)
        shutil.rmtree(drafts)


def _check_free(out: Path, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out must name a folder, and {out} is a file")
    if (out / SETTINGS_FILE).exists():
        if not overwrite:
            raise UsageError(f"{out} already holds a trained model: name another folder, or give --overwrite")
    elif not (out / DRAFTS).exists() and (other := next(out.glob("[!.]*"), None)):
        raise UsageError(f"{out} holds {other.name} and no trained model: name a new or empty folder")


def _goes_on(out: Path, choices: Mapping[str, Any], overwrite: bool) -> bool:
    if not (out / DRAFTS / "model" / CHECKPOINT_FILE).exists():
        return False
    earlier = json.loads((out / DRAFTS / _CHOICES_FILE).read_bytes())
    changed = [name for name in {**earlier, **choices} if earlier.get(name) != choices.get(name)]
    if changed and not overwrite:
        raise UsageError(
            f"{out} holds an unfinished run that differs in {', '.join(changed)}: "
            "repeat its command to go on, or give --overwrite to start again"
        )
    return not changed


def _publish(model: Path, out: Path) -> None:
    """The settings file makes the folder a model, so it goes first and comes last."""
    for earlier in (*ADAPTER_FILES, SCHEMA_FILE, SEEN_FILE, CURVE_FILE, CHART_FILE):
        (out / earlier).unlink(missing_ok=True)
    for weights in model.rglob("*.safetensors"):  # their library lets only the owner read them
        shutil.copymode(model / SETTINGS_FILE, weights)
    for path in sorted(model.iterdir(), key=lambda path: path.name == SETTINGS_FILE):
        if path.stem != Path(CHECKPOINT_FILE).stem:
            if path.is_dir():
                shutil.rmtree(out / path.name, ignore_errors=True)
            path.replace(out / path.name)
