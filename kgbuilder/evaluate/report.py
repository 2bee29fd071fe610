"""Scores a graph against the labelled documents that it was built from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from kgbuilder.evaluate.matching import Score, Triple, counted_once, judge, names_of
from kgbuilder.evaluate.measures import Found, measure_for
from kgbuilder.evaluate.profiles import ProfileScores, score_profiles
from kgbuilder.evaluate.seen import hashes_of
from kgbuilder.fuse.profile import Profile, build_profile, person_profile
from kgbuilder.records import Document, Failure
from kgbuilder.store import Snapshot

_BANDS = 10


@dataclass(slots=True)
class Evaluation:
    measure: str
    documents: int
    overall: Score = field(default_factory=Score)
    relations: dict[str, Score] = field(default_factory=lambda: defaultdict(Score))
    verdicts: list[tuple[str, Triple, bool]] = field(default_factory=list)  # document, fact, whether right
    profiles: ProfileScores | None = None
    failures: Sequence[Failure] = ()

    def calibration(self) -> list[dict[str, float]]:
        """For each tenth of the confidence scale: its facts, their mean confidence, and the share right."""
        bands = defaultdict(list)
        for _, triple, right in self.verdicts:
            bands[min(int(triple.confidence * _BANDS), _BANDS - 1)].append((triple.confidence, right))
        return [
            {
                "facts": len(band),
                "confidence": round(sum(confidence for confidence, _ in band) / len(band), 2),
                "right": round(sum(right for _, right in band) / len(band), 2),
            }
            for _, band in sorted(bands.items())
        ]

    def to_json(self) -> dict[str, Any]:
        """Scores are in percent."""
        result = {"measure": self.measure, "documents": self.documents, "failed": len(self.failures)}
        result |= _figures(self.overall)
        result["relations"] = {label: _figures(score) for label, score in sorted(self.relations.items())}
        result["calibration"] = self.calibration()
        if self.profiles:
            result["profiles"] = {
                "weighted": _rounded(self.profiles.weighted),
                "fields": _rounded(self.profiles.fields),
            }
        return result


def score_graph(snapshot: Snapshot, documents: Sequence[Document], seen: frozenset[int]) -> Evaluation:
    """A document that failed counts as one in which nothing was found."""
    measure = measure_for(documents, snapshot.schema)
    evaluation = Evaluation(measure.name, len(documents), failures=snapshot.failures())
    for document in documents:
        labelled = counted_once(measure.labelled(document), measure.symmetric)
        found = counted_once(measure.found(document, _found_in(snapshot, document.id)), measure.symmetric)
        for triple in labelled:
            for score in (evaluation.overall, evaluation.relations[triple.label]):
                score.labelled += 1
        for triple, match in judge(found, labelled, measure.same, measure.symmetric):
            evaluation.verdicts.append((document.id, triple, match is not None))
            was_seen = match is not None and not seen.isdisjoint(hashes_of(match, snapshot.schema))
            for score in (evaluation.overall, evaluation.relations[triple.label]):
                score.found += 1
                score.right += match is not None
                score.seen_in_training += was_seen
    return evaluation


def _found_in(snapshot: Snapshot, document: str) -> Found:
    mentions, facts = snapshot.document_graph(document)
    entities = {id: entity for id in mentions if (entity := snapshot.entity(id))}
    names = {id: names_of(m.text for m in mentions[id]) or names_of([entities[id].name]) for id in entities}
    return Found(facts, entities, names)


def _figures(score: Score) -> dict[str, Any]:
    shares = {"precision": score.precision, "recall": score.recall, "f1": score.f1, "ign_f1": score.ign_f1}
    return _rounded(shares) | {"right": score.right, "found": score.found, "labelled": score.labelled}


def _rounded(scores: Mapping[str, float]) -> dict[str, float]:
    return {name: round(score, 1) for name, score in scores.items()}


def score_biographies(
    found: Snapshot, labelled: Snapshot, documents: Sequence[Document]
) -> ProfileScores | None:
    """Compares the profile of each document's main person in the two graphs."""
    pairs = [(_profile(found, each), _profile(labelled, each)) for each in documents if each.about]
    return score_profiles(pairs) if pairs else None


def _profile(snapshot: Snapshot, document: Document) -> Profile:
    """Only the values that this document supports."""
    about = names_of([document.about or ""])
    part = _found_in(snapshot, document.id)
    person = next(
        (id for id, names in part.names.items() if names & about and part.entities[id].type == "Person"), None
    )
    if person is None:
        return build_profile("", ())
    profile = person_profile(snapshot, person)
    fields = {
        name: tuple(v for v in values if name == "name" or any(e.document == document.id for e in v.evidence))
        for name, values in profile.fields.items()
    }
    return replace(profile, fields=fields)
