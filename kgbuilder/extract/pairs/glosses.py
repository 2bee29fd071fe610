"""What WordNet says an entity's noun means."""

import os
from functools import cache
from pathlib import Path

from kgbuilder.errors import KgbuilderError

FOLDER_VARIABLE = "WNSEARCHDIR"  # WordNet's own
_DEBIAN_FOLDER = "/usr/share/wordnet"
_LONGEST_GLOSS = 16  # words
# The rules for nouns in WordNet's morphy(7WN).
_ENDINGS = (
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
)


class WordNet:
    """Reads the database files of WordNet 3, whose layout is in wndb(5WN)."""

    def __init__(self, folder: Path) -> None:
        try:
            index, irregular = ((folder / name).read_text("utf-8") for name in ("index.noun", "noun.exc"))
            self._data = (folder / "data.noun").read_bytes()
        except OSError as error:
            raise KgbuilderError(
                f"glosses need WordNet, and {error.filename} cannot be read: install Debian's wordnet-base, "
                f"or set {FOLDER_VARIABLE} to WordNet's dict folder"
            ) from error
        entries = (line.split() for line in index.splitlines() if not line.startswith(" "))
        # An entry ends with its senses, the commonest first.
        self._first_sense = {entry[0]: int(entry[-int(entry[2])]) for entry in entries}
        self._singular = {forms[0]: forms[1] for forms in map(str.split, irregular.splitlines())}

    def gloss(self, name: str) -> str | None:
        """Of the commonest sense. A lower-case phrase that WordNet lacks is known by its last word."""
        words = name.lower().split()
        for form in ("_".join(words), *(words[-1:] if name.islower() else ())):
            regular = (form.removesuffix(old) + new for old, new in _ENDINGS if form.endswith(old))
            for lemma in (self._singular.get(form, form), form, *regular):
                if (start := self._first_sense.get(lemma)) is not None:
                    line = self._data[start : self._data.index(b"\n", start)].decode()
                    definition = line.partition(" | ")[2].partition(";")[0]
                    return " ".join(definition.split()[:_LONGEST_GLOSS])
        return None


def load_wordnet() -> WordNet:
    return _load(Path(os.environ.get(FOLDER_VARIABLE) or _DEBIAN_FOLDER))


_load = cache(WordNet)
