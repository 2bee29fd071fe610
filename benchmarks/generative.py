"""Local generative extraction: its speed beside `generate`, and its F1 with and without the filter.

python -m benchmarks.generative speed CORPUS [--extractor E] [--documents 24]
python -m benchmarks.generative scores LABELLED --extractor E... [--documents N] [--given-entities] [--free]
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import torch

from kgbuilder import Graph
from kgbuilder.evaluation import evaluate
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.base import Device, Extractor, ExtractorSpec, Habits, habits_of
from kgbuilder.extract.generative import sifting
from kgbuilder.extract.generative.asking import Model, Prompt, Reply, Unanswered
from kgbuilder.extract.generative.causal import ChatFormat, load_causal
from kgbuilder.extract.generative.models import Local
from kgbuilder.extract.generative.packing import CPU_HAS_BF16
from kgbuilder.extract.generative.settings import SMALL_BASE
from kgbuilder.extract.generative.spec import GenerativeSpec
from kgbuilder.read import read_documents
from kgbuilder.records import Document
from kgbuilder.report import BuildReport
from kgbuilder.run.placement import local_cores


class Recorded:
    """Stands for a model's spec and for the model, which answers each prompt once."""

    def __init__(self, spec: Local, *, free: bool = False) -> None:
        self.name, self.version, self.habits = spec.name, spec.version, spec.habits
        self.replies: dict[str, tuple[Prompt, Reply | Unanswered]] = {}
        self._model, self._free = spec.load("cpu", local_cores()), free

    def load(self, device: Device, threads: int) -> Model:
        return self

    def answer(self, prompts: Sequence[Prompt]) -> list[Reply | Unanswered]:
        new = [prompt for prompt in prompts if prompt.text not in self.replies]
        asked = [replace(prompt, grammar=None, schema=None) for prompt in new] if self._free else new
        self.replies |= {each[0].text: each for each in zip(new, self._model.answer(asked), strict=True)}
        return [self.replies[prompt.text][1] for prompt in prompts]


@dataclass
class Timed:
    """Stands for an extractor's spec and for the extractor, and adds up the processor time of its calls."""

    spec: ExtractorSpec
    key: str = "timed"
    seconds: float = 0.0

    @property
    def habits(self) -> Habits:
        return habits_of(self.spec)

    def load(self, device: Device, threads: int) -> Extractor:
        self._extractor = self.spec.load(device, threads)
        self._extractor.extract(
            [Document("warm-up", "Mira Talven was born in Corvale, and she lives there.")]
        )
        return self

    def extract(self, documents: Sequence[Document]) -> list:
        started = time.process_time()
        results = self._extractor.extract(documents)
        self.seconds += time.process_time() - started
        return results


def speed(options: argparse.Namespace) -> None:
    """`generate` gets the same prompts, precision and numbers of tokens, and neither grammar nor graph."""
    spec = choose_extractor(options.extractor[0])
    assert isinstance(spec, GenerativeSpec) and isinstance(spec.model, Local)
    read = (item for item in read_documents(options.data) if isinstance(item, Document))
    texts = [{"text": each.text} for each in islice(read, options.documents or 24)]
    recorded = Recorded(spec.model)
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        Graph(folder).build(texts, extractor=replace(spec, model=recorded), workers=0, device="cpu")
        ours = time.perf_counter() - started

    adapter = spec.model.adapter
    model, tokenizer = load_causal(spec.model.base, "cpu", adapter and adapter.folder(), bf16=CPU_HAS_BF16)
    chat, written = ChatFormat(tokenizer), 0
    started = time.perf_counter()
    for prompt, reply in recorded.replies.values():
        opening, rest = chat.prompt(prompt)
        count = len(chat.answer(reply.text))
        model.generate(
            torch.tensor([[*opening, *rest]]), min_new_tokens=count, max_new_tokens=count, do_sample=False
        )
        written += count
    theirs = time.perf_counter() - started
    print(f"{len(texts)} documents, {written // len(texts)} tokens written for each, {local_cores()} cores")
    print(f"a whole build, the model loaded   {len(texts) / ours:5.2f} documents/s")
    print(f"generate, one at a time           {len(texts) / theirs:5.2f} documents/s")
    print(f"the build is {theirs / ours:.1f}x as fast")


def scores(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = first_records(options.data, options.documents, Path(folder))
        for name in options.extractor:
            spec = choose_extractor(name)
            if is_generative := isinstance(spec, GenerativeSpec):
                spec = replace(spec, model=Recorded(spec.model, free=options.free))
            timed = Timed(spec)
            figures, report = scored(data, timed, options)
            rate = figures["documents"] / timed.seconds
            print(f"{name}: {figures['documents']} documents, {rate:.2f} a second of processor time")
            show("as built", figures)
            if is_generative:
                print(f"  dropped: {dict(report.dropped)}")
                # As in the paper, an incomplete or repeated item counts as a wrong one.
                with patch.object(sifting, "as_in", lambda text, words: words):
                    figures, report = scored(data, spec, options)
                figures["found"] += report.dropped[sifting.INCOMPLETE] + report.dropped[sifting.REPEATED]
                show("unfiltered", figures)


def scored(data: Path, spec: ExtractorSpec, options: argparse.Namespace) -> tuple[dict, BuildReport]:
    reports: list[BuildReport] = []
    result = evaluate(
        data, extractor=spec, given_entities=options.given_entities, progress=reports.append, workers=0
    )
    return result.to_json(), reports[-1]


def show(title: str, figures: dict) -> None:
    right, found, labelled = figures["right"], figures["found"], figures["labelled"]
    profile = figures.get("profiles", {}).get("weighted", "")
    print(
        f"  {title:<11} precision {100 * right / max(found, 1):.1f}, recall {100 * right / labelled:.1f}, "
        f"F1 {200 * right / (found + labelled):.1f} ({right} of {found} right, {labelled} labelled, "
        f"{figures['failed']} failed) {profile}",
        flush=True,
    )


def first_records(data: Path, count: int | None, folder: Path) -> Path:
    text = data.read_text(encoding="utf-8")
    is_array = data.suffix == ".json"
    some = json.dumps(json.loads(text)[:count]) if is_array else "\n".join(text.split("\n")[:count])
    (folder / data.name).write_text(some, encoding="utf-8")
    for names in data.parent.glob("rel_info.json"):
        (folder / names.name).write_bytes(names.read_bytes())
    return folder / data.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("speed", "scores"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--extractor", nargs="+", default=[f"profile+local:{SMALL_BASE}"])
    parser.add_argument("--documents", type=int, help="the first so many")
    parser.add_argument("--given-entities", action="store_true")
    parser.add_argument("--free", action="store_true", help="decode without a grammar, as the papers do")
    options = parser.parse_args()
    {"speed": speed, "scores": scores}[options.measure](options)


if __name__ == "__main__":
    main()
