"""Makes the node and edge patterns of a query mean in LadybugDB what they mean in Neo4j.

The embedded database keeps all nodes in one table, so a label becomes a test of the `type` property.
"""

from collections.abc import Collection, Sequence
from itertools import combinations, count

from kgbuilder.emit.databases.properties import ENTITY
from kgbuilder.emit.databases.syntax import Token, at, find, keyword, levels, source, split, tokenize
from kgbuilder.errors import KgbuilderError

EMPTY_TABLE = "_none"  # stands for each relation that has no edges
HIDDEN = "_kg"  # starts the names that are given to anonymous nodes and edges
MAX_EDGES = 30
_CLAUSES = ("MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "UNION", "CALL")
_SHORTEST = {"SHORTESTPATH": "SHORTEST", "ALLSHORTESTPATHS": "ALL SHORTEST"}


class Patterns:
    """Rewrites one query's tokens in place."""

    def __init__(self, relations: Collection[str]) -> None:
        self._relations = relations
        self._numbers = count()
        self._edge_variables: set[str] = set()

    def adapt(self, query: list[Token]) -> None:
        for tokens in levels(query):
            _unwrap_shortest_paths(tokens)
            _bracket_bare_edges(tokens)
            for index in reversed(range(len(tokens))):
                if keyword(tokens, index) in ("EXISTS", "COUNT"):
                    _spell_out_match(at(tokens, index + 1))
                elif keyword(tokens, index) == "MATCH":
                    self._keep_edges_distinct(tokens, index)
            clause = ""
            for index, token in enumerate(tokens):
                if (word := keyword(tokens, index)) in (*_CLAUSES, "WHERE"):
                    clause = word
                elif is_edge(tokens, index):
                    self._adapt_edge(token.items)
                elif token.kind == "(" and (clause == "MATCH" or _touches_edge(tokens, index)):
                    self._adapt_node(token.items)  # elsewhere, `(n:Person)` is a condition
        self._adapt_label_tests(query)

    def _variable(self, items: list[Token]) -> str:
        if not at(items, 0).is_name:
            items.insert(0, Token("word", f"{HIDDEN}{next(self._numbers)}"))
        return items[0].text

    def _adapt_node(self, items: list[Token]) -> None:
        start = int(at(items, 0).is_name)
        choices, end = _labels(items, start)
        if not choices or not (end == len(items) or items[end].kind == "{"):
            return
        del items[start:end]
        types = _types(choices)
        if types is None:
            return
        given = items.pop().items if at(items, len(items) - 1).kind == "{" else []
        wanted = _text(types[0]) if types else "''"
        if len(types) > 1:
            node = self._variable(items)
            wanted = f"CASE WHEN {_type_test(node, types)} THEN {node}.type END"
        entries = [source(entry) for entry in split(given, ",") if entry]
        for entry in split(given, ","):
            if at(entry, 0).name == "type":  # LadybugDB reads only the first of two equal keys
                wanted = f"CASE WHEN ({source(entry[2:])}) = {wanted} THEN {wanted} END"
        items.extend(tokenize(f" {{{', '.join([f'type: {wanted}', *entries])}}}"))

    def _adapt_edge(self, items: list[Token]) -> None:
        start = int(at(items, 0).is_name)
        if start:
            self._edge_variables.add(items[0].text)
        choices, end = _labels(items, start)
        if at(items, end).text == "*" and at(items, end + 1).kind != "word":
            items[end + 1 : end + 1] = [Token("word", "TRAIL ", " ")]
        if choices:
            tables = sorted(self._tables(choices)) or [EMPTY_TABLE]
            items[start:end] = [Token("symbol", ":" + "|".join(f"`{table}`" for table in tables))]

    def _tables(self, choices: Sequence[set[str]]) -> set[str]:
        return {name for choice in choices if len(choice) == 1 for name in choice if name in self._relations}

    def _keep_edges_distinct(self, tokens: list[Token], match: int) -> None:
        """Neo4j never uses one edge twice in a MATCH. LadybugDB has to be told."""
        end = find(tokens, _CLAUSES, match + 1)
        where = find(tokens, [*_CLAUSES, "WHERE"], match + 1)
        edges = []
        for index in range(match, where):
            items = tokens[index].items
            if is_edge(tokens, index) and all(item.text != "*" for item in items):
                choices, _ = _labels(items, int(at(items, 0).is_name))
                edges.append((items, self._tables(choices) if choices else set(self._relations)))
        if len(edges) > MAX_EDGES:
            raise KgbuilderError(f"a MATCH may have {MAX_EDGES} edges at most")
        tests = [
            f"id({self._variable(one)}) <> id({self._variable(other)})"
            for (one, tables), (other, other_tables) in combinations(edges, 2)
            if tables & other_tables
        ]
        if tests:
            if where < end:
                tests.append(f"({source(tokens[where + 1 : end])})")
            tokens[where:end] = tokenize(f" WHERE {' AND '.join(tests)}")
            if after := tokens[find(tokens, _CLAUSES, match + 1) :]:
                after[0].before += " "

    def _adapt_label_tests(self, tokens: list[Token], *, is_map: bool = False) -> None:
        """`n:Person` as a condition. Patterns have lost their labels by now."""
        for index in reversed(range(len(tokens))):
            token = tokens[index]
            if token.items:
                inner_map = token.kind == "{" and at(token.items, 1).text == ":"
                self._adapt_label_tests(token.items, is_map=inner_map)
            if not token.is_name or (is_map and at(tokens, index - 1).text in ("", ",")):
                continue
            if at(tokens, index - 1).text in (":", "&") and not is_map:
                continue
            choices, end = _labels(tokens, index + 1)
            if choices and token.text in self._edge_variables:
                test = f"label({token.text}) IN [{', '.join(map(_text, self._tables(choices) or ['']))}]"
            elif choices:
                test = _type_test(token.text, _types(choices))
            else:
                continue
            tokens[index:end] = tokenize(f"{token.before}({test})")


def is_edge(tokens: Sequence[Token], index: int) -> bool:
    return tokens[index].kind == "[" and at(tokens, index - 1).text == at(tokens, index + 1).text == "-"


def _touches_edge(tokens: Sequence[Token], index: int) -> bool:
    return at(tokens, index - 1).text in ("-", ">") or at(tokens, index + 1).text in ("-", "<")


def _labels(tokens: Sequence[Token], start: int) -> tuple[list[set[str]], int]:
    """Reads `:A:B|C` as the alternatives [{A, B}, {C}], and tells where it ends."""
    choices: list[set[str]] = []
    end = start
    while at(tokens, end).text in ((":", "&", "|") if choices else (":",)):
        name = end + 1 + (tokens[end].text == "|" and at(tokens, end + 1).text == ":")
        # In `[n IN list WHERE n:Person | n.name]` the bar is not part of the label.
        if not at(tokens, name).is_name or at(tokens, name + 1).text in (".", "("):
            break
        if not choices or tokens[end].text == "|":
            choices.append(set())
        choices[-1].add(tokens[name].name)
        end = name + 1
    return choices, end


def _types(choices: Sequence[set[str]]) -> list[str] | None:
    """The entity types that have such labels; None for all."""
    if {ENTITY} in choices:
        return None
    return sorted(name for choice in choices if len(choice - {ENTITY}) == 1 for name in choice - {ENTITY})


def _type_test(node: str, types: Sequence[str] | None) -> str:
    if types is None:
        return f"{node}.id IS NOT NULL"
    return f"{node}.type IN [{', '.join(map(_text, types or ['']))}]"


def _text(name: str) -> str:
    """A label as a string. One that no schema allows matches nothing, like the empty string."""
    return f"'{name}'" if name.isidentifier() else "''"


def _bracket_bare_edges(tokens: list[Token]) -> None:
    """`(a)-->(b)` becomes `(a)-[]->(b)`."""
    for index in reversed(range(1, len(tokens))):
        if tokens[index - 1].text == tokens[index].text == "-" and at(tokens, index - 2).text in ("(", "<"):
            tokens.insert(index, Token("[", "[", closing="]"))


def _spell_out_match(subquery: Token) -> None:
    if subquery.kind == "{" and at(subquery.items, 0).kind == "(":
        subquery.items.insert(0, Token("word", "MATCH"))
        subquery.items[1].before = " "


def _unwrap_shortest_paths(tokens: list[Token]) -> None:
    for index in reversed(range(len(tokens) - 1)):
        if (kind := _SHORTEST.get(keyword(tokens, index))) and tokens[index + 1].kind == "(":
            path = tokens[index + 1].items
            for edge in (token.items for token in path if token.kind == "["):
                edge[:] = tokenize(f"* {kind} ".join(source(part) for part in split(edge, "*")))
            tokens[index : index + 2] = path
