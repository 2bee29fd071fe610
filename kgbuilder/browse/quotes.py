"""A fact's evidence, in the words around it."""

from collections.abc import Iterator, Sequence
from typing import Literal

from kgbuilder.browse.views import Part, Quote
from kgbuilder.records import Document, Evidence, Fact
from kgbuilder.store import Snapshot

CONTEXT = 240  # characters on either side

_Mark = tuple[int, int, Literal["subject", "object", "time"]]


def title_of(document: Document | None) -> str | None:
    title = document.source.get("title") if document else None
    return title if isinstance(title, str) else None


def quotes(snapshot: Snapshot, fact: Fact, pieces: Sequence[Evidence]) -> Iterator[Quote]:
    document = Document("")
    for piece in pieces:
        if piece.document != document.id:
            document = snapshot.document(piece.document) or Document(piece.document)
        before = after = ""
        if piece.text and piece.start is not None and piece.end is not None:
            before = document.text[max(0, piece.start - CONTEXT) : piece.start]
            after = document.text[piece.end : piece.end + CONTEXT]
        yield Quote(
            document.id,
            title_of(document),
            snapshot.document_date(document.id),
            document.source,
            piece.page,
            piece.confidence,
            piece.time_text,
            piece.start,
            piece.end,
            before,
            piece.text,
            after,
            list(_parts(piece.text, _marks(snapshot, fact, piece))) if piece.text else [],
        )


def _marks(snapshot: Snapshot, fact: Fact, piece: Evidence) -> list[_Mark]:
    text, origin = piece.text or "", piece.start or 0
    marks: list[_Mark] = []
    for entity in filter(None, (fact.subject, fact.object)):
        marks += [
            (mention.start - origin, mention.end - origin, "subject" if entity == fact.subject else "object")
            for mention in snapshot.excerpts.mentions(entity, piece.document)
            if mention.start is not None and mention.end is not None
        ]
    # The start and end of a period may stand apart in the sentence.
    times = [piece.time_text] if (piece.time_text or "") in text else (piece.time_text or "").split("/")
    for words in filter(None, times):
        if (start := text.find(words.strip())) >= 0:
            marks.append((start, start + len(words.strip()), "time"))
    if fact.value and (start := text.find(fact.value)) >= 0:
        marks.append((start, start + len(fact.value), "object"))
    return marks


def _parts(text: str, marks: list[_Mark]) -> Iterator[Part]:
    done = 0
    for start, end, role in sorted(marks, key=lambda mark: (mark[0], -mark[1])):
        if done <= start < end <= len(text):
            if done < start:
                yield Part(text[done:start], None)
            yield Part(text[start:end], role)
            done = end
    if done < len(text):
        yield Part(text[done:], None)
