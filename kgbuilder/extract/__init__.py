"""Documents in, Extractions out."""

from pathlib import Path

from kgbuilder.errors import UsageError
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE
from kgbuilder.extract.encoder.spec import BUNDLED_LANGUAGES, BundledAdapter, CarriedAdapter, EncoderSpec


def choose_extractor(name: str | None = None) -> EncoderSpec:
    """`encoder` picks a bundled adapter by language; `en`, `zh` or an adapter's folder reads every text."""
    if name in (None, "encoder"):
        return EncoderSpec({language: BundledAdapter(language) for language in BUNDLED_LANGUAGES})
    if name in BUNDLED_LANGUAGES:
        return EncoderSpec({None: BundledAdapter(name)})
    if name and (Path(name) / SETTINGS_FILE).is_file():
        return EncoderSpec({None: CarriedAdapter.read(Path(name))})
    raise UsageError(
        f"unknown extractor {name!r}: give encoder, {', '.join(BUNDLED_LANGUAGES)}, "
        f"or the folder of a trained adapter (one that holds {SETTINGS_FILE})"
    )
