"""From a form's alignment to the entity of each referent, by what its own document says of it."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from kgbuilder.fuse.align import MAX_CANDIDATES, Alignment, Cluster
from kgbuilder.fuse.forms import CROWD, DERIVED, PARTIAL, Form
from kgbuilder.fuse.ids import digest
from kgbuilder.fuse.traits import Bounds, agree, lifetime

# Marks that lead the weaker clues.
LOOSE = "?"  # a whole family may share it, such as a birthplace or a parent
NATIONAL = "@"  # a country, which only bears out a name that fits one entity alone


class Target(Struct, frozen=True, array_like=True, gc=False):
    id: str
    type: str
    lifetime: Bounds | None = None

    def allows(self, active: Bounds | None) -> bool:
        if active is None or self.lifetime is None:
            return True
        return active[0] <= self.lifetime[1] and self.lifetime[0] <= active[1]


class Verdict(Struct, frozen=True, array_like=True, gc=False):
    """Where the referents of one form go."""

    home: Target  # unless a candidate takes them
    candidates: tuple[Target, ...] = ()
    needs_neighbour: bool = False  # the name alone is too little, even with one candidate
    per_document: bool = False  # a bare surname: two documents need not mean the same person


def decide(form: Form, alignment: Alignment, offering: Callable[[str], Sequence[Cluster]]) -> Verdict:
    """`offering` gives the entities that offer a short name, or more than MAX_CANDIDATES of them."""
    traits = alignment.cluster.traits
    home = _target(alignment.cluster)
    if alignment.rivals or not alignment.short:
        return Verdict(home, tuple(map(_target, alignment.rivals)))
    unidentified = traits.type == "Person" and not (traits.born or traits.died)
    for offer in form.seeks:
        if offer.startswith(CROWD):
            continue
        found = offering(offer)
        fitting = [_target(cluster) for cluster in found if agree(cluster.traits, traits)]
        if fitting or len(found) > MAX_CANDIDATES:
            partial = offer.startswith(PARTIAL)
            # A name that several people have as a surname is taken for one.
            surname = form.surname_only or (partial and len(found) > 1)
            candidates = tuple(fitting) if len(found) <= MAX_CANDIDATES else ()
            weak = partial or (offer.startswith(DERIVED) and _may_be_chance(form, offering))
            return Verdict(home, candidates, weak, unidentified and surname)
    return Verdict(home, per_document=unidentified and form.surname_only)


def _may_be_chance(form: Form, offering: Callable[[str], Sequence[Cluster]]) -> bool:
    """In a large graph any three letters are someone's initials. And an L. Ron goes by Ron, not by the L."""
    if any(len(word) > 1 for _, detail in form.traits.details for word in detail):
        return True
    return any(len(offering(offer)) > 2 for offer in form.seeks if offer.startswith(CROWD))


def telling_clues(verdict: Verdict, clues: Iterable[str]) -> list[str]:
    too_weak: tuple[str, ...] = (LOOSE,) if verdict.needs_neighbour else ()
    if verdict.per_document or len(verdict.candidates) > 1:
        too_weak += (NATIONAL,)
    return [clue for clue in clues if not clue.startswith(too_weak)]


def place(
    verdict: Verdict, document: str, active: Bounds | None, shares_neighbour: Callable[[str], bool]
) -> tuple[str, str]:
    """The id and type of one referent's entity. `active` spans the years in which it did something."""
    if verdict.candidates:
        fitting = [target for target in verdict.candidates if target.allows(active)]
        if len(fitting) > 1 or verdict.needs_neighbour:
            fitting = [target for target in fitting if shares_neighbour(target.id)]
        if len(fitting) == 1:
            return fitting[0].id, fitting[0].type
    home = verdict.home
    if verdict.per_document:
        return digest(home.id, document), home.type
    if not home.allows(active):
        return digest(home.id, "of another time"), home.type
    return home.id, home.type


def _target(cluster: Cluster) -> Target:
    return Target(cluster.id, cluster.traits.type, lifetime(cluster.traits))
