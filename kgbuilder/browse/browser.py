"""One snapshot, read a page at a time."""

from collections.abc import Iterable, Sequence
from types import TracebackType
from typing import Self

from kgbuilder.browse import views
from kgbuilder.browse.cast import Cast
from kgbuilder.browse.duplicates import Suspect, Suspicion, suspects, suspicion
from kgbuilder.browse.profiles import profile_view
from kgbuilder.browse.quotes import quotes, title_of
from kgbuilder.browse.views import Page
from kgbuilder.errors import UsageError
from kgbuilder.fuse.lookup import find_entity
from kgbuilder.fuse.timeline import timeline_order
from kgbuilder.fuse.years import Life, years_of
from kgbuilder.records import Entity
from kgbuilder.store import MissingError, Snapshot
from kgbuilder.store.excerpts import Bunch, Direction, Supported, sizes_by_relation
from kgbuilder.store.search_index import SearchIndex, open_index

_NAMES_PER_HIT = 4  # an entity's aliases often match as well
_ENTITIES_PER_DOCUMENT = 60
_UNKNOWN_LIFE = Life(None, None)


class Browser:
    """An entity is given by a name, an alias or an id, or with `by_id` only by an id."""

    def __init__(self, snapshot: Snapshot, min_confidence: float = 0.0, *, by_id: bool = False) -> None:
        self.snapshot = snapshot
        self._least = min_confidence
        self._by_id = by_id
        self._cast = Cast(snapshot, min_confidence)
        self._index: SearchIndex | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._close_index()
        self.snapshot.__exit__(kind, error, traceback)

    def resume(self) -> None:
        """After `snapshot.pause()`: goes on to the graph as it is now, and keeps what has not changed."""
        since = self.snapshot.revision
        self.snapshot.resume()
        self._cast.catch_up(since)
        if self._index and self._index.revision() != self.snapshot.revision:
            self._close_index()

    def search(self, text: str, type: str | None = None, limit: int = 20, offset: int = 0) -> list[views.Hit]:
        """Equal names first, then those whose words begin so; in each group the best connected first."""
        index, text = self._full_index(), text.encode(errors="replace").decode()
        if type is not None and (type := self.snapshot.schema.entity_type(type)) is None:
            raise UsageError(f"unknown type; the schema has {', '.join(self.snapshot.schema.types)}")
        wanted = (offset + limit) * _NAMES_PER_HIT
        equal, found = index.spelled(text, type, wanted), index.beginning(text, type, wanted)
        while len(found) == wanted and len({name.entity for name in found}) < offset + limit:
            found = index.beginning(text, type, wanted := wanted * _NAMES_PER_HIT)
        matched = {name.entity: name.text for name in sorted(found, key=lambda name: name.is_main) + equal}
        ranked = list(dict.fromkeys(name.entity for name in equal + found))
        summaries = self._summaries(ranked[offset : offset + limit])
        return [views.Hit(**vars(summary), matched=matched[summary.id]) for summary in summaries]

    def id_of(self, name: str) -> str:
        return self._find(name).id

    def entity(self, name: str) -> views.Details:
        entity = self._find(name)
        totals = sizes_by_relation(self.snapshot.excerpts.bunches(entity.id, self._least))
        relations = [views.RelationCount(*key, count) for key, count in totals.items()]
        (summary,) = self._summaries([entity.id])
        return views.Details(
            **vars(summary), same_as=entity.same_as, attributes=entity.attributes, relations=relations
        )

    def facts(
        self,
        name: str,
        relation: str | None = None,
        direction: Direction | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> Page[views.FactView]:
        """Attributes and edges, the rarest relations first."""
        entity = self._find(name)
        bunches = [
            bunch
            for bunch in self.snapshot.excerpts.bunches(entity.id, self._least)
            if relation in (None, bunch.relation) and direction in (None, bunch.direction)
        ]
        return self._page(entity, bunches, limit, offset)

    def edges(
        self, subject: str, relation: str, object: str, time: str | None = None, limit: int = 20
    ) -> Page[views.FactView]:
        """The facts that a row of a query may stand for: those between any bearers of the two names."""
        snapshot = self.snapshot
        objects = [entity.id for entity in snapshot.find(object)]
        found = [
            edge
            for entity in snapshot.find(subject)
            for edge in snapshot.excerpts.edges(entity.id, relation, objects)
            if time in (None, edge.fact.time)
        ]
        return Page(len(found), self._cast.facts(found[:limit]))

    def neighbourhood(
        self,
        name: str,
        *,
        relation: str | None = None,
        year: int | None = None,
        undated: bool = True,
        limit: int = 50,
        offset: int = 0,
    ) -> views.Neighbourhood:
        """`year` leaves out the edges that their time, or the life of this entity, puts in other years."""
        entity = self._find(name)
        by_time = year is not None or not undated
        bunches = [
            bunch
            for bunch in self.snapshot.excerpts.bunches(entity.id, self._least, by_time=by_time)
            if bunch.other_type and relation in (None, bunch.relation)
            if not by_time or (self._may_hold(entity, bunch, year) if bunch.time else undated)
        ]
        bunches.sort(key=lambda bunch: bunch.time == "")  # the undated would crowd out those of the year
        page = self._page(entity, bunches, limit, offset)
        ends = [end.id for edge in page.items for end in (edge.subject, edge.object) if end]
        return views.Neighbourhood(entity.id, self._summaries([entity.id, *ends]), page.items, page.total)

    def timeline(self, name: str, limit: int = 200, offset: int = 0) -> Page[views.Moment]:
        entity, excerpts, schema = self._find(name), self.snapshot.excerpts, self.snapshot.schema
        dated: list[tuple[str, Bunch]] = []
        for bunch in excerpts.bunches(entity.id, self._least, by_time=True):
            if bunch.time:
                dated.append((bunch.time, bunch))
            elif not bunch.other_type and schema.relation(bunch.relation).value == "date":
                # A date is dated by its value, which the index lacks. An entity has few.
                for position, (fact, _) in enumerate(self._read(entity, [bunch], bunch.size, 0)):
                    dated += [(fact.value, bunch._replace(size=1, skip=position))] if fact.value else []
        dated.sort(key=lambda each: timeline_order(each[0], each[1].relation))
        page = self._page(entity, [bunch for _, bunch in dated], limit, offset)
        return Page(page.total, [views.Moment(**vars(f), when=f.time or f.value or "") for f in page.items])

    def profile(self, name: str) -> views.ProfileView:
        return profile_view(self.snapshot, self._cast, self._find(name), self._least)

    def appearances(self, name: str, limit: int = 50, offset: int = 0) -> Page[views.Appearance]:
        """The documents that mention it, with the names that they use."""
        entity, excerpts, found = self._find(name), self.snapshot.excerpts, []
        for document in excerpts.documents_of(entity.id, limit, offset):
            names = [mention.text for mention in excerpts.mentions(entity.id, document)]
            title = title_of(self.snapshot.document(document, text=False))
            found.append(views.Appearance(document, title, list(dict.fromkeys(names)), len(names)))
        return Page(self._summaries([entity.id])[0].documents, found)

    def fact(self, fact_id: str, limit: int = 20, offset: int = 0) -> views.SourcedFact:
        """With a page of its evidence, the best first."""
        if (fact := self.snapshot.fact(fact_id)) is None:
            raise MissingError(f"the graph has no fact {fact_id[:60]!r}")
        (view,) = self._cast.facts([Supported(fact, len({piece.document for piece in fact.evidence}))])
        pieces = sorted(fact.evidence, key=lambda piece: (-piece.confidence, not piece.text))
        shown = list(quotes(self.snapshot, fact, pieces[offset : offset + limit]))
        return views.SourcedFact(**vars(view), evidence=Page(len(pieces), shown))

    def documents(self, part: str = "", limit: int = 50, offset: int = 0) -> Page[views.DocumentBrief]:
        """Those with this `part` in their ids, in any letter case."""
        snapshot = self.snapshot
        total, ids = snapshot.excerpts.document_ids(part, limit, offset)
        titles = {name: title_of(snapshot.document(name, text=False)) for name in ids}
        return Page(total, [views.DocumentBrief(n, titles[n], snapshot.document_date(n)) for n in ids])

    def document(self, document_id: str) -> views.DocumentView:
        if (document := self.snapshot.document(document_id)) is None:
            raise MissingError(f"the graph has no document {document_id[:200]!r}")
        date = self.snapshot.document_date(document.id)
        named = self._summaries(self.snapshot.excerpts.entities_of(document.id)[:_ENTITIES_PER_DOCUMENT])
        return views.DocumentView(
            document.id, title_of(document), date, document.source, document.text, named
        )

    def conflicts(self, limit: int = 20, offset: int = 0) -> Page[views.Conflict]:
        total, disputes = self.snapshot.excerpts.conflicts(limit, offset)
        rivals = map(self._cast.facts, disputes)
        return Page(total, [views.Conflict(facts[0].subject, facts[0].relation, facts) for facts in rivals])

    def duplicates(self, name: str | None = None, limit: int = 20, offset: int = 0) -> Page[views.Duplicate]:
        """Those of one entity, or of the whole graph, which takes time in proportion to it."""
        return self.pairs(self.suspects(name), limit, offset)

    def suspects(self, name: str | None = None) -> list[Suspect]:
        return suspects(self.snapshot, self._full_index(), None if name is None else self._find(name))

    def suspicion(self, earlier: Suspicion | None, again: Iterable[str] = ()) -> Suspicion:
        return suspicion(self.snapshot, self._full_index(), earlier, set(again))

    def pairs(self, found: Sequence[Suspect], limit: int, offset: int) -> Page[views.Duplicate]:
        shown = found[offset : offset + limit]
        ends = {summary.id: summary for summary in self._summaries(end for pair in shown for end in pair[:2])}
        pairs = []
        for a, b, reason, score in shown:
            if a in ends and b in ends:
                larger, smaller = sorted((ends[a], ends[b]), key=lambda end: -end.degree)
                pairs.append(views.Duplicate(larger, smaller, reason, score))
        return Page(len(found), pairs)

    def _find(self, name: str) -> Entity:
        for entity in self._cast.load([name]):
            return entity
        found = self.snapshot.entity(name, self._least)  # by the id of another of its names
        if found is None and not self._by_id:
            found = self.snapshot.entity(find_entity(self.snapshot, name).id, self._least)
        if found is None:
            raise MissingError(f"the graph has no entity {name[:60]!r}")
        return self._cast.add(found)

    def _read(self, entity: Entity, bunches: list[Bunch], limit: int, offset: int) -> list[Supported]:
        return self.snapshot.excerpts.facts(entity.id, bunches, limit, offset, self._least)

    def _page(self, entity: Entity, bunches: list[Bunch], limit: int, offset: int) -> Page[views.FactView]:
        facts = self._cast.facts(self._read(entity, bunches, limit, offset))
        return Page(sum(bunch.size for bunch in bunches), facts)

    def _may_hold(self, entity: Entity, bunch: Bunch, year: int | None) -> bool:
        own, is_subject = self._cast.life(entity.id), bunch.direction == "out"
        lives = (own, _UNKNOWN_LIFE) if is_subject else (_UNKNOWN_LIFE, own)
        of_person = (entity.type if is_subject else bunch.other_type) == "Person"
        return year is None or years_of(bunch.time, None, *lives, of_person=of_person).may_include(year)

    def _summaries(self, ids: Iterable[str]) -> list[views.Summary]:
        """Sizes come from the index where there is one: a hub takes milliseconds to count."""
        entities = self._cast.load(ids)
        wanted = {entity.id for entity in entities}
        self._index = self._index or open_index(self.snapshot, make=False)
        sizes = self._index.sizes(wanted) if self._index else {}
        if missing := wanted - sizes.keys():
            sizes = sizes | dict(self.snapshot.excerpts.sizes(missing))
        return [self._cast.summary(entity, sizes[entity.id]) for entity in entities]

    def _close_index(self) -> None:
        if self._index:
            self._index.close()
        self._index = None

    def _full_index(self) -> SearchIndex:
        self._index = self._index or open_index(self.snapshot)
        assert self._index is not None
        return self._index
