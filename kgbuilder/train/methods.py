"""The training methods. Each is a module with `train(job: Job) -> Trained`, imported when it is used."""

from typing import NamedTuple


class Method(NamedTuple):
    module: str
    options: tuple[str, ...] = ()  # its own, beside those of every method


_PAIRS = "kgbuilder.train.pairs.method"
_PAIR_OPTIONS = ("margin", "epochs", "context", "top_k")

METHODS = {
    "encoder": Method("kgbuilder.train.encoder.method", ("complete",)),
    "generative": Method("kgbuilder.train.generative.method", ("task",)),
    "svm": Method(_PAIRS, ("margin", "features")),
    "bilstm-svm": Method(_PAIRS, ("margin", "epochs", "vectors")),
    "pair-encoder": Method(_PAIRS, (*_PAIR_OPTIONS, "contrastive", "glosses", "sparql")),
    "carme": Method(_PAIRS, (*_PAIR_OPTIONS, "descriptions", "refine")),
}
