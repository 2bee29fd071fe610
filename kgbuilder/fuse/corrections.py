"""The user's corrections, and what they do to one document.

They name documents and names, never ids, and act before alignment, so they outlast any rebuild.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from kgbuilder.fuse.drafts import Draft, DraftClaim, DraftParty, settle_type
from kgbuilder.fuse.ids import digest
from kgbuilder.normalize.names import fold, parse_name
from kgbuilder.normalize.times import Time
from kgbuilder.records import Mention


class Selector(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The referents that go by a name, in the given documents or in all."""

    name: str
    type: str | None = None
    documents: tuple[str, ...] = ()


class Correction(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    action: Literal["merge", "split", "reject", "amend", "link"]
    entities: tuple[Selector, ...]  # with a `relation`, the fact's subject
    into: tuple[Selector, ...] = ()  # the other side of a merge
    relation: str | None = None
    objects: tuple[str, ...] = ()  # names or values; none for any
    times: tuple[str, ...] = ()  # EDTF, and "" for undated; none for any
    new_value: str | None = None
    new_time: str | None = None  # "" takes the time away
    new_name: str | None = None
    new_type: str | None = None
    same_as: str | None = None
    note: str = ""

    @property
    def id(self) -> str:
        content = msgspec.json.encode(msgspec.structs.replace(self, note=""))
        return digest(content.decode(), size=5)

    @property
    def selectors(self) -> tuple[Selector, ...]:
        return self.entities + self.into

    def describe(self) -> str:
        words = [self.action, " + ".join(_named(side) for side in (self.entities, self.into) if side)]
        words += [self.relation or "", " / ".join(self.objects), " / ".join(self.times)]
        changes = (self.new_value, self.new_time, self.new_name, self.new_type, self.same_as)
        words += [f"→ {change or 'no time'}" for change in changes if change is not None]
        return " ".join(filter(None, words))

    def applies(self, matched: Collection[int]) -> bool:
        """`matched` numbers the selectors that found something. A merge needs both its sides."""
        return len({number < len(self.entities) for number in matched}) == (2 if self.into else 1)


def _named(selectors: Sequence[Selector]) -> str:
    names = (s.name + (f" (in {_some(s.documents)})" if s.documents else "") for s in selectors)
    return " / ".join(dict.fromkeys(names))


def _some(documents: Sequence[str]) -> str:
    return ", ".join(documents[:3]) + (f" and {len(documents) - 3} more" if len(documents) > 3 else "")


class Corrector:
    """Applies corrections in their order, so a later one wins."""

    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = [(correction.id, correction) for correction in corrections]
        self._by_key: dict[str, set[int]] = defaultdict(set)
        for position, correction in enumerate(corrections):
            for selector in correction.selectors:
                for key in _keys(selector.name):
                    self._by_key[key].add(position)

    def apply(self, draft: Draft) -> list[tuple[str, int]]:
        """Returns each correction that took effect, as its id and the number of the selector that matched."""
        if not self._corrections:
            return []
        keys = {key for party in draft.parties for key in _keys(party.name)}
        applied = []
        for position in sorted({position for key in keys for position in self._by_key.get(key, ())}):
            name, correction = self._corrections[position]
            for number, selector in enumerate(correction.selectors):
                if selector.documents and draft.document not in selector.documents:
                    continue
                parties = [p for p in draft.parties if _selects(selector, p, loose=bool(correction.relation))]
                if correction.relation:
                    took_effect = _correct_claims(draft, parties, correction)
                else:
                    took_effect = bool(parties)
                    for party in parties:
                        _correct_party(draft, party, correction, name)
                if took_effect:
                    applied.append((name, number))
        return applied


def _keys(name: str) -> set[str]:
    return {parse_name(name, entity_type).key for entity_type in ("Person", "Place", "Thing")}


def _is_named(party: DraftParty, name: str) -> bool:
    return parse_name(party.name, party.type).key == parse_name(name, party.type).key


def _selects(selector: Selector, party: DraftParty, loose: bool) -> bool:
    """A fact is particular enough to be matched under any spelling of its subject."""
    if selector.type and party.possible_types and selector.type not in party.possible_types:
        return False
    return _is_named(party, selector.name) if loose else fold(party.name) == fold(selector.name)


def _correct_party(draft: Draft, party: DraftParty, correction: Correction, name: str) -> None:
    if correction.action == "merge":
        party.merges += (name,)
    elif correction.action == "split":
        party.merges, party.apart = (name,), name
    elif correction.action == "reject":
        draft.replace_parties([other for other in draft.parties if other is not party])
        draft.claims = [claim for claim in draft.claims if party not in (claim.subject, claim.object)]
    if correction.same_as:
        party.same_as += (correction.same_as,)
    if correction.new_type:
        party.type, party.possible_types = correction.new_type, (correction.new_type,)
    if correction.new_name:
        party.shown_as = correction.new_name
        party.stated.append(correction.new_name)


def _correct_claims(draft: Draft, subjects: list[DraftParty], correction: Correction) -> bool:
    matched = [claim for claim in draft.claims if _matches(claim, subjects, correction)]
    if correction.action == "reject":
        rejected = set(map(id, matched))
        draft.claims = [claim for claim in draft.claims if id(claim) not in rejected]
        return bool(matched)
    for claim in matched:
        claim.confidence = 1.0
        if correction.new_time is not None:
            claim.time = Time.from_edtf(correction.new_time) if correction.new_time else None
        if correction.new_value is not None:
            _change_value(draft, claim, subjects, correction.new_value)
    return bool(matched)


def _change_value(draft: Draft, claim: DraftClaim, subjects: list[DraftParty], value: str) -> None:
    if claim.relation.value == "date":
        claim.time = Time.from_edtf(value)
    elif claim.object is None:
        claim.value = value
    else:
        if claim.subject not in subjects:
            claim.subject = claim.object
        claim.object = draft.party_named(Mention(value), claim.relation.object, other_than=claim.subject)
        if claim.object.expected is not None:
            claim.object.expected[claim.relation.object] = 1
            settle_type(claim.object)


def _matches(claim: DraftClaim, subjects: list[DraftParty], correction: Correction) -> bool:
    if claim.relation.name != correction.relation:
        return False
    time = claim.time.edtf if claim.time else ""
    if correction.times and time not in correction.times:
        return False
    objects = correction.objects
    if claim.object is None:
        if claim.value is None:
            return claim.subject in subjects and (not objects or time in objects)
        return claim.subject in subjects and (not objects or fold(claim.value) in map(fold, objects))
    ends = [(claim.subject, claim.object), (claim.object, claim.subject)][: 1 + claim.relation.symmetric]
    return any(
        subject in subjects and (not objects or any(_is_named(other, name) for name in objects))
        for subject, other in ends
    )
