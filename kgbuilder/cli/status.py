"""The command that tells what a graph holds, and what needs attention."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from kgbuilder.cli.options import DEFAULT_GRAPH, Extractor, GraphDir, ReportFormat, command_line, flag
from kgbuilder.cli.output import counted, show, show_json, show_rows
from kgbuilder.graph import Graph
from kgbuilder.records import Fact
from kgbuilder.store import Correction, Snapshot

ROWS_SHOWN = 50


def status(
    graph: GraphDir = DEFAULT_GRAPH,
    format: ReportFormat = "table",
    extractor: Extractor = None,
    everything: Annotated[bool, flag("--all", "Cut no list short.")] = False,
) -> None:
    """Show counts, failed documents, conflicts and corrections that no longer apply."""
    found = Graph(graph).status(extractor)
    with Graph(graph).snapshot() as snapshot:
        conflicts = [_conflict(snapshot, fact) for fact in found.conflicts]
    report = {
        **found.counts._asdict(),
        "by_type": found.by_type,
        "by_relation": found.by_relation,
        "own_relations": found.own_relations,
        "by_extractor": found.by_extractor,
        "stale": found.stale,
        "unfused": found.unfused,
        "failures": [asdict(failure) for failure in found.failures],
        "conflicts": sorted(conflicts, key=lambda row: (row["entity"], row["relation"])),
        "corrections": [correction_row(correction) for correction in found.corrections],
        "lapsed_corrections": [correction_row(correction) for correction in found.lapsed],
    }
    if format == "json":
        show_json(report)
    else:
        _show_report(report, graph, None if everything else ROWS_SHOWN)


def correction_row(correction: Correction) -> dict[str, Any]:
    return {"id": correction.id, "correction": correction.describe(), "note": correction.note}


def _conflict(snapshot: Snapshot, fact: Fact) -> dict[str, Any]:
    def name_of(entity_id: str) -> str:
        entity = snapshot.entity(entity_id)
        return entity.name if entity else entity_id

    return {
        "entity": name_of(fact.subject),
        "relation": fact.relation,
        "value": name_of(fact.object) if fact.object else fact.value,
        "sources": list(dict.fromkeys(evidence.document for evidence in fact.evidence)),
        "fact": fact.id,
    }


def _show_report(report: Mapping[str, Any], graph: Path, most: int | None) -> None:
    show(f"Documents: {report['documents']:,}{_tally(report['by_extractor'], most)}")
    show(f"Entities: {report['entities']:,}{_tally(report['by_type'], most)}")
    show(f"Facts: {report['facts']:,}{_tally(report['by_relation'], most and 8)}")
    if own := report["own_relations"]:
        show(f"Relations that the schema does not know: {len(own):,}{_tally(own, most)}")
    if report["corrections"]:
        show(
            f"Corrections: {len(report['corrections']):,}; `{command_line(graph, 'corrections')}` lists them"
        )
    if report["unfused"]:
        show(
            f"Not yet in the graph: {counted(report['unfused'], 'document')} of a build that is running, "
            "or that was interrupted and should be run again"
        )
    if report["stale"]:
        show(
            f"By another extractor: {counted(report['stale'], 'document')}; "
            f"`{command_line(graph, 'build', '--reextract')}` redoes them"
        )
    failures = [{"document": row["id"], "reason": row["reason"]} for row in report["failures"]]
    _show_list("Failed documents, which the next build tries again", failures, most)
    _show_list("Conflicting values", report["conflicts"], most)
    _show_list("Corrections that no longer apply", report["lapsed_corrections"], most)


def _tally(counts: Mapping[str, int], most: int | None) -> str:
    parts = [f"{name} {number:,}" for name, number in counts.items()]
    shown = parts[:most] + ["..."] * (len(parts[:most]) < len(parts))
    return f" ({', '.join(shown)})" if shown else ""


def _show_list(title: str, rows: Sequence[Mapping[str, Any]], most: int | None) -> None:
    if rows:
        show()
        show(f"{title}: {len(rows):,}")
        show_rows(rows[:most], "table")
        if most is not None and len(rows) > most:
            show(f"... and {len(rows) - most:,} more; --all shows them")
