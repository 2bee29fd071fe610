"""Documents in, Extractions out."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.extract.base import ExtractorSpec
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE
from kgbuilder.extract.encoder.spec import (
    BUNDLED_LANGUAGES,
    BundledAdapter,
    CarriedAdapter,
    EncoderSpec,
    bundled_spec,
)


def choose_extractor(choice: Any = None) -> ExtractorSpec:
    """From what `--extractor` takes, a folder's path, a LangChain chat model, or a spec itself."""
    if choice is None or (isinstance(choice, str) and choice == "encoder"):
        return bundled_spec()
    if isinstance(choice, str) and choice in BUNDLED_LANGUAGES:
        return EncoderSpec({None: BundledAdapter(choice)})
    if hasattr(choice, "load") and hasattr(choice, "key"):
        return choice  # type: ignore[no-any-return]
    is_name = isinstance(choice, str | os.PathLike)
    if is_name and choice and os.path.isfile(Path(choice, SETTINGS_FILE)):  # noqa: PTH113
        return _trained(Path(choice))

    from kgbuilder.extract.generative.spec import chat_extractor, named_spec

    if spec := named_spec(str(choice)) if is_name else chat_extractor(choice):
        return spec
    raise UsageError(
        f"unknown extractor {str(choice).partition('@')[0]!r}: give encoder, {', '.join(BUNDLED_LANGUAGES)}, "
        f"the folder of a trained adapter (one that holds {SETTINGS_FILE}), openai:MODEL or local:MODEL"
    )


def _trained(folder: Path) -> ExtractorSpec:
    method = None
    with suppress(OSError, ValueError, AttributeError):  # the encoder's reader says what is wrong
        method = json.loads((folder / SETTINGS_FILE).read_bytes()).get("method")
    if method == "generative":
        from kgbuilder.extract.generative import spec as generative

        return generative.read_spec(folder)
    if method == "pairs":
        from kgbuilder.extract.pairs import spec as pairs

        return pairs.read_spec(folder)
    return EncoderSpec({None: CarriedAdapter.read(folder)})
