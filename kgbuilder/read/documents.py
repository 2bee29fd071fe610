"""One record as one Document."""

import datetime
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from kgbuilder.read.docred import docred_document
from kgbuilder.read.facts import Claim, claim_from, claims_from, import_facts, referents_from
from kgbuilder.read.items import MAX_TEXT_CHARACTERS, ReadOptions, Unreadable
from kgbuilder.read.layout import Layout, layout_of
from kgbuilder.read.profiles import FIELD_OF_KEY, profile_facts
from kgbuilder.read.values import is_day_number, kind_of, plain_key, words
from kgbuilder.read.wrapping import unwrap_in_place
from kgbuilder.records import Document, Extraction, Mention, Referent

MAX_SOURCE_DEPTH = 32
_LONGEST_STRAY_FIELD = 200  # bytes
_DEFAULTS = ReadOptions()


def document_from(
    record: Mapping[str, Any],
    options: ReadOptions = _DEFAULTS,
    *,
    holder: str = "record",
    relation_names: Mapping[str, str] | None = None,
    is_row: bool = False,
) -> Document:
    """A record of any known kind. Without an id of its own it gets `holder#hash`, from what it says."""
    layout = layout_of(tuple(record), options)
    if layout.kind == "docred":
        document = docred_document(
            record, relation_names, mode=options.docred, tokenized=options.docred_tokenized
        )
        document = replace(
            document,
            id=words(record.get(layout.id), f"its {layout.id!r}") or document.id,
            date=date_of(record, layout),
            source=source_of(record, layout, is_row=False) or document.source,
        )
    else:
        document = _document(record, layout, options, is_row)
    check_length(document.text)
    return document if document.id else replace(document, id=f"{holder}#{content_hash(document)}")


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Unreadable(f"its text is over the limit of {MAX_TEXT_CHARACTERS:,} characters: split it")


def content_hash(document: Document) -> str:
    """Part of stored ids: it must not change between releases."""

    def said(part: int | Mention | None) -> int | str | None:
        return part.text if isinstance(part, Mention) else part

    found = document.imported or Extraction(document.entities)
    content = [
        document.text,
        document.date,
        document.about,
        document.source,
        [(referent.name, referent.type) for referent in found.referents],
        [(s.subject, s.label, *map(said, (s.object, s.at, s.since, s.until))) for s in found.statements],
    ]
    return hashlib.blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=8).hexdigest()


def typed_ends(record: Mapping[str, Any], layout: Layout, claim: Claim) -> list[tuple[str, str]]:
    """The names of a row's subject and object, where the row gives their types."""
    ends = ((claim.subject, layout.subject_type), (claim.object, layout.object_type))
    return [
        (name, kind) for name, key in ends if key is not None and (kind := words(record[key], f"its {key!r}"))
    ]


def typed_referents(ends: Sequence[tuple[str, str]]) -> list[Referent]:
    return [Referent(name, kind, (Mention(name),)) for name, kind in dict.fromkeys(ends)]


def source_of(record: Mapping[str, Any], layout: Layout, is_row: bool) -> dict[str, Any]:
    source = {}
    if is_row:
        source = {
            name: text for name, key in layout.source_columns if (text := words(record[key], f"its {key!r}"))
        }
    given = record.get(layout.source)
    if isinstance(given, Mapping):
        return source | _storable(given, MAX_SOURCE_DEPTH)  # type: ignore[no-any-return]
    if isinstance(given, list):
        return source | {"sources": _storable(given, MAX_SOURCE_DEPTH)}
    if name := words(given, "its 'source'"):
        source["url" if "://" in name else "source" if "title" in source else "title"] = name
    return source


def date_of(record: Mapping[str, Any], layout: Layout) -> str | None:
    written = words(record.get(layout.date), f"its {layout.date!r}")
    if is_day_number(written):
        return (datetime.date(1899, 12, 30) + datetime.timedelta(int(written))).isoformat()
    # Data frames write a date as milliseconds since 1970, and web services as seconds.
    if written.isascii() and written.isdigit() and len(written) in (9, 10, 12, 13):
        seconds = int(written) // (1000 if len(written) > 10 else 1)
        return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date().isoformat()
    return written or None


def _document(record: Mapping[str, Any], layout: Layout, options: ReadOptions, is_row: bool) -> Document:
    if layout.kind == "export":
        raise Unreadable("it is a line of a graph's export, which is no input")
    if options.id_field is not None and layout.id is None:
        raise Unreadable(f"it lacks {options.id_field!r}, which --id-field names")
    text = _text(record.get(layout.text), layout.text)
    entities = referents_from(_nested(record.get(layout.entities), is_row))
    facts = _nested(record.get(layout.facts), is_row)
    imported = None
    if layout.kind == "profile":
        _check_no_text(record, layout)
        imported = profile_facts(record)
    elif layout.kind == "quadruple":
        claim = claim_from(record)
        imported = import_facts([claim], typed_referents(typed_ends(record, layout, claim)), text)
    elif facts is not None:
        imported = import_facts(claims_from(facts), entities, text)
    return Document(
        words(record.get(layout.id), f"its {layout.id!r}"),
        text,
        date_of(record, layout),
        words(record.get(layout.about), "its 'about'") or None,
        source_of(record, layout, is_row),
        entities=import_facts((), entities, text).referents if entities and imported is None else (),
        imported=imported,
    )


def _check_no_text(record: Mapping[str, Any], layout: Layout) -> None:
    """A biography beside a name and a gender must not be dropped as a stray field of a profile."""
    for key, value in record.items():
        is_long = isinstance(value, str) and len(value.encode()) > _LONGEST_STRAY_FIELD
        if is_long and key != layout.source and plain_key(key) not in FIELD_OF_KEY:
            raise Unreadable(
                f"it looks like a profile, but {key!r} like a text: give --text-field, or drop it"
            )


def _text(value: Any, key: Any) -> str:
    if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
        return "\n".join(value)
    if not isinstance(value, str):
        return words(value, f"its {key!r}")
    check_length(value)
    return unwrap_in_place(value)


def _nested(value: Any, is_row: bool) -> Any:
    """A table's cell holds a list as JSON."""
    if not (is_row and isinstance(value, str)):
        return value
    try:
        return json.loads(value) if value else None
    except ValueError:
        raise Unreadable(f"its 'facts' and 'entities' must be JSON, not {value[:40]!r}") from None


def _storable(value: Any, depth: int) -> Any:
    if depth < 0:
        raise Unreadable(f"its 'source' is nested over the limit of {MAX_SOURCE_DEPTH} levels")
    if isinstance(value, Mapping):
        return {str(key): _storable(part, depth - 1) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(part, depth - 1) for part in value]
    if isinstance(value, float):
        return value if abs(value) < float("inf") else None
    return value if value is None or isinstance(value, str | int) else str(value)


def langchain_record(document: Any, options: ReadOptions) -> tuple[dict[str, Any], str]:
    """A LangChain Document as a record, and the name of what it was loaded from."""
    metadata = document.metadata or {}
    if not isinstance(document.page_content, str):
        raise Unreadable(f"its page_content must be text, not {kind_of(document.page_content)}")
    id_field, date_field = options.id_field or "id", options.date_field or "date"
    record = {
        options.text_field or "text": document.page_content,
        id_field: metadata.get(options.id_field) or getattr(document, "id", None),
        date_field: metadata.get(date_field),
        "about": metadata.get("about"),
        "source": metadata,
    }
    return record, str(metadata.get("source") or "record")
