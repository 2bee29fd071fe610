"""The files that `label` writes."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from kgbuilder.emit.files.atomic import whole_file
from kgbuilder.errors import KgbuilderError
from kgbuilder.label.sources import Source
from kgbuilder.read.listing import RELATION_NAMES_FILE
from kgbuilder.schema import Schema
from kgbuilder.schema.tem_docred import NAMES

log = logging.getLogger(__name__)


def write_lines(path: Path, sources: Sequence[Source]) -> int:
    with whole_file(path) as file:
        file.writelines(_json(source.record) + "\n" for source in sources)
    return len(sources)


def write_docred(path: Path, sources: Sequence[Source]) -> int:
    """Each label also spells out its code, since the rel_info.json beside it may be another set's."""
    records = []
    names: dict[str, str] = {}
    for source in sources:
        assert source.document.imported is not None
        pairs = zip(source.record.get("labels") or (), source.document.imported.statements, strict=True)
        labels = [{**label, "relation": statement.label} for label, statement in pairs]
        names |= {str(label["r"]): label["relation"] for label in labels if "r" in label}
        records.append({**source.record, "labels": labels})
    _write_array(path, records)
    if path.is_file() and not (beside := path.with_name(RELATION_NAMES_FILE)).exists():
        _write_names(beside, names)
    return len(records)


def _write_names(path: Path, used: Mapping[str, str]) -> None:
    """All of Tem-DocRED's where the codes are ours, so that the other splits of a set can share the file."""
    with whole_file(path) as file:
        file.write(_json(NAMES if used.items() <= NAMES.items() else used) + "\n")


def write_alpaca(path: Path, sources: Sequence[Source], task: str, schema: Schema) -> int:
    """The prompts and answers that `train --method generative` learns from."""
    from kgbuilder.train.generative.lessons import lessons_of, task_for

    documents = [source.document for source in sources]
    records = [
        {"instruction": lesson.prompt.instruction, "input": lesson.prompt.text, "output": lesson.answer}
        for lesson in lessons_of(documents, task_for(task, documents, schema), schema)
    ]
    if not records:
        raise KgbuilderError(f"no document gives an example of the task {task}, so nothing was written")
    _write_array(path, records)
    log.info(
        f"For LLaMA-Factory, add to its dataset_info.json: {_json({path.stem: {'file_name': path.name}})}"
    )
    return len(records)


def _write_array(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    with whole_file(path) as file:
        file.write("[\n" + ",\n".join(map(_json, records)) + "\n]\n")


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
