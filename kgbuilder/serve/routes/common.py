"""The parameters that several routes share."""

from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict

from kgbuilder.serve.service import Service

LARGEST_PAGE = 1000


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _base_iri(request: Request) -> str:
    from kgbuilder.emit.rdf.terms import base_of

    return base_of(request.app.state.service.settings.base_iri or str(request.base_url))


Served = Annotated[Service, Depends(_service)]
BaseIri = Annotated[str, Depends(_base_iri)]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
MinConfidence = Annotated[float, Query(ge=0, le=1, description="Leave out the facts that are less sure.")]


class Body(BaseModel):
    """A misspelt key is refused: ignoring it could change more than was meant."""

    model_config = ConfigDict(extra="forbid", str_max_length=100_000)
