"""Cuts a long example as extraction cuts its text, so that all of it is learnt from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tokenizers import Tokenizer

from kgbuilder.extract.encoder.spans import Kind
from kgbuilder.extract.encoder.windows import TokenizedText
from kgbuilder.train.encoder.examples import Example, Fact, Offsets

_FACTS_OF_A_MAIN_PERSON = 6


def main_person(example: Example) -> int | None:
    """A text whose facts are mostly one person's can also teach a later window's topic."""
    people = Counter(f.subject for f in example.facts if example.entities[f.subject].kind == Kind.PERSON)
    return next((person for person, count in people.most_common(1) if count >= _FACTS_OF_A_MAIN_PERSON), None)


def pieces_of(example: Example, tokenizer: Tokenizer) -> Iterator[Example]:
    text = TokenizedText(tokenizer, example.text)
    cuts = list(text.cuts())
    if len(cuts) == 1:
        yield example
        return
    about = main_person(example) if example.about is None else example.about
    for cut in cuts:
        window = text.window(cut)
        yield _piece(
            replace(example, about=about), int(window.starts[1]), int(window.ends[-2]), cut.start > 0
        )


def _piece(example: Example, start: int, end: int, is_later: bool) -> Example:
    topic = max(example.names(example.about), key=len) if is_later and example.about is not None else ""
    lead = f"{topic} " if topic else ""

    def moved(place: Offsets) -> Offsets | None:
        shift = len(lead) - start
        return (place[0] + shift, place[1] + shift) if start <= place[0] and place[1] <= end else None

    piece = Example(
        example.id, lead + example.text[start:end], example.coverage, opens_with_topic=bool(topic)
    )
    numbers = {}
    for number, entity in enumerate(example.entities):
        opening = [(0, len(topic))] if topic and number == example.about else []
        if places := (*opening, *filter(None, map(moved, entity.places))):
            numbers[number] = len(piece.entities)
            piece.entities.append(entity._replace(places=places))
    piece.about = None if example.about is None else numbers.get(example.about)
    for subject, target, label, times, chance in example.facts:
        if subject in numbers and target in numbers:
            here = times and tuple((place, role) for at, role in times if (place := moved(at)))
            piece.facts.append(Fact(numbers[subject], numbers[target], label, here, chance))
    return piece
