"""Joins what the windows of one document hold into its Extraction."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kgbuilder.extract.encoder.adapter import Label
from kgbuilder.extract.encoder.dating import Finding, Period, Thing, dated_statements
from kgbuilder.extract.encoder.decode import Link, Reading, best_span
from kgbuilder.extract.encoder.features import words_of
from kgbuilder.extract.encoder.spans import (
    KIND_OF_TYPE,
    LAYER_OF_KIND,
    NAMED_KINDS,
    TYPE_OF_KIND,
    Kind,
    Span,
)
from kgbuilder.extract.encoder.windows import TokenizedText, Window
from kgbuilder.records import Document, Extraction, Mention, Referent

VALUE_KINDS = frozenset({Kind.TIME, Kind.NUMBER, Kind.VALUE})
_CONTRARY = {"P22": "P25", "P25": "P22"}  # father and mother

Offsets = tuple[int, int]


@dataclass(slots=True, eq=False)
class _Thing:
    kind: Kind
    name: str
    given: Referent | None = None
    offsets: set[Offsets] = field(default_factory=set)


class Assembly:
    """Hands out a document's windows one by one, since each is told whom the last was about."""

    def __init__(self, document: Document, text: TokenizedText, labels: Sequence[Label]) -> None:
        self._about = document.about
        self._text = text
        self._labels = labels
        self._sentence_starts = [start for start, _ in text.sentences]
        self._cuts = text.cuts()
        self._things = [
            _Thing(KIND_OF_TYPE.get(given.type or "", Kind.THING), given.name, given, _offsets_of(given))
            for given in document.entities
        ]
        self._given = list(self._things)
        self._given_here: list[_Thing] = []
        self._by_name = {(thing.kind, thing.name): thing for thing in self._things}
        self._by_surname: dict[str, set[_Thing]] = {}
        self._owner: dict[tuple[int, Offsets], _Thing] = {}
        self._topic: _Thing | None = None
        self._findings: dict[tuple[_Thing, int, _Thing | str], Finding[_Thing]] = {}

    def next_reading(self) -> Reading | None:
        cut = next(self._cuts, None)
        if cut is None:
            return None
        window = self._text.window(cut, self._about or (self._topic.name if self._topic else None))
        if self._about and not cut.start and self._about in window.text[: window.ends[-2]]:
            window = self._text.window(cut)
        given = {thing: spans for thing in self._given if (spans := self._spans_in(window, thing))}
        self._given_here = list(given)
        closed = frozenset(LAYER_OF_KIND[thing.kind] for thing in self._given)
        return Reading(window, list(given.values()), closed)

    def add(self, reading: Reading) -> None:
        window = reading.window
        entities = [[reading.spans[index] for index in members] for members in reading.entities]
        things = self._given_here + [
            self._thing_of(window, spans) for spans in entities[len(reading.given) :]
        ]
        places = [[offsets for span in spans if (offsets := window.offsets(span))] for spans in entities]
        weight: Counter[_Thing] = Counter()
        for link in reading.links:
            self._record(window, link, things, places)
            weight.update(things[end] for end in link[:2] if things[end].kind == Kind.PERSON)
        if weight:
            self._topic = weight.most_common(1)[0][0]

    def extraction(self) -> Extraction:
        findings = without_contradictions(list(self._findings.values()))
        used = {end for finding in findings for end in (finding.subject, finding.object)}
        kept = [
            thing
            for thing in self._things
            if thing in used or (thing.kind in NAMED_KINDS and (thing.offsets or thing.given))
        ]
        statements = dated_statements(findings, {thing: index for index, thing in enumerate(kept)})
        return Extraction(tuple(map(self._referent, kept)), tuple(statements))

    def _spans_in(self, window: Window, thing: _Thing) -> list[Span]:
        spans = [span for offsets in sorted(thing.offsets) if (span := window.span_at(*offsets, thing.kind))]
        is_topic = window.topic == thing.name and thing.kind == Kind.PERSON
        return [window.topic_span, *spans] if window.topic_span and is_topic else spans

    def _thing_of(self, window: Window, spans: Sequence[Span]) -> _Thing:
        """The thing that an earlier window knew by this entity's fullest name, or a new one."""
        kind = best_span(spans).kind
        fullest = window.topic_span if window.topic_span in spans else None
        fullest = fullest or max(spans, key=lambda span: len(window.words(span)))
        name, layer = window.words(fullest), LAYER_OF_KIND[kind]
        if kind in VALUE_KINDS:
            return _Thing(kind, name)
        thing = self._owner.get((layer, window.offsets(fullest) or (-1, -1))) or self._by_name.get(
            (kind, name)
        )
        if thing is None and kind == Kind.PERSON:
            # Only people of earlier windows: within this one the model has already told them apart.
            earlier = [
                p for p in self._by_surname.get(name, ()) if min(p.offsets)[0] < window.starts[window.body]
            ]
            thing = earlier[0] if len(earlier) == 1 else None
        if thing is None:
            thing = self._by_name[kind, name] = _Thing(kind, name)
            self._things.append(thing)
        for offsets in filter(None, map(window.offsets, spans)):
            if self._owner.setdefault((layer, offsets), thing) is thing:
                thing.offsets.add(offsets)
        if kind == Kind.PERSON and thing.offsets and " " in name:
            self._by_surname.setdefault(name.rpartition(" ")[2], set()).add(thing)
        return thing

    def _record(
        self, window: Window, link: Link, things: Sequence[_Thing], places: Sequence[list[Offsets]]
    ) -> None:
        label, subject, target = self._labels[link.label], things[link.subject], things[link.object]
        ends = places[link.subject], places[link.object]
        if (subject is target and not label.value) or subject.kind in VALUE_KINDS:
            return
        passage = self._passage(*ends) or self._sentence_at(int(window.starts[window.body]))
        end: _Thing | Mention = target
        if label.value:
            end = Mention(label.value)
        elif target.kind in VALUE_KINDS:
            end = self._mention(min(ends[1], key=lambda offsets: not passage[0] <= offsets[0] < passage[1]))
        found = Finding(subject, label, end, link.confidence, passage)
        key = subject, link.label, end.text if isinstance(end, Mention) else end
        finding = self._findings.setdefault(key, found)
        if link.confidence > finding.confidence:
            finding.confidence, finding.passage = link.confidence, passage
        for span, role in link.times:
            if offsets := window.offsets(span):
                dated = Period(self._mention(offsets), role, self._passage(*ends, time=offsets) or passage)
                finding.times.setdefault(offsets, dated)

    def _passage(self, *ends: Sequence[Offsets], time: Offsets | None = None) -> Offsets | None:
        """The sentence that best shows a fact. The end that is introduced first may be a pronoun there."""
        known, new = sorted(ends, key=lambda places: min(places, default=(-1, -1)))
        votes: Counter[Offsets] = Counter()
        for weight, places in ((3, new), (2, known), (4, [time] if time else [])):
            for sentence in dict.fromkeys(self._sentence_at(start) for start, _ in places):
                votes[sentence] += weight
        return votes.most_common(1)[0][0] if votes else None

    def _sentence_at(self, offset: int) -> Offsets:
        return self._text.sentences[max(0, bisect_right(self._sentence_starts, offset) - 1)]

    def _mention(self, offsets: Offsets) -> Mention:
        return Mention(self._text.text[slice(*offsets)], *offsets)

    def _referent(self, thing: _Thing) -> Referent:
        if thing.given:
            return thing.given
        mentions = tuple(map(self._mention, sorted(thing.offsets))) or (Mention(thing.name),)
        name = usual_name([mention.text for mention in mentions], thing.kind)
        return Referent(name, TYPE_OF_KIND.get(thing.kind, "Thing"), mentions)


def without_contradictions(findings: Sequence[Finding[Thing]]) -> list[Finding[Thing]]:
    """Of a parent who seems both father and mother, it is only known that they are a parent."""
    found = {(each.subject, each.label.name, each.object) for each in findings}
    return [
        each for each in findings if (each.subject, _CONTRARY.get(each.label.name), each.object) not in found
    ]


def usual_name(names: Sequence[str], kind: Kind) -> str:
    """The first full name, not the longest: a birth name or a foreign one comes after the usual one."""
    if kind != Kind.PERSON and not names[0].isupper():
        names = [name for name in names if set(words_of(names[0])) <= set(words_of(name))]
    name = next((name for name in names if len(words_of(name)) > 1), max(names, key=len))
    return " ".join(name.split()).removeprefix("the ")


def _offsets_of(referent: Referent) -> set[Offsets]:
    return {(m.start, m.end) for m in referent.mentions if m.start is not None and m.end is not None}
