"""Sentence boundaries in English and Chinese, found in one pass."""

import re

_CLOSERS = r"""["'”’»)\]）】》」』]"""
_NOTE_MARK = r"(?:\[\d{1,3}\])"
# It opens with one class of characters, which lets the engine skip quickly from one to the next.
_END = re.compile(
    r"[.!?。！？\n\u2029](?:"
    rf"(?P<stop>(?<=[.!?])(?<![.!?]{{2}})[.!?]*+){_CLOSERS}*+{_NOTE_MARK}*+(?=\s)"
    r"|(?<=[。！？])[。！？]*[”’）】》」』]*"
    r"|(?<=[\u3400-\u9fff][!?])[!?]*"
    r"|(?<=[\n\u2029]))"
)
_WORD_BEFORE = re.compile(r"(?:[^\W\d_]+\.)*[^\W_]+\Z")
_WORD_AFTER = re.compile(r"""\s+["'“‘«(\[]*(\S[^\W\d_]*\.?)""")
_LOOK_BACK = 14

# A name follows these, so they never end a sentence.
_TITLES = frozenset(
    """Mr Mrs Ms Mx Dr Drs Prof Rev Revd Fr Hon Rt Gen Brig Col Lt Lieut Maj Capt Cmdr Cdr Adm Sgt Cpl Pvt Gov
    Sen Rep Pres Amb Messrs Mme Mlle Mt Ft Ste v vs cf viz e.g i.e""".split()  # noqa: SIM905
)
# These end a sentence only when a word that typically opens one comes next. So do initials.
_ABBREVIATIONS = frozenset(
    """St Sts Jr Sr Esq Inc Ltd Co Corp Bros Dept Univ Assn Ave Rd Blvd No Nos no Vol Vols vol Op op Fig fig
    pp ca fl approx est ed eds al etc lit trans Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Calif Mass
    Fla Pa Va""".split()  # noqa: SIM905
)
_OPENERS = frozenset(
    """A An The He She It They We I You His Her Its Their Our This That These Those There In On At After
    Before During From Since By For With As When While Although However But And Later Then Today Following
    Born Both Many Most Some""".split()  # noqa: SIM905
)


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the space around it. A line break always ends one."""
    ends = [end.end() for end in _END.finditer(text) if end["stop"] is None or _ends_sentence(text, end)]
    spans = []
    start = 0
    for end in (*ends, len(text)):
        sentence = text[start:end].lstrip()
        if sentence:
            first = end - len(sentence)
            spans.append((first, first + len(sentence.rstrip())))
        start = end
    return spans


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    after = _WORD_AFTER.match(text, end.end())
    if after is None:
        return True
    following = after[1]
    if following[0].islower() or following[0] in ",;:)":
        return False
    start = end.start()
    if end["stop"] or text[start] != "." or text[start - 1 : start].isdigit():
        return True
    last_word = text[max(0, start - _LOOK_BACK) : start].rpartition(" ")[2]
    before = _WORD_BEFORE.search(last_word)
    if before is None:
        return True
    word = before[0]
    if word in _TITLES:
        return False
    is_initial = (len(word) == 1 and word.lower() != word.upper()) or "." in word
    return following in _OPENERS if is_initial or word in _ABBREVIATIONS else True
