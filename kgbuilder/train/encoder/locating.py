"""Finds the spans of facts that are given as words, and adds them to an example."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from kgbuilder.extract.encoder.decode import ROLES
from kgbuilder.extract.encoder.spans import KIND_OF_TYPE, LAYER_OF_KIND, NAMED_KINDS, Kind
from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.read.facts import Claim
from kgbuilder.schema import Relation, Schema
from kgbuilder.train.encoder.examples import Entity, Example, Fact, Offsets

_THREE_CHARACTERS = re.compile(r"[\u3400-\u9fff]{3}")
_LONGEST_ABBREVIATION = 3  # US is not us, nor May may


def occurrences(words: str, text: str) -> list[Offsets]:
    """Whole-word matches, however the two are spaced; failing that, in any letter case."""
    letters = "".join(words.split())
    if not letters:
        return []
    edges = [r"\d" if c.isdigit() else "[A-Za-z]" if c.isascii() and c.isalpha() else "" for c in letters]
    body = r"\s*".join(map(re.escape, letters))
    pattern = (f"(?<!{edges[0]})" if edges[0] else "") + body + (f"(?!{edges[-1]})" if edges[-1] else "")
    found = [match.span() for match in re.finditer(pattern, text)]
    if found or len(letters) <= _LONGEST_ABBREVIATION:
        return found
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def add_entities(example: Example, entities: Sequence[tuple[Kind, Sequence[str]]]) -> list[int | None]:
    """Each is a kind and its names. Longer names claim their places first; None for one with no place."""
    taken = [(LAYER_OF_KIND[entity.kind], place) for entity in example.entities for place in entity.places]
    places: list[list[Offsets]] = [[] for _ in entities]
    names = [(name, number) for number, (_, written) in enumerate(entities) for name in written]
    for name, number in sorted(names, key=lambda item: -len(item[0])):
        layer = LAYER_OF_KIND[entities[number][0]]
        # A single character stands in many other words: the first is the likeliest.
        for place in occurrences(name, example.text)[: 1 if len(name) == 1 and layer else None]:
            if not any(layer == other and overlap(place, span) for other, span in taken):
                taken.append((layer, place))
                places[number].append(place)
    indexes: list[int | None] = []
    for (kind, _), found in zip(entities, places, strict=True):
        indexes.append(len(example.entities) if found else None)
        if found:
            example.entities.append(Entity(kind, tuple(sorted(found))))
    return indexes


def add_claims(example: Example, claims: Iterable[Claim], schema: Schema, about: str | None = None) -> None:
    """A Wikidata id stays the label; any other label becomes its relation's name."""
    wanted: list[tuple[Claim, str, Relation, tuple[str, Kind], tuple[str, Kind]]] = []
    for claim in claims:
        if meaning := schema.lookup(claim.relation):
            relation = schema.relation(meaning.relation)
            head = claim.subject, KIND_OF_TYPE.get(meaning.head_type, Kind.THING)
            tail = claim.object, _value_kind(relation) or KIND_OF_TYPE.get(meaning.tail_type, Kind.THING)
            if claim.relation in schema.properties:
                wanted.append((claim, claim.relation, relation, head, tail))
            else:
                wanted.append(
                    (claim, relation.name, relation, *((tail, head) if meaning.inverse else (head, tail)))
                )

    ends = {end for _, _, relation, *both in wanted for end in both[: 1 if relation.value == "gender" else 2]}
    ends |= {(time, Kind.TIME) for claim, *_ in wanted for time in claim[3:] if time}
    ends |= {(about, Kind.PERSON)} if about else set()
    index = {end: _entity_for(example, *end) for end in sorted(ends, key=lambda end: (-len(end[0]), end))}
    example.about = index[about, Kind.PERSON] if about else example.about

    for claim, label, relation, head, tail in wanted:
        subject, target = index[head], index.get(tail)
        if subject is not None and relation.value == "gender":
            example.facts.append(Fact(subject, subject, f"{label}={claim.object}"))
        elif subject is not None and target is not None and subject != target:
            dated = [
                (index[time, Kind.TIME], role) for time, role in zip(claim[3:], ROLES, strict=True) if time
            ]
            times = time_places(
                example, subject, target, [(time, role) for time, role in dated if time is not None]
            )
            example.facts.append(Fact(subject, target, label, times))
            if relation.symmetric:
                example.facts.append(Fact(target, subject, label, times))


def add_denials(example: Example, claims: Iterable[Claim], schema: Schema) -> None:
    """Their spans are marked like any other, so that it is the relation head that learns to say no."""
    true = len(example.facts)
    add_claims(example, claims, schema)
    example.facts, example.denied = example.facts[:true], example.facts[true:]


def with_given_names(example: Example) -> Example:
    """Classical Chinese goes on with the given name alone: 徐大醇, then 大醇."""
    for number, entity in enumerate(example.entities):
        name = example.names(number)[0]
        if entity.kind == Kind.PERSON and _THREE_CHARACTERS.fullmatch(name):
            taken = [
                place for other in example.entities if other.kind in NAMED_KINDS for place in other.places
            ]
            short = [
                p for p in occurrences(name[1:], example.text) if not any(a <= p[0] < b for a, b in taken)
            ]
            example.entities[number] = entity._replace(places=(*entity.places, *short))
    return example


def time_places(
    example: Example, subject: int, target: int, times: Iterable[tuple[int, str]]
) -> tuple[tuple[Offsets, str], ...]:
    """Of each time entity, the mention nearest to the fact. One span that opens and closes it is an `at`."""
    starts = [start for start, _ in split_sentences(example.text)]
    ends = sorted(
        (target, subject), key=lambda end: (end == example.about, len(example.entities[end].places))
    )

    def distance(time: Offsets) -> int:
        sentence = bisect_right(starts, time[0])
        return min(
            abs(start - time[0]) + 200 * abs(bisect_right(starts, start) - sentence)
            for start, _ in example.entities[ends[0]].places
        )

    roles: dict[Offsets, str] = {}
    for time, role in times:
        place = min(example.entities[time].places, key=distance)
        roles[place] = role if roles.get(place, role) == role else "at"
    return tuple(roles.items())


def _value_kind(relation: Relation) -> Kind | None:
    if relation.value:
        return Kind.TIME if relation.value == "date" else Kind.VALUE
    return Kind.DEED if relation.name == "ACHIEVED" else None


def _entity_for(example: Example, words: str, kind: Kind) -> int | None:
    places = occurrences(words, example.text)
    layer = LAYER_OF_KIND[kind]
    in_layer = [
        (n, entity) for n, entity in enumerate(example.entities) if LAYER_OF_KIND[entity.kind] == layer
    ]
    exact = [(entity.kind != kind, n) for n, entity in in_layer if not set(places).isdisjoint(entity.places)]
    if exact:
        return min(exact)[1]
    touching = [
        n
        for n, entity in in_layer
        if entity.kind == kind and any(overlap(one, other) for one in places for other in entity.places)
    ]
    names_are_known = kind in example.coverage.kinds and kind in NAMED_KINDS
    if names_are_known and kind == Kind.PERSON and touching:
        return touching[0]
    if not names_are_known or kind == Kind.PERSON:
        if (added := add_entities(example, [(kind, [words])])[0]) is not None:
            return added
        if kind == Kind.TIME:
            return touching[0] if touching else None
    return _entity_for(example, words, Kind.PHRASE) if kind in NAMED_KINDS and kind != Kind.PERSON else None


def overlap(one: Offsets, other: Offsets) -> bool:
    return one[0] < other[1] and other[0] < one[1]
