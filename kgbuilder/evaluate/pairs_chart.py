"""Draws a pair classifier's confusion matrix."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from kgbuilder.errors import KgbuilderError, UsageError, extra

with extra("pairs"):
    from matplotlib.figure import Figure

_FORMATS = (".png", ".svg", ".pdf")
_MOST_RELATIONS = 100
_CELL = 0.45  # inches


def check_chart_file(path: Path) -> None:
    """For before the scoring, which may take long."""
    if path.suffix.lower() not in _FORMATS:
        raise UsageError(f"--confusion is {path}; it must end in {', '.join(_FORMATS)}")
    if not path.parent.is_dir():
        raise UsageError(f"--confusion is {path}, and there is no folder {path.parent}")


def draw_confusion(confusion: Mapping[str, Mapping[str, int]], path: Path) -> None:
    """A row for each labelled relation. A cell's shade is its share of the row."""
    check_chart_file(path)
    rows = list(confusion)
    columns = rows + sorted({name for row in confusion.values() for name in row}.difference(rows))
    if len(columns) > _MOST_RELATIONS:
        raise KgbuilderError(f"a confusion matrix is drawn for at most {_MOST_RELATIONS} relations")
    counts = np.array([[confusion[row].get(column, 0) for column in columns] for row in rows])
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure = Figure(figsize=(_CELL * len(columns) + 1, _CELL * len(rows) + 1))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set(xlabel="found", ylabel="labelled")
    try:
        figure.savefig(path, dpi=150, bbox_inches="tight")
    except OSError as error:
        raise KgbuilderError(f"cannot write {path}: {error.strerror}") from error
