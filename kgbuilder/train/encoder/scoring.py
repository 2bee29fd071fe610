"""Scores and calibrates the labels of a user's data on its held-out part."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tokenizers import Tokenizer

from kgbuilder.evaluate.matching import Score
from kgbuilder.extract.encoder.adapter import AdapterSettings, Calibration
from kgbuilder.extract.encoder.network import Network
from kgbuilder.extract.encoder.spans import logit, sigmoid
from kgbuilder.extract.encoder.torch_runtime import TorchRuntime
from kgbuilder.train.encoder.examples import Example
from kgbuilder.train.encoder.held_out import Verdicts, verdicts_by_label

_ENOUGH_TO_CALIBRATE = 20  # labelled facts


@dataclass(frozen=True, slots=True)
class Scorer:
    network: Network
    settings: AdapterSettings
    tokenizer: Tokenizer
    complete: Collection[str]  # the labels whose unlisted facts are false: only they can be calibrated
    dated_only: bool

    def scores(
        self, examples: Sequence[Example], *, calibrate: bool
    ) -> tuple[dict[str, float], AdapterSettings]:
        """Other labels keep their calibration, since the data says nothing of them."""
        settings = self.settings
        undated, dated = verdicts_by_label(examples, settings, self.tokenizer, TorchRuntime(self.network))
        evidence = Verdicts.joined(each for name, each in undated.items() if name in self.complete)
        if (
            calibrate
            and evidence.labelled >= _ENOUGH_TO_CALIBRATE
            and (fit := evidence.calibration()).scale > 0
        ):
            labels = [
                replace(label, calibration=fit) if label.name in self.complete else label
                for label in settings.labels
            ]
            settings = replace(settings, labels=labels)
        cuts = {label.name: _raw_threshold(settings.calibration_of(label)) for label in settings.labels}

        def total(verdicts: dict[str, Verdicts]) -> Score:
            parts = [each.score(cuts.get(name, 0.5)) for name, each in verdicts.items()]
            return Score(*(sum(getattr(p, count) for p in parts) for count in ("right", "found", "labelled")))

        main, with_times = total(dated if self.dated_only else undated), total(dated)
        scores = {"F1": main.f1, "precision": main.precision, "recall": main.recall}
        if with_times.labelled and not self.dated_only:
            scores["F1 of dated facts"] = with_times.f1
        return scores, settings


def _raw_threshold(fit: Calibration) -> float:
    return float(sigmoid((logit(np.array([fit.threshold], dtype=np.float32)) - fit.bias) / fit.scale)[0])
