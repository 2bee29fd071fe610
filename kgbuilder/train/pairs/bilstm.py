"""Trains `bilstm-svm`: the BiLSTM under a softmax layer, and then an SVM on its features."""

import json
from collections.abc import Container
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.pairs.base import Scores
from kgbuilder.extract.pairs.bilstm import BilstmNetwork, Words, WordVectors
from kgbuilder.extract.pairs.cropping import words_by_part
from kgbuilder.extract.pairs.settings import VECTORS_FILE, VOCABULARY_FILE, WEIGHTS_FILE
from kgbuilder.read.items import Unreadable
from kgbuilder.read.streams import Counted, lines, unpacked
from kgbuilder.train.loop import best_device, fit
from kgbuilder.train.pairs.lesson import Fitted, Lesson
from kgbuilder.train.pairs.svm import USUAL_TEMPERATURE, fit_svm

_EPOCHS = 10
_BATCH_SIZE = 48
_RATE = 3e-3
_COST = 0.02
_COMMON_WORDS = 100_000  # of a vector file, which lists the commonest first; the model keeps these too


def train(lesson: Lesson) -> Fitted:
    job, settings = lesson.job, lesson.settings
    pairs = [pair for pair, _ in lesson.training]
    if settings.base:
        vectors = WordVectors.of_model(settings.base)
    else:
        seen = {word for pair in pairs for part in words_by_part(pair, settings.margin) for word in part}
        _copy_vectors(Path(job.options["vectors"]), seen, job.out)
        vectors = WordVectors.of_folder(job.out)
    network = BilstmNetwork(vectors.size, len(settings.labels)).to(device := best_device())

    def loss(batch: tuple[list[Words], list[int]]) -> Tensor:
        targets = torch.tensor(batch[1], device=device)
        return nn.functional.cross_entropy(network.labels(network(batch[0])), targets, label_smoothing=0.1)

    @torch.no_grad()
    def scores() -> Scores:
        found: Tensor = network.labels(network.features(lesson.held_out_pairs, vectors, settings.margin))
        return found.cpu().numpy()

    curve = fit(
        network,
        lesson.batches(
            lambda pair, _: vectors.words(pair, settings.margin), lambda w: len(w.parts), _BATCH_SIZE
        ),
        loss,
        lesson.schedule(_EPOCHS, _BATCH_SIZE),
        rate=_RATE,
        folder=job.out,
        progress=job.progress,
        score=lesson.scorer(scores),
    )
    features = network.cpu().features(pairs, vectors, settings.margin).numpy()
    weights, bias = map(torch.from_numpy, fit_svm(features, lesson.targets(), _COST, job.seed))
    network.labels.load_state_dict({"weight": weights, "bias": bias})
    save_file(network.state_dict(), job.out / WEIGHTS_FILE)
    return lesson.calibrated(scores(), curve, usual=USUAL_TEMPERATURE)


def _copy_vectors(path: Path, wanted: Container[str], out: Path) -> None:
    try:
        vectors = _read_vectors(path, wanted)
    except (OSError, EOFError, Unreadable) as error:
        raise KgbuilderError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    if not any(word in wanted for word in vectors):
        raise KgbuilderError(f"{path} has a vector for no word of the training pairs")
    (out / VOCABULARY_FILE).write_text(json.dumps(list(vectors)), encoding="utf-8")
    save_file({"vectors": torch.stack(list(vectors.values()))}, out / VECTORS_FILE)


def _read_vectors(path: Path, wanted: Container[str]) -> dict[str, Tensor]:
    """GloVe's format: on each line a word and its numbers. word2vec's line of two counts may come first."""
    vectors: dict[str, Tensor] = {}
    size = 0
    with path.open("rb") as file:
        for number, line in enumerate(lines(unpacked(Counted(file)), None), 1):
            if isinstance(line, Unreadable):
                raise Unreadable(f"line {number}: {line}")
            word, *rest = line.split(maxsplit=1) or [""]
            if not rest or (not size and word.isdigit() and rest[0].strip().isdigit()):
                continue
            if word.lower() in vectors or (len(vectors) >= _COMMON_WORDS and word.lower() not in wanted):
                continue
            cells = rest[0].split()
            size = size or len(cells)
            try:
                vector = torch.from_numpy(np.array(cells[-size:], dtype=np.float32)).half()
            except ValueError:
                vector = torch.empty(0)
            if len(vector) != size or not vector.isfinite().all():
                raise Unreadable(f"line {number} must hold a word and {size} numbers")
            if len(cells) == size:  # GloVe's largest set has a few words with spaces in them
                vectors[word.lower()] = vector
    return vectors
