"""A trained folder as a Classifier."""

from collections.abc import Callable, Sequence
from pathlib import Path

from safetensors import SafetensorError

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device
from kgbuilder.extract.pairs.background import Background
from kgbuilder.extract.pairs.base import Classifier
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.pairs import Pair, Prediction

_AT_ONCE = 512  # pairs, between two reports of progress


class PairModel:
    """Any of the four methods, with the background that it was trained to read."""

    def __init__(
        self, folder: Path, device: Device = "cpu", sparql: str | None = None, threads: int | None = None
    ) -> None:
        self.settings = ClassifierSettings.load(folder)
        if threads and self.settings.classifier != "svm":
            import torch

            torch.set_num_threads(threads)
        self._background = Background(self.settings, sparql)
        try:
            self._classifier = _load(folder, self.settings, device)
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            cause = " ".join(str(error).split())[:300]
            raise KgbuilderError(f"cannot load the classifier in {folder}: {cause}") from error

    def classify(
        self, pairs: Sequence[Pair], progress: Callable[[int, int], None] = lambda done, total: None
    ) -> list[Prediction]:
        """Where the model reads context, it comes from these pairs."""
        enriched = self._background.added_to(pairs)
        found: list[Prediction] = []
        for start in range(0, len(enriched), _AT_ONCE):
            found += self._classifier.classify(enriched[start : start + _AT_ONCE])
            progress(len(found), len(enriched))
        return found


def _load(folder: Path, settings: ClassifierSettings, device: Device) -> Classifier:
    """Each is imported late: the SVM needs no PyTorch, and only carme needs an extra."""
    match settings.classifier:
        case "svm":
            from kgbuilder.extract.pairs.svm import Svm

            return Svm(folder, settings)
        case "bilstm-svm":
            from kgbuilder.extract.pairs.bilstm import BilstmSvm

            return BilstmSvm(folder, settings)
        case "pair-encoder":
            from kgbuilder.extract.pairs.encoder import PairEncoder

            return PairEncoder(folder, settings, device)
        case "carme":
            from kgbuilder.extract.pairs.carme import Carme

            return Carme.load(folder, settings, device)
