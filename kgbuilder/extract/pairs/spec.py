"""A classifier that is not loaded yet, as an extractor."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device
from kgbuilder.extract.encoder.adapter import LORA_CONFIG_FILE, LORA_FILE, SETTINGS_FILE
from kgbuilder.extract.encoder.spec import BUNDLED_LANGUAGES, BundledAdapter, CarriedAdapter, EncoderSpec
from kgbuilder.extract.pairs.settings import VECTORS_FILE, VOCABULARY_FILE, WEIGHTS_FILE, ClassifierSettings
from kgbuilder.extract.pairs.wikidata import named_endpoint

if TYPE_CHECKING:
    from kgbuilder.extract.pairs.extractor import PairExtractor

_FILES = (SETTINGS_FILE, WEIGHTS_FILE, VOCABULARY_FILE, VECTORS_FILE, LORA_CONFIG_FILE, LORA_FILE)


@dataclass(frozen=True)
class PairSpec:
    classifier: CarriedAdapter
    entities: EncoderSpec
    sparql: str | None = field(default=None, repr=False)

    @property
    def key(self) -> str:
        return f"pairs:{self.classifier.digest}+{self.entities.key}"

    def folders(self) -> list[Path]:
        return [self.classifier.source]

    def load(self, device: Device, threads: int) -> "PairExtractor":
        from kgbuilder.extract.pairs.extractor import PairExtractor
        from kgbuilder.extract.pairs.model import PairModel

        model = PairModel(self.classifier.folder(), device, self.sparql, threads)
        return PairExtractor(self.entities.load(device, threads), model)


def read_spec(folder: Path) -> PairSpec:
    """The endpoint is read here, on the user's machine, and travels with the weights."""
    settings = ClassifierSettings.load(folder)
    try:
        files = {name: (folder / name).read_bytes() for name in _FILES if (folder / name).exists()}
    except OSError as error:
        raise KgbuilderError(f"cannot read {error.filename}: {error.strerror}") from error
    entities = EncoderSpec({language: BundledAdapter(language) for language in BUNDLED_LANGUAGES})
    return PairSpec(CarriedAdapter(folder, files), entities, named_endpoint() if settings.wikidata else None)
