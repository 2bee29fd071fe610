"""Documents and their dated facts in the JSON of Tem-DocRED (Zhu et al. 2025)."""

import json
import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.emit.files.tem_names import TemNames
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.records import Document, Entity, EntityMention, Fact
from kgbuilder.schema.tem_docred import NAMES
from kgbuilder.store import Snapshot

Span = tuple[int, int]

_CODES = {name: code for code, name in NAMES.items()}
_VERTEX_TYPES = {"Person": "PER", "Organization": "ORG", "Place": "LOC"}
_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W{_HAN}]+(?:[.,]\d+)*|['’]s\b|\S")
_log = logging.getLogger(__name__)


def tem_docred_lines(snapshot: Snapshot, options: ExportOptions) -> Iterator[str]:
    if not options.quotes:
        raise UsageError("tem-docred holds the documents' whole text, so it cannot leave out quotes")
    records = _Records(snapshot, options.min_confidence)
    separator = "[\n"
    for document in snapshot.documents():
        if document.text.strip():
            yield separator + json.dumps(records.of(document), ensure_ascii=False)
            separator = ",\n"
    if separator == "[\n":
        raise KgbuilderError("tem-docred needs documents with text, and the graph has none: try quadruples")
    yield "\n]\n"
    if records.left_out:
        _log.warning("left out %d dated facts whose names or time are not in their text", records.left_out)


class _Records:
    def __init__(self, snapshot: Snapshot, min_confidence: float) -> None:
        self._snapshot = snapshot
        self._min_confidence = min_confidence
        self._names = TemNames(snapshot.schema)
        self._entity = lru_cache(10_000)(snapshot.entity)
        self.left_out = 0

    def of(self, document: Document) -> dict[str, Any]:
        mentions, facts = self._snapshot.document_graph(document.id)
        spans = {key: found for key, own in mentions.items() if (found := _spans(own, document.text))}
        entities = {
            key: entity for key in sorted(spans, key=spans.__getitem__) if (entity := self._entity(key))
        }
        vertices: dict[str | Span, int] = {key: index for index, key in enumerate(entities)}
        labels = []
        for fact in facts:
            if fact.object is None or fact.time is None or fact.confidence < self._min_confidence:
                continue
            when = _time_span(fact, document.text)
            if when is None or fact.subject not in entities or fact.object not in entities:
                self.left_out += 1
                continue
            time = vertices.setdefault(when, len(vertices))
            labels += [
                {"h": vertices[head.id], "r": _CODES.get(name, name), "t": vertices[tail.id], "time": time}
                | {"relation": name, "edtf": fact.time}
                for head, name, tail in self._names.of(fact, entities[fact.subject], entities[fact.object])
            ]
        groups = [(entities[key], spans[key]) if isinstance(key, str) else (None, [key]) for key in vertices]
        return _record(document, groups, labels)


def _record(
    document: Document, vertices: Sequence[tuple[Entity | None, list[Span]]], labels: list[dict[str, Any]]
) -> dict[str, Any]:
    tokens = _Tokens(document.text, [span for _, spans in vertices for span in spans])
    vertex_set = [
        [tokens.mention(span) | _types(entity) | {"index": f"{number}_{n}"} for n, span in enumerate(spans)]
        for number, (entity, spans) in enumerate(vertices)
    ]
    record = {"title": document.id, "vertexSet": vertex_set, "labels": labels, "sents": tokens.sentences()}
    extras = {"text": document.text, "date": document.date, "source": document.source}
    return record | {key: value for key, value in extras.items() if value}


def _types(entity: Entity | None) -> dict[str, str]:
    if entity is None:
        return {"type": "TIME"}
    return {"type": _VERTEX_TYPES.get(entity.type, "MISC"), "entity_type": entity.type}


def _spans(mentions: Iterable[EntityMention], text: str) -> list[Span]:
    located = {(m.start, m.end) for m in mentions if m.start is not None and m.end is not None}
    return sorted(span for span in located if text[span[0] : span[1]].strip())


def _time_span(fact: Fact, text: str) -> Span | None:
    """Where the fact's time words stand: in its passage if they do, else nearest before or after it."""
    for evidence in fact.evidence:
        written = evidence.time_text or ""
        # The two ends of a period are joined by a dash, but may stand apart in the text.
        for words in filter(None, map(str.strip, (written, *written.split("–")))):
            start = text.find(words, evidence.start, evidence.end)
            start = text.rfind(words, 0, evidence.end) if start < 0 else start
            start = text.find(words) if start < 0 else start
            if start >= 0:
                return start, start + len(words)
    return None


class _Tokens:
    """A text in sentences and tokens, cut so that each mention is whole tokens of one sentence."""

    def __init__(self, text: str, mentions: Sequence[Span]) -> None:
        self._text = text
        cuts = sorted({0, len(text), *(edge for span in mentions for edge in span)})
        self._spans = [
            token.span() for start, end in pairwise(cuts) for token in _TOKEN.finditer(text, start, end)
        ]
        self._starts = [start for start, _ in self._spans]
        inside = {index for span in mentions for index in self._range(span)[1:]}
        firsts = {bisect_left(self._starts, start) for start, _ in split_sentences(text)}
        self._firsts = sorted(firsts - inside)

    def sentences(self) -> list[list[str]]:
        words = [self._text[start:end] for start, end in self._spans]
        return [words[first:stop] for first, stop in pairwise([*self._firsts, len(words)])]

    def mention(self, span: Span) -> dict[str, Any]:
        tokens = self._range(span)
        sentence = bisect_right(self._firsts, tokens.start) - 1
        first = self._firsts[sentence]
        return {
            "name": self._text[span[0] : span[1]],
            "pos": [tokens.start - first, tokens.stop - first],
            "sent_id": sentence,
            "global_pos": [tokens.start, tokens.start],
        }

    def _range(self, span: Span) -> range:
        return range(bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1]))
