"""Search, entities and facts."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query

from kgbuilder.browse import views
from kgbuilder.browse.views import Page
from kgbuilder.serve.routes.common import BaseIri, Limit, MinConfidence, Offset, Served
from kgbuilder.store.excerpts import Direction

FURTHEST_HIT = 100_000  # a search reads all the hits before its page

router = APIRouter(prefix="/api", tags=["Read"])


@dataclass(frozen=True)
class Hits:
    items: list[views.Hit]


@dataclass(frozen=True)
class EntityPage(views.Details):
    iri: str


@router.get("/search")
async def search(
    service: Served,
    q: Annotated[str, Query(max_length=1000)] = "",
    type: str = "",
    limit: Limit = 20,
    offset: Annotated[int, Query(ge=0, le=FURTHEST_HIT)] = 0,
) -> Hits:
    """Entities by any name or alias, or the beginnings of its words. With no text, the best connected."""
    await service.indexed()
    return Hits(await service.read(lambda browser: browser.search(q, type or None, limit, offset)))


@router.get("/entities/{id}")
async def entity(service: Served, base: BaseIri, id: str, min_confidence: MinConfidence = 0) -> EntityPage:
    """Its names and attributes, and its facts counted by relation. The id of any of its names will do."""
    details = await service.read(lambda browser: browser.entity(id), min_confidence)
    return EntityPage(**vars(details), iri=f"{base}entity/{details.id}")


@router.get("/entities/{id}/facts")
async def facts(
    service: Served,
    id: str,
    relation: str = "",
    direction: Direction | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
    min_confidence: MinConfidence = 0,
) -> Page[views.FactView]:
    """Its attributes and edges, the rarest relations first."""
    return await service.read(
        lambda browser: browser.facts(id, relation or None, direction, limit, offset), min_confidence
    )


@router.get("/entities/{id}/profile")
async def profile(service: Served, id: str, min_confidence: MinConfidence = 0) -> views.ProfileView:
    """A person's 14 fields. `truncated` says that a relation has more facts than are shown."""
    return await service.read(lambda browser: browser.profile(id), min_confidence)


@router.get("/entities/{id}/timeline")
async def timeline(
    service: Served, id: str, limit: Limit = 200, offset: Offset = 0, min_confidence: MinConfidence = 0
) -> Page[views.Moment]:
    """Its dated facts, in order."""
    return await service.read(lambda browser: browser.timeline(id, limit, offset), min_confidence)


@router.get("/entities/{id}/neighbourhood")
async def neighbourhood(
    service: Served,
    id: str,
    relation: str = "",
    year: Annotated[int | None, Query(description="Leave out the edges that are dated otherwise.")] = None,
    undated: bool = True,
    limit: Limit = 50,
    offset: Offset = 0,
    min_confidence: MinConfidence = 0,
) -> views.Neighbourhood:
    """A page of its edges, with the entities at their ends."""
    return await service.read(
        lambda browser: browser.neighbourhood(
            id, relation=relation or None, year=year, undated=undated, limit=limit, offset=offset
        ),
        min_confidence,
    )


@router.get("/entities/{id}/mentions")
async def mentions(service: Served, id: str, limit: Limit = 50, offset: Offset = 0) -> Page[views.Appearance]:
    """The documents that mention it, and by which names."""
    return await service.read(lambda browser: browser.appearances(id, limit, offset))


@router.get("/facts")
async def edges(
    service: Served, subject: str, relation: str, object: str, time: str = "", limit: Limit = 20
) -> Page[views.FactView]:
    """The edges between two entities, each given by a name or an id. `time` is EDTF, as in a query's row."""
    return await service.read(lambda browser: browser.edges(subject, relation, object, time or None, limit))


@router.get("/facts/{id}")
async def fact(service: Served, id: str, limit: Limit = 20, offset: Offset = 0) -> views.SourcedFact:
    """A fact, with a page of the passages that state it."""
    return await service.read(lambda browser: browser.fact(id, limit, offset))
