"""What each added part of a pair classifier is worth, and how fast a trained one is.

python -m benchmarks.pairs parts TRAINING_FILE [--base MODEL] [--pairs N] [--epochs N] [--seeds N] [PART...]
python -m benchmarks.pairs refinement TEST_FILE CARME_FOLDER... [--every N]
python -m benchmarks.pairs speed TEST_FILE FOLDER... [--every N]
"""

import argparse
import time
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from kgbuilder.evaluate.pairs import PairEvaluation
from kgbuilder.evaluation import evaluate_pairs
from kgbuilder.extract.pairs.carme import Carme
from kgbuilder.extract.pairs.model import PairModel
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.pairs import Example
from kgbuilder.read.pairs import read_pairs
from kgbuilder.train import train

SCORED_PAIRS = 2000


class Part(NamedTuple):
    method: str
    options: Mapping[str, Any] = {}
    constant: tuple[str, float] | None = None  # one that no option reaches, and its value


PARTS = {
    "svm": Part("svm"),
    "counts": Part("svm", {"features": "counts"}),
    "equal-classes": Part("svm", constant=("svm._HEAVIEST_CLASS", 1.0)),
    "pair-encoder": Part("pair-encoder"),
    "flat-rate": Part("pair-encoder", constant=("lesson._DECAY", 1e-9)),
    "contrastive": Part("pair-encoder", {"contrastive": 0.1}),
    "glosses": Part("pair-encoder", {"glosses": True}),
    "context": Part("pair-encoder", {"context": True, "top_k": 1}),
}


def parts(options: argparse.Namespace) -> None:
    """Trains and scores on two separate samples of a training file. Each seed draws them anew."""
    for seed in range(options.seeds):
        examples = read_pairs(options.data)
        Random(seed).shuffle(examples)
        with TemporaryDirectory() as scratch:
            scored, training = Path(scratch, "scored.txt"), Path(scratch, "training.txt")
            write_tagged(examples[:SCORED_PAIRS], scored)
            write_tagged(examples[SCORED_PAIRS:][: options.pairs], training)
            for name in options.names or PARTS:
                method, chosen, constant = PARTS[name]
                if method != "svm":
                    chosen = {"base": options.base, "epochs": options.epochs, **chosen}
                with (
                    patch(f"kgbuilder.train.pairs.{constant[0]}", constant[1]) if constant else nullcontext()
                ):
                    train(training, Path(scratch, name), method=method, held_out=0, seed=seed, **chosen)
                report(f"{name}, seed {seed}", evaluate_pairs(scored, Path(scratch, name)))


def refinement(options: argparse.Namespace) -> None:
    """The same answers, read strictly and with refinement."""
    pairs, labels = zip(*read_pairs(options.data)[:: options.every], strict=True)
    for folder in map(Path, options.names):
        carme = Carme.load(folder, ClassifierSettings.load(folder), "cpu")
        replies = carme.replies(pairs)
        for refine in (False, True):
            found = [carme.read(reply, refine=refine).label for reply in replies]
            report(f"{folder.name}, {'refined' if refine else 'strict'}", PairEvaluation.of(labels, found))


def speed(options: argparse.Namespace) -> None:
    pairs = [pair for pair, _ in read_pairs(options.data)[:: options.every]]
    for folder in map(Path, options.names):
        model = PairModel(folder)
        model.classify(pairs[:2])
        started = time.perf_counter()
        model.classify(pairs)
        rate = len(pairs) / (time.perf_counter() - started)
        print(f"{folder.name:24} {len(pairs):5} sentences, {rate:8.1f} a second", flush=True)


def write_tagged(examples: list[Example], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for pair, label in examples:
            (before, between, after), (first, second) = pair.around(), pair.names
            file.write(f'"{before}<e1>{first}</e1>{between}<e2>{second}</e2>{after}"\n{label}\n\n')


def report(name: str, evaluation: PairEvaluation) -> None:
    result = evaluation.to_json()
    print(
        f"{name:24} {result['pairs']:5} pairs, accuracy {result['accuracy']:5.1f}, "
        f"macro F1 {result['macro_f1']:5.1f}, undirected accuracy {result['undirected']['accuracy']:5.1f}, "
        f"unreadable {result['unreadable']}",
        flush=True,
    )


def main() -> None:
    jobs = {job.__name__: job for job in (parts, refinement, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", help="parts, or trained folders")
    parser.add_argument("--base", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--pairs", type=int, default=3000, help="to train on")
    parser.add_argument("--epochs", type=float, default=2)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="take every Nth pair of the file")
    options = parser.parse_intermixed_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()
