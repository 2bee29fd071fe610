"""What the helpers do besides jobs. Each is a call of the Graph, with a result that pickles."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgbuilder.browse.duplicates import Suspicion
from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.graph import Graph
from kgbuilder.store import Correction, Snapshot, Store
from kgbuilder.store.search_index import update_index


@dataclass(frozen=True)
class CorrectionView:
    id: str
    action: str
    description: str
    note: str
    applies: bool
    entity: str | None = None  # where what was corrected is now


def correction_view(correction: Correction, applies: bool, entity: str | None = None) -> CorrectionView:
    return CorrectionView(
        correction.id, correction.action, correction.describe(), correction.note, applies, entity
    )


def prepare(graph: Graph) -> None:
    """Makes reading quick."""
    with graph.snapshot() as snapshot:
        is_quick = snapshot.is_quick_on_hubs()
    try:
        if not is_quick:
            with Store(graph.directory).writer(wait=0) as writer:
                writer.fuse()
    finally:
        update_index(graph.directory)


def suspicion(graph: Graph, earlier: Suspicion | None, again: Sequence[str]) -> Suspicion:
    with graph.browse() as browser:
        return browser.suspicion(earlier, again)


def correct(graph: Graph, verb: str, about: str, *arguments: Any, **options: Any) -> CorrectionView:
    """`about` is the id of the entity or fact. A correction may change ids, so the entity is found again."""
    with graph.snapshot() as snapshot:
        fact = snapshot.fact(about)
        entity = snapshot.entity(fact.subject if fact else about)
        documents = snapshot.excerpts.documents_of(entity.id, 100, 0) if entity else []
    correction: Correction = getattr(graph, verb)(*arguments, **options)
    with graph.snapshot() as snapshot:
        applies = dict(snapshot.corrections()).get(correction, False)
        now = (
            _successor(snapshot, entity.id, correction.new_name or entity.name, documents) if entity else None
        )
    return correction_view(correction, applies, now)


def _successor(snapshot: Snapshot, old_id: str, name: str, documents: list[str]) -> str | None:
    candidates = filter(None, (snapshot.entity(old_id), *snapshot.find(name)))
    mentioned = (e.id for e in candidates if any(snapshot.excerpts.mentions(e.id, d) for d in documents))
    return next(mentioned, None)


def export(graph: Graph, path: Path, format: str, **options: Any) -> None:
    if format == "neo4j-csv":
        graph.export(folder := path.with_name("tables"), format, **options)
        Path(shutil.make_archive(str(folder), "zip", folder)).replace(path)
    else:
        graph.export(path, format, **options)


def describe(graph: Graph, path: Path, format: str, entity: str, base_iri: str) -> None:
    from kgbuilder.emit.rdf import entity_rdf

    with graph.snapshot() as snapshot, path.open("w", encoding="utf-8", newline="") as out:
        out.writelines(entity_rdf(snapshot, entity, format, ExportOptions(base_iri=base_iri)))
