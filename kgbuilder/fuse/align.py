"""Which forms are one entity.

Only forms that share a key or a link are ever compared, and the result does not depend on their
order. So any set of forms that is closed under those links can be aligned by itself.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import reduce
from itertools import combinations

from msgspec import Struct

from kgbuilder.fuse.forms import IF_STATED, SPELLED, Form
from kgbuilder.fuse.ids import entity_id
from kgbuilder.fuse.traits import NO_MIDDLE_NAME, Traits, agree, combine, homes_agree

MAX_CANDIDATES = 8  # a name that fits more entities than this is left alone
MAX_NAMESAKES = 200  # among more kinds of namesake than this, only those that are just alike are joined


class Cluster(Struct, frozen=True, array_like=True, gc=False):
    id: str
    traits: Traits


class Alignment(Struct, frozen=True, array_like=True, gc=False):
    cluster: Cluster
    rivals: tuple[Cluster, ...] = ()  # the namesakes of which its referents may be any one
    short: bool = False  # it has no full name, so it may be short for another entity


class _Group:
    """Forms that are known to be one entity."""

    __slots__ = ("cluster", "form", "forms", "merged_into", "traits")
    cluster: Cluster

    def __init__(self, number: int, form: Form) -> None:
        self.form = form  # the one that it began with
        self.forms = {number: form}
        self.traits = form.traits
        self.merged_into: _Group | None = None

    @property
    def root(self) -> "_Group":
        group = self
        while group.merged_into is not None:
            group = group.merged_into
        return group


_Index = dict[str, list[_Group]]


def align(forms: Mapping[int, Form]) -> dict[int, Alignment]:
    """`forms` are keyed by a hash of their content, which settles ties."""
    named: _Index = defaultdict(list)
    claiming: _Index = defaultdict(list)
    pinned: _Index = defaultdict(list)
    bonded: _Index = defaultdict(list)
    shortened: _Index = defaultdict(list)
    for number, form in sorted(forms.items()):
        group = _Group(number, form)
        named[form.key].append(group)
        for alias in form.aliases:
            claiming[alias].append(group)
        for pin in form.pins:
            pinned[pin].append(group)
        for bond in form.bonds:
            bonded[bond].append(group)
        for name in form.short_names:
            shortened[name].append(group)
    for pin in sorted(pinned):
        _merge(_roots(pinned[pin]))
    bonds = sorted(bond for bond, groups in bonded.items() if len(groups) > 1)
    for bond in bonds:
        if bond.startswith(IF_STATED) and any(group.form.short_names for group in bonded[bond]):
            _join_unambiguous(_roots(bonded[bond]))
    shared = sorted(key for key, groups in named.items() if len(groups) > 1)
    for key in shared:
        _join_namesakes(named[key])
    for bond in bonds:
        if not bond.startswith(IF_STATED):
            _join_unambiguous(_roots(bonded[bond]))
    _join_by_short_names(shortened)
    aliases = sorted(claiming.keys() & named.keys())
    while sum(_join_by_alias(key, named[key], claiming[key]) for key in aliases):
        pass
    groups = _roots(group for groups in named.values() for group in groups)
    _give_ids(groups)
    rivals = _find_rivals(sorted({*shared, *aliases}), named, claiming)
    result = {}
    for group in groups:
        fixed = group.traits.identifiers or group.traits.apart or any(f.merges for f in group.forms.values())
        short = not fixed and _is_short(group)
        alignment = Alignment(group.cluster, () if fixed else rivals.get(group, ()), short)
        result.update(dict.fromkeys(group.forms, alignment))
    return result


def _roots(groups: Iterable[_Group]) -> list[_Group]:
    return list({group.root: None for group in groups})


def _merge(groups: list[_Group]) -> None:
    largest = max(groups, key=lambda group: len(group.forms))
    largest.traits = reduce(combine, (group.traits for group in groups))
    for group in groups:
        if group is not largest:
            largest.forms.update(group.forms)
            group.merged_into = largest


def _join_namesakes(members: list[_Group]) -> None:
    """The best evidence goes first, so that a vague namesake cannot keep two good matches apart."""

    def join_within(kind: Callable[[_Group], Hashable]) -> None:
        kinds: dict[Hashable, list[_Group]] = defaultdict(list)
        for member in members:
            if value := kind(member):
                kinds[value].append(member)
        for alike in kinds.values():
            if len(groups := _roots(alike)) > 1:
                _join_unambiguous(groups)

    kinds = list({member.root.traits: None for member in members})
    if len(kinds) <= MAX_CANDIDATES and all(agree(a, b) for a, b in combinations(kinds, 2)):
        _merge(_roots(members))
        return
    join_within(lambda member: member.root.traits)
    join_within(lambda member: member.form.traits.born or member.form.traits.held)
    join_within(lambda member: bool(member.form.traits.born or member.form.traits.held))
    join_within(lambda member: _spelling(member.form.traits))
    join_within(lambda member: True)


def _spelling(traits: Traits) -> Hashable:
    return traits.type, *(detail for _, detail in traits.details if detail != NO_MIDDLE_NAME)


def _join_unambiguous(groups: list[_Group]) -> None:
    """Join those that agree with just the same others. One that fits two namesakes joins neither."""
    if len(groups) > MAX_NAMESAKES and any(group.traits != groups[0].traits for group in groups):
        return
    kinds = list(dict.fromkeys(group.traits for group in groups))
    fits = {a: tuple(a is b or agree(a, b) for b in kinds) for a in kinds}
    alike: dict[tuple[bool, ...], list[_Group]] = defaultdict(list)
    for group in groups:
        alike[fits[group.traits]].append(group)
    for same in alike.values():
        _merge(same)


def _join_by_short_names(shortened: _Index) -> None:
    """A name of one word that comes with an acronym joins the one full name that comes with it too."""
    wanted: dict[_Group, list[_Group]] = defaultdict(list)
    for name in sorted(name for name, groups in shortened.items() if len(groups) > 1):
        groups = _roots(shortened[name])
        words = [group for group in groups if _is_short(group)]
        full = [group for group in groups if not _is_short(group)] if words else []
        spelled = [group for group in full if any(SPELLED + name in f.offers for f in group.forms.values())]
        for word in words:
            wanted[word] += [group for group in spelled or full if agree(word.traits, group.traits)]
    for word, groups in wanted.items():
        if len(set(groups)) == 1 and agree(word.traits, groups[0].root.traits):
            _merge([word, groups[0].root])


def _is_short(group: _Group) -> bool:
    return all(form.seeks for form in group.forms.values())


def _alias_matches(key: str, named: list[_Group], claiming: list[_Group]) -> list[tuple[_Group, _Group]]:
    owners, claimers = _roots(named), _roots(claiming)
    if len(owners) * len(claimers) > MAX_NAMESAKES**2:
        return []
    return [
        (owner, claimer)
        for owner in owners
        for claimer in claimers
        if owner is claimer or _may_be_alias(key, owner.traits, claimer.traits)
    ]


def _may_be_alias(key: str, owner: Traits, claimer: Traits) -> bool:
    # "French", of no known type, is not the person who has that nickname.
    nickname = claimer.type == "Person" != owner.type and " " not in key and key.isascii()
    return not nickname and agree(owner, claimer) and homes_agree(owner, claimer)


def _join_by_alias(key: str, named: list[_Group], claiming: list[_Group]) -> int:
    """An alias joins its bearer to the entity of that name, unless a second bearer or namesake fits too."""
    matches = _alias_matches(key, named, claiming)
    times_matched: dict[_Group, int] = defaultdict(int)
    for pair in matches:
        for group in set(pair):
            times_matched[group] += 1
    joined = 0
    for owner, claimer in matches:
        if owner.root is claimer.root or not agree(owner.root.traits, claimer.root.traits):
            continue
        if times_matched[claimer] == 1 and (
            times_matched[owner] == 1 or _claims(owner, claimer) or _is_shorthand(claimer, key)
        ):
            _merge([owner.root, claimer.root])
            joined += 1
    return joined


def _is_shorthand(group: _Group, key: str) -> bool:
    """Whether its names are single words, and this is the one fuller name that any source gives it."""
    fuller = {alias for form in group.forms.values() for alias in form.aliases if " " in alias}
    return fuller == {key} and _is_short(group)


def _claims(group: _Group, other: _Group) -> bool:
    keys = {form.key for form in other.forms.values()}
    return any(alias in keys for form in group.forms.values() for alias in form.aliases)


def _give_ids(groups: list[_Group]) -> None:
    """From the shortest full name. How often a name is used plays no part, so new mentions change nothing."""
    namesakes: dict[tuple[str, str], list[_Group]] = defaultdict(list)
    for group in groups:
        key = group.form.key
        if len(group.forms) > 1:
            *_, key = min([(bool(form.seeks), len(form.key), form.key) for form in group.forms.values()])
        namesakes[group.traits.type, key].append(group)
    for (entity_type, key), same in namesakes.items():
        if len(same) == 1:
            same[0].cluster = Cluster(entity_id(entity_type, key), same[0].traits)
            continue
        marks: dict[str, list[_Group]] = defaultdict(list)
        for group in same:
            marks[_distinction(group.traits)].append(group)
        for mark, marked in marks.items():
            for group in marked:
                unique = mark if len(marked) == 1 else f"{mark} {min(group.forms)}"
                group.cluster = Cluster(entity_id(entity_type, key, unique), group.traits)


def _distinction(traits: Traits) -> str:
    years = traits.born or traits.held or traits.died
    return (
        traits.apart
        or " ".join(min(traits.identifiers, default=()))
        or (str(min(years)) if years else "")
        or "".join(word[:1] for _, detail in traits.details for word in detail)
        or traits.state
    )


def _find_rivals(keys: list[str], named: _Index, claiming: _Index) -> dict[_Group, tuple[Cluster, ...]]:
    """For each group that fits several others, those others; a referent's own document may tell which."""
    fitting: dict[_Group, set[_Group]] = defaultdict(set)
    for key in keys:
        groups = _roots(named[key])
        if 2 < len(groups) <= MAX_NAMESAKES:
            for a in groups:
                fitting[a].update(b for b in groups if a is not b and agree(a.traits, b.traits))
        for owner, claimer in _alias_matches(key, named[key], claiming.get(key, [])):
            if owner is not claimer:
                fitting[owner].add(claimer)
    doubtful = {group for group, others in fitting.items() if len(others) > 1}
    rivals = {}
    for group in doubtful:
        clusters = sorted((other.cluster for other in fitting[group] - doubtful), key=lambda c: c.id)
        if 1 < len(clusters) <= MAX_CANDIDATES:
            rivals[group] = tuple(clusters)
    return rivals
