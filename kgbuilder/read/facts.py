"""The `entities` and `facts` of a record, as an Extraction."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from kgbuilder.read.items import Unreadable
from kgbuilder.read.locate import locate
from kgbuilder.read.values import kind_of, listed, plain_key, words
from kgbuilder.records import Extraction, Mention, Referent, Statement


class Claim(NamedTuple):
    """A fact in words."""

    subject: str
    relation: str
    object: str
    at: str = ""
    since: str = ""
    until: str = ""


# For each part of a Claim, the keys or column names that hold it; an earlier one wins.
_KEYS = (
    ("subject", "head", "subjectentity", "headentity", "subj", "s", "h", "主体", "主语", "头实体"),
    ("relation", "predicate", "relationship", "rel", "r", "p", "关系", "谓语"),
    ("object", "tail", "objectentity", "tailentity", "obj", "o", "客体", "宾语", "尾实体"),
    ("at", "time", "timestamp", "date", "year", "when", "t", "时间", "日期"),
    ("from", "since", "start", "starttime", "startdate", "begin", "开始时间"),
    ("to", "until", "end", "endtime", "enddate", "结束时间"),
)


@lru_cache(maxsize=256)
def claim_keys(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """Which of a fact's keys holds each part of a Claim; None for a part that none does."""
    written = {plain_key(key): key for key in keys}
    return tuple(next((written[name] for name in names if name in written), None) for names in _KEYS)


def claim_from(fact: Any) -> Claim:
    """From an object, or a list of subject, relation, object and perhaps a time, or a start and an end."""
    if isinstance(fact, (dict, Mapping)):
        parts = [fact.get(key, "") for key in claim_keys(tuple(fact))]
    elif isinstance(fact, list | tuple) and 3 <= len(fact) <= 5:
        parts = [*fact[:3], "", *fact[3:]] if len(fact) == 5 else list(fact)
    else:
        raise Unreadable(f"a fact needs a subject, a relation and an object, but this is {kind_of(fact)}")
    try:
        is_plain = "".join(parts).isprintable()
    except TypeError:
        is_plain = False
    if is_plain:
        claim = Claim(*map(str.strip, parts))
    else:
        claim = Claim(*(words(part, f"its {names[0]!r}") for part, names in zip(parts, _KEYS, strict=False)))
    if not (claim.subject and claim.relation and claim.object):
        raise Unreadable(f"its {Claim._fields[claim.index('')]} is missing or empty")
    return claim


def claims_from(facts: Any) -> list[Claim]:
    claims: list[Claim] = []
    try:
        for fact in listed(facts):
            claims.append(claim_from(fact))
    except Unreadable as error:
        raise Unreadable(f"fact {len(claims) + 1}: {error}") from None
    return claims


def referents_from(entities: Any) -> list[Referent]:
    return [_referent(entity, f"entity {number}") for number, entity in enumerate(listed(entities), 1)]


def _referent(entity: Any, where: str) -> Referent:
    given = entity if isinstance(entity, Mapping) else {"name": entity}
    fields = {plain_key(key): value for key, value in given.items()}
    name = words(fields.get("name"), f"{where}: its name")
    if not name:
        raise Unreadable(f"{where} has no name")
    aliases = [words(alias, f"{where}: an alias") for alias in listed(fields.get("aliases"))]
    links = [words(link, f"{where}: a same_as link") for link in listed(fields.get("sameas"))]
    return Referent(
        name,
        words(fields.get("type"), f"{where}: its type") or None,
        tuple([Mention(written) for written in dict.fromkeys([name, *aliases]) if written]),
        tuple(filter(None, links)),
    )


def import_facts(claims: Sequence[Claim], entities: Iterable[Referent] = (), text: str = "") -> Extraction:
    """Listed entities and all subjects become referents; any other object stays a Mention."""
    referents = list(entities)
    index, ambiguous = _index_names(referents)
    for claim in claims:
        if claim.subject not in index:
            index[claim.subject] = len(referents)
            referents.append(Referent(claim.subject, None, (Mention(claim.subject),)))
    statements = []
    for name, relation, value, at, since, until in claims:
        subject = index[name]
        target = subject if value in ambiguous else index.get(value, subject)
        statements.append(
            Statement(
                subject,
                relation,
                Mention(value) if target == subject else target,  # one's own name is a value, as in an alias
                Mention(at) if at else None,
                Mention(since) if since else None,
                Mention(until) if until else None,
            )
        )
    extraction = Extraction(tuple(referents), tuple(statements))
    return locate(extraction, text) if text.strip() and referents else extraction


def _index_names(referents: Sequence[Referent]) -> tuple[dict[str, int], set[str]]:
    """A name that a person and a place share points at neither: the relation decides what is meant."""
    index: dict[str, int] = {}
    ambiguous = set()
    for number, referent in enumerate(referents):
        if referents[index.setdefault(referent.name, number)].type != referent.type:
            ambiguous.add(referent.name)
    names = set(index)
    for number, referent in enumerate(referents):
        for alias in referent.mentions[1:]:
            if alias.text not in names and index.setdefault(alias.text, number) != number:
                ambiguous.add(alias.text)
    return {name: number for name, number in index.items() if name not in ambiguous}, ambiguous
