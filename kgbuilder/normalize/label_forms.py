"""What the grammar of a relation label says, which similarity cannot see: direction and negation."""

import re
from collections.abc import Iterator

from kgbuilder.schema import label_key

_COPULAS = {"is", "was", "are", "were", "been", "being", "became", "got"}
_ALWAYS_PASSIVE = {"born", "married", "divorced", "awarded", "elected", "appointed"}
_FILLERS = {"a", "an", "the", "its", "his", "her", "their", "also", "currently", "previously", "formerly"}
_PREPOSITIONS = {
    **dict.fromkeys(("in", "at", "on", "within", "inside", "into"), "in"),
    **dict.fromkeys(("with", "alongside"), "with"),
    **{word: word for word in ("by", "of", "for", "to", "from", "as", "under", "over", "against", "about")},
    **{word: word for word in ("before", "after", "near", "without", "outside")},
}
_NAMESPACE = re.compile(r"^(?:\w+:(?!//)|(?:https?:/)?/\S*[/#])(?=\w)")
_CHINESE_FILLERS = re.compile("^(?:曾经?|现|其|的)|(?:了|过|是|为)$")
_PAST = re.compile(r"\w+ed|\w{3,}ing|wrote|written|won|led|taught|bought|sold|built|made|sang|ran|took|gave")
# A label with one of these words says something that a label without it does not.
_QUALIFIER = re.compile(
    r"not|never|no|non|\w*n t|un\w+ed|dis\w+ed"
    r"|(?:nominat|appli|want|plann|propos|reject|refus|declin|alleg)\w*"
    r"|(?:step|god|grand|great)\w*|law|half|foster|engaged|fianc\w+|(?:girl|boy)friend|vice|deputy|[不未没非继养]"
)
_OPPOSITES = [
    (re.compile(rf"\b(?:{one})"), re.compile(rf"\b(?:{other})"))
    for one, other in (
        ("born|birth|\\w*生", "die|dy|dea[dt]|kill|perish|buri|\\w*[死卒逝葬]"),
        ("start|beg[aiu]n|open", "end|finish|stop|clos"),
        ("found|establish|creat|buil|form", "dissol|abolish|destr|demolish|disband|clos"),
        ("join|enter|hir|employ|member|work", "le(?:ft|av)|quit|resign|retir|fir(?:e|ing)|expel|dismiss"),
        ("buy|bought|acqui|purchas|own", "sell|sold|divest"),
        ("w[io]n|receiv|award", "los[est]|present|gave|give"),
        ("friend|all(?:y|ie)|colleague", "enem|rival|foe|oppo|competitor"),
        ("preced|predecess|previous", "succe|follow|next"),
        ("parent|father|mother", "child|sons?\\b|daughter|offspring"),
        ("teach|taught|mentor|tutor", "stud|pupil|learn|mentee"),
        ("superior|supervisor|boss", "subordinate"),
    )
]


def spellings(label: str) -> Iterator[str]:
    """Plainer ways to write `label` that keep its direction, as label keys; the last is the plainest."""
    words = [word for word in label_key(_NAMESPACE.sub("", label.strip())).split() if word not in _FILLERS]
    yield " ".join(words)
    if len(words) > 1 and words[0] in ("has", "have", "had"):
        words = words[1:]
    if len(words) > 1 and words[0] in _COPULAS:
        words = words[1:]
        if not (words[-1] in _PREPOSITIONS or words[0] in _ALWAYS_PASSIVE or words[0].endswith("ing")):
            # "was acquired" is the reverse of "acquired", and "is father" of "has father".
            words.append("by" if _PAST.fullmatch(words[0]) else "of")
    yield _CHINESE_FILLERS.sub("", " ".join(words))


def past_tense(label: str) -> str:
    """ "acquires" as "acquired". An agent such as "authors" is left alone: "authored" runs the other way."""
    verb, space, rest = label.partition(" ")
    if not re.search("(?:er|or)s$", verb) or rest:
        verb = re.sub("e?s$", "ed", verb)
    return verb + space + rest


def is_misspelling(label: str, synonym: str) -> bool:
    """A lost space, two letters swapped, or a letter lost from a long word; not "funded" for "founded"."""
    from rapidfuzz.distance import OSA

    if label.replace(" ", "") == synonym.replace(" ", ""):
        return True
    if not label.isascii() or OSA.distance(label, synonym, score_cutoff=1) > 1:
        return False
    shortened = any(
        len(word) >= 9 and word[:-1] not in label for word in set(synonym.split()) - set(label.split())
    )
    return sorted(label) == sorted(synonym) or (len(label) < len(synonym) and shortened)


def may_match(label: str, synonym: str) -> bool:
    """False where the two differ in voice, preposition or negation, or hold opposite words."""
    return (
        _form(label) == _form(synonym)
        and not _is_verb_for_agent(label, synonym)
        and _qualifiers(label) == _qualifiers(synonym)
        and not any(_opposed(label, synonym, *pair) or _opposed(synonym, label, *pair) for pair in _OPPOSITES)
    )


def _form(label: str) -> str:
    """ "founded by", "founder of", "founded", "founder" and "employee" are five forms."""
    words = label.split()
    if words[-1] in _PREPOSITIONS:
        return _PREPOSITIONS[words[-1]]
    if "by" in words:
        return "by"
    if any(map(_PAST.fullmatch, words[:2])) and not re.search("(?:er|or)s?$", words[-1]):
        return "verb"
    return "receiver" if re.search("ees?$", words[-1]) else "noun"


def _is_verb_for_agent(label: str, synonym: str) -> bool:
    """ "teaches" looks like a plural, and runs against "teacher"."""
    agent = re.search("(?:er|or)s?$", synonym)
    return bool(agent and label.split()[0].endswith("s") and not re.search(r"(?:er|or)s\b", label))


def _qualifiers(label: str) -> set[str]:
    return set(filter(_QUALIFIER.fullmatch, label.split() if label.isascii() else label))


def _opposed(label: str, synonym: str, one: re.Pattern[str], other: re.Pattern[str]) -> bool:
    return bool(one.search(synonym) and other.search(label) and not other.search(synonym))
