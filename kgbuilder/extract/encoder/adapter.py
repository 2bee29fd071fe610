"""What an adapter's folder says of itself, beside its weights."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from kgbuilder.errors import KgbuilderError

FORMAT_VERSION = 2  # adds a calibration of a label's own; an adapter without one is saved as format 1
SETTINGS_FILE = "extractor.json"
LORA_CONFIG_FILE = "adapter_config.json"
LORA_FILE = "adapter_model.safetensors"
HEADS_FILE = "heads.safetensors"
ADAPTER_FILES = (SETTINGS_FILE, LORA_CONFIG_FILE, LORA_FILE, HEADS_FILE)


@dataclass(frozen=True, slots=True)
class Calibration:
    """Platt scaling of a fact's raw chance, and the confidence below which it is dropped."""

    scale: float = 1.0
    bias: float = 0.0
    threshold: float = 0.4


@dataclass(frozen=True, slots=True)
class Label:
    """One output of the relation head."""

    name: str  # a Wikidata property or a relation of the schema
    relation: str  # what it folds into: labels of one relation share a fact's time
    inverse: bool
    symmetric: bool
    subjects: list[int]  # the kinds of span that it was seen with
    objects: list[int]
    timed: bool  # whether the time head was taught on it
    value: str | None = None  # a fixed value, such as a gender; scored on the pair of an entity with itself
    calibration: Calibration | None = None  # in place of that of all properties or relations

    @property
    def is_property(self) -> bool:
        return self.name != self.relation


@dataclass(frozen=True, slots=True)
class AdapterSettings:
    base: str
    languages: list[str]
    labels: list[Label]
    properties: Calibration = field(default_factory=Calibration)
    relations: Calibration = field(default_factory=Calibration)
    span_threshold: float = 0.3
    time_threshold: float = 0.5

    def calibration_of(self, label: Label) -> Calibration:
        return label.calibration or (self.properties if label.is_property else self.relations)

    @classmethod
    def load(cls, folder: Path) -> "AdapterSettings":
        path = folder / SETTINGS_FILE
        try:
            saved = json.loads(path.read_bytes())
            if (version := saved.pop("format_version")) > FORMAT_VERSION:
                raise KgbuilderError(
                    f"{folder} is an adapter of format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade kgbuilder"
                )
            for label in saved["labels"]:
                if "calibration" in label:
                    label["calibration"] = Calibration(**label["calibration"])
            saved["labels"] = [Label(**label) for label in saved["labels"]]
            return cls(**saved | {key: Calibration(**saved[key]) for key in ("properties", "relations")})
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise KgbuilderError(f"cannot read {path}: {error}") from error

    def save(self, folder: Path) -> None:
        version = FORMAT_VERSION if any(label.calibration for label in self.labels) else 1
        saved = {"format_version": version, **asdict(self)}
        for label in saved["labels"]:
            if label["calibration"] is None:
                del label["calibration"]
        labels = ",\n  ".join(json.dumps(label) for label in saved.pop("labels"))
        text = json.dumps(saved, indent=1).removesuffix("\n}") + f',\n "labels": [\n  {labels}\n ]\n}}\n'
        (folder / SETTINGS_FILE).write_text(text, encoding="utf-8")
