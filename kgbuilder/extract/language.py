"""Tells English and Chinese from each other and from the rest."""

import re
from functools import cache
from typing import Any

_SAMPLES, _SAMPLE_LENGTH = 5, 400
_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA = re.compile(r"[\u3041-\u30fa]")
_HANGUL = re.compile(r"[\uac00-\ud7a3]")
_WORD = re.compile(r"[^\W\d_\u2e80-\ud7ff]+")
# Words that are common in English and in no other language.
_ENGLISH = frozenset(["the", "and", "with", "from", "she", "his", "which", "were", "that", "their", "who"])
_NAME_PARTICLES = frozenset(["de", "da", "di", "du", "la", "le", "van", "von", "der", "al", "bin"])
_CLEARLY_NOT_ENGLISH = 6.0  # the log of the odds


def language_of(text: str) -> str:
    """An ISO 639-1 code. Text with too little to go by, such as a list of names, counts as English."""
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    sample = "".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))
    words = _WORD.findall(sample)
    han, kana, hangul = (len(script.findall(sample)) for script in (_HAN, _KANA, _HANGUL))
    if han + kana + hangul > len(words):
        return "ko" if hangul > han else "ja" if kana > 0.15 * (han + kana) else "zh"
    # Names say nothing of the language around them.
    common = [word for word in words if not word[0].isupper() and word not in _NAME_PARTICLES]
    if not common or sum(word in _ENGLISH for word in common) > 0.06 * len(common):
        return "en"
    odds = dict(_identifier().rank(" ".join(common)))
    if max(odds.values()) - odds["en"] < _CLEARLY_NOT_ENGLISH:
        return "en"
    return str(_identifier().classify(sample)[0])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
