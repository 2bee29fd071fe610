"""Files of labelled entity pairs: SemEval-2010 Task 8 and KBP37, GDS, and our own records."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path

from kgbuilder.errors import KgbuilderError
from kgbuilder.pairs import Example, Pair, PairLabel, Sentences
from kgbuilder.read.formats import format_of
from kgbuilder.read.items import ReadOptions, Unreadable
from kgbuilder.read.reader import read_documents
from kgbuilder.read.streams import Counted, lines, unpacked
from kgbuilder.read.wrapping import clean
from kgbuilder.records import Document, Failure, Mention

NO_RELATION = PairLabel("no_relation")

_FAULTS_NAMED = 10
_SNIFFED_LINES = 20
_MAX_CANDIDATES = 50  # places of one name in a GDS passage
_TAG = re.compile(r"</?e[12]>")
_ENTITY = re.compile(r"<e([12])> ?(.*?) ?</e\1>")  # KBP37 has empty ones
_NUMBER = re.compile(r"\d+(?:\t|\s+(?=[\"“]))")
_GDS_COLUMNS = 6
_GDS_END = "###END###"

_log = logging.getLogger(__name__)


def read_pairs(path: Path) -> list[Example]:
    """All of a file's pairs, or one error that names its bad records."""
    found = list(pair_records(path))
    if faults := [f"{each.id}: {each.reason}" for each in found if isinstance(each, Failure)]:
        more = f"; and {len(faults) - _FAULTS_NAMED:,} more" * (len(faults) > _FAULTS_NAMED)
        raise KgbuilderError("; ".join(faults[:_FAULTS_NAMED]) + more)
    if not found:
        raise KgbuilderError(f"{path} holds no labelled pairs")
    return with_one_name_for_none([each for each in found if isinstance(each, Example)])


def with_one_name_for_none(examples: list[Example]) -> list[Example]:
    """`Other`, `NA` and `no_relation` are one label, under the name that comes first."""
    none = next((label for _, label in examples if not label.is_relation), NO_RELATION)
    return [each if each.label.is_relation else Example(each.pair, none) for each in examples]


def pair_records(path: Path) -> Iterator[Example | Failure]:
    """The content of a text file decides its format."""
    if not path.is_file() or format_of(path.name) not in (None, "txt", "tsv"):
        yield from _of_records(path)
        return
    try:
        with path.open("rb") as file:
            rest = _numbered(lines(unpacked(Counted(file)), None))
            first = list(islice(rest, _SNIFFED_LINES))
            if any(_TAG.search(line) for _, line in first):
                found = _of_tagged(chain(first, rest))
            elif any(_GDS_END in line or line.startswith("/m/") for _, line in first):
                found = ((number, _of_gds(line)) for number, line in chain(first, rest))
            else:
                yield from _of_records(path)
                return
            for number, each in found:
                yield Failure(f"{path} line {number}", each) if isinstance(each, str) else each
    except (OSError, EOFError, Unreadable) as error:
        raise KgbuilderError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def marks_pairs(text: str) -> bool:
    """Whether a text is in fact a file in the form of SemEval or GDS."""
    return _GDS_END in text or _TAG.search(text) is not None


def _numbered(written: Iterable[str | Unreadable]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(written, 1):
        if isinstance(line, Unreadable):
            raise Unreadable(f"line {number}: {line}")
        if line := clean(line).strip():
            yield number, line


def _of_tagged(numbered: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Example | str]]:
    """A sentence with <e1> and <e2>, its label on the next line, and perhaps a comment."""
    waiting: tuple[int, str] | None = None
    for number, line in numbered:
        if line.lower().startswith("comment:") or (line.startswith("#") and not _TAG.search(line)):
            continue
        if _TAG.search(line):
            if waiting:
                yield waiting[0], "no label follows the sentence"
            waiting = number, line
        elif waiting:
            yield waiting[0], _tagged_example(waiting[1], line)
            waiting = None
        else:
            yield number, f"a sentence with <e1> and <e2> was expected, not {line[:40]!r}"
    if waiting:
        yield waiting[0], "no label follows the sentence"


def _tagged_example(line: str, label: str) -> Example | str:
    if numbered := _NUMBER.match(line):
        line = line[numbered.end() :].strip()
    if line[0] in '"“' and line[-1] in '"”':
        line = line[1:-1]
    parts = _ENTITY.split(" ".join(line.split())) if len(_TAG.findall(line)) == 4 else []
    if sorted(parts[1::3]) != ["1", "2"]:
        return "it must mark one <e1>…</e1> and one <e2>…</e2>, one after the other"
    before, opening, one, between, _, other, after = parts
    parsed = PairLabel.parse(label, e2_first=opening == "2")
    if not any(map(str.isalpha, parsed.relation)):
        return f"its label, {label[:40]!r}, has no letters"
    start = len(before) + len(one) + len(between)
    first, second = (len(before), len(before) + len(one)), (start, start + len(other))
    return Example(Pair.named(before + one + between + other + after, first, second), parsed)


def _of_gds(line: str) -> Example | str:
    """Two ids, two names with underscores for spaces, the relation, and a passage."""
    cells = [cell.strip() for cell in line.split("\t", _GDS_COLUMNS - 1)]
    if len(cells) < _GDS_COLUMNS or not all(cells):
        return f"it must have {_GDS_COLUMNS} columns, separated by tabs"
    subject_id, object_id, subject, target, relation, text = cells
    text = text.partition(_GDS_END)[0].strip()
    subjects, targets = _places(subject, text), _places(target, text)
    if not (subjects and targets):
        return f"its text does not hold both {subject[:40]!r} and {target[:40]!r}"
    # Where one name stands only inside the other, it is repeated after the text.
    repeated = len(text) + 1, len(text) + 1 + len(target)
    apart = ((a, b) for a, b in product(subjects, targets) if a[1] <= b[0] or b[1] <= a[0])
    one, other = next(apart, (subjects[0], repeated))
    text += f" {target}" * (other == repeated)
    ids = (subject_id, object_id) if one < other else (object_id, subject_id)
    pair = Pair(text.replace("_", " "), min(one, other), max(one, other), ids)
    return Example(pair, PairLabel.parse(relation, e2_first=other < one))


def _places(name: str, text: str) -> list[tuple[int, int]]:
    """The corpus sets the mention that it means between spaces, so those come first."""
    name = re.escape(name.strip("_"))
    found = chain(re.finditer(rf"(?<!\S){name}(?=_*(?!\S))", text), re.finditer(name, text))
    return [each.span() for each in islice(found, _MAX_CANDIDATES)]


def _of_records(path: Path) -> Iterator[Example | Failure]:
    unplaced: list[str] = []
    for item in read_documents([path], ReadOptions(docred="facts")):
        if isinstance(item, Failure):
            yield item
        elif isinstance(item, Document):
            yield from _of_document(item, unplaced)
    if unplaced:
        message = "Left out the facts whose two ends are not both in their text: %d, first %s."
        _log.warning(message, len(unplaced), unplaced[0])


def _of_document(document: Document, unplaced: list[str]) -> Iterator[Example | Failure]:
    """Each fact is a pair. So are two entities of one sentence that no fact joins: they have no relation."""
    if document.imported is None or not document.text.strip():
        yield Failure(document.id, "it is no text with facts, nor a file in the form of SemEval or GDS")
        return
    referents, sentences = document.imported.referents, Sentences(document.text)
    names = [referent.name.casefold() for referent in referents]
    missing = []
    for fact in document.imported.statements:
        if isinstance(fact.object, Mention):
            target, ids = (fact.object,), (names[fact.subject], fact.object.text.casefold())
            meeting = sentences.closest(referents[fact.subject].mentions, target)
        else:
            ids = names[fact.subject], names[fact.object]
            meeting = sentences.closest(referents[fact.subject].mentions, referents[fact.object].mentions)
        if meeting is None:
            missing.append(f"{ids[0]!r} and {ids[1]!r}")
            continue
        backward = meeting.things[0] == 1
        pair = meeting.pair(document.text, (ids[1], ids[0]) if backward else ids)
        yield Example(pair, PairLabel.parse(fact.label, e2_first=backward))
    if len(missing) == len(document.imported.statements) == 1:
        yield Failure(document.id, f"its text does not hold both {missing[0]}")
    else:
        unplaced += [f"{ends} in {document.id}" for ends in missing]
    joined = {frozenset((fact.subject, fact.object)) for fact in document.imported.statements}
    for meeting in sentences.meetings([referent.mentions for referent in referents]):
        if frozenset(meeting.things) not in joined:
            one, other = meeting.things
            yield Example(meeting.pair(document.text, (names[one], names[other])), NO_RELATION)
