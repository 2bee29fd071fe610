"""`bilstm-svm`: a BiLSTM with attention makes the features, and a linear SVM labels them."""

import json
import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from kgbuilder.extract.encoder.features import by_length
from kgbuilder.extract.encoder.network import load_base, load_tokenizer
from kgbuilder.extract.pairs.base import decide
from kgbuilder.extract.pairs.cropping import words_by_part
from kgbuilder.extract.pairs.settings import VECTORS_FILE, VOCABULARY_FILE, WEIGHTS_FILE, ClassifierSettings
from kgbuilder.pairs import Pair, Prediction

_STATE = 128  # in each direction
_FEATURES = 128
_PARTS = 5
_FIRST, _SECOND = 1, 3  # the parts that are the entities
_DROPOUT = 0.35
_BATCH_WORDS = 4096


class Words(NamedTuple):
    vectors: Tensor  # [word, size]
    parts: Tensor


class WordVectors:
    """Fixed vectors. A word's is the mean of its rows in the table, and zero where it has none."""

    def __init__(self, table: Tensor, rows_of: Callable[[str], list[int]]) -> None:
        self.size = table.shape[1]
        self._table = table.float() - table.float().mean(dim=0)
        self._rows_of = rows_of
        self._vector = lru_cache(1 << 16)(self._look_up)

    @classmethod
    def of_model(cls, base: str) -> "WordVectors":
        tokenizer, table = load_tokenizer(base), load_base(base).get_input_embeddings().weight.detach()  # type: ignore[operator]
        return cls(table, lambda word: tokenizer.encode(f" {word}", add_special_tokens=False).ids)

    @classmethod
    def of_folder(cls, folder: Path) -> "WordVectors":
        rows = {word: [row] for row, word in enumerate(json.loads((folder / VOCABULARY_FILE).read_bytes()))}
        return cls(load_file(folder / VECTORS_FILE)["vectors"], lambda word: rows.get(word, []))

    def words(self, pair: Pair, margin: int) -> Words:
        parts = words_by_part(pair, margin)
        for entity in (_FIRST, _SECOND):
            parts[entity] = parts[entity] or [""]
        vectors = torch.stack([self._vector(word) for part in parts for word in part])
        return Words(vectors, torch.tensor([number for number, part in enumerate(parts) for _ in part]))

    def _look_up(self, word: str) -> Tensor:
        total = self._table[self._rows_of(word)].sum(dim=0)
        return nn.functional.normalize(total, dim=0) * math.sqrt(self.size)


class BilstmNetwork(nn.Module):
    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.parts = nn.Embedding(_PARTS, size)
        self.lstm = nn.LSTM(size, _STATE, batch_first=True, bidirectional=True)
        self.attention = nn.Linear(2 * _STATE, 1)
        self.project = nn.Linear(6 * _STATE, _FEATURES)
        self.dropout = nn.Dropout(_DROPOUT)
        # A softmax layer in training; then the SVM takes its place.
        self.labels = nn.Linear(_FEATURES, labels)

    def forward(self, batch: Sequence[Words]) -> Tensor:
        """[pair, feature], from the attended states and those of the two entities."""
        device = self.parts.weight.device
        vectors = pad_sequence([each.vectors for each in batch], batch_first=True).to(device)
        parts = pad_sequence([each.parts for each in batch], batch_first=True, padding_value=-1).to(device)
        states = self.lstm(self.dropout(vectors) + self.parts(parts.clamp(min=0)))[0]
        attention = self.attention(states.tanh())[..., 0].masked_fill(parts < 0, -torch.inf).softmax(dim=1)
        weights = torch.stack([attention, parts == _FIRST, parts == _SECOND], dim=1)
        pooled = (weights / weights.sum(dim=2, keepdim=True)) @ states
        features: Tensor = self.project(self.dropout(pooled.flatten(1)))
        return features.tanh()

    @torch.no_grad()
    def features(self, pairs: Sequence[Pair], vectors: WordVectors, margin: int) -> Tensor:
        """Only pairs of one length share a batch, since the backward LSTM would read the padding."""
        lengths = [len(vectors.words(pair, margin).parts) for pair in pairs]
        features = torch.empty(len(pairs), _FEATURES, device=self.parts.weight.device)
        for _, alike in groupby(sorted(range(len(pairs)), key=lengths.__getitem__), lengths.__getitem__):
            for batch in by_length(list(alike), lengths.__getitem__, _BATCH_WORDS):
                features[batch] = self([vectors.words(pairs[index], margin) for index in batch])
        return features


class BilstmSvm:
    def __init__(self, folder: Path, settings: ClassifierSettings) -> None:
        self._settings = settings
        self._vectors = (
            WordVectors.of_model(settings.base) if settings.base else WordVectors.of_folder(folder)
        )
        self._network = BilstmNetwork(self._vectors.size, len(settings.labels)).eval().requires_grad_(False)
        self._network.load_state_dict(load_file(folder / WEIGHTS_FILE))

    def classify(self, pairs: Sequence[Pair]) -> list[Prediction]:
        network, settings = self._network, self._settings
        scores = network.labels(network.features(pairs, self._vectors, settings.margin))
        return decide(scores.numpy(), settings.pair_labels, settings.temperature)
