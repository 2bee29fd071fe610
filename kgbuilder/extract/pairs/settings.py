"""What a classifier's folder says of itself, beside its weights."""

from pathlib import Path
from typing import Literal

import msgspec

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.adapter import SETTINGS_FILE
from kgbuilder.pairs import PairLabel

FORMAT_VERSION = 1
WEIGHTS_FILE = "classifier.safetensors"
VECTORS_FILE = "vectors.safetensors"
VOCABULARY_FILE = "vocabulary.json"


class _Header(msgspec.Struct):
    format_version: int = 0
    method: str = ""


class ClassifierSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The defaults are part of the format: a later release reads a missing field by them."""

    format_version: int = FORMAT_VERSION
    method: Literal["pairs"] = "pairs"  # tells the folder from those of the other extractors
    classifier: Literal["svm", "bilstm-svm", "pair-encoder", "carme"]
    labels: list[str]  # in the order of the model's outputs
    base: str | None = None
    languages: list[str] = []  # of the training texts; empty for any
    margin: int  # how many words are read on each side of an entity
    temperature: float = 1.0  # divides the scores, so that their softmax is a confidence
    context: int = 0  # how many related sentences are added
    glosses: bool = False
    wikidata: bool = False  # the endpoint is not kept: whoever uses the model names one
    features: Literal["counts", "tfidf"] = "tfidf"
    tuned: bool = True
    refine: bool = True
    descriptions: dict[str, str] = {}  # by relation
    example: str | None = None  # a question and its answer, for an untuned model

    @property
    def pair_labels(self) -> list[PairLabel]:
        return [PairLabel.parse(label) for label in self.labels]

    @classmethod
    def load(cls, folder: Path) -> "ClassifierSettings":
        path = folder / SETTINGS_FILE
        try:
            data = path.read_bytes()
            if (version := msgspec.json.decode(data, type=_Header).format_version) > FORMAT_VERSION:
                raise KgbuilderError(
                    f"{folder} is a pair classifier of format {version}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade kgbuilder"
                )
            return msgspec.json.decode(data, type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise KgbuilderError(f"cannot read {path}: {error}") from error

    def save(self, folder: Path) -> None:
        (folder / SETTINGS_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")


def holds_classifier(folder: Path) -> bool:
    try:
        return msgspec.json.decode((folder / SETTINGS_FILE).read_bytes(), type=_Header).method == "pairs"
    except (OSError, msgspec.DecodeError):
        return False
