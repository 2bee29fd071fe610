"""The training methods. Each is a module with `train(job: Job) -> Trained`, imported when it is used."""

from typing import NamedTuple


class Method(NamedTuple):
    module: str
    options: tuple[str, ...] = ()  # its own, beside those of every method


METHODS = {
    "encoder": Method("kgbuilder.train.encoder.method"),
    "generative": Method("kgbuilder.train.generative.method", ("task",)),
    "svm": Method("kgbuilder.train.pairs.method"),
    "bilstm-svm": Method("kgbuilder.train.pairs.method"),
    "pair-encoder": Method("kgbuilder.train.pairs.method"),
    "carme": Method("kgbuilder.train.pairs.method"),
}
