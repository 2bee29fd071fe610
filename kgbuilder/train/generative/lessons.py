"""Turns labelled documents into prompts with their right answers."""

import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.extract import choose_extractor
from kgbuilder.extract.generative.asking import Prompt
from kgbuilder.extract.generative.extractor import candidates
from kgbuilder.extract.generative.parts import Part, parts_of
from kgbuilder.extract.generative.profile import FIELDS, Profile
from kgbuilder.extract.generative.quadruples import Quadruples
from kgbuilder.extract.generative.task import time_phrase
from kgbuilder.fuse import profile as profiles
from kgbuilder.normalize.labels import Labels, object_type_of
from kgbuilder.read.facts import Claim
from kgbuilder.records import Document, Extraction, Mention, Referent, Statement
from kgbuilder.run import Extracted, Placement, extract_all
from kgbuilder.schema import Schema, label_key
from kgbuilder.schema.tem_docred import NAMES

TASKS = ("quadruples", "profile")


@dataclass(frozen=True, slots=True)
class Lesson:
    part: Part
    prompt: Prompt
    answer: str


def task_for(name: str, documents: Sequence[Document], schema: Schema) -> Quadruples | Profile:
    """Quadruples lists the relations that the data uses, and asks for dated facts if it has no others."""
    if name not in TASKS:
        raise UsageError(f"--task is {name!r}; it must be one of: {', '.join(TASKS)}")
    if name == "profile":
        return Profile()
    statements = [each for document in documents for each in _labels_of(document).statements]
    relations = {_relation(each.label, schema) for each in statements}
    all_dated = all(each.at and not (each.since or each.until) for each in statements)
    if all_dated and relations <= set(NAMES.values()):
        return Quadruples()
    return Quadruples(tuple(sorted(relations)), all_dated)


def lessons_of(documents: Sequence[Document], task: Quadruples | Profile, schema: Schema) -> list[Lesson]:
    """One a part of each document."""
    if isinstance(task, Profile):
        labels = Labels(schema)
        return [lesson for each in documents for lesson in _profiles(each, task, labels)]
    listed = _entity_lists(documents, task)
    return [lesson for each in documents for lesson in _quadruples(each, listed[each.text], task, schema)]


def _labels_of(document: Document) -> Extraction:
    assert document.imported is not None
    return document.imported


def _relation(label: str, schema: Schema) -> str:
    """In lower-case words, by which a quadruple's relation is told from its names."""
    if label in schema.properties:
        words = schema.properties[label]
        return words if schema.lookup(words) == schema.lookup(label) else label.lower()
    words = label_key(label)
    return words if schema.lookup(words) == schema.lookup(label) else label


def _entity_lists(documents: Sequence[Document], task: Quadruples) -> dict[str, Sequence[Referent]]:
    """By text. A record that lists no entities gets the encoder's, as it will in a build."""
    lists: dict[str, Sequence[Referent]] = {each.text: _labels_of(each).referents for each in documents}
    unlisted = [
        replace(each, imported=None)
        for each in documents
        if not any(referent.type for referent in _labels_of(each).referents)
    ]
    for results in extract_all(unlisted, choose_extractor(), Placement(workers=0)):
        for result in results:
            if isinstance(result, Extracted) and result.extraction:
                lists[result.document.text] = candidates(result.extraction, values=not task.needs_time)
    return lists


def _by_part(document: Document, parts: Sequence[Part]) -> list[list[Claim]]:
    """The facts that each part states, in the order of the text."""
    labelled = _labels_of(document)

    def place(statement: Statement) -> int:
        return statement.passage[0] if statement.passage else 0

    claims: list[dict[Claim, None]] = [{} for _ in parts]
    later_starts = [part.start for part in parts[1:]]
    for each in sorted(labelled.statements, key=place):
        target = (
            each.object.text if isinstance(each.object, Mention) else labelled.referents[each.object].name
        )
        times = (time.text if time else "" for time in (each.at, each.since, each.until))
        claim = Claim(labelled.referents[each.subject].name, each.label, target, *times)
        claims[bisect_right(later_starts, place(each))][claim] = None
    return [list(each) for each in claims]


def _quadruples(
    document: Document, listed: Sequence[Referent], task: Quadruples, schema: Schema
) -> Iterator[Lesson]:
    parts = parts_of(document, listed)
    for part, claims in zip(parts, _by_part(document, parts), strict=True):
        times = {*part.times, *(time for claim in claims for time in claim[3:] if time)}
        names = {*part.names, *(end for claim in claims for end in (claim.subject, claim.object))}
        part = replace(part, names=tuple(names), times=tuple(times))
        worded = (claim._replace(relation=_relation(claim.relation, schema)) for claim in claims)
        yield Lesson(part, task.prompt(part), task.answer(worded))


def _profiles(document: Document, task: Profile, labels: Labels) -> Iterator[Lesson]:
    parts = parts_of(document)
    stated = _by_part(document, parts)
    subjects = Counter(claim.subject for claims in stated for claim in claims)
    about = (
        document.about if document.about in subjects else max(subjects, key=subjects.__getitem__, default="")
    )
    for part, claims in zip(parts, stated, strict=True):
        # A build may or may not know whom a text is about, so half of the openings do not say.
        is_told = part is not parts[0] or zlib.crc32(part.text.encode()) % 2
        part = replace(part, about=about if is_told else None)
        profile = profiles.build_profile(about or "", _seen_from(about or "", claims, labels))
        fields = {field: _field(FIELDS[field][1], values) for field, values in profile.fields.items()}
        yield Lesson(part, task.prompt(part), task.answer(fields))


def _seen_from(person: str, claims: Sequence[Claim], labels: Labels) -> Iterator[profiles.Claim]:
    for claim in claims:
        if person in (claim.subject, claim.object):
            is_subject = claim.subject == person
            types = ("Person", object_type_of(claim.object)) if is_subject else (None, "Person")
            meaning = labels.meaning(claim.relation, *types)
            yield profiles.Claim(
                meaning.relation,
                claim.object if is_subject else claim.subject,
                inverse=meaning.inverse == is_subject,
                time=time_phrase(claim) or None,
            )


def _field(form: Any, values: Sequence[profiles.Value]) -> Any:
    # A body that someone headed is no position, and a film that they acted in is not their work.
    values = [each for each in values if each.relation not in ("headed", "acted in")]
    if form["type"] == "string":
        return values[0].value if values else ""
    if form["items"]["type"] == "string":
        return list(dict.fromkeys(each.value for each in values))
    entries = (
        {"value": each.value, "relation": each.relation or "deed", "time": each.time or ""} for each in values
    )
    rows = (tuple((key, entry[key]) for key in form["items"]["properties"]) for entry in entries)
    return [dict(row) for row in dict.fromkeys(rows)]
