"""Review and corrections."""

from typing import Annotated, Self

from fastapi import APIRouter
from pydantic import Field, model_validator

from kgbuilder.browse import Browser, views
from kgbuilder.browse.views import Page
from kgbuilder.graph import Graph
from kgbuilder.serve.routes.common import Body, Limit, Offset, Served
from kgbuilder.serve.service import Service
from kgbuilder.serve.tasks import CorrectionView, correct, correction_view

router = APIRouter(prefix="/api", tags=["Review and correct"])


class Pair(Body):
    a: str
    b: str


class Merge(Body):
    entities: Annotated[list[str], Field(min_length=2, max_length=100)]
    note: str = ""


class Split(Body):
    entity: str
    name: Annotated[str | None, Field(description="The spelling that means another entity.")] = None
    documents: list[str] = Field([], description="The documents that mean another entity.")
    note: str = ""


class Target(Body):
    fact: str | None = None
    entity: str | None = None
    note: str = ""

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.fact is None) == (self.entity is None):
            raise ValueError("give either a fact or an entity")
        return self

    def id_in(self, browser: Browser) -> str:
        return browser.fact(self.fact, 0).id if self.fact is not None else browser.id_of(self.entity or "")


class Amend(Target):
    new_value: Annotated[str | None, Field(description="A fact's value, or its object's name.")] = None
    new_time: Annotated[str | None, Field(description="A fact's time. Empty takes it away.")] = None
    new_name: str | None = None
    new_type: str | None = None


@router.get("/duplicates")
async def duplicates(
    service: Served, entity: str = "", limit: Limit = 20, offset: Offset = 0
) -> Page[views.Duplicate]:
    """Pairs of entities that may be one: the 1,000 likeliest of the graph, or those of one entity."""
    await service.indexed()
    if entity:
        return await service.read(lambda browser: browser.duplicates(entity, limit, offset))
    found = await service.wait_for(service.suspects)
    return await service.read(lambda browser: browser.pairs(found, limit, offset))


@router.post("/duplicates/dismiss", status_code=204)
async def dismiss_duplicate(service: Served, pair: Pair) -> None:
    """Records that the two are not the same, so that they are not suggested again."""
    await service.wait_for(service.set_distinct, *await _ids(service, pair.a, pair.b), True)


@router.delete("/duplicates/dismiss", status_code=204)
async def restore_duplicate(service: Served, a: str, b: str) -> None:
    """Undoes a dismissal."""
    await service.wait_for(service.set_distinct, *await _ids(service, a, b), False)


@router.get("/conflicts")
async def conflicts(service: Served, limit: Limit = 20, offset: Offset = 0) -> Page[views.Conflict]:
    """Where sources disagree. Reject or amend a fact to settle one."""
    return await service.read(lambda browser: browser.conflicts(limit, offset))


@router.get("/corrections")
async def corrections(service: Served, limit: Limit = 50, offset: Offset = 0) -> Page[CorrectionView]:
    """The newest first."""
    made = (await service.read(lambda browser: browser.snapshot.corrections()))[::-1]
    return Page(len(made), [correction_view(*each) for each in made[offset : offset + limit]])


@router.post("/corrections/merge", status_code=201)
async def merge(service: Served, body: Merge) -> CorrectionView:
    """Makes one entity of several."""
    ids = await _ids(service, *body.entities)
    return await service.change(correct, "merge", ids[0], ids, note=body.note)


@router.post("/corrections/split", status_code=201)
async def split(service: Served, body: Split) -> CorrectionView:
    """Sets one of an entity's names, or the entity as some documents know it, apart from the rest."""
    (entity,) = await _ids(service, body.entity)
    options = {"of": entity, "documents": body.documents, "note": body.note}
    return await service.change(correct, "split", entity, body.name or entity, **options)


@router.post("/corrections/reject", status_code=201)
async def reject(service: Served, body: Target) -> CorrectionView:
    """Drops a fact, or an entity with all its facts."""
    target = await service.read(body.id_in)
    return await service.change(correct, "reject", target, target, note=body.note)


@router.post("/corrections/amend", status_code=201)
async def amend(service: Served, body: Amend) -> CorrectionView:
    """Gives a fact a new value or time, or an entity a new name or type."""
    target = await service.read(body.id_in)
    return await service.change(
        correct, "amend", target, target, **body.model_dump(exclude={"fact", "entity"})
    )


@router.delete("/corrections/{id}")
async def undo(service: Served, id: str) -> CorrectionView:
    """Undoes a correction."""
    return correction_view(await service.change(Graph.undo, id), applies=False)


async def _ids(service: Service, *entities: str) -> list[str]:
    return await service.read(lambda browser: list(map(browser.id_of, entities)))
