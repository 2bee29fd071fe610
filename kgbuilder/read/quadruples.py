"""Facts written as `<subject, relation, object, time>`, as the Tem-DocRED paper's models write them."""

import re
from collections.abc import Iterator

from kgbuilder.read.items import Located, Unreadable

_QUADRUPLE = re.compile(r"[<⟨〈]([^<>⟨⟩〈〉,，]*+[,，][^<>⟨⟩〈〉]{0,2000}+)[>⟩〉]")
_QUADRUPLE_LINE = re.compile(r"""[\s\d.)*•"“\[-]*[<⟨〈][^<>\n,，]+[,，][^<>\n,，]+[,，]""")
_PART = re.compile(r"""\s*(?:"(.*?)"|“(.*?)”|'(.*?)'|‘(.*?)’|([^,，]*))\s*(?:[,，]|\Z)""")
_MONTH_NAMES = "january february march april may june july august september october november december sept"
_MONTHS = {name[:length] for name in _MONTH_NAMES.split() for length in (3, 9)}
_YEAR_FIRST = re.compile(r"\d{3,4}\b")
_DAY_OR_MONTH_LAST = re.compile(r"([A-Za-z]+)\.?(?: \d{1,2}(?:st|nd|rd|th)?)?\Z")
_NO_TIME = {"none", "null", "n/a", "unknown", "-"}
_SAMPLE_LINES = 50


def holds_quadruples(text: str) -> bool:
    lines = [line for line in text[:20_000].splitlines() if line.strip()][:_SAMPLE_LINES]
    others = [line for line in lines if not _QUADRUPLE_LINE.match(line)]
    # A title or a remark may stand among them, but a paragraph makes it prose that quotes some.
    return 2 * len(others) <= len(lines) > len(others) and all(len(line) < 120 for line in others)


def quadruple_records(text: str) -> Iterator[Located]:
    for number, line in enumerate(text.splitlines(), 1):
        where = f"line {number}"
        for inside in _QUADRUPLE.findall(line):
            try:
                yield where, parse_quadruple(inside)
            except Unreadable as error:
                yield where, error
        if not set("<>⟨⟩〈〉").isdisjoint(_QUADRUPLE.sub("", line)):
            yield where, Unreadable("a fact is not of the form <subject, relation, object, time>")


def parse_quadruple(inside: str) -> dict[str, str]:
    """What stands between the angle brackets. Names and dates may hold commas, with or without quotes."""
    parts = []
    position = 0
    while position < len(inside) and (part := _PART.match(inside, position)):
        parts.append(next(group for group in part.groups() if group is not None).strip())
        position = part.end()
    time = _take_time(parts)
    # Among names, the relation is the one part in lower case.
    middle = range(1, len(parts) - 1)
    relations = [i for i in middle if len(parts) == 3 or parts[i][:1].islower() or "_" in parts[i]]
    if len(relations) != 1:
        fix = "has too few parts" if len(parts) < 3 else "has unclear commas: put its names in quotes"
        raise Unreadable(f"<{inside[:200]}> {fix}")
    [at] = relations
    return {
        "subject": ", ".join(parts[:at]),
        "relation": parts[at],
        "object": ", ".join(parts[at + 1 :]),
        "time": "" if time.lower() in _NO_TIME else time,
    }


def _take_time(parts: list[str]) -> str:
    if len(parts) < 4:
        return ""
    last = parts[-1]
    is_name = last[:1].isupper() and not any(map(str.isdigit, last))
    if is_name and last.lower() not in _MONTHS | _NO_TIME:
        return ""  # <Wolff, educated at, University of California, Berkeley>
    time = parts.pop()
    while len(parts) > 3 and _YEAR_FIRST.match(time):
        before = _DAY_OR_MONTH_LAST.search(parts[-1])
        if not before or before[1].lower() not in _MONTHS:
            break
        time = f"{parts.pop()}, {time}"
    return time
