"""Names reduced to what matters when they are compared."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HAS_HAN = re.compile(f"[{_HAN}]")
_ALL_HAN = re.compile(f"[{_HAN}]+")
_BETWEEN_HAN = re.compile(f"(?<=[{_HAN}]) (?=[{_HAN}])")
_ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_DOTTED = re.compile(r"\b(?:[a-z]\. ?)+[a-z]\b\.?")
_LETTER_MEETS_DIGIT = re.compile(r"(?<=[a-z])(?=\d)")
# Symbols are not here: they tell C from C++.
_SEPARATORS = '.,:;!?"()[]/_-‐‑–—·•・“”„«»《》〈〉「」『』【】、。'
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "&": " and "}
    | dict.fromkeys("'’‘ʼʻ\u00ad\u200b\u200e\u200f\ufeff", "")
    | dict.fromkeys(_SEPARATORS, " ")
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TITLES = word_set(
    "mr mrs ms miss mx mme mlle dr doctor prof professor sir dame rev reverend hon president senator "
    "governor chancellor general gen colonel col captain capt lieutenant lt admiral judge"
)
_GENERATIONS = {"jr": "jr", "junior": "jr", "jnr": "jr", "sr": "sr", "senior": "sr", "snr": "sr"}
_DEGREES = word_set("phd md esq obe mbe cbe frs")
_PARTICLES = word_set("of the von van der den de del della di da du la le al el bin ibn ben zu")
_DOUBLE_NAME = re.compile(r"\w{2,}[-‐‑]\w{2,} [^,]*$")
_ROMAN = re.compile(r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})")
_LEGAL_FORMS = {form: form for form in word_set("inc ltd llc plc gmbh ag sa nv corp co")} | {
    "incorporated": "inc",
    "limited": "ltd",
    "corporation": "corp",
}
_HAN_LEGAL_FORM = re.compile("(?<=..)(?:股份)?有限(?:责任)?公司$")
_SHORT_FORMS = {
    "st": "saint",
    "mt": "mount",
    "univ": "university",
    "dept": "department",
    "defence": "defense",
}
_LINKING_WORDS = word_set("of the and for in on at de du der des für fur la")
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_DIRECTIONS = re.compile(r"(?:north|south)?(?:east|west)?(?:ern)?|upper|lower|[东南西北]")
_TRANSLITERATIONS = [
    (re.compile(r"(?:iy|ij|ii|y)$"), "i"),
    (re.compile(r"c(?=[aout])"), "k"),
    (re.compile(r"x"), "ks"),
    (re.compile(r"^m[ou]hamm?[ae]d$"), "muhammad"),
]
_MARKER_WORDS = re.compile(rf"\d+|[a-z]+|[{_HAN}]")
_COMPOUND_SURNAMES = word_set(
    "欧阳 司马 诸葛 上官 司徒 皇甫 尉迟 公孙 长孙 慕容 宇文 夏侯 东方 令狐 端木 独孤 南宫 司空 耶律"
    " 完颜 钟离 呼延"
)
_HAN_BARE_SURNAME = re.compile(f"[{_HAN}](?:氏|某|某某|先生|女士|夫人|太太|小姐|教授|老师)?|[老小][{_HAN}]")


class Name(NamedTuple):
    """Names with one `key` may be of one thing, unless their `detail` differs."""

    key: str
    detail: tuple[str, ...] = ()  # middle names, or a company's legal form
    surname: str = ""
    initials: str = ""  # the key of "M. Talven" for Mira Talven; the acronym of an organisation
    surname_only: bool = False  # it is plain that a given name was left out: "Dr. Talven", 周氏


class Country(NamedTuple):
    name: str
    key: str
    state: str | None  # the key of the present state that it is, or is part of


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@cache
def _simplified(character: str) -> str:
    # One character at a time, so that a part of a name folds as the whole does. Names keep 乾.
    return character if character == "乾" else str(_converter().convert(character))


@lru_cache(maxsize=1 << 17)
def fold(text: str) -> str:
    """The words of a name, without letter case, accents, punctuation or traditional characters."""
    plain = text.lower()
    if not text.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
        plain = unicodedata.normalize("NFC", plain)
        plain = _ALL_HAN.sub(lambda run: f" {''.join(map(_simplified, run[0]))} ", plain)
    folded = " ".join(plain.translate(_PLAIN).split())
    if not folded.isascii():
        folded = _BETWEEN_HAN.sub("", folded)
    return folded or text.strip()


def is_han(text: str) -> bool:
    return _ALL_HAN.fullmatch(text) is not None


def without_umlauts(text: str) -> str:
    """The spelling that writes ü as ue, where `fold` writes u."""
    return unicodedata.normalize("NFC", text).lower().translate(_UMLAUTS)


def common_spelling(key: str) -> str:
    """A person's key without the differences that transliteration makes: Dmitry, Viktor, al-Razi.

    Short words are left, as Eric and Erik are as likely to be two people.
    """
    words = key.split()
    if len(words) > 2 and words[-2] in ("al", "el"):
        del words[-2]
    return " ".join([_respelled(word) if len(word) > 5 else word for word in words])


@lru_cache(maxsize=1 << 14)
def _respelled(word: str) -> str:
    for pattern, replacement in _TRANSLITERATIONS:
        word = pattern.sub(replacement, word)
    return word


def is_acronym(text: str) -> bool:
    letters = text.removeprefix("the ").removeprefix("The ").replace(".", "")
    return 2 <= len(letters) <= 7 and letters.isalpha() and letters.isupper()


@lru_cache(maxsize=1 << 17)
def parse_name(text: str, entity_type: str) -> Name:
    if entity_type == "Person":
        return _person(text)
    name = _thing(text)
    if entity_type == "Place" and (country := _countries().get(name.key)):
        return Name(country.key)
    return name


def find_country(key: str) -> Country | None:
    """The country that has this key as one of its names or demonyms."""
    return _countries().get(key)


def is_demonym(text: str) -> bool:
    return _thing(text).key in _demonyms()


def telling_words(key: str) -> list[str]:
    return [word for word in key.split() if word not in _LINKING_WORDS]


@lru_cache(maxsize=1 << 14)
def markers(key: str) -> frozenset[str]:
    """The numbers, directions and generations in a key, which tell like names apart."""
    found = set()
    for word in _MARKER_WORDS.findall(key):
        if word in _ORDINALS:
            found.add(str(_ORDINALS.index(word) + 1))
        elif word.isdigit() or word in _GENERATIONS or _ROMAN.fullmatch(word) or _DIRECTIONS.fullmatch(word):
            found.add(word.removesuffix("ern"))
    return frozenset(found)


def details_agree(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether two runs of middle names can be of one person: J. agrees with Jane, and with none."""
    return all(
        a == b or (a[:1] == b[:1] and 1 in (len(a), len(b))) for a, b in zip(first, second, strict=False)
    )


def _person(text: str) -> Name:
    folded = fold(text)
    if is_han(folded):
        surname = folded[:2] if folded[:2] in _COMPOUND_SURNAMES else folded[0]
        return Name(folded, surname=surname, surname_only=_HAN_BARE_SURNAME.fullmatch(folded) is not None)
    if "(" in text or _HAS_HAN.search(folded):
        return Name(folded)
    words = _in_spoken_order(text) if "," in text else folded.split()
    titled = False
    while len(words) > 1 and words[0] in _TITLES:
        words, titled = words[1:], True
    while len(words) > 2 and words[-1] in _DEGREES:
        words.pop()
    suffix = []
    if len(words) > 1 and (words[-1] in _GENERATIONS or _ROMAN.fullmatch(words[-1])):
        last = words.pop()
        suffix = [_GENERATIONS.get(last, last)]
    if len(words) < 2 or not "".join(words).isalpha():
        return Name(" ".join(words + suffix) or folded, surname_only=titled and len(words + suffix) == 1)
    if _DOUBLE_NAME.match(text) and len(words) > 2:
        words[:2] = [f"{words[0]} {words[1]}"]  # Jean-Paul is no Jean
    start = next((i for i in range(1, len(words) - 1) if words[i] in _PARTICLES), len(words) - 1)
    family = " ".join(words[start:] + suffix)
    surname = " ".join(words[-1:] + suffix)
    return Name(f"{words[0]} {family}", tuple(words[1:start]), surname, f"{words[0][0]} {family}")


def _in_spoken_order(text: str) -> list[str]:
    """ "Talven, Mira, Jr." as Mira Talven Jr."""
    parts = [fold(part).split() for part in text.split(",") if part.strip()]
    if len(parts) > 1 and "of" not in parts[1] and " ".join(parts[1]) not in _GENERATIONS:
        ending = "".join(parts[1])
        if ending in _DEGREES:
            del parts[1]
        elif len(parts[0]) <= 2 and not (len(parts[0]) == 2 and _ROMAN.fullmatch(ending)):
            generation = [parts[1].pop()] if parts[1][-1] in _GENERATIONS else []
            parts[:2] = [parts[1], parts[0], generation]
    return [word for part in parts for word in part]


def _thing(text: str) -> Name:
    if "." in text:
        text = _DOTTED.sub(lambda run: run[0].replace(".", "").replace(" ", "") + " ", text.lower())
    folded = _LETTER_MEETS_DIGIT.sub(" ", fold(text))
    words = [_SHORT_FORMS.get(word, word) for word in _HAN_LEGAL_FORM.sub("", folded).split()]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    legal_form: tuple[str, ...] = ()
    if len(words) > 1 and words[-1] in _LEGAL_FORMS and words[-2] != "and":
        legal_form = (_LEGAL_FORMS[words.pop()],)
    # Only these turn round safely: the University of Miami is not Miami University.
    if len(words) > 2 and words[0] in ("ministry", "department") and words[1] == "of":
        words = [word for word in words[2:] if word != "the"] + words[:1]
    key = " ".join(words)
    initials = "".join([word[0] for word in telling_words(key)])
    return Name(key, legal_form, initials=initials if len(initials) > 1 else "")


@cache
def _country_rows() -> list[tuple[Country, list[str], list[str]]]:
    rows = []
    for line in files(__package__).joinpath("countries.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        names, demonyms, part_of = [*(column.strip() for column in line.split("|")), ""][:3]
        keys = [_thing(name).key for name in names.split(", ")]
        state = None if part_of == "-" else fold(part_of) or keys[0]
        country = Country(names.split(", ")[0], keys[0], state)
        rows.append((country, keys, [fold(word) for word in demonyms.split(", ") if word]))
    return rows


@cache
def _countries() -> dict[str, Country]:
    return {key: country for country, names, demonyms in _country_rows() for key in names + demonyms}


@cache
def _demonyms() -> frozenset[str]:
    return frozenset(key for _, _, demonyms in _country_rows() for key in demonyms)
