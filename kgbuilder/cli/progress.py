"""A bar on a terminal, and elsewhere a line now and then."""

import sys
from collections import deque
from datetime import timedelta
from time import monotonic
from typing import Self

from kgbuilder.cli.output import counted, say
from kgbuilder.report import BuildReport

LINE_EVERY_SECONDS = 15
RATE_OVER_SECONDS = 60
FAILURES_SHOWN = 20

_STAGES = {"reading": "Extracting", "fusing": "Fusing", "syncing": "Syncing"}


class Meter:
    def __init__(self, label: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        self._next_line = monotonic() + LINE_EVERY_SECONDS
        self._bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(bar_width=None),
            TextColumn("{task.fields[figures]}"),
            console=Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True),
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._on_terminal = sys.stderr.isatty()
        self._task = self._bar.add_task(label, total=None, figures="")

    def __enter__(self) -> Self:
        if self._on_terminal:
            self._bar.start()
        return self

    def __exit__(self, *error: object) -> None:
        if self._on_terminal:
            self._bar.stop()

    def update(self, label: str, figures: str, share: float | None = None) -> None:
        self._bar.tasks[0].total = None if share is None else 1
        self._bar.update(self._task, description=label, completed=share or 0, figures=figures)
        if not self._on_terminal and monotonic() > self._next_line:
            self._next_line = monotonic() + LINE_EVERY_SECONDS
            say(f"{label}: {figures}")


class BuildMeter(Meter):
    """Shows documents, facts, rate and time left, and the first failures as they happen."""

    def __init__(self) -> None:
        super().__init__("Starting")
        self._samples: deque[tuple[float, int, float]] = deque()
        self._unchanged = self._failures = 0

    def __call__(self, report: BuildReport) -> None:
        for failure in report.failures[self._failures : FAILURES_SHOWN]:
            say(f"failed: {failure.id}: {failure.reason}")
        self._failures = len(report.failures)
        figures = [counted(report.documents, "document"), counted(report.statements, "fact")]
        if report.failures:
            figures.append(f"{len(report.failures):,} failed")
        if report.stage == "reading":
            figures += self._pace(report)
        label = _STAGES[report.stage] if report.extracted or report.stage != "reading" else "Reading"
        self.update(label, ", ".join(figures), report.share_done)

    def _pace(self, report: BuildReport) -> list[str]:
        now, share = monotonic(), report.share_done or 0
        if not report.extracted and report.unchanged > self._unchanged:
            self._samples.clear()  # skipping what an earlier run did says nothing of the time left
        self._unchanged = report.unchanged
        self._samples.append((now, report.documents, share))
        while len(self._samples) > 2 and now - self._samples[1][0] > RATE_OVER_SECONDS:
            self._samples.popleft()
        then, documents_then, share_then = self._samples[0]
        if now - then < 0.5:
            return []
        pace = [f"{(report.documents - documents_then) / (now - then):,.1f} docs/s"]
        if share > share_then:
            pace.append(f"{timedelta(seconds=round((1 - share) * (now - then) / (share - share_then)))} left")
        return pace
