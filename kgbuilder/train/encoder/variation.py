"""Rewrites examples at random, so that the model learns the wording and not the names or the spacing."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from kgbuilder.extract.encoder.spans import Kind
from kgbuilder.train.encoder.examples import Example, Offsets

_NAME_PART = re.compile(r"\b[A-Z][^\W\d_A-Z\u3400-\u9fff]{2,}\b|[\u3400-\u9fff]")
_GLUED_PUNCTUATION = re.compile(r"(?<=\S)(?=[,;:)\"–-]\D|'s\b|\.\s|\.$)|(?<=[(\"–-])(?=\S)")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")


def rewritten(example: Example, edits: Sequence[tuple[int, int, str]]) -> Example:
    """Edits are start, end and new text, in order; none may cross the edge of a span."""
    pieces, position = [], 0
    for start, end, new in edits:
        pieces += [example.text[position:start], new]
        position = end
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    # Text inserted at the edge of a span stays outside it.
    passed_by_start = [end for _, end, _ in edits]
    passed_by_end = [max(end, start + 1) for start, end, _ in edits]

    def moved(place: Offsets) -> Offsets:
        start, end = place
        return start + shifts[bisect_right(passed_by_start, start)], end + shifts[
            bisect_right(passed_by_end, end)
        ]

    return replace(
        example,
        text="".join([*pieces, example.text[position:]]),
        entities=[entity._replace(places=tuple(map(moved, entity.places))) for entity in example.entities],
        facts=[
            fact._replace(times=tuple((moved(place), role) for place, role in fact.times))
            if fact.times
            else fact
            for fact in example.facts
        ],
    )


class Variations:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.people = [
            example.names(number)[0]
            for example in examples
            for number, entity in enumerate(example.entities)
            if entity.kind == Kind.PERSON
        ]
        self._parts: dict[tuple[bool, bool], list[str]] = {}
        for name in self.people:
            for number, part in enumerate(_NAME_PART.findall(name)):
                self._parts.setdefault((len(part) == 1, number == 0), []).append(part)

    def vary(self, example: Example, random: Random) -> Example:
        if random.random() < 0.4:
            example = self._rename_people(example, random)
        if random.random() < 0.3:
            shift = random.randint(-40, 20)
            years = _YEAR.finditer(example.text)
            example = rewritten(example, [(*year.span(), str(int(year[0]) + shift)) for year in years])
        if random.random() < 0.12:
            gaps = _GLUED_PUNCTUATION.finditer(example.text)
            example = rewritten(example, [(*gap.span(), " ") for gap in gaps])
        return example

    def _rename_people(self, example: Example, random: Random) -> Example:
        """Part by part, so that relatives still share a surname."""
        new: dict[str, str] = {}
        edits = {}
        for entity in example.entities:
            for place in entity.places if entity.kind == Kind.PERSON else ():
                for number, part in enumerate(_NAME_PART.finditer(example.text, *place)):
                    choices = self._parts.get((len(part[0]) == 1, number == 0), [part[0]])
                    edits[part.span()] = new.setdefault(part[0], random.choice(choices))
        # A Latin word is replaced wherever it stands; a Chinese character means other things elsewhere.
        words = (part for part in _NAME_PART.finditer(example.text) if len(part[0]) > 1 and part[0] in new)
        edits |= {word.span(): new[word[0]] for word in words}
        return rewritten(example, [(*place, word) for place, word in sorted(edits.items())])
