"""Cypher as a tree of tokens and brackets: enough to check a query and to adapt it, short of parsing it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from kgbuilder.errors import KgbuilderError

MAX_LENGTH = 100_000
MAX_DEPTH = 50
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\r\n]*|/\*.*?\*/)
      | (?P<string>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")
      | (?P<quoted>(?:`[^`]*`)+)
      | (?P<unclosed>['"`]|/\*)
      | (?P<stray>\\|(?<=\w)\$)
      | (?P<number>0x[0-9a-fA-F]+|[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?)
      | (?P<word>(?:\w|[^\s -~])+)
      | (?P<symbol>\.\.|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u(?!00[0-7]|d[89a-f])[0-9a-f]{4}|(u)|.)", re.IGNORECASE | re.DOTALL)


@dataclass(slots=True)
class Token:
    """A token, or with `items`, a pair of brackets and what they hold."""

    kind: str  # string, quoted, number, word, symbol, or the opening bracket
    text: str
    before: str = ""  # white space, in which comments are blanked
    items: list["Token"] = field(default_factory=list)
    closing: str = ""  # the closing bracket, and the white space before it

    def __str__(self) -> str:
        return f"{self.before}{self.text}{source(self.items)}{self.closing}"

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def name(self) -> str:
        return self.text[1:-1].replace("``", "`") if self.kind == "quoted" else self.text


NOTHING = Token("symbol", "")


def tokenize(cypher: str) -> list[Token]:
    if len(cypher) > MAX_LENGTH:
        raise KgbuilderError(f"the query is over {MAX_LENGTH:,} characters: pass long values as parameters")
    open_groups = [Token("query", "")]
    space = ""
    for match in _TOKEN.finditer(cypher.removeprefix("\ufeff")):
        kind, text = match.lastgroup or "", match.group()
        if kind == "space":
            space += re.sub(r"[^\n]", " ", text)
            continue
        _check_token(kind, text, match)
        if text in _CLOSERS.values():
            if _CLOSERS.get(open_groups[-1].kind) != text:
                raise _malformed(f"unexpected {text}", match)
            open_groups.pop().closing = space + text
        else:
            token = Token(text if text in _CLOSERS else kind, text, space)
            open_groups[-1].items.append(token)
            if text in _CLOSERS:
                open_groups.append(token)
            if len(open_groups) > MAX_DEPTH:
                raise _malformed(f"brackets are nested over {MAX_DEPTH} deep", match)
        space = ""
    if len(open_groups) > 1:
        raise KgbuilderError(f"bad Cypher: a {open_groups[-1].text} is never closed")
    return open_groups[0].items


def _check_token(kind: str, text: str, match: re.Match[str]) -> None:
    """Refuses what a database would cut into other tokens than we do."""
    if kind == "unclosed":
        raise _malformed(f"{text} is never closed", match)
    # The databases take some odd characters for spaces, and a `$` after a letter for part of the name.
    is_odd = kind == "stray" or (kind == "word" and not f"_{text}".isidentifier())
    if is_odd or re.search("[\0\ud800-\udfff]", text):
        raise _malformed(f"unexpected character in {text[:40]!r}", match)
    # Neo4j decodes \u escapes before it reads anything else, so one could close a string.
    if kind in ("string", "quoted") and any(_ESCAPE.findall(text)):
        raise _malformed(
            "\\u escapes have four hex digits, and ASCII and emoji are written as they are", match
        )


def _malformed(problem: str, match: re.Match[str]) -> KgbuilderError:
    line = match.string.count("\n", 0, match.start()) + 1
    return KgbuilderError(f"bad Cypher: {problem} (line {line})")


def source(tokens: Sequence[Token]) -> str:
    return "".join(map(str, tokens))


def at(tokens: Sequence[Token], index: int) -> Token:
    """The token there, or an empty one beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else NOTHING


def keyword(tokens: Sequence[Token], index: int) -> str:
    """The word there in upper case; empty where it can only be a property, key, label or parameter."""
    previous = at(tokens, index - 1)
    if at(tokens, index).kind != "word" or at(tokens, index + 1).text == ":":
        return ""
    if previous.text in ("$", ":") or previous.text.upper() in ("STARTS", "ENDS"):
        return ""
    if previous.text == "." and at(tokens, index - 2).kind != "number":
        return ""
    return tokens[index].text.upper()


def find(tokens: Sequence[Token], keywords: Sequence[str], start: int = 0) -> int:
    """The place of the first of these keywords outside brackets, or the number of tokens."""
    places = range(start, len(tokens))
    return next((index for index in places if keyword(tokens, index) in keywords), len(tokens))


def split(tokens: Sequence[Token], separator: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.text == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def levels(tokens: list[Token]) -> Iterator[list[Token]]:
    """These tokens, and those within each pair of brackets at any depth."""
    yield tokens
    for token in tokens:
        if token.items:
            yield from levels(token.items)


def parameter_names(tokens: list[Token]) -> set[str]:
    return {
        at(level, index + 1).name
        for level in levels(tokens)
        for index, token in enumerate(level)
        if token.text == "$" and at(level, index + 1).is_name
    }


def column_names(tokens: Sequence[Token]) -> tuple[str, ...] | None:
    """The result's columns as Neo4j names them: by alias, or else as written. None for `RETURN *`."""
    start = find(tokens, ["RETURN"]) + 1
    start += keyword(tokens, start) == "DISTINCT"
    items = split(tokens[start : find(tokens, ["ORDER", "SKIP", "LIMIT", "UNION"], start + 1)], ",")
    if not all(items) or items[0][0].text == "*":
        return None
    return tuple(
        item[-1].name
        if keyword(item, len(item) - 2) == "AS" or (len(item) == 1 and item[0].is_name)
        else source(item).strip()
        for item in items
    )
