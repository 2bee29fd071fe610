"""Matching an authority list against the graph's entities, by the names and traits that alignment uses."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from kgbuilder.errors import KgbuilderError
from kgbuilder.fuse.align import Cluster
from kgbuilder.fuse.corrections import Correction
from kgbuilder.fuse.forms import DERIVED, form_of, is_short
from kgbuilder.fuse.portrait import year_span
from kgbuilder.fuse.traits import Bounds, Traits, agree, identifier
from kgbuilder.normalize.names import parse_name
from kgbuilder.normalize.times import parse_time
from kgbuilder.schema import Schema, label_key
from kgbuilder.store.correcting import Correcting
from kgbuilder.store.form_index import FormIndex

_COLUMNS = {
    "iri": ("iri", "uri", "url", "same as", "sameas", "identifier", "id", "link"),
    "name": ("name", "names", "label", "preferred name", "heading", "姓名", "名称"),
    "aliases": ("aliases", "alias", "other names", "variants", "variant names", "alternate names", "别名"),
    "type": ("type", "类型"),
    "born": ("born", "birth", "birth date", "date of birth", "birth year", "生年"),
    "died": ("died", "death", "death date", "date of death", "death year", "卒年"),
    "dates": ("dates", "life dates", "life", "years", "生卒年"),
}
AUTHORITY_COLUMNS = tuple(header for headers in _COLUMNS.values() for header in headers)
_LIST_SEPARATOR = re.compile(r"[|;；]")
_DATES_IN_HEADING = re.compile(r",? *\(?(\d{3,4}\??[-–](?:\d{3,4}\??)?)\)?\.?$")
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:\S+")
YEARS_OFF = 1  # calendars and ways of counting age differ by this much


class Match(NamedTuple):
    iri: str
    name: str
    entity: str
    entity_name: str
    reason: str


class LinkReport(NamedTuple):
    linked: list[Match]
    doubtful: list[Match]
    unmatched: int  # rows that fit no entity


class _Authority(NamedTuple):
    iri: str
    names: list[str]
    type: str | None
    born: Bounds | None
    died: Bounds | None
    unread: str  # a date that could not be read, and so might have told against a match


class _Fit(NamedTuple):
    authority: _Authority
    cluster: Cluster
    dated: bool  # a birth or death year bears it out
    doubt: str


def match_authorities(
    rows: Iterable[Mapping[str, str]], correcting: Correcting, db: sqlite3.Connection
) -> tuple[LinkReport, list[Correction]]:
    snapshot, index = correcting.snapshot, FormIndex(db)
    types = [name for (name,) in db.execute("SELECT name FROM types")]
    fits: list[_Fit] = []
    unmatched = 0
    for number, row in enumerate(rows, 1):
        authority = _authority(row, number, snapshot.schema)
        found = {
            fit.cluster.id: fit
            for entity_type in ([authority.type] if authority.type else types)
            for fit in _fits(authority, entity_type, index)
        }
        unmatched += not found
        fits += found.values()
    report, corrections = LinkReport([], [], unmatched), []
    for fit in _contest(fits):
        iri = fit.authority.iri
        if entity := snapshot.entity(fit.cluster.id):
            reason = fit.doubt or ("name and dates" if fit.dated else "name")
            match = Match(iri, fit.authority.names[0], entity.id, entity.name, reason)
            (report.doubtful if fit.doubt else report.linked).append(match)
            if not fit.doubt and identifier(iri) not in fit.cluster.traits.identifiers:
                selectors = correcting.selectors(entity.id)
                corrections.append(Correction("link", selectors, same_as=iri, note=correcting.note))
    return report, corrections


def _fits(authority: _Authority, entity_type: str, index: FormIndex) -> list[_Fit]:
    """The doubtful fits come first, so that a sure one of the same entity replaces them."""
    own = identifier(authority.iri)
    traits = Traits(entity_type, (entity_type,), born=authority.born, died=authority.died, identifiers=(own,))
    form = form_of(authority.names[0], traits, tuple(authority.names[1:]))
    full = [name for name in authority.names if not is_short(name, entity_type)]
    strong = {parse_name(name, entity_type).key for name in full} | set(form.aliases if full else ())
    weak = {form.key, *(offer[1:] for offer in form.offers if offer.startswith(DERIVED))} - strong
    fits = []
    for key in (*sorted(weak), *sorted(strong)):
        for cluster in index.clusters_named(key):
            known = cluster.traits
            if not agree(known, replace(form.traits, apart=known.apart)):
                continue
            gaps = [_gap(a, b) for a, b in ((known.born, traits.born), (known.died, traits.died)) if a and b]
            dated = bool(gaps) and max(gaps) <= YEARS_OFF
            doubt = "the dates differ" if gaps and not dated else ""
            doubt = doubt or ("only a short name fits" if key in weak and not dated else "")
            if authority.unread and not dated and (known.born or known.died):
                doubt = doubt or f"cannot read the date {authority.unread!r}"
            settled = own in known.identifiers
            fits.append(_Fit(authority, cluster, dated or settled, "" if settled else doubt))
    return fits


def _gap(a: Bounds, b: Bounds) -> int:
    return max(min(a), min(b)) - min(max(a), max(b))


def _contest(fits: list[_Fit]) -> list[_Fit]:
    """A row that fits two entities is doubtful, and so are two rows of one authority that fit one entity.

    A fit that dates bear out beats those by name alone.
    """
    fits = list({(fit.authority.iri, fit.cluster.id): fit for fit in fits}.values())
    rivalries: dict[tuple[str, ...], list[_Fit]] = defaultdict(list)
    for fit in fits:
        rivalries[fit.authority.iri,].append(fit)
        rivalries[identifier(fit.authority.iri)[0], fit.cluster.id].append(fit)
    result = []
    for fit in fits:
        of_row = rivalries[fit.authority.iri,]
        of_entity = rivalries[identifier(fit.authority.iri)[0], fit.cluster.id]
        if not fit.dated and any(other.dated for other in of_row + of_entity):
            continue
        for rivals, what in ((of_row, "entities fit this row"), (of_entity, "rows fit this entity")):
            equals = sum(other.dated == fit.dated and (other is fit or not other.doubt) for other in rivals)
            if equals > 1 and not fit.doubt:
                fit = fit._replace(doubt=f"{equals} {what}")
        result.append(fit)
    return result


def _authority(row: Mapping[str, str], number: int, schema: Schema) -> _Authority:
    written = {label_key(str(header)): str(value or "").strip() for header, value in row.items()}
    cells = {
        column: next((written[h] for h in headers if h in written), None)
        for column, headers in _COLUMNS.items()
    }
    for column in ("iri", "name"):
        if cells[column] is None:
            raise KgbuilderError(
                f"the authority list needs a column {column!r}; it has {', '.join(map(str, row))}"
            )
    iri, dates = cells["iri"] or "", cells["dates"] or ""
    names = []
    for name in _LIST_SEPARATOR.split(f"{cells['name']}|{cells['aliases'] or ''}"):
        if heading := _DATES_IN_HEADING.search(name):
            name, dates = name[: heading.start()], dates or heading[1]
        names += [name.strip()] if name.strip() else []
    where = f"row {number} of the authority list"
    if not _IRI.fullmatch(iri) or not names:
        raise KgbuilderError(f"{where}: " + (f"{iri!r} is not an IRI" if names else "it has no name"))
    entity_type = schema.entity_type(cells["type"]) if cells["type"] else None
    if cells["type"] and entity_type is None:
        raise KgbuilderError(
            f"{where}: unknown type {cells['type']!r}; the schema has {', '.join(schema.types)}"
        )
    born, died = _life(dates)
    unread = [text for text in (cells["born"], cells["died"]) if text and not _years(text)]
    unread += [] if born or died else [dates]
    born, died = _years(cells["born"]) or born, _years(cells["died"]) or died
    unread = [text for text in unread if any(map(str.isdigit, text))]
    return _Authority(iri, names, entity_type, born, died, unread[0] if unread else "")


def _life(dates: str) -> tuple[Bounds | None, Bounds | None]:
    """From 1901-1970, 1975-, b. 1901 or d. 1970. Years of activity (fl. 1930) give neither."""
    if one := re.fullmatch(r"(b|d|born|died)\b\.? *(.+)", dates):
        return (_years(one[2]), None) if one[1].startswith("b") else (None, _years(one[2]))
    if dates.startswith(("fl", "active")):
        return None, None
    if both := re.fullmatch(r"\(?([^-–—/]*)[-–—/]([^-–—/)]*)\)?", dates):
        first, last = _years(both[1]), _years(both[2])
        if not (first and last and first > last):
            return first, last
    time = parse_time(dates) if dates else None
    born, died = (time.year_from, time.year_to) if time and time.kind == "period" else (None, None)
    return None if born is None else (born, born), None if died is None else (died, died)


def _years(words: str | None) -> Bounds | None:
    # A spreadsheet may have taken a year for a quantity: 1954.0, 1,954.
    plain = re.sub(r"^([12])[,.\s]?(\d{3})(?:[.,]0+)?$", r"\1\2", (words or "").strip())
    return year_span([parse_time(plain)]) if plain else None
