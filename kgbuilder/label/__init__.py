"""Makes training data. `label` reads, samples, labels and writes, in that order."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.base import folders_of
from kgbuilder.extract.trained_schema import schema_for
from kgbuilder.label.drafting import drafted
from kgbuilder.label.judges import THRESHOLDS, judges_of
from kgbuilder.label.judging import Replies
from kgbuilder.label.report import LabelReport
from kgbuilder.label.sampling import sample_of
from kgbuilder.label.sources import Source, read_sources
from kgbuilder.label.temporal_set import dated
from kgbuilder.label.writing import write_alpaca, write_docred, write_lines
from kgbuilder.run.placement import DeviceChoice, Placement, local_gpus
from kgbuilder.schema import load_schema

__all__ = ["LabelReport", "label"]

StrPath = str | PathLike[str]


def label(
    data: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    extractor: Any = None,
    judges: Sequence[Any] = (),
    thresholds: Sequence[float] = THRESHOLDS,
    sample: int | None = None,
    by: str | Sequence[str] = (),
    seed: int = 0,
    alpaca: Literal["quadruples", "profile"] | None = None,
    schema: StrPath | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    device: DeviceChoice = "auto",
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    **reading: Any,
) -> LabelReport:
    """DocRED records get times, texts without labels get a draft of them, and labelled ones stay as they are.

    `extractor` is as in `Graph.build`. `judges` are two names or LangChain chat models.
    `reading` takes fields of `kgbuilder.read.ReadOptions`. Documents that fail are in the report.
    """
    path, report = Path(out), LabelReport()
    _check(path, overwrite, sample, by, alpaca)
    placement = Placement(workers=workers, device=device)
    panel = judges_of(judges, thresholds, placement.device_among(local_gpus(placement)))
    spec = choose_extractor(extractor)
    vocabulary = schema_for(folders_of(spec), load_schema(schema) if schema else None)
    sources, report.failures = read_sources(data, **reading)
    _check_sources(sources, report, has_judges=bool(panel), has_extractor=extractor is not None)
    if sample:
        sources = sample_of(sources, sample, [by] if isinstance(by, str) else by, seed)

    replies = Replies(path.with_name(f".{path.name}.replies"))
    if is_docred := sources[0].is_docred:
        sources = dated(sources, panel, replies, report, progress)
    else:
        sources = drafted(sources, spec, vocabulary, placement, report, progress)
    if not sources:
        raise KgbuilderError(f"no document got labels, so nothing was written{_first_failure(report)}")

    if alpaca:
        report.records = write_alpaca(path, sources, alpaca, vocabulary)
    else:
        report.records = write_docred(path, sources) if is_docred else write_lines(path, sources)
    if not report.failures:
        replies.forget()
    return report


def _first_failure(report: LabelReport) -> str:
    return "".join(f": {failure.id}: {failure.reason}" for failure in report.failures[:1])


def _check(out: Path, overwrite: bool, sample: int | None, by: Sequence[str], alpaca: str | None) -> None:
    if out.is_dir():
        raise UsageError(f"--out must name a file, and {out} is a folder")
    if out.is_file() and not overwrite:  # it may hold days of a person's corrections
        raise UsageError(f"{out} exists: name another file, or give --overwrite")
    if sample is not None and sample < 1:
        raise UsageError(f"--sample is {sample}; it must be at least 1")
    if by and not sample:
        raise UsageError("--by names the strata of a sample: give --sample too")
    if alpaca not in (None, "quadruples", "profile"):
        raise UsageError(f"--alpaca is {alpaca!r}; it must be quadruples or profile")


def _check_sources(
    sources: Sequence[Source], report: LabelReport, *, has_judges: bool, has_extractor: bool
) -> None:
    if not sources:
        raise KgbuilderError(f"no document was found{_first_failure(report)}")
    docred = sum(source.is_docred for source in sources)
    if 0 < docred < len(sources):
        raise UsageError(
            "DocRED records and other documents are written in different formats: label them apart"
        )
    if has_judges and not any(source.is_docred and not source.is_temporal for source in sources):
        raise UsageError("--judge dates the facts of a DocRED file, and the data has none without a time")
    if has_extractor and all(source.document.imported for source in sources):
        raise UsageError("--extractor drafts the labels of plain texts, and these all have labels")
