"""What a record holds, judged by its keys, or a table by its columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from kgbuilder.read.facts import claim_keys
from kgbuilder.read.items import ReadOptions, Unreadable
from kgbuilder.read.profiles import FIELD_OF_KEY
from kgbuilder.read.values import plain_key

Kind = Literal["document", "docred", "quadruple", "profile", "export"]

_OTHER_TEXT_KEYS = ("content", "contents", "pagecontent", "body", "article", "fulltext", "biography", "bio")
_CHINESE_TEXT_KEYS = ("文本", "正文", "内容")
_ID_KEYS = ("id", "docid", "documentid", "编号")
_DATE_KEYS = ("date", "published", "publishedat", "publisheddate", "publishdate", "publicationdate", "日期")
_SOURCE_KEYS = ("title", "author", "url")


@dataclass(frozen=True, slots=True)
class Layout:
    """The kind of a record, and the keys as it writes them; None for what it lacks."""

    kind: Kind
    id: Any = None
    text: Any = None
    date: Any = None
    about: Any = None
    source: Any = None
    entities: Any = None
    facts: Any = None
    subject_type: Any = None
    object_type: Any = None
    source_columns: tuple[tuple[str, Any], ...] = ()


@lru_cache(maxsize=256)
def layout_of(keys: tuple[Any, ...], options: ReadOptions) -> Layout:
    written = {plain_key(key): key for key in reversed(keys)}

    def first(*names: str) -> Any:
        return next((written[name] for name in names if name in written), None)

    def chosen(field: str | None, *names: str) -> Any:
        return first(*names) if field is None else field if field in keys else first(plain_key(field))

    if "sents" in keys and "vertexSet" in keys:
        return Layout(
            "docred",
            id=chosen(options.id_field),
            date=chosen(options.date_field, "date"),
            source=first("source"),
        )
    text = chosen(options.text_field, "text")
    facts = first("facts")
    kind: Kind = "document"
    if facts is None and "kind" in keys and ("mentions" in keys or "evidence" in keys):
        kind = "export"
    elif facts is None and None not in claim_keys(keys)[:3]:
        kind, text = "quadruple", text or first("sentence", "evidence")
    elif text is None and options.text_field is None:
        others = [written[name] for name in (*_OTHER_TEXT_KEYS, *_CHINESE_TEXT_KEYS) if name in written]
        if len(others) > 1:
            raise Unreadable(f"both {others[0]!r} and {others[1]!r} could be its text: give --text-field")
        text = others[0] if others else None
    if kind == "document" and text is None and facts is None:
        fields = {FIELD_OF_KEY[name] for name in written if name in FIELD_OF_KEY}
        if options.text_field is None and "name" in fields and len(fields) > 1:
            kind = "profile"
        else:
            raise Unreadable(f"it lacks {wanted(options)}; it has {_shown(keys)}")
    is_fact = kind == "quadruple"
    return Layout(
        kind,
        id=chosen(options.id_field, *_ID_KEYS),
        text=text,
        date=chosen(options.date_field, *(() if is_fact else _DATE_KEYS)),  # a fact's `date` is its time
        about=first("about"),
        source=first("source"),
        entities=first("entities"),
        facts=facts,
        subject_type=first("subjecttype", "headtype"),
        object_type=first("objecttype", "tailtype"),
        source_columns=tuple((name, written[name]) for name in _SOURCE_KEYS if name in written),
    )


def wanted(options: ReadOptions) -> str:
    if options.text_field is not None:
        return f"{options.text_field!r}, which --text-field names"
    return "'text' (or the field that --text-field names), 'facts', or 'subject', 'relation' and 'object'"


def header_score(names: Sequence[str], options: ReadOptions) -> int:
    """More for more columns that mean something; 0 when rows under these names could not be read."""
    keys = tuple(names)
    try:
        layout = layout_of(keys, options)
    except Unreadable:
        plain = {plain_key(name) for name in names}
        return int(options.text_field is None and not plain.isdisjoint(_OTHER_TEXT_KEYS + _CHINESE_TEXT_KEYS))
    used = [layout.id, layout.text, layout.date, layout.about, layout.subject_type, layout.object_type]
    if layout.kind == "quadruple":
        used += claim_keys(keys)
    elif layout.kind == "profile":
        used += [name for name in names if plain_key(name) in FIELD_OF_KEY]
    return 1 + sum(key is not None for key in used)


def _shown(keys: Sequence[Any]) -> str:
    return (
        ", ".join(repr(str(key)[:40]) for key in keys[:12]) + (", …" if len(keys) > 12 else "") or "no keys"
    )
