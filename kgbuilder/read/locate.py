"""Finds where the names and time words of imported facts stand in their text."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice

from ahocorasick_rs import AhoCorasick, Implementation

from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.records import Extraction, Mention, Referent, Statement

Span = tuple[int, int]

_MAX_CANDIDATES = 200  # sentences for one fact; keeps a long text of common names linear


def locate(extraction: Extraction, text: str) -> Extraction:
    """Gives offsets to the mentions that stand in the text, and to each statement its best passage."""
    wanted = {mention.text for referent in extraction.referents for mention in referent.mentions}
    for statement in extraction.statements:
        for part in (statement.object, statement.at, statement.since, statement.until):
            if isinstance(part, Mention):
                wanted.add(part.text)
    found = _occurrences(wanted, text)
    referents = _locate_referents(extraction.referents, found)
    if not extraction.statements:
        return Extraction(referents)
    passages = Passages(split_sentences(text))
    names = [passages.places(referent.mentions) for referent in referents]
    words = {word: passages.places(mentions) for word, mentions in found.items()}
    nowhere = passages.places(())

    def place(statement: Statement) -> Statement:
        value = statement.object
        target = names[value] if isinstance(value, int) else words.get(value.text, nowhere)
        times = (statement.at, statement.since, statement.until)
        dates = [words[time.text] for time in times if time and time.text in words]
        sentence = best_sentence(target, names[statement.subject], dates)
        if sentence is None:
            return statement
        passage = passages.sentences[sentence]
        anchor = target.in_sentence.get(sentence, passage[0])
        if isinstance(value, Mention) and target.starts:
            value = target.nearest(anchor, passage)
        at, since, until = [
            words[time.text].nearest(anchor, passage) if time and time.text in words else time
            for time in times
        ]
        return Statement(
            statement.subject, statement.label, value, at, since, until, passage, statement.confidence
        )

    return Extraction(referents, tuple(map(place, extraction.statements)))


class Places:
    """The mentions of one thing, in the order of the text."""

    __slots__ = ("in_sentence", "mentions", "starts")

    def __init__(self) -> None:
        self.mentions: list[Mention] = []
        self.starts: list[int] = []
        self.in_sentence: dict[int, int] = {}  # where the first one of each sentence starts

    def nearest(self, offset: int, passage: Span) -> Mention:
        """The mention nearest to `offset`; one inside the passage wins."""
        starts = self.starts
        if len(starts) == 1:
            return self.mentions[0]
        after = bisect_left(starts, offset)
        if after == 0 or after == len(starts):
            return self.mentions[max(after - 1, 0)]
        before_cost = (starts[after - 1] < passage[0], offset - starts[after - 1])
        after_cost = (starts[after] >= passage[1], starts[after] - offset)
        return self.mentions[after - 1 if before_cost <= after_cost else after]


class Passages:
    def __init__(self, sentences: Sequence[Span]) -> None:
        self.sentences = sentences
        self._later_starts = [start for start, _ in sentences[1:]]

    def places(self, mentions: Sequence[Mention]) -> Places:
        places = Places()
        for mention in mentions:
            if (start := mention.start) is not None:
                places.mentions.append(mention)
                places.starts.append(start)
                places.in_sentence.setdefault(bisect_right(self._later_starts, start), start)
        return places


def best_sentence(target: Places, subject: Places, times: Sequence[Places]) -> int | None:
    """The first sentence that has the object, with the time and the subject too where one does."""
    if len(target.in_sentence) == 1:
        return next(iter(target.in_sentence))
    anchors = [part.in_sentence for part in (target, *times) if part.in_sentence]
    if not anchors:
        return None
    first, *others = anchors
    # A time is worth more than the subject, which a pronoun may stand for.
    for wanted in (others, *([other] for other in others), []):
        for parts in ([first, *wanted, subject.in_sentence], [first, *wanted]):
            rarest = min(parts, key=len)
            for sentence in islice(rarest, _MAX_CANDIDATES):
                if all(sentence in part for part in parts):
                    return sentence
    return None


def _occurrences(wanted: Collection[str], text: str) -> dict[str, list[Mention]]:
    words = list(wanted)
    found: dict[str, list[Mention]] = {}
    automaton = AhoCorasick(words, store_patterns=False, implementation=Implementation.NoncontiguousNFA)
    for index, start, end in automaton.find_matches_as_indexes(text.replace("\xa0", " "), overlapping=True):
        word = words[index]
        before, after = text[start - 1 : start], text[end : end + 1]
        if (before.isalnum() and _joined(before, word[0])) or (after.isalnum() and _joined(after, word[-1])):
            continue
        found.setdefault(word, []).append(Mention(text[start:end], start, end))
    return found


def _joined(outer: str, inner: str) -> bool:
    # Chinese, Japanese and Korean put no space between a name and its neighbours.
    return inner.isalnum() and outer < "\u2e80" and inner < "\u2e80"


def _locate_referents(referents: Sequence[Referent], found: dict[str, list[Mention]]) -> tuple[Referent, ...]:
    inner = _inside_longer_names(referents, found)
    located = []
    for referent in referents:
        mentions: list[Mention] = []
        for name in referent.mentions:
            everywhere = found.get(name.text, [name])
            free = [m for m in everywhere if (m.start, m.end, referent.type) not in inner]
            mentions += free or everywhere[:1]
        if len(referent.mentions) > 1:
            mentions.sort(key=lambda mention: (mention.start is None, mention.start))
        located.append(replace(referent, mentions=tuple(mentions)))
    return tuple(located)


def _inside_longer_names(
    referents: Sequence[Referent], found: dict[str, list[Mention]]
) -> set[tuple[int | None, int | None, str | None]]:
    """A name inside a longer one of its type (Talven in Jon Talven) is no mention of its own."""
    spans = sorted(
        (mention.start or 0, -(mention.end or 0), referent.type or "")
        for referent in referents
        for name in referent.mentions
        for mention in found.get(name.text, ())
    )
    inner: set[tuple[int | None, int | None, str | None]] = set()
    outer: dict[str, Span] = {}
    for start, negative_end, kind in spans:
        span = (start, -negative_end)
        longest = outer.get(kind)
        if longest is None or span[1] > longest[1]:
            outer[kind] = span
        elif span != longest:
            inner.add((*span, kind or None))
    return inner
