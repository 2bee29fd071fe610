"""Adds to pairs what a classifier was trained to read beside them."""

from collections.abc import Sequence
from dataclasses import replace

from kgbuilder.extract.pairs.context import with_context
from kgbuilder.extract.pairs.glosses import load_wordnet
from kgbuilder.extract.pairs.settings import ClassifierSettings
from kgbuilder.extract.pairs.wikidata import Wikidata
from kgbuilder.pairs import Pair


class Background:
    def __init__(self, settings: ClassifierSettings, endpoint: str | None) -> None:
        self._top_k = settings.context
        self._wordnet = load_wordnet() if settings.glosses else None
        self._wikidata = Wikidata(endpoint) if settings.wikidata else None

    def added_to(self, pairs: Sequence[Pair]) -> list[Pair]:
        """The pairs are each other's corpus: context comes from nowhere else."""
        names = list(dict.fromkeys(name for pair in pairs for name in pair.names if name))
        facts = self._wikidata.facts(names) if self._wikidata else {}
        notes = {}
        for name in names:
            gloss = self._wordnet.gloss(name) if self._wordnet else None
            if known := [*([gloss] if gloss else ()), *facts.get(name, ())]:
                notes[name] = f"{name}: {'; '.join(known)}"
        return [
            replace(pair, notes=tuple(notes[name] for name in pair.names if name in notes))
            for pair in (with_context(pairs, self._top_k) if self._top_k else pairs)
        ]
