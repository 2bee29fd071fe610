"""Turns Neo4j's Cypher into LadybugDB's, so that one query gives the same rows in both."""

from collections.abc import Collection, Mapping, Sequence

from kgbuilder.emit.databases.guard import sealed
from kgbuilder.emit.databases.patterns import Patterns, is_edge
from kgbuilder.emit.databases.properties import ENTITY
from kgbuilder.emit.databases.syntax import (
    MAX_LENGTH,
    Token,
    at,
    find,
    keyword,
    levels,
    source,
    split,
    tokenize,
)
from kgbuilder.errors import KgbuilderError

_FAR = 2**31 - 2
_FROM_ONE = "CASE WHEN {0} < 0 THEN {0} ELSE {0} + 1 END"  # LadybugDB counts from 1
# Neo4j's functions that LadybugDB lacks or means otherwise, by name and number of arguments.
_FUNCTIONS = {
    ("TYPE", 1): "label({0})",
    ("LABELS", 1): f"['{ENTITY}', {{0}}.type]",
    ("TOSTRING", 1): "CAST({0} AS STRING)",
    ("TOINTEGER", 1): "CAST(CAST({0} AS DOUBLE) - CAST({0} AS DOUBLE) % 1 AS INT64)",
    ("TOFLOAT", 1): "CAST({0} AS DOUBLE)",
    ("ROUND", 1): "floor(({0}) + 0.5)",
    ("SPLIT", 2): "string_split({0}, {1})",
    ("SUBSTRING", 2): f"substring({{0}}, ({{1}}) + 1, {_FAR})",
    ("SUBSTRING", 3): "substring({0}, ({1}) + 1, {2})",
    ("SUM", 1): "coalesce(sum({0}), 0)",
}
_ENDS = {"STARTNODE": "_SRC", "ENDNODE": "_DST"}
# A square bracket after one of these opens a list; after any other word it is a subscript.
_BEFORE_A_VALUE = {
    *("RETURN", "WITH", "UNWIND", "WHERE", "DISTINCT", "BY", "IN"),
    *("AND", "OR", "XOR", "NOT", "CASE", "WHEN", "THEN", "ELSE"),
}


def to_ladybug(query: Sequence[Token], relations: Collection[str], literals: Mapping[str, str]) -> str:
    """`relations` are those that have a table, and `literals` the text that stands for some parameters."""
    tokens = tokenize(source(query))
    if any(keyword(tokens, i) == "CALL" and _is_procedure(tokens, i + 1) for i in range(len(tokens))):
        raise KgbuilderError("the embedded database has no procedures and no CALL { … }: they need Neo4j")
    for level in levels(tokens):
        for index in reversed(range(len(level))):
            if level[index].text == "$" and at(level, index + 1).name in literals:
                level[index : index + 2] = tokenize(
                    f" {level[index].before}{literals[level[index + 1].name]}"
                )
    Patterns(relations).adapt(tokens)
    return sealed(_expressions(tokens))


def _is_procedure(tokens: Sequence[Token], index: int) -> bool:
    return at(tokens, index).kind in ("{", "(") or at(tokens, index + 1).text == "."


def _expressions(tokens: Sequence[Token]) -> str:
    done: list[str] = []
    operand = 0  # where in `done` the value starts that a subscript or `.year` would apply to
    index = 0
    while index < len(tokens):
        token, previous, width = tokens[index], at(tokens, index - 1), 1
        follows_value = bool(previous.closing) or (
            previous.is_name and keyword(tokens, index - 1) not in _BEFORE_A_VALUE
        )
        if not (token.text == "." or previous.text in (".", "$") or (token.closing and follows_value)):
            operand = len(done)
        if token.kind == "[" and follows_value and not is_edge(tokens, index):
            text = _subscript("".join(done[operand:]), token.items)
            del done[operand:]
        elif token.text in ("year", "month", "day") and _is_date_part(tokens, index):
            text = f" date_part('{token.text}', {''.join(done[operand:-1])})"
            del done[operand:]
        elif token.kind == "[" and (comprehension := _comprehension(token.items)):
            text = comprehension
        elif call := _call(tokens, index):
            text, width = call
        else:
            text = f"{token.text}{_expressions(token.items)}{token.closing}"
        if len(text) > MAX_LENGTH:  # a subscript repeats its list, so each one in a chain doubles the text
            raise KgbuilderError("an expression is too long or too deeply nested: name its parts with WITH")
        done.append(token.before + text)
        index += width
    return "".join(done)


def _is_date_part(tokens: Sequence[Token], index: int) -> bool:
    return at(tokens, index - 1).text == "." and at(tokens, index - 2).text in ("date_from", "date_to")


def _call(tokens: Sequence[Token], index: int) -> tuple[str, int] | None:
    """The replacement of a function call that starts here, and how many tokens it stands for."""
    name, brackets = keyword(tokens, index), at(tokens, index + 1)
    if brackets.kind != "(":
        return None
    arguments = split(brackets.items, ",")
    if name in _ENDS and at(tokens, index + 2).text == "=" and at(tokens, index + 3).is_name:
        return f"struct_extract({source(brackets.items)}, '{_ENDS[name]}') = id({tokens[index + 3]})", 4
    if name in ("HEAD", "LAST"):
        return _subscript(_expressions(brackets.items), tokenize("0" if name == "HEAD" else "-1")), 2
    if template := _FUNCTIONS.get((name, len(arguments))):
        return template.format(*map(_expressions, arguments)), 2
    return None


def _subscript(operand: str, items: Sequence[Token]) -> str:
    if len(items) == 1 and items[0].kind == "string":
        return f" struct_extract({operand}, {items[0]})"
    bounds = [f"({_expressions(part)})" if part else "" for part in split(items, "..")]
    first = _FROM_ONE.format(bounds[0] or "0")
    if len(bounds) == 1:  # past the end Neo4j gives null, and LadybugDB an error
        return f" list_extract(CASE WHEN size({operand}) >= abs({first}) THEN {operand} END, {first})"
    last = "CASE WHEN {0} < 0 THEN {0} - 1 ELSE {0} END".format(bounds[1] or _FAR)
    return f" list_slice({operand}, {first}, {last})"


def _comprehension(items: Sequence[Token]) -> str | None:
    """`[x IN list WHERE test | value]`"""
    head, *value = split(items, "|")
    where = find(head, ["WHERE"])
    if not at(head, 0).is_name or keyword(head, 1) != "IN" or (where == len(head) and not value):
        return None
    text = _expressions(head[2:where])
    if where < len(head):
        text = f"list_filter({text}, {head[0]} -> {_expressions(head[where + 1 :])})"
    if value:
        text = f"list_transform({text}, {head[0]} -> {_expressions(value[0])})"
    return f" {text}"
