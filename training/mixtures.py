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
# Of the draws. The short texts hold most of the denials, and cost few tokens.
_SHARES = {
    "en": {"complete": 19, "sparse": 24, "lives": 5, "en-written": 28, "en-short": 24},
    "zh": {"complete": 1, "zh-written": 26, "zh-short": 46, "zh-real": 12, "zh-invented": 9, "duie": 6},
}
_SHORT_CHARACTERS = {"en": 260, "zh": 80}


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
    written = corpora[f"{language}-written"]
    sets[f"{language}-short"] = [e for e in written if len(e.text) < _SHORT_CHARACTERS[language]]
    return [(sets[name], share) for name, share in _SHARES[language].items()]


def held_out_for(language: str, corpora: Corpora) -> list[Example]:
    names = [name for name in corpora if name.startswith("zh") == (language == "zh")]
    return [example for name in names for example in corpora[name]]
