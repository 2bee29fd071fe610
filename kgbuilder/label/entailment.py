"""A judge that needs no server: a classifier's chance that the text entails the sentence."""

import json
from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.base import Device
from kgbuilder.extract.encoder.features import by_length
from kgbuilder.extract.generative.asking import Reply, Unanswered
from kgbuilder.extract.generative.packing import CPU_HAS_BF16
from kgbuilder.label.temporal import Question

_LONGEST = 512  # tokens
_BATCH_CHARACTERS = 8000


class Entailment:
    def __init__(self, name: str, device: Device) -> None:
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        dtype = torch.bfloat16 if device == "cuda" or CPU_HAS_BF16 else torch.float32
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForSequenceClassification.from_pretrained(
                name, use_safetensors=True, trust_remote_code=False, dtype=dtype, device_map=device
            )
        except (OSError, ValueError) as error:
            raise KgbuilderError(f"cannot load the judge {name}: {str(error).splitlines()[0]}") from error
        columns = {label.lower(): column for column, label in model.config.id2label.items()}
        if "entailment" not in columns:
            raise UsageError(f"{name} is no entailment model: its classes are {', '.join(columns)}")
        self._model, self._column = model.eval(), columns["entailment"]

    @torch.no_grad()
    def answer(self, questions: Sequence[Question]) -> list[Reply | Unanswered]:
        asked = [list(zip(each.passages, each.sentences, strict=True)) for each in questions]
        pairs = list(dict.fromkeys(pair for own in asked for pair in own if pair[0]))
        chances: dict[tuple[str, str], float] = {}
        for batch in by_length(pairs, lambda pair: sum(map(len, pair)), _BATCH_CHARACTERS):
            inputs = self._tokenizer(
                batch, padding=True, truncation=True, max_length=_LONGEST, return_tensors="pt"
            )
            logits = self._model(**inputs.to(self._model.device)).logits.float()
            chances |= dict(zip(batch, logits.softmax(dim=1)[:, self._column].tolist(), strict=True))
        return [Reply(json.dumps({"scores": [chances.get(pair, 0.0) for pair in own]})) for own in asked]
