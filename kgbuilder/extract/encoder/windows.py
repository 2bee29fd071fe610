"""Cuts a text of any length into overlapping windows of tokens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kgbuilder.extract.encoder.spans import Kind, Span
from kgbuilder.normalize.sentences import split_sentences

WHOLE_TEXT_TOKENS = 480  # with the topic and the special tokens, within BERT's 512
WINDOW_TOKENS = 360  # for longer texts: nearer to the lengths that the adapters were trained on
OVERLAP_TOKENS = 72
TOPIC_TOKENS = 24

# One character for one, so that offsets hold. The base models know typographic marks badly or not at all.
_PLAIN_MARKS = str.maketrans("“”„‘’–—―‑\n\r\t\xa0\u3000\u2029", '"""\'\'----      ')
_OPEN_LINE_END = re.compile(r"(?<=\w)[ \t]*\r?\n")
_INSIDE_WORD = re.compile(r"(?<=[^\W\d\u2e80-\uffff])(?=[^\W\d\u2e80-\uffff])|(?<=\d)(?=\d)")
_CLOSERS = {")": "(", "]": "[", '"': '"', "'": "'", "”": "“", "’": "‘"}

Ints = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Window:
    """Tokens with their offsets in `text`. Special tokens and those of the topic are empty there."""

    text: str
    token_ids: Ints
    starts: Ints
    ends: Ints
    sentence: Ints
    topic: str | None  # the person whom the text before the window was about
    body: int  # the first token of the text itself

    @property
    def topic_span(self) -> Span | None:
        return Span(1, self.body - 2, Kind.PERSON) if self.topic else None

    def offsets(self, span: Span) -> tuple[int, int] | None:
        """Without the marks that share a name's last token, as the comma does in "Warner Bros.,"."""
        if span.first < self.body:
            return None
        start, end = int(self.starts[span.first]), int(self.ends[span.last])
        while end - 1 > self.starts[span.last] and _is_stray(self.text[start : end - 1], self.text[end - 1]):
            end -= 1
        return start, end

    def words(self, span: Span) -> str:
        offsets = self.offsets(span)
        return self.text[slice(*offsets)] if offsets else self.topic or ""

    def span_at(self, start: int, end: int, kind: Kind) -> Span | None:
        """The tokens that cover these characters, if the window holds them all."""
        starts, ends = self.starts[self.body : -1], self.ends[self.body : -1]
        if not len(starts) or start < starts[0] or end > ends[-1]:
            return None
        first, last = int(ends.searchsorted(start, "right")), int(starts.searchsorted(end, "left")) - 1
        return Span(self.body + first, self.body + last, kind) if first <= last else None

    def keeps_words_whole(self, span: Span) -> bool:
        start, end = self.starts[span.first], self.ends[span.last]
        empty = start == self.ends[span.first] or self.starts[span.last] == end
        return not (empty or _INSIDE_WORD.match(self.text, start) or _INSIDE_WORD.match(self.text, end))


def _is_stray(name: str, mark: str) -> bool:
    if mark in _CLOSERS:
        return _CLOSERS[mark] not in name
    return mark in ",;:" or (mark == "." and name[-1] in _CLOSERS)


class TokenizedText:
    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        self.text = text
        self.sentences = split_sentences(text)
        self._tokenizer = tokenizer
        tokens = self._tokenize(text)

        # A heading or list item gets the full stop that tells the encoder where it ends.
        line_ends = np.array([end.start() for end in _OPEN_LINE_END.finditer(text)], dtype=np.int64)
        if len(line_ends):
            stops = np.stack([np.full_like(line_ends, tokenizer.token_to_id(".")), line_ends, line_ends])
            tokens = np.insert(tokens, tokens[1].searchsorted(line_ends), stops, axis=1)
        sentence = np.searchsorted([start for start, _ in self.sentences], tokens[1], "right")
        self._tokens = np.vstack([tokens, sentence])

    def cuts(self) -> Iterator[slice]:
        """Token ranges that cover the text, and start and end with a sentence where they can."""
        sentence = self._tokens[3]
        start, total = 0, len(sentence)
        while total - start > WHOLE_TEXT_TOKENS:
            end = start + WINDOW_TOKENS
            sentence_start = int(sentence.searchsorted(sentence[end]))
            whole = sentence_start > start + 2 * OVERLAP_TOKENS
            end = sentence_start if whole else end
            yield slice(start, end)
            start = end - OVERLAP_TOKENS
            start = int(sentence.searchsorted(sentence[start - 1], "right")) if whole else start
        if total:
            yield slice(start, total)

    def cut_from(self, offset: int) -> slice:
        """As much as one window holds, from a character on."""
        start = int(self._tokens[1].searchsorted(offset))
        return slice(start, start + WHOLE_TEXT_TOKENS)

    def window(self, cut: slice, topic: str | None = None) -> Window:
        opening, closing = self._tokenizer.encode("").ids
        named = self._tokenize(topic)[0, :TOPIC_TOKENS].tolist() if topic else []
        lead = [opening, *named, closing] if named else [opening]
        body = self._tokens[:, cut]
        tokens = np.pad(body, ((0, 0), (len(lead), 1)))
        tokens[0, : len(lead)], tokens[0, -1] = lead, closing
        tokens[3, len(lead) : -1] -= body[3, :1] - 1
        tokens[3, -1] = tokens[3, -2]
        ids, starts, ends, sentence = tokens
        return Window(self.text, ids, starts, ends, sentence, topic if named else None, len(lead))

    def _tokenize(self, text: str) -> Ints:
        """Rows of ids, starts and ends, without the tokens that are only space."""
        plain = " " + text.translate(_PLAIN_MARKS)  # so that the first word is cut like any other
        encoding = self._tokenizer.encode(plain, add_special_tokens=False)
        kept = [
            (token, start - 1 + (plain[start] == " "), end - 1)
            for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True)
            if plain[start:end].strip()
        ]
        return np.array(kept, dtype=np.int64).reshape(-1, 3).T


def plain_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """Set up to keep all of a text, and to read "</s>" in it as text."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
