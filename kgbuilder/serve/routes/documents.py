"""Documents, and the jobs that bring them in."""

import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from io import BytesIO
from typing import Annotated

import msgspec
from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.datastructures import UploadFile

from kgbuilder.browse import views
from kgbuilder.browse.views import Page
from kgbuilder.errors import UsageError
from kgbuilder.graph import Graph
from kgbuilder.serve.routes.common import Limit, Offset, Served
from kgbuilder.serve.service import Service
from kgbuilder.store.spool import Job

MOST_FILES = 10_000
LONGEST_NAME = 1000

router = APIRouter(prefix="/api", tags=["Documents"])

_EXAMPLE = [{"id": "talven", "date": "1999-06-01", "text": "Mira Talven joined Orbix in 1991."}]
_FILES = {"type": "array", "minItems": 1, "items": {"type": "string", "format": "binary"}}
_BODIES = {
    "application/json": {
        "schema": {"type": "array", "minItems": 1, "items": {"type": "object"}},
        "example": _EXAMPLE,
    },
    "multipart/form-data": {
        "schema": {"type": "object", "required": ["files"], "properties": {"files": _FILES}}
    },
}


@dataclass(frozen=True)
class Removal:
    removed: int


@router.post(
    "/documents", status_code=202, openapi_extra={"requestBody": {"required": True, "content": _BODIES}}
)
async def add_documents(service: Served, request: Request, response: Response) -> Job:
    """Adds or updates records or files, and answers once they are on the disk. A file's id is its name."""
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "application/json":
        job = await service.wait_for(_add_records, service, await request.body())
    elif kind == "multipart/form-data":
        async with request.form(max_files=MOST_FILES) as form:
            if not (parts := form.multi_items()):
                raise UsageError("the form has no file")
            job = await service.wait_for(service.jobs.add, [_named(*part) for part in parts])
    else:
        raise HTTPException(415, "send records as application/json, or files as multipart/form-data")
    response.headers["location"] = f"/api/jobs/{job.id}"
    return job


@router.get("/documents")
async def documents(
    service: Served,
    q: Annotated[str, Query(description="A part of the id, in any letter case.")] = "",
    limit: Limit = 50,
    offset: Offset = 0,
) -> Page[views.DocumentBrief]:
    """The graph's documents, by id."""
    return await service.read(lambda browser: browser.documents(q, limit, offset))


@router.get("/document")
async def document(service: Served, id: str) -> views.DocumentView:
    """One document, with its text and the entities that it names most."""
    return await service.read(lambda browser: browser.document(id))


@router.delete("/documents")
async def remove_documents(service: Served, id: Annotated[list[str], Query(min_length=1)]) -> Removal:
    """Takes away documents, and all that only they supported. If one is unknown, none is removed."""
    return Removal(await service.change(Graph.remove, id))


@router.get("/jobs")
def jobs(service: Served, limit: Limit = 20, offset: Offset = 0) -> Page[Job]:
    """The newest first."""
    ids = service.jobs.spool.ids()[::-1]
    return Page(len(ids), list(service.jobs.spool.jobs(ids[offset : offset + limit])))


@router.get("/jobs/{id}")
def job(service: Served, id: str) -> Job:
    """A job that is `done` may list failed documents. One that `failed` has an `error`, and its input."""
    return service.jobs.spool.job(id)


@router.post("/jobs/{id}/retry", status_code=202)
def retry_job(service: Served, id: str) -> Job:
    """Queues a failed job again."""
    return service.jobs.retry(id)


@router.delete("/jobs/{id}", status_code=204)
def discard_job(service: Served, id: str) -> None:
    """Forgets a finished job, and the input of a failed one. Its documents stay in the graph."""
    service.jobs.discard(id)


def _add_records(service: Service, body: bytes) -> Job:
    try:
        records = msgspec.json.decode(body.removeprefix(BOM_UTF8).decode(), type=list[msgspec.Raw])
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the body must be a JSON array of records, in UTF-8: {error}") from None
    if not records:
        raise UsageError("the array has no record")
    # In valid JSON a line break is only spacing. A failure's line is then the number of its record.
    lines = [bytes(record).translate(None, b"\r\n") for record in records]
    for number, line in enumerate(lines, 1):
        if not line.startswith(b"{"):
            raise UsageError(f'record {number} is no JSON object: give a text as {{"text": "…"}}')
    return service.jobs.add([(None, BytesIO(b"\n".join(lines)))], len(lines))


def _named(field: str, part: UploadFile | str) -> tuple[str, object]:
    if not isinstance(part, UploadFile):
        raise UsageError(f"the form's field {field[:60]!r} is no file")
    steps = re.split(r"[/\\]", part.filename or "")
    name = "/".join(step for step in steps if step not in ("", ".", ".."))
    if not 0 < len(name) <= LONGEST_NAME:
        raise UsageError(f"each file needs a name, of at most {LONGEST_NAME} characters")
    return name, part.file
