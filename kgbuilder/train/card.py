"""Writes the model card and the learning curve."""

import csv
import json
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

from kgbuilder.extract.encoder.adapter import LORA_CONFIG_FILE
from kgbuilder.extract.trained_schema import SCHEMA_FILE
from kgbuilder.train.job import Job, Point, Trained

CARD_FILE = "README.md"
CURVE_FILE = "learning_curve.csv"
CHART_FILE = "learning_curve.svg"

_WIDTH, _HEIGHT, _MARGIN = 640, 300, 50


def write_card(job: Job, trained: Trained) -> None:
    header = {
        "base_model": trained.base,
        "library_name": "peft" if (job.out / LORA_CONFIG_FILE).exists() else None,
        "language": list(trained.languages),
        "tags": ["kgbuilder", "relation-extraction"],
    }
    settings = {
        "method": job.method,
        "data": ", ".join(path.name for path in job.data),
        "records trained on": f"{trained.trained_on:,}",
        "records held out": f"{trained.held_out:,}",
        **({"steps": f"{trained.curve[-1].step:,}"} if trained.curve else {}),
        **({"minutes of training": f"{trained.curve[-1].seconds / 60:.1f}"} if trained.curve else {}),
        "seed": job.seed,
        **trained.settings,
        "kgbuilder": version("kgbuilder"),
    }
    parts = [
        "\n".join(["---", *(f"{key}: {json.dumps(value)}" for key, value in header.items() if value), "---"]),
        f"# A kgbuilder extractor ({job.method})",
        trained.summary,
        "```sh\nkgbuilder build DOCUMENTS --extractor THIS_FOLDER\n```",
        *(
            [f"A build takes its vocabulary from `{SCHEMA_FILE}`."]
            if (job.out / SCHEMA_FILE).exists()
            else []
        ),
        *trained.notes,
        "## Training",
        _table(("setting", "value"), settings.items()),
        "The terms of the base model and of the training data apply to this model too.",
    ]
    if trained.scores:
        scores = [(name, f"{score:.1f}") for name, score in trained.scores.items()]
        parts += ["## Scores on the held-out records", _table(("measure", "percent"), scores)]
    if trained.labels:
        parts += ["## Labels", _table(("label", "training examples"), sorted(trained.labels.items()))]
    if trained.curve:
        _write_curve(job.out, trained.curve)
        parts += [
            "## Learning curve",
            f"![Loss and F1 by step]({CHART_FILE})",
            f"The figures: `{CURVE_FILE}`.",
        ]
    (job.out / CARD_FILE).write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (" | ".join(map(_cell, row)) for row in (columns, ["---"] * len(columns), *rows))
    return "\n".join(f"| {line} |" for line in lines)


def _cell(value: object) -> str:
    return "".join(f"\\{c}" if c in "\\|<[`" else c for c in " ".join(str(value).split()))


def _write_curve(folder: Path, curve: Sequence[Point]) -> None:
    with (folder / CURVE_FILE).open("w", encoding="utf-8", newline="") as file:
        rows = (
            [p.step, *(v if v is None else round(v, 4) for v in (p.seconds, p.loss, p.f1))] for p in curve
        )
        csv.writer(file).writerows([("step", "seconds", "loss", "held_out_f1"), *rows])
    (folder / CHART_FILE).write_text(_chart(curve), encoding="utf-8")


def _chart(curve: Sequence[Point]) -> str:
    """Loss on the left axis and F1 on the right, both from zero."""
    left, right, top, bottom = _MARGIN, _WIDTH - _MARGIN, _MARGIN, _HEIGHT - _MARGIN
    last = max(1, curve[-1].step)
    losses = [(p.step, p.loss) for p in curve if p.loss is not None]
    scores = [(p.step, p.f1) for p in curve if p.f1 is not None]
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        f'<path d="M{left} {top}V{bottom}H{right}V{top}" fill="none" stroke="gray"/>',
        f'<text x="{left}" y="{bottom + 20}">0</text>',
        f'<text x="{right}" y="{bottom + 20}">step {last:,}</text>',
    ]
    for name, values, highest, x, colour in (
        ("loss", losses, max((loss for _, loss in losses), default=0) or 1, left, "#b45309"),
        ("held-out F1", scores, 100, right, "#1d4ed8"),
    ):
        places = [
            (round(left + (right - left) * step / last), round(bottom - (bottom - top) * value / highest))
            for step, value in values
        ]
        line = " ".join(f"{a},{b}" for a, b in places)
        shapes += [
            f'<text x="{x}" y="{top - 12}" fill="{colour}">{name} {highest:.3g}</text>',
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
            *(f'<circle cx="{a}" cy="{b}" r="3" fill="{colour}"/>' for a, b in places),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        'font-family="sans-serif" font-size="13" text-anchor="middle">\n' + "\n".join(shapes) + "\n</svg>\n"
    )
