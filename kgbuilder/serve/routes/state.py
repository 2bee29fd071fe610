"""How the server and its graph are."""

from dataclasses import dataclass, replace
from typing import Literal

from fastapi import APIRouter, Request

from kgbuilder.browse import Browser
from kgbuilder.read.formats import EXTENSIONS
from kgbuilder.serve.routes.common import Served
from kgbuilder.serve.service import SyncState
from kgbuilder.store.spool import Problem, problems

router = APIRouter(prefix="/api", tags=["State"])


@dataclass(frozen=True)
class Health:
    status: Literal["ok"]
    version: str
    extractor: Literal["loading", "ready", "failed"]
    extractor_error: str | None
    token_required: bool
    neo4j: SyncState | None


@dataclass(frozen=True)
class Limits:
    upload_bytes: int
    query_rows: int
    query_seconds: float


@dataclass(frozen=True)
class Overview:
    revision: str
    counts: dict[str, int]
    by_type: dict[str, int]
    by_relation: dict[str, int]
    types: list[str]
    unfused: int
    failures: list[Problem]
    failure_count: int
    conflicts: int
    corrections: int
    limits: Limits
    extensions: list[str]


@router.get("/health")
def health(service: Served, request: Request) -> Health:
    """Answers at once, and needs no token. Without the token it leaves out the causes of failures."""
    (extractor, error), neo4j = service.jobs.extractor(), service.neo4j()
    if not request.state.is_trusted:
        error, neo4j = None, neo4j and replace(neo4j, error=None)
    return Health("ok", request.app.version, extractor, error, service.settings.token is not None, neo4j)


@router.get("/status")
async def status(service: Served) -> Overview:
    """Counts, failed documents and limits. `revision` changes when the graph does."""
    settings = service.settings

    def look(browser: Browser) -> Overview:
        snapshot = browser.snapshot
        failures = snapshot.failures()
        return Overview(
            snapshot.revision,
            snapshot.counts()._asdict(),
            snapshot.by_type(),
            snapshot.by_relation(),
            list(snapshot.schema.types),
            snapshot.unfused(),
            problems(failures),
            len(failures),
            browser.conflicts(limit=0).total,
            len(snapshot.corrections()),
            Limits(settings.upload_bytes, settings.query_rows, settings.query_seconds),
            [f".{extension}" for extension in EXTENSIONS],
        )

    return await service.read(look)
