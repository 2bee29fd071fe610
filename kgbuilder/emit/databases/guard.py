"""What a query may do: read the graph, and nothing else.

Both databases are opened for reading only, which stops writes. It does not stop `LOAD CSV`, `COPY TO`,
extensions or procedures from reaching files and the network, so those are refused here. A second check
stands behind the first for each database: `sealed` for the embedded one, and `check_plan` for Neo4j.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from kgbuilder.emit.databases.syntax import Token, at, keyword, levels, source, split, tokenize
from kgbuilder.errors import KgbuilderError

_FIRST_WORDS = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL")
_WRITES = {"CREATE", "INSERT", "MERGE", "SET", "REMOVE", "DELETE", "FOREACH"}
_AFTER_LOAD = ("CSV", "FROM", "WITH", "EXTENSION")
_PROCEDURES = {
    "db.index.fulltext.querynodes",
    "db.labels",
    "db.propertykeys",
    "db.relationshiptypes",
}
# Any other function with a dot in its name comes from a plugin, which may do anything.
_NAMESPACES = {"date", "datetime", "duration", "localdatetime", "localtime", "point", "time"}


def read_only(cypher: str) -> list[Token]:
    """The tokens of one statement that only reads the graph. Anything else is refused."""
    statements = [statement for statement in split(tokenize(cypher), ";") if statement]
    if len(statements) != 1:
        raise KgbuilderError(f"bad Cypher: expected one statement, found {len(statements)}")
    tokens = statements[0]
    for level in levels(tokens):
        for index in range(len(level)):
            _check(level, index)
    if keyword(tokens, 0) not in _FIRST_WORDS:
        raise KgbuilderError(
            f"bad Cypher: queries are read-only and start with MATCH, OPTIONAL MATCH, WITH, UNWIND or RETURN,"
            f" not {tokens[0].text[:40]!r}"
        )
    return tokens


def sealed(cypher: str) -> str:
    """Checks a rewritten query anew, and leaves it no way to start either clause that can open a file."""
    # LadybugDB's Python client pastes the parameter's value in place of these words, even within quotes.
    if re.search(r"to_json\(\s*\$", cypher, re.IGNORECASE):
        raise _not_allowed("to_json($…)")
    tokens = read_only(cypher)
    for level in levels(tokens):
        for index, token in enumerate(level):
            is_parameter = at(level, index - 1).text == "$" and not token.before
            if token.text.upper() in ("CALL", "LOAD") and not is_parameter:
                token.text = f"`{token.text}`"
    return source(tokens)


def check_plan(plan: Mapping[str, Any]) -> None:
    """Goes by Neo4j's own reading of a query: what EXPLAIN gives."""
    steps = [plan]
    for step in steps:
        operator = step["operatorType"].partition("@")[0]
        called = str(step["args"].get("Details")).partition("(")[0]
        if operator == "LoadCSV":
            raise _not_allowed("LOAD")
        if operator == "ProcedureCall" and called.lower() not in _PROCEDURES:
            raise _not_allowed(f"CALL {called}")
        steps += step.get("children", ())


def _not_allowed(what: str) -> KgbuilderError:
    return KgbuilderError(f"queries are read-only and see only the graph: {what[:80]} is not allowed")


def _check(tokens: Sequence[Token], index: int) -> None:
    word, following = keyword(tokens, index), at(tokens, index + 1)
    if tokens[index].text == ";":
        raise KgbuilderError("bad Cypher: expected one statement, found a ; within brackets")
    if tokens[index].text.upper() == "LOAD" and following.text.upper() in _AFTER_LOAD:
        raise _not_allowed("LOAD")
    if word == "USE" and _opens_clause(tokens, index):
        raise _not_allowed("USE")
    if word in _WRITES and _opens_clause(tokens, index):
        raise KgbuilderError(f"queries are read-only: {word} is not allowed")
    if following.kind == "(" and tokens[index].is_name:
        start = index
        while at(tokens, start - 1).text == "." and at(tokens, start - 2).is_name:
            start -= 2
        name = _dotted(tokens, start)
        known = name.lower() in _PROCEDURES or name.lower().rpartition(".")[0] in _NAMESPACES
        if "." in name and not known:
            raise _not_allowed(name)
    if tokens[index].text.upper() == "CALL" and following.is_name and at(tokens, index - 1).text != "$":
        is_property = not word and at(tokens, index - 1).text == "." and at(tokens, index - 2).is_name
        name = _dotted(tokens, index + 1)
        if not is_property and name.lower() not in _PROCEDURES:
            raise _not_allowed(f"CALL {name}")


def _opens_clause(tokens: Sequence[Token], index: int) -> bool:
    """False for a variable or alias that is spelt like a keyword."""
    following = at(tokens, index + 1)
    return keyword(tokens, index - 1) != "AS" and (following.is_name or following.kind == "(")


def _dotted(tokens: Sequence[Token], start: int) -> str:
    parts = [tokens[start].name]
    while at(tokens, start + 1).text == "." and at(tokens, start + 2).is_name:
        start += 2
        parts.append(tokens[start].name)
    return ".".join(parts)
