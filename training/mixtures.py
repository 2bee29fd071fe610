"""Which examples each run draws, how often, and which are held out from all of them."""

import zlib
from collections.abc import Mapping, Sequence

from kgbuilder.train.encoder.batches import Mixture
from kgbuilder.train.encoder.examples import Example

Corpora = Mapping[str, Sequence[Example]]

BASES = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-multilingual-cased"}
_HELD_OUT_PERCENT = {
    "complete": 12,
    "sparse": 1,
    "en-written": 6,
    "zh-written": 6,
    "zh-real": 6,
    "zh-invented": 10,
    "duie": 0,
}
_SHARES = {
    "en": {"complete": 31, "sparse": 27, "lives": 10, "en-written": 32},
    "zh": {"complete": 3, "lives": 1, "zh-written": 52, "zh-real": 20, "zh-invented": 15, "duie": 9},
}


def split(corpora: Corpora) -> tuple[Corpora, Corpora]:
    """To train on, and held out. A text's id alone decides, so that more data moves nothing across."""

    def is_held_out(name: str, example: Example) -> bool:
        percent = _HELD_OUT_PERCENT[name] * (6 if name == "sparse" and example.about is not None else 1)
        return zlib.crc32(example.id.encode()) % 100 < percent

    return (
        {name: [e for e in examples if not is_held_out(name, e)] for name, examples in corpora.items()},
        {name: [e for e in examples if is_held_out(name, e)] for name, examples in corpora.items()},
    )


def mixture_for(language: str, corpora: Corpora) -> Mixture:
    sets = {**corpora, "lives": [example for example in corpora["sparse"] if example.about is not None]}
    return [(sets[name], share) for name, share in _SHARES[language].items()]


def held_out_for(language: str, corpora: Corpora) -> list[Example]:
    names = [name for name in corpora if name.startswith("zh") == (language == "zh")]
    return [example for name in names for example in corpora[name]]
