"""Writes an adapter's network as ONNX files, with the encoder in int8."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.features import entity_arrays, mention_arrays, pad_and_stack, token_arrays
from kgbuilder.extract.encoder.int8 import quantize
from kgbuilder.extract.encoder.network import Network, load_tokenizer
from kgbuilder.extract.encoder.onnx_runtime import TOKENIZER_FILE
from kgbuilder.extract.encoder.spans import Kind, Span
from kgbuilder.extract.encoder.stages import STAGES
from kgbuilder.extract.encoder.torch_runtime import run_stage
from kgbuilder.extract.encoder.windows import TokenizedText, Window

# How many axes of an input vary, where not one. The batch axis before them is always of size one.
_AXES = {"likeness": 2, "membership": 2, "pairs": 2}

# Invented, and only used to find the encoder's large channels.
_SAMPLES = {
    "en": (
        "Helena Maria Oster (née Quill; 4 March 1871 – 19 June 1950) was a Danish-born American engineer, "
        "writer and politician. The daughter of a Copenhagen printer, she studied under Paul Renard at the "
        "University of Lyon, and in 1899 married the painter José Ibarra. Oster joined the Northern Rail "
        'Company (NRC) the following year, but never became its president. "We will not stop," she told '
        "reporters on Tuesday. Her best-known book, Iron Rivers (1912), sold 40,000 copies and won the "
        "Halden Prize; a film directed by Li Wen was released by Apex Studios in the 1930s. The town of "
        "Osterville, in Clay County, Texas, United States, lies 12 km north of the Red River. Its football "
        "club played in the second division from 1994 to 1998, during the war."
    ),
    "zh": (
        "沈怀远（1871年3月4日－1950年6月19日），字静之，号南溪，汉族，浙江绍兴人，中国近代工"
        "程师、教育家。光绪二十年中举人，师从陈伯安。1903年赴日本留学，入早稻田大学，次年加入光复会。"
        "辛亥革命后历任交通部参事、北方铁路公司（NRC）总工程师、第三军参谋长等职，从未出任校长。著有《"
        "铁路与河流》，1932年由商务印书馆出版。他说：“我们不会停下。”其妻林素华是画家，长子沈明现任"
        "上海一家公司的董事长。抗日战争期间，该校迁至四川省乐山县，有学生400余人。"
    ),
}


@torch.no_grad()
def export(adapter: Path, out: Path) -> None:
    settings = AdapterSettings.load(adapter)
    network, tokenizer = Network.load(adapter, settings).merged(), load_tokenizer(settings.base)
    tokenizer.save(str(out / TOKENIZER_FILE))
    texts = [
        TokenizedText(tokenizer, _SAMPLES.get(language, _SAMPLES["en"])) for language in settings.languages
    ]
    samples = [_sample_inputs(text.window(text.cut_from(0))) for text in texts]
    values = samples[0]
    for stage in STAGES:
        values |= run_stage(network, stage, values)
    quantize(network.tokens.encoder, lambda: [run_stage(network, "tokens", sample) for sample in samples])

    for stage, (inputs, outputs) in STAGES.items():
        if stage == "tokens":
            inputs = inputs[:1]  # a window alone has no padding to mask
        torch.onnx.export(
            getattr(network, stage),
            tuple(values[name] for name in inputs),
            out / f"{stage}.onnx",
            input_names=inputs,
            output_names=outputs,
            dynamic_shapes=[
                {axis + 1: torch.export.Dim.DYNAMIC for axis in range(_AXES.get(name, 1))} for name in inputs
            ],
            opset_version=23,
            external_data=False,
            verbose=False,
        )


def _sample_inputs(window: Window) -> dict[str, Any]:
    """No two axes are of one size, so that the exporter takes none for another."""
    spans = [Span(token, token, Kind.TIME if token > 5 else Kind.PERSON) for token in range(1, 8)]
    arrays = token_arrays(window) | mention_arrays(window, spans)
    arrays |= entity_arrays(spans, [[0, 1], [2, 3], [4], [5], [6]]) | {"facts": np.zeros((4, 3), np.int64)}
    return {name: torch.as_tensor(array) for name, array in pad_and_stack([arrays]).items()}


if __name__ == "__main__":
    try:
        export(*map(Path, sys.argv[1:3]))
    except KgbuilderError as error:
        sys.exit(str(error))
