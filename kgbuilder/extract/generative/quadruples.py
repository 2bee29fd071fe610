"""The prompt of Tem-DocRED (Zhu et al. 2025): lists of entities, relations and times in, quadruples out."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kgbuilder.extract.generative.asking import Prompt, Reply
from kgbuilder.extract.generative.parts import Part
from kgbuilder.extract.generative.task import TIME_FORMS, Items, shown, time_phrase, with_period
from kgbuilder.read.facts import Claim, claim_from
from kgbuilder.read.items import Unreadable
from kgbuilder.read.quadruples import quadruple_records
from kgbuilder.schema.tem_docred import NAMES

NONE = "none"

_NO_BRACKETS = str.maketrans(dict.fromkeys("<>⟨⟩〈〉", " "))


@dataclass(frozen=True, slots=True)
class Quadruples:
    relations: tuple[str, ...] = tuple(NAMES.values())
    needs_time: bool = True  # otherwise a fact may have no time, or a period, or a date as its object

    name = "quadruples"
    needs_entities = True

    def prompt(self, part: Part) -> Prompt:
        names = _in_order(_names_of(part), part.text)
        times = _in_order(part.times, part.text)
        text = shown(part, Entities="; ".join(names) or NONE, Times="; ".join(times) or NONE)
        return Prompt(self._instruction(), text, self._grammar(names, times), max_tokens=768)

    def answer(self, claims: Iterable[Claim]) -> str:
        rows = ([*map(_listed, claim[:3]), _listed_time(claim)] for claim in claims)
        return ", ".join(f"<{', '.join(row)}>" for row in rows) or NONE

    def read(self, reply: Reply, part: Part) -> Items:
        """The lists tell where a name with commas ends. Other quadruples are read by their look."""
        original = {_listed(words): words for words in (*_names_of(part), *self.relations, *part.times)}
        name, relation, time = (
            "|".join(re.escape(_listed(words)) for words in choices) or "(?!)"
            for choices in (_names_of(part), self.relations, part.times)
        )
        when = f"{NONE}|({time})|(?:from ({time}))?(?:(?: to|until) ({time}))?"
        exact = re.compile(f"<({name}), ({relation}), ({name}|{time}), (?:{when})>")
        items = read_quadruples(exact.sub("", reply.text), reply.cut)
        found = [*exact.findall(reply.text), *items.claims]
        items.claims = [Claim(*(original.get(words, words) for words in claim)) for claim in found]
        items.understood = bool(found) or reply.text.strip().rstrip(".").lower() == NONE
        return items

    def _instruction(self) -> str:
        times = "" if self.needs_time else f' {TIME_FORMS}, or "{NONE}".'
        return (
            f"List the {'dated ' * self.needs_time}facts of the text as <subject, relation, object, time>, "
            "each part from its list. For example, <Ada Lorne, born in, Tarsk, 1950> means that Ada Lorne "
            f'was born in Tarsk in 1950.{times} If there is no such fact, answer "{NONE}".\n'
            f"Relations: {'; '.join(map(_listed, self.relations))}"
        )

    def _grammar(self, names: Sequence[str], times: Sequence[str]) -> str:
        if not names or (self.needs_time and not times):
            return f'start: "{NONE}"'
        when = "TIME"
        if not self.needs_time:
            when = f'"{NONE}"' + ' | TIME | "from " TIME (" to " TIME)? | "until " TIME' * bool(times)
        return "\n".join(
            [
                f'start: "{NONE}" | FACT (", " FACT)*',
                'FACT: "<" NAME ", " RELATION ", " OBJECT ", " WHEN ">"',
                f"NAME: {_one_of(names)}",
                f"RELATION: {_one_of(map(_listed, self.relations))}",
                f"OBJECT: {'NAME' if self.needs_time or not times else 'NAME | TIME'}",
                f"WHEN: {when}",
                f"TIME: {_one_of(times or [NONE])}",
            ]
        )


def read_quadruples(text: str, cut: bool) -> Items:
    if cut:
        text = text[: text.rfind(">") + 1]
    items = Items(cut=cut)
    for _, found in quadruple_records(text):
        try:
            if isinstance(found, Unreadable):
                raise found
            items.claims.append(with_period(claim_from(found)))
        except Unreadable:
            items.unreadable += 1
    items.understood = bool(items.claims)
    return items


def _names_of(part: Part) -> list[str]:
    return list(dict.fromkeys(filter(None, (part.about, *part.names))))


def _in_order(choices: Iterable[str], text: str) -> list[str]:
    """That of the text, so that a list's order tells nothing of where it came from."""
    ordered = sorted(choices, key=lambda words: (text.find(words), words))
    return list(dict.fromkeys(filter(None, map(_listed, ordered))))


def _plain(words: str) -> str:
    return " ".join(words.translate(_NO_BRACKETS).split())


def _listed(words: str) -> str:
    return _quoted(_plain(words))


def _listed_time(claim: Claim) -> str:
    return time_phrase(Claim(*map(_listed, claim))) or NONE


def _quoted(words: str) -> str:
    """Only a date's comma can be told from those between the parts."""
    has_comma = "，" in words or ("," in words and not words[-3:].isdigit())
    return f'"{words}"' if has_comma else words


def _one_of(choices: Iterable[str]) -> str:
    return " | ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)
