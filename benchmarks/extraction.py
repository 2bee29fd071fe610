"""A whole build beside the bare encoders and a small generative model, on the same texts and cores.

python -m benchmarks.extraction CORPUS [--documents 120]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import onnx
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from kgbuilder import Graph
from kgbuilder.extract.encoder.adapter import AdapterSettings
from kgbuilder.extract.encoder.spec import BundledAdapter, exported_folder
from kgbuilder.read import read_documents
from kgbuilder.records import Document

GENERATOR = "HuggingFaceTB/SmolLM2-135M-Instruct"
CORES = len(os.sched_getaffinity(0))


def rate(work: Callable[[str], object], texts: Sequence[str]) -> float:
    work(texts[0])
    started = time.perf_counter()
    for text in texts:
        work(text)
    return len(texts) / (time.perf_counter() - started)


def whole_build(texts: Sequence[str]) -> float:
    """Start-up aside: a build of one text is timed too, and taken off."""

    def seconds(some: Sequence[str]) -> float:
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            report = Graph(folder).build([{"text": text} for text in some], workers=0, device="cpu")
            assert report.extracted == len(some)
            return time.perf_counter() - started

    start_up = min(seconds(texts[:1]) for _ in range(2))
    return (len(texts) - 1) / (seconds(texts) - start_up)


def bare_encoders(texts: Sequence[str]) -> tuple[float, float]:
    """One text at a time, which on a CPU is no slower than padded batches."""
    import onnxruntime  # after kgbuilder, which turns its telemetry off

    adapter = BundledAdapter("en")
    base = AdapterSettings.load(adapter.folder()).base
    tokenizer, model = AutoTokenizer.from_pretrained(base), AutoModel.from_pretrained(base)
    whole = onnx.load(exported_folder(adapter) / "tokens.onnx")
    bare = onnx.utils.Extractor(whole).extract_model(["token_ids"], ["hidden"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(bare.SerializeToString(), options)

    def tokens(text: str) -> torch.Tensor:
        return torch.tensor([tokenizer(text, truncation=True).input_ids])

    int8 = rate(lambda text: session.run(None, {"token_ids": tokens(text).numpy()}), texts)
    return rate(lambda text: model(tokens(text)), texts), int8


def generator(texts: Sequence[str]) -> float:
    tokenizer = AutoTokenizer.from_pretrained(GENERATOR, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(GENERATOR, dtype=torch.float32)
    started = time.perf_counter()
    batch = tokenizer(list(texts), return_tensors="pt", padding=True)
    model.generate(**batch, min_new_tokens=100, max_new_tokens=100, do_sample=False)
    return len(texts) / (time.perf_counter() - started)


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="English texts, in any form that `build` reads")
    parser.add_argument("--documents", type=int, default=120)
    options = parser.parse_args()
    read = (item.text for item in read_documents(options.corpus) if isinstance(item, Document))
    texts = list(islice(read, options.documents))
    torch.set_num_threads(CORES)
    print(f"{len(texts)} documents of {sum(map(len, texts)) // len(texts)} characters, {CORES} cores")

    build = whole_build(texts)
    pytorch, int8 = bare_encoders(texts)
    for name, speed in {
        "whole build": build,
        "bare encoder, PyTorch": pytorch,
        "bare encoder, our int8": int8,
        "SmolLM2-135M, 100 tokens, batch of 8": generator(texts[:8]),
    }.items():
        print(f"{name:<40}{speed:6.2f} documents/s   build is {build / speed:.2f}x")


if __name__ == "__main__":
    main()
