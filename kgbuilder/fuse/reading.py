"""What one document contributes to the graph: its extraction, normalised and corrected."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from msgspec import Struct

from kgbuilder.fuse.corrections import Correction, Corrector
from kgbuilder.fuse.drafts import Draft, DraftClaim, Drafter, DraftParty
from kgbuilder.fuse.forms import Form, is_short
from kgbuilder.fuse.generic import is_bare_title
from kgbuilder.fuse.portrait import SURE, portray, states_of
from kgbuilder.fuse.traits import Bounds
from kgbuilder.normalize.names import find_country, fold, is_demonym, parse_name
from kgbuilder.normalize.times import parse_time
from kgbuilder.records import Document, Extraction
from kgbuilder.schema import Schema

# How good a claim a text has to be an entity's name.
IDENTIFIER, ALIAS, DEMONYM, SHORT_NAME, FULL_NAME, AMENDED_NAME = range(6)


class Party(Struct, array_like=True, gc=False):
    """A referent. It has either a `form`, by which it is aligned, or a `holder`, to whom it belongs."""

    name: str
    type: str
    names: list[tuple[str, int]]  # each with its rank
    mentions: list[tuple[str, int | None, int | None]]
    form: int | None
    holder: int | None
    active: Bounds | None
    clues: list[str]


class Claim(Struct, array_like=True, gc=False):
    subject: int
    relation: str
    object: int | None
    value: str | None
    time: str | None
    wikidata: str | None
    role: str | None
    confidence: float
    time_text: str | None
    text: str | None = None
    start: int | None = None
    end: int | None = None
    page: int | None = None


class Reading(Struct, array_like=True, gc=False):
    date: str | None  # EDTF
    parties: list[Party]
    claims: list[Claim]
    corrections: list[tuple[str, int]]  # those that took effect, with the selector that matched


class Reader:
    def __init__(self, schema: Schema, corrections: Sequence[Correction] = ()) -> None:
        self._drafter = Drafter(schema)
        self._corrector = Corrector(corrections)

    def read(self, document: Document, extraction: Extraction) -> tuple[Reading, dict[int, Form]]:
        """The reading, and the forms that its parties refer to by number."""
        draft = self._drafter.draft(document, extraction)
        _join_surnames(draft)
        applied = self._corrector.apply(draft)
        holders = _give_to_holders(draft)
        numbers = {party: index for index, party in enumerate(draft.parties)}
        involving: dict[DraftParty, list[DraftClaim]] = {party: [] for party in draft.parties}
        for claim in draft.claims:
            if claim.confidence >= SURE:
                involving[claim.subject].append(claim)
                if claim.object is not None:
                    involving[claim.object].append(claim)
                elif claim.relation.name == "ALIAS" and claim.value:
                    claim.subject.stated.append(claim.value)
        parties, forms, states = [], {}, states_of(draft.parties)
        for party in draft.parties:
            mentions = [(m.text, m.start, m.end) for m in party.mentions] or [(party.name, None, None)]
            known = (party.name, party.type, _names(party), mentions)
            if party in holders:
                parties.append(Party(*known, None, numbers[holders[party]], None, []))
            else:
                number, form, active, clues = portray(party, involving[party], states)
                forms[number] = form
                parties.append(Party(*known, number, None, active, clues))
        date = parse_time(document.date) if document.date else None
        claims = [_claim(claim, numbers, document) for claim in _share_times(draft.claims)]
        return Reading(date.edtf if date else None, parties, claims, applied), forms


def _join_surnames(draft: Draft) -> None:
    """Within one document, "Dr. Talven" is the only Talven whom it names in full."""
    bare = []
    bearers: dict[str, dict[str, DraftParty]] = defaultdict(dict)
    for party in draft.parties:
        if party.type == "Person":
            name = parse_name(party.name, "Person")
            if name.surname:
                bearers[name.surname].setdefault(name.key, party)
            elif not (party.listed or party.same_as or fold(party.name).startswith("mrs ")):
                bare.append((party, name.key))
    if not bare:
        return
    related = {frozenset((claim.subject, claim.object)) for claim in draft.claims}
    joined = {}
    for party, surname in bare:
        if len(bearers[surname]) == 1:
            (bearer,) = bearers[surname].values()
            if frozenset((party, bearer)) not in related:
                bearer.mentions += party.mentions
                bearer.stated += party.stated
                joined[party] = bearer
    draft.replace_parties([party for party in draft.parties if party not in joined])
    for claim in draft.claims:
        claim.subject = joined.get(claim.subject, claim.subject)
        claim.object = claim.object and joined.get(claim.object, claim.object)


def _give_to_holders(draft: Draft) -> dict[DraftParty, DraftParty]:
    """A bare title or an achievement is each holder's own, so that it links no strangers."""
    holders: dict[DraftParty, DraftParty] = {}
    copies: dict[tuple[DraftParty, DraftParty], DraftParty] = {}
    held = [
        (claim, claim.object) for claim in draft.claims if claim.object and _is_personal(claim, claim.object)
    ]
    personal = {party for _, party in held}
    for claim, party in held:
        if claim.subject in personal:
            continue
        if (party, claim.subject) not in copies:
            copy = party if party not in holders else replace(party)
            if copy is not party:
                draft.parties.append(copy)
            holders[copy], copies[party, claim.subject] = claim.subject, copy
        claim.object = copies[party, claim.subject]
    return holders


def _is_personal(claim: DraftClaim, party: DraftParty) -> bool:
    if claim.relation.name == "ACHIEVED":
        personal = party.type == "Thing"
    else:
        personal = party.type == "Position" and claim.subject.type != "Position" and is_bare_title(party.name)
    return personal and not (party.same_as or party.merges)


def _names(party: DraftParty) -> list[tuple[str, int]]:
    found = dict.fromkeys(party.same_as, IDENTIFIER) if party.same_as else {}
    for text in party.stated:
        found[text] = ALIAS
    for mention in party.mentions:
        found[mention.text] = ALIAS
    found.update(_own_ranks(party.name, party.type))
    if party.shown_as:
        found[party.shown_as] = AMENDED_NAME
    return list(found.items())


@lru_cache(maxsize=1 << 16)
def _own_ranks(name: str, entity_type: str) -> list[tuple[str, int]]:
    if (
        entity_type == "Place"
        and (country := find_country(parse_name(name, "Place").key))
        and is_demonym(name)
    ):
        return [(name, DEMONYM), (country.name, SHORT_NAME)]
    return [(name, SHORT_NAME if is_short(name, entity_type) else FULL_NAME)]


def _share_times(claims: list[DraftClaim]) -> list[DraftClaim]:
    """Where one passage gives an edge under several labels, those without a time take the others' times."""
    dated: dict[object, list[DraftClaim]] = defaultdict(list)
    for claim in claims:
        if claim.passage and claim.time and claim.object:
            dated[claim.passage, claim.relation.name, frozenset((claim.subject, claim.object))].append(claim)
    if not dated:
        return claims
    shared = []
    for claim in claims:
        twins = dated.get((claim.passage, claim.relation.name, frozenset((claim.subject, claim.object))))
        if claim.time or not twins:
            shared.append(claim)
        else:
            shared += [claim.with_time_of(twin) for twin in twins]
    return shared


def _claim(draft: DraftClaim, numbers: dict[DraftParty, int], document: Document) -> Claim:
    value, time = draft.value, draft.time.edtf if draft.time else None
    if draft.relation.value == "date":
        value, time = time, None
    claim = Claim(
        numbers[draft.subject],
        draft.relation.name,
        None if draft.object is None else numbers[draft.object],
        value,
        time,
        draft.wikidata,
        draft.role,
        draft.confidence,
        draft.time_text,
    )
    if draft.passage:
        claim.start, claim.end = draft.passage
        claim.text = document.text[claim.start : claim.end]
        claim.page = bisect_right(document.page_starts, claim.start) or None
    return claim
