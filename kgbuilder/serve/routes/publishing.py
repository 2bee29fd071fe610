"""Queries, exports, and entities as linked data."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import IO, Annotated, Any, Literal, Self
from urllib.parse import quote

import mimeparse
import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse, StreamingResponse
from pydantic import AliasChoices, Field, JsonValue, model_validator

from kgbuilder.browse import views
from kgbuilder.emit.databases import library
from kgbuilder.errors import UsageError
from kgbuilder.serve.guard import needs_token
from kgbuilder.serve.routes.common import BaseIri, Body, MinConfidence, Served

router = APIRouter(tags=["Query and export"])

# By format: the file's name and its media type.
_EXPORTS = {
    "jsonl": ("graph.jsonl", "application/jsonl"),
    "ttl": ("graph.ttl", "text/turtle"),
    "nt": ("graph.nt", "application/n-triples"),
    "nq": ("graph.nq", "application/n-quads"),
    "jsonld": ("graph.jsonld", "application/ld+json"),
    "cypher": ("graph.cypher", "text/plain"),
    "quadruples": ("quadruples.csv", "text/csv"),
    "tem-docred": ("tem-docred.json", "application/json"),
    "neo4j-csv": ("neo4j-csv.zip", "application/zip"),
    "ontology": ("ontology.ttl", "text/turtle"),
    "shapes": ("shapes.ttl", "text/turtle"),
}
_FORMATS = {"enum": list(_EXPORTS)}
# Of equally welcome ones, the last is sent.
_DESCRIPTIONS = {
    "application/json": "jsonld",
    "application/ld+json": "jsonld",
    "application/n-triples": "nt",
    "text/turtle": "ttl",
    "text/html": "",
}
_VARY = {"vary": "Accept"}
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{name}</title>
<meta http-equiv="refresh" content="0; url={address}">
<h1>{name}</h1>
<p>{type}. <a href="{address}">Open it in the explorer</a></p>
<ul>{facts}</ul>
</html>
"""


class Question(Body):
    cypher: Annotated[str | None, Field(examples=["MATCH (p:Person) RETURN p.name LIMIT 10"])] = None
    name: Annotated[str | None, Field(description="Of a query in the library.", examples=[None])] = None
    params: dict[str, JsonValue] = Field({}, validation_alias=AliasChoices("params", "parameters"))
    min_confidence: Annotated[float, Field(ge=0, le=1)] = 0
    database: Literal["embedded", "neo4j"] = "embedded"

    @model_validator(mode="after")
    def _asks_one(self) -> Self:
        if (self.cypher is None) == (self.name is None):
            raise ValueError("give either `cypher` or the `name` of a query in the library")
        return self


@dataclass(frozen=True)
class Answer:
    columns: tuple[str, ...]
    rows: list[dict[str, Any]]
    truncated: bool  # there were more rows than the limit
    seconds: float


@dataclass(frozen=True)
class QueryParameter:
    name: str
    kind: str
    default: str | None
    required: bool
    help: str


@dataclass(frozen=True)
class NamedQuery:
    name: str
    summary: str
    cypher: str
    parameters: list[QueryParameter]


@router.post("/api/query", response_model=Answer)
async def query(service: Served, question: Question) -> Response:
    """Runs read-only Cypher, or a query of the library, within the limits that `/api/status` gives."""
    settings, started = service.settings, time.monotonic()
    if question.database == "neo4j" and not settings.neo4j:
        raise UsageError("this server has no Neo4j: start it with --neo4j")
    rows = await service.wait_for(
        service.queries.query,
        question.cypher or question.name or "",
        question.params,
        min_confidence=question.min_confidence,
        neo4j=settings.neo4j if question.database == "neo4j" else None,
        timeout=settings.query_seconds,
        max_rows=settings.query_rows,
        truncate=True,
    )
    answer = Answer(rows.columns, list(rows), rows.truncated, round(time.monotonic() - started, 3))
    return Response(msgspec.json.encode(answer), media_type="application/json")  # quicker, and to any depth


@router.get("/api/queries")
def queries() -> list[NamedQuery]:
    """The query library."""
    return [
        NamedQuery(
            named.name,
            named.summary,
            named.cypher,
            [QueryParameter(p.name, p.kind, p.default, p.required, p.help) for p in named.parameters],
        )
        for named in library().values()
    ]


@router.get(
    "/api/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for _, media_type in _EXPORTS.values()}}},
)
async def export(
    service: Served,
    base: BaseIri,
    format: Annotated[str, Field(json_schema_extra=dict(_FORMATS))] = "jsonl",
    min_confidence: MinConfidence = 0,
    quotes: bool = True,
) -> Response:
    """The whole graph as a download. In RDF, its IRIs lead to this server."""
    if format not in _EXPORTS:
        raise UsageError(f"the format must be one of {', '.join(_EXPORTS)}")
    name, media_type = _EXPORTS[format]
    file = await service.export(format, min_confidence=min_confidence, quotes=quotes, base_iri=base)
    return _download(file, media_type, {"content-disposition": f'attachment; filename="{name}"'})


@router.get(
    "/entity/{id}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in _DESCRIPTIONS}}, 303: {"description": "To sign in"}},
)
@router.head("/entity/{id}", include_in_schema=False)
async def entity_by_iri(service: Served, base: BaseIri, request: Request, id: str) -> Response:
    """An entity's IRI: a page, Turtle or JSON-LD, as the Accept header asks."""
    try:
        media_type = mimeparse.best_match(_DESCRIPTIONS, request.headers.get("accept") or "*/*")
    except ValueError:
        media_type = ""
    if not media_type:
        raise HTTPException(406, f"an entity comes as one of {', '.join(_DESCRIPTIONS)}", _VARY)
    format = _DESCRIPTIONS[media_type]
    if not request.state.is_trusted:
        if format:
            raise needs_token()
        return RedirectResponse(_in_explorer(id), 303, _VARY)  # which asks for the token
    if not format:
        page = await service.read(lambda browser: _page(browser.entity(id), browser.facts(id).items))
        return HTMLResponse(page, headers=_VARY)
    entity = await service.read(lambda browser: browser.id_of(id))
    return _download(await service.describe(entity, format, base), media_type, _VARY)


def _in_explorer(entity: str) -> str:
    return f"/#/entity/{quote(entity, safe='')}"


def _page(entity: views.Details, facts: list[views.FactView]) -> str:
    """A browser goes on to the explorer. Crawlers and link previews read this."""
    lines = (
        (fact.subject.name, fact.relation, fact.object.name if fact.object else fact.value, fact.time)
        for fact in facts
    )
    items = "".join(f"<li>{escape(' '.join(filter(None, words)))}</li>" for words in lines)
    address = _in_explorer(entity.id)
    return _PAGE.format(name=escape(entity.name), type=escape(entity.type), address=address, facts=items)


def _download(file: IO[bytes], media_type: str, headers: dict[str, str]) -> Response:
    def pieces() -> Iterator[bytes]:
        with file:
            while piece := file.read(1 << 20):
                yield piece

    length = {"content-length": str(os.fstat(file.fileno()).st_size)}
    return StreamingResponse(pieces(), headers=headers | length, media_type=media_type)
