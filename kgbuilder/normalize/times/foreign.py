"""Full dates in other languages. dateparser supplies the month names, so it has nothing to fill in."""

import re
import unicodedata
from functools import cache

from kgbuilder.normalize.times.english import MONTH_NAMES
from kgbuilder.normalize.times.phrases import Phrase

_LANGUAGES = "ar bg ca cs da de el es et fi fr he hi hr hu id it nb nl pl pt ro ru sk sl sv tr uk"
_WORD = r"(?P<month>[^\d\s.,'-]{3,})\.?"
_DAY = r"(?P<day>\d\d?)(?:\.|\.?o|er|°)?"
_FORMS = [
    re.compile(
        rf"(?:\w+,? )?(?:(?:le|el|il|am|den) )?{_DAY} ?(?:de |d')?{_WORD},? (?:del? )?(?P<year>\d{{3,4}})"
    ),
    re.compile(rf"(?:(?:en|im|em|nel|in|i|в|w|v) )?{_WORD} (?:del? )?(?P<year>\d{{4}})"),
    re.compile(rf"(?P<year>\d{{4}})\. {_WORD}(?: {_DAY})?"),
]
_WORD_FOR_YEAR = re.compile(r" ?(?:г|года|году|р|року|r|roku)$")


def read_foreign(text: str) -> Phrase | None:
    text = _WORD_FOR_YEAR.sub("", text)
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if match is None:
        return None
    day, word = match.groupdict().get("day"), _unaccented(match["month"])
    # Without a day, "Set 2000" and "Out 2000" are more likely English than September and October.
    months = _months().get(word) if day or len(word) > 4 or word in _SHORT_NAMES else None
    if not months:
        return None
    if len(months) > 1:  # "listopad" is October in Croatian and November in Polish
        return Phrase(int(match["year"]), False)
    return Phrase(int(match["year"]), False, month=min(months), day=int(day) if day else None)


def _unaccented(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word) if not unicodedata.combining(char))


_SHORT_NAMES = frozenset(
    map(_unaccented, ("mai", "mei", "maj", "mayo", "maio", "mars", "märz", "juin", "juni", "juli", "août"))
) | frozenset(map(_unaccented, ("март", "май", "мае", "июнь", "июне", "июль", "июле")))


@cache
def _months() -> dict[str, set[int]]:
    from dateparser.languages.loader import default_loader

    months: dict[str, set[int]] = {}
    for locale in default_loader.get_locales(languages=_LANGUAGES.split()):
        for english, month in MONTH_NAMES.items():
            for name in locale.info[english]:
                months.setdefault(_unaccented(name.lower().rstrip(".")), set()).add(month)
    return months
