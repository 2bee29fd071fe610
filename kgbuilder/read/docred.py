"""Records of DocRED, Re-DocRED and Tem-DocRED."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kgbuilder.read.items import DocredMode, Unreadable
from kgbuilder.read.locate import Passages, Span, best_sentence
from kgbuilder.read.punctuation import spaces_before
from kgbuilder.read.values import words
from kgbuilder.records import Document, Extraction, Mention, Referent, Statement

ENTITY_TYPES = {"PER": "Person", "ORG": "Organization", "LOC": "Place", "MISC": "Thing"}
VALUE_TYPES = {"TIME": "Time", "NUM": "Number"}  # an extractor takes these as given spans, not as entities


@dataclass(frozen=True, slots=True)
class Vertex:
    type: str  # PER, ORG, LOC, TIME, NUM or MISC: what most of its mentions have
    mentions: tuple[Mention, ...]  # in the order of the text, each once
    entity_type: str | None = None  # our own type, which the export adds since MISC would lose it


@dataclass(frozen=True, slots=True)
class DocredText:
    text: str
    sentences: tuple[Span, ...]  # by `sent_id`
    vertices: tuple[Vertex, ...]  # in the order of `vertexSet`


def docred_text(record: Mapping[str, Any], *, tokenized: bool = False) -> DocredText:
    """The text, punctuated as people write it or with `tokenized` as tokens joined by spaces."""
    if isinstance(text := record.get("text"), str) and not tokenized:
        offsets = _find_tokens(record["sents"], text)
    else:
        text, offsets = _join(record["sents"], tokenized)
    vertices = []
    for number, mentions in enumerate(record["vertexSet"]):
        spans = set()
        for mention in mentions:
            sentence = _index(mention["sent_id"], "sent_id")
            first, stop = (_index(position, "pos") for position in mention["pos"])
            if not (0 <= sentence < len(offsets) and 0 <= first < stop <= len(offsets[sentence])):
                raise Unreadable(f"a mention of vertex {number} lies outside its sentence")
            spans.add(_cover(offsets[sentence][first:stop]))
        if not spans:
            raise Unreadable(f"vertex {number} has no mention")
        kind = Counter(mention["type"] for mention in mentions).most_common(1)[0][0]
        own_type = words(mentions[0].get("entity_type"), "an 'entity_type'") or None
        vertices.append(Vertex(kind, tuple(Mention(text[a:b], a, b) for a, b in sorted(spans)), own_type))
    sentences: list[Span] = []
    for tokens in offsets:
        end = sentences[-1][1] if sentences else 0
        sentences.append(_cover(tokens) if tokens else (end, end))
    return DocredText(text, tuple(sentences), tuple(vertices))


def referent_vertices(record: Mapping[str, Any], vertices: Sequence[Vertex]) -> list[int]:
    """The vertex behind each referent. A time or a number is one only where it is a fact's subject."""
    subjects = {_index(label["h"], "h") for label in record.get("labels") or ()}
    return [i for i, vertex in enumerate(vertices) if vertex.type not in VALUE_TYPES or i in subjects]


def docred_document(
    record: Mapping[str, Any],
    relation_names: Mapping[str, str] | None = None,
    *,
    mode: DocredMode = "facts",
    tokenized: bool = False,
) -> Document:
    """One record, with its title as the id. `relation_names` is rel_info.json; Wikidata ids stay ids."""
    try:
        parsed = docred_text(record, tokenized=tokenized)
        entities = tuple(_referent(vertex, ENTITY_TYPES | VALUE_TYPES) for vertex in parsed.vertices)
        imported = _extraction(record, parsed, relation_names or {}) if mode == "facts" else None
    except KeyError as error:
        raise Unreadable(f"the DocRED record lacks the key {error}") from None
    except (TypeError, ValueError, AttributeError) as error:
        raise Unreadable(f"the DocRED record is malformed: {error}") from None
    title = words(record.get("title"), "its title")
    return Document(
        title,
        parsed.text,
        source={"title": title} if title else {},
        entities=entities if mode == "entities" else (),
        imported=imported,
    )


def _index(value: Any, key: str) -> int:
    if type(value) is int:
        return value
    written = words(value, f"a {key!r}")
    if not written.isdecimal():
        raise Unreadable(f"a {key!r} is {value!r}, where a whole number must stand")
    return int(written)


def _join(sentences: Sequence[Sequence[str]], tokenized: bool) -> tuple[str, list[list[Span]]]:
    pieces: list[str] = []
    offsets = []
    length = 0
    for sentence in sentences:
        if isinstance(sentence, str):
            raise Unreadable("each of 'sents' must be a list of tokens")
        kept = sentence if tokenized else [token for token in sentence if token.strip()]
        spaces = iter([True] * len(kept) if tokenized else [True, *spaces_before(kept)[1:]])
        spans = []
        for token in sentence:
            if not tokenized and not token.strip():
                spans.append((length, length))
                continue
            if next(spaces) and pieces:
                pieces.append(" ")
                length += 1
            pieces.append(token)
            spans.append((length, length + len(token)))
            length += len(token)
        offsets.append(spans)
    return "".join(pieces), offsets


def _find_tokens(sentences: Sequence[Sequence[str]], text: str) -> list[list[Span]]:
    """For a record that keeps its text as it was written, as our export does."""
    offsets: list[list[Span]] = []
    end = 0
    for sentence in sentences:
        offsets.append([])
        for token in sentence:
            start = text.find(token, end)
            if start < 0:
                raise Unreadable(f"its token {token[:40]!r} does not stand in its 'text'")
            end = start + len(token)
            offsets[-1].append((start, end))
    return offsets


def _cover(tokens: Sequence[Span]) -> Span:
    written = [span for span in tokens if span[0] < span[1]] or tokens
    return written[0][0], written[-1][1]


def _referent(vertex: Vertex, types: Mapping[str, str] = ENTITY_TYPES) -> Referent:
    name = max((mention.text for mention in vertex.mentions), key=len)
    return Referent(name, vertex.entity_type or types.get(vertex.type, "Thing"), vertex.mentions)


def _extraction(record: Mapping[str, Any], parsed: DocredText, names: Mapping[str, str]) -> Extraction:
    referent_of = {vertex: i for i, vertex in enumerate(referent_vertices(record, parsed.vertices))}
    passages = Passages(parsed.sentences)
    places = dict(enumerate(passages.places(vertex.mentions) for vertex in parsed.vertices))

    def vertex(label: Mapping[str, Any], key: str) -> int:
        if (index := _index(label[key], key)) not in places:
            raise Unreadable(f"a label's {key!r} is {label[key]!r}, which is no index into 'vertexSet'")
        return index

    statements = []
    for label in record.get("labels") or ():
        subject, target = vertex(label, "h"), vertex(label, "t")
        head, tail = places[subject], places[target]
        times = [places[vertex(label, "time")]] if label.get("time") is not None else []
        sentence = best_sentence(tail, head, times) or 0
        cited = (_index(number, "evidence") for number in label.get("evidence") or ())
        evidence = [i for i in cited if 0 <= i < len(parsed.sentences)]
        if evidence and sentence not in evidence:
            sentence = next((i for i in evidence if i in tail.in_sentence), evidence[0])
        passage = parsed.sentences[sentence]
        anchor = tail.in_sentence.get(sentence, passage[0])
        is_value = parsed.vertices[target].type in VALUE_TYPES
        at = times[0].nearest(anchor, passage) if times else None
        if edtf := words(label.get("edtf"), "a label's 'edtf'"):
            at = Mention(edtf)
        statements.append(
            Statement(
                referent_of[subject],
                _label(words(label.get("relation") or label["r"], "a label's 'r'"), names),
                tail.nearest(anchor, passage) if is_value else referent_of[target],
                at=at,
                passage=passage,
            )
        )
    return Extraction(tuple(_referent(parsed.vertices[i]) for i in referent_of), tuple(statements))


def _label(relation: str, names: Mapping[str, str]) -> str:
    if relation[:1] == "P" and relation[1:].isdigit():
        return relation
    if relation not in names and (not relation or relation.lstrip("TR").isdigit()):
        raise Unreadable(f"the relation {relation!r} has no name: put rel_info.json beside the file")
    return names.get(relation, relation)
