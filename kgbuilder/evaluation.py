"""Measures an extractor as users meet it: the texts go through a whole build, and the graph is scored."""

import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kgbuilder.errors import KgbuilderError
from kgbuilder.evaluate.pairs import PairEvaluation
from kgbuilder.evaluate.report import Evaluation, score_biographies, score_graph
from kgbuilder.evaluate.seen import load_seen
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.base import folders_of
from kgbuilder.extract.trained_schema import schema_file_in
from kgbuilder.graph import Graph, StrPath
from kgbuilder.read import ReadOptions, read_documents
from kgbuilder.read.pairs import marks_pairs, read_pairs
from kgbuilder.records import Document, Failure
from kgbuilder.report import BuildReport
from kgbuilder.run.placement import DeviceChoice, Placement, local_gpus

log = logging.getLogger(__name__)


def evaluate(
    data: StrPath,
    *,
    extractor: Any = None,
    given_entities: bool = False,
    profiles: bool = True,
    progress: Callable[[BuildReport], None] = lambda report: None,
    **building: Any,
) -> Evaluation:
    """`data` is DocRED, Tem-DocRED or our JSON Lines. `building` takes options of `Graph.build`."""
    spec = choose_extractor(extractor)
    labelled = _read(data, ReadOptions(docred="facts"))
    if unfit := next((each for each in labelled if each.imported is None or not each.text.strip()), None):
        if marks_pairs(unfit.text):
            raise KgbuilderError(f"{data} marks entity pairs: give a pair classifier's folder as --extractor")
        raise KgbuilderError(f"{unfit.id} cannot be scored: each record needs a text and its labelled facts")
    if not any(each.imported and each.imported.statements for each in labelled):
        raise KgbuilderError(f"{data} holds no labelled facts")
    texts = _read(data, ReadOptions(docred="entities")) if given_entities else labelled

    with TemporaryDirectory(prefix="kgbuilder-") as folder:
        graph, reference = Graph(Path(folder, "found")), Graph(Path(folder, "labelled"))
        graph.build(
            [_unlabelled(each, given_entities) for each in texts],
            extractor=spec,
            progress=progress,
            **building,
        )
        with graph.snapshot() as found:
            evaluation = score_graph(found, labelled, load_seen(folders_of(spec)))
            if profiles and any(each.about for each in labelled):
                reference.build(labelled, schema=building.get("schema") or schema_file_in(folders_of(spec)))
                with reference.snapshot() as expected:
                    evaluation.profiles = score_biographies(found, expected, labelled)
    return evaluation


def evaluate_pairs(
    data: StrPath,
    classifier: StrPath,
    *,
    sparql: str | None = None,
    device: DeviceChoice = "auto",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> PairEvaluation:
    """Scores a pair classifier on the pairs that `data` marks. No graph is built."""
    from kgbuilder.extract.pairs.model import PairModel

    examples, placement = read_pairs(Path(data)), Placement(device=device)
    model = PairModel(Path(classifier), placement.device_among(local_gpus(placement)), sparql)
    found = [label for label, _ in model.classify([pair for pair, _ in examples], progress)]
    labelled = [label for _, label in examples]
    known = {label.relation for label in model.settings.pair_labels}
    if strange := sorted({label.relation for label in labelled if label.is_relation} - known):
        log.warning(f"The classifier was not trained on these relations: {', '.join(strange)}.")
    return PairEvaluation.of(labelled, found)


def _read(data: StrPath, options: ReadOptions) -> list[Document]:
    items = list(read_documents([data], options))
    if failure := next((item for item in items if isinstance(item, Failure)), None):
        raise KgbuilderError(f"{failure.id}: {failure.reason}")
    return [item for item in items if isinstance(item, Document)]


def _unlabelled(document: Document, given_entities: bool) -> Document:
    listed = document.entities or (document.imported.referents if document.imported else ())
    return replace(document, imported=None, entities=listed if given_entities else ())
