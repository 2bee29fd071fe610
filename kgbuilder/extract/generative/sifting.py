"""The filter of Tem-DocRED (Zhu et al. 2025): it drops what is incomplete, repeated or not in the text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import CUT_OFF, Sifted
from kgbuilder.extract.generative.parts import PART_BYTES, Part
from kgbuilder.extract.generative.task import Items
from kgbuilder.normalize.sentences import split_sentences
from kgbuilder.read.facts import Claim, import_facts
from kgbuilder.records import Mention, Referent, Statement
from kgbuilder.schema import label_key, own_relation_name

INCOMPLETE = "incomplete"
REPEATED = "repeated"
NOT_IN_TEXT = "not in the text"
TIME_NOT_IN_TEXT = "time not in the text"

# A model gives no calibrated figure. This one lets a fact count in alignment, and yield to an imported one.
CONFIDENCE = 0.7

_GENDERS = ("male", "female")
_GENDER_LABELS = ("gender", "sex", "sex or gender", "性别")
_LETTER = r"[^\W_\u2e80-\U0010ffff]"  # of a script that puts spaces between its words
_PIECE = re.compile(r"\w+|\S")
_QUOTES = "'’‘\"“”"
_DASHES = "-–—‑"


class Sieve:
    """Gathers the parts of one document. Each name is kept as the text spells it."""

    def __init__(self, known: Sequence[Referent], needs_time: bool) -> None:
        self.dropped: Counter[str] = Counter()
        self.claims: dict[tuple[str, ...], Claim] = {}
        self._known = known
        self._needs_time = needs_time
        self._names = {m.text: each.name for each in known for m in each.mentions}
        self._names |= {each.name: each.name for each in known}
        self._entities: dict[tuple[str, bool], Referent] = {}

    def add(self, items: Items, part: Part) -> None:
        self.dropped += Counter({INCOMPLETE: items.unreadable, CUT_OFF: int(items.cut)})
        names = {part.about: part.about} if part.about else {}
        for entity in items.entities:
            self._add_entity(entity, part, names)
        seen = set()
        for written in items.claims:
            claim = self._checked(written, part, names)
            if isinstance(claim, str):
                self.dropped[claim] += 1
            elif (key := (claim.subject, label_key(claim.relation), *claim[2:])) in seen:
                self.dropped[REPEATED] += 1
            else:
                seen.add(key)
                self.claims.setdefault(key, claim)

    def topic(self) -> str | None:
        """What the parts so far were mostly about."""
        subjects = Counter(claim.subject for claim in self.claims.values())
        return max(subjects, key=subjects.__getitem__, default=next(iter(self._entities), [None])[0])

    def extraction(self, text: str, *, all_known: bool) -> Sifted:
        """Without `all_known`, an entity that was known beforehand stays only if a fact names it."""
        named = {name for claim in self.claims.values() for name in (claim.subject, claim.object)}
        known = [each for each in self._known if all_known or each.name in named]
        unplaced = [_with_names(each, (m.text for m in each.mentions)) for each in known]
        found = import_facts(list(self.claims.values()), [*unplaced, *self._entities.values()], text)
        placed = (_with_passage(each, found.referents[each.subject], text) for each in found.statements)
        return Sifted(
            (*known, *found.referents[len(known) :]),
            tuple(replace(statement, confidence=CONFIDENCE) for statement in placed),
            dict(self.dropped),
        )

    def _add_entity(self, entity: Referent, part: Part, names: dict[str, str]) -> None:
        written = [mention.text for mention in entity.mentions]
        spelled = [name for words in written if (name := self._spelled(words, part, names))]
        if not spelled:
            return
        name = names[entity.name] = spelled[0]
        if name not in self._names:
            kind = entity.type if entity.type and entity.type.isprintable() else None
            key = name, kind == "Person"
            earlier = self._entities.get(key, Referent(name, kind))
            self._entities[key] = _with_names(earlier, [*(m.text for m in earlier.mentions), *spelled])

    def _checked(self, claim: Claim, part: Part, names: dict[str, str]) -> Claim | str:
        """The claim in the text's own words, or the reason to drop it."""
        if not _is_label(claim.relation) or (self._needs_time and not any(claim[3:])):
            return INCOMPLETE
        subject = self._spelled(claim.subject, part, names)
        if _is_gender(claim.relation, claim.object):
            target: str | None = claim.object.lower()
        elif label_key(claim.relation) == "alias":
            target = as_in(part.text, claim.object)
        else:
            target = self._spelled(claim.object, part, names)
        if not (subject and target):
            return NOT_IN_TEXT
        are_namesakes = (subject, True) in self._entities and (subject, False) in self._entities
        if subject == target and not are_namesakes:
            return REPEATED
        times = [time if time in part.times else as_in(part.text, time) or "" for time in claim[3:]]
        if any(written and not time for written, time in zip(claim[3:], times, strict=True)):
            if self._needs_time:
                return NOT_IN_TEXT
            self.dropped[TIME_NOT_IN_TEXT] += 1
        return Claim(subject, claim.relation, target, *times)

    def _spelled(self, words: str, part: Part, names: dict[str, str]) -> str | None:
        if name := names.get(words) or self._names.get(words):
            return name
        if words in part.names:
            return words
        spelled = as_in(part.text, words)
        return spelled and self._names.get(spelled, spelled)


def as_in(text: str, words: str) -> str | None:
    """How the text spells these whole words. Letter case, spaces and the kind of quote or dash may differ."""
    pieces = _PIECE.findall(words)
    if not any(map(str.isalnum, words)) or len(words) > len(text):
        return None
    pattern = r"\s*".join(map(_either, pieces))
    pattern = f"(?<!{_LETTER})" * bool(re.match(_LETTER, pieces[0])) + pattern
    pattern += f"(?!{_LETTER})" * bool(re.match(_LETTER, pieces[-1][-1]))
    spellings = re.findall(pattern, text, re.IGNORECASE)
    return words if words in spellings else next(iter(spellings), None)


def _either(piece: str) -> str:
    return next((f"[{marks}]" for marks in (_QUOTES, _DASHES) if piece in marks), re.escape(piece))


def _is_gender(label: str, value: object) -> bool:
    """The one value that a text shows without naming it."""
    return str(value).lower() in _GENDERS and label_key(label) in _GENDER_LABELS


def _with_passage(statement: Statement, subject: Referent, text: str) -> Statement:
    """A gender points at the first sentence that names its person."""
    value = statement.object
    if statement.passage or not (isinstance(value, Mention) and _is_gender(statement.label, value.text)):
        return statement
    first = min((each.start for each in subject.mentions if each.start is not None), default=0)
    sentences = split_sentences(text[: first + PART_BYTES])
    return replace(statement, passage=next((span for span in sentences if span[1] > first), None))


def _is_label(label: str) -> bool:
    try:
        return label.isprintable() and bool(own_relation_name(label))
    except KgbuilderError:
        return False


def _with_names(referent: Referent, names: Iterable[str]) -> Referent:
    return replace(referent, mentions=tuple(map(Mention, dict.fromkeys([referent.name, *names]))))
