"""What a tuned adapter's folder says of itself, beside its weights."""

from pathlib import Path
from typing import Literal

import msgspec

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE

# The wording of the prompts is part of the format: an adapter needs those that it was tuned on.
FORMAT_VERSION = 1
DEFAULT_BASE = "Qwen/Qwen3-8B"
SMALL_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    method: Literal["generative"] = "generative"
    base: str
    task: Literal["quadruples", "profile"]
    relations: tuple[str, ...] = ()  # as the quadruples prompt lists them
    needs_time: bool = False

    @classmethod
    def load(cls, folder: Path) -> "Settings":
        path = folder / SETTINGS_FILE
        try:
            saved = msgspec.json.decode(path.read_bytes())
            if (version := saved["format_version"]) > FORMAT_VERSION:
                raise KgbuilderError(
                    f"{folder} is a generative adapter of format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade kgbuilder"
                )
            return msgspec.convert(saved, cls)
        except (OSError, msgspec.DecodeError, KeyError, TypeError) as error:
            raise KgbuilderError(f"cannot read {path}: {error}") from error

    def save(self, folder: Path) -> None:
        (folder / SETTINGS_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self)) + b"\n")
