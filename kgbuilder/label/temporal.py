"""Gives the facts of a DocRED record their times, as Tem-DocRED was made (Zhu et al. 2025)."""

import tomllib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from kgbuilder.read.docred import DocredText, docred_text
from kgbuilder.schema.tem_docred import NAMES, PATTERNS, RENAMED

_SENTENCES: Mapping[str, str] = tomllib.loads(Path(__file__).with_name("sentences.toml").read_text("utf-8"))
_NAME_OF = {pattern.event: pattern.name for pattern in reversed(PATTERNS)} | dict(RENAMED)
_CODE_OF = {name: code for code, name in NAMES.items()}


class Quadruple(NamedTuple):
    """Entities and the time are indexes into `vertexSet`."""

    head: int
    name: str
    tail: int
    time: int


class Question(NamedTuple):
    """One fact against each of its document's times. At most one candidate is taken."""

    text: str
    sentences: list[str]
    passages: list[str]  # what the text says about each sentence's time, for a judge that reads little
    candidates: list[Quadruple]


def apply_patterns(record: Mapping[str, Any]) -> tuple[list[Quadruple], list[Question]]:
    """What the patterns date, and the questions on the facts that remain."""
    facts = list(dict.fromkeys((int(f["h"]), str(f["r"]), int(f["t"])) for f in record.get("labels") or ()))
    objects: dict[tuple[int, str], list[int]] = defaultdict(list)
    for head, relation, tail in facts:
        objects[head, relation].append(tail)
    parsed = docred_text(record)
    names = [max((mention.text for mention in vertex.mentions), key=len) for vertex in parsed.vertices]
    # Two vertices with the same words would tie for the highest score.
    times = {names[n]: n for n, vertex in enumerate(parsed.vertices) if vertex.type == "TIME"}

    dated, questions = [], []
    for head, relation, tail in facts:
        found = [
            Quadruple(head, pattern.name, tail, time)
            for pattern in PATTERNS
            if pattern.event == relation
            for time in objects[head if pattern.time_on == "head" else tail, pattern.time]
        ]
        dated += found
        is_timestamp = "TIME" in (parsed.vertices[head].type, parsed.vertices[tail].type)
        if times and relation in _SENTENCES and not (found or is_timestamp):
            fact = _SENTENCES[relation].format(head=names[head], tail=names[tail])
            candidates = [Quadruple(head, _NAME_OF[relation], tail, time) for time in times.values()]
            passages = [_passage(parsed, candidate) for candidate in candidates]
            questions.append(Question(parsed.text, [f"{fact} on {t}." for t in times], passages, candidates))
    return list(dict.fromkeys(dated)), questions


def _passage(parsed: DocredText, candidate: Quadruple) -> str:
    """The sentences with the time and an end of the fact, and where they lack the other end, one with it."""
    starts = [start for start, _ in parsed.sentences]
    head, tail, time = (
        {bisect_right(starts, mention.start or 0) - 1 for mention in parsed.vertices[number].mentions}
        for number in (candidate.head, candidate.tail, candidate.time)
    )
    if dated := time & (head | tail):
        for lacking in [end for end in (head, tail) if not end & dated]:
            dated.add(max((number for number in lacking if number < min(dated)), default=min(lacking)))
    return " ".join(parsed.text[slice(*parsed.sentences[number])] for number in sorted(dated))


def temporal_record(record: Mapping[str, Any], quadruples: Iterable[Quadruple]) -> dict[str, Any]:
    labels = [
        {"h": head, "r": _CODE_OF[name], "t": tail, "time": time, "relation": name}
        for head, name, tail, time in sorted(set(quadruples))
    ]
    return {**record, "labels": labels}
