"""Gives each fact its times, from the time head and from Tem-DocRED's patterns."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from kgbuilder.extract.encoder.adapter import Label
from kgbuilder.extract.encoder.decode import ROLES
from kgbuilder.records import Mention, Statement
from kgbuilder.schema.tem_docred import PATTERNS, Pattern

Thing = TypeVar("Thing", bound=Hashable)

PATTERN_CONFIDENCE = 0.45  # of the date that a pattern borrows
_LONGEST_JOINED_PASSAGE = 500  # characters

# The relation names that stand for a pattern's property.
_PROPERTY_OF = {
    "BORN_IN": "P19",
    "DIED_IN": "P20",
    "BIRTH_DATE": "P569",
    "DEATH_DATE": "P570",
    "INCEPTION": "P571",
    "DISSOLVED": "P576",
    "PUBLICATION_DATE": "P577",
}
_STATES = frozenset({"P17", "P131", "P127"})


class Period(NamedTuple):
    time: Mention
    role: str  # at, since or until
    passage: tuple[int, int] | None = None


@dataclass(slots=True)
class Finding(Generic[Thing]):
    subject: Thing
    label: Label
    object: Thing | Mention
    confidence: float
    passage: tuple[int, int]
    times: dict[tuple[int, int], Period] = field(default_factory=dict)  # the time head's, by offsets


def role_of(pattern: Pattern) -> str:
    """An inception opens a state, a dissolution closes one, and all else happens at its date."""
    if pattern.time == "P580" or (pattern.time == "P571" and pattern.event in _STATES):
        return "since"
    return "until" if pattern.time == "P576" and pattern.event in _STATES else "at"


def dated_statements(findings: Sequence[Finding[Thing]], index: Mapping[Thing, int]) -> Iterator[Statement]:
    """Labels that fold into one fact, such as "country" and "located in", are given the same times."""
    dates: dict[tuple[Thing, str], list[Finding[Thing]]] = defaultdict(list)
    folded: dict[Hashable, list[Finding[Thing]]] = defaultdict(list)
    for finding in findings:
        label, ends = finding.label, (finding.subject, finding.object)
        if isinstance(finding.object, Mention) and finding.confidence >= PATTERN_CONFIDENCE:
            dates[finding.subject, _PROPERTY_OF.get(label.name, label.name)].append(finding)
        pair = frozenset(ends) if label.symmetric else ends[::-1] if label.inverse else ends
        folded[label.relation, pair].append(finding)

    for same in folded.values():
        same.sort(key=lambda finding: -finding.confidence)
        # The relation names were taught on every kind of time, the properties only where no pattern applies.
        periods = (
            next((list(f.times.values()) for f in same if f.times and not f.label.is_property), None)
            or _by_patterns(same, dates)
            or next((list(f.times.values()) for f in same if f.times), [])
        )
        for roles in _paired(periods) or [{}]:
            passage = next((period.passage for period in roles.values() if period.passage), same[0].passage)
            at, since, until = (roles[role].time if role in roles else None for role in ROLES)
            for finding in same:
                target = finding.object if isinstance(finding.object, Mention) else index[finding.object]
                confidence = round(finding.confidence, 3)
                yield Statement(
                    index[finding.subject], finding.label.name, target, at, since, until, passage, confidence
                )


_PATTERNS_OF: dict[str, list[Pattern]] = defaultdict(list)
for _pattern in PATTERNS:
    _PATTERNS_OF[_pattern.event].append(_pattern)


def _by_patterns(
    findings: Sequence[Finding[Thing]], dates: Mapping[tuple[Thing, str], list[Finding[Thing]]]
) -> list[Period]:
    periods: dict[str, Period] = {}
    for finding in findings:
        for pattern in _PATTERNS_OF.get(_PROPERTY_OF.get(finding.label.name, finding.label.name), ()):
            dated = finding.subject if pattern.time_on == "head" else finding.object
            known = () if isinstance(dated, Mention) else dates.get((dated, pattern.time), ())
            # Of a work's several release dates, the one in the fact's own sentence is the fact's.
            for date in [date for date in known if date.passage == finding.passage] or known:
                assert isinstance(date.object, Mention)
                passage = _joined(finding.passage, date.passage)
                periods.setdefault(date.object.text, Period(date.object, role_of(pattern), passage))
    return list(periods.values())


def _joined(fact: tuple[int, int], date: tuple[int, int]) -> tuple[int, int] | None:
    """A passage that shows the borrowed date too, if the two stand near each other."""
    start, end = min(fact[0], date[0]), max(fact[1], date[1])
    return (start, end) if end - start <= _LONGEST_JOINED_PASSAGE else None


def _paired(periods: Sequence[Period]) -> list[dict[str, Period]]:
    """An end closes the start that stands last before it in the text; a lone start and end pair anyway."""
    ordered = sorted(periods, key=lambda period: period.time.start or 0)
    if [period.role for period in ordered] == ["until", "since"]:
        ordered.reverse()
    spells: list[dict[str, Period]] = []
    still_open: dict[str, Period] | None = None
    for period in ordered:
        if period.role == "until" and still_open:
            still_open["until"], still_open = period, None
        else:
            spells.append({period.role: period})
            still_open = spells[-1] if period.role == "since" else still_open
    return spells
