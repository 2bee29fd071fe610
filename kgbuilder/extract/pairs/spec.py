"""A classifier that is not loaded yet, as an extractor."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuilder.extract.base import Device, Habits
from kgbuilder.extract.encoder.adapter import LORA_CONFIG_FILE, LORA_FILE, SETTINGS_FILE
from kgbuilder.extract.encoder.spec import CarriedAdapter, bundled_spec, read_files
from kgbuilder.extract.generative.models import Local
from kgbuilder.extract.pairs.settings import VECTORS_FILE, VOCABULARY_FILE, WEIGHTS_FILE, ClassifierSettings
from kgbuilder.extract.pairs.wikidata import named_endpoint
from kgbuilder.schema import Schema, load_schema

if TYPE_CHECKING:
    from kgbuilder.extract.pairs.extractor import PairExtractor

_FILES = (SETTINGS_FILE, WEIGHTS_FILE, VOCABULARY_FILE, VECTORS_FILE, LORA_CONFIG_FILE, LORA_FILE)


@dataclass(frozen=True)
class PairSpec:
    classifier: CarriedAdapter
    habits: Habits
    sparql: str | None = field(default=None, repr=False)
    schema: Schema = field(default_factory=load_schema)  # says which types a label can join

    @property
    def key(self) -> str:
        schema = hashlib.sha256(self.schema.to_text().encode()).hexdigest()[:8]
        return f"pairs:{self.classifier.digest}:{schema}+{bundled_spec().key}"

    def with_schema(self, schema: Schema) -> "PairSpec":
        return replace(self, schema=schema)

    def folders(self) -> list[Path]:
        return [self.classifier.source]

    def load(self, device: Device, threads: int) -> "PairExtractor":
        from kgbuilder.extract.pairs.extractor import PairExtractor
        from kgbuilder.extract.pairs.model import PairModel

        model = PairModel(self.classifier.folder(), device, self.sparql, threads)
        return PairExtractor(bundled_spec().load(device, threads), model, self.schema)


def read_spec(folder: Path) -> PairSpec:
    """The endpoint is read here, on the user's machine, and travels with the weights."""
    settings = ClassifierSettings.load(folder)
    files = read_files(folder, [name for name in _FILES if (folder / name).exists()])
    habits = Local.habits if settings.classifier == "carme" else Habits()
    return PairSpec(CarriedAdapter(folder, files), habits, named_endpoint() if settings.wikidata else None)
