"""The web application: routes, static files, and errors as one line."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from kgbuilder.errors import KgbuilderError
from kgbuilder.run.worker import one_line
from kgbuilder.serve.guard import Guard, refusal
from kgbuilder.serve.helpers import StoppedError
from kgbuilder.serve.routes import changing, documents, publishing, reading, state
from kgbuilder.serve.service import Service
from kgbuilder.store import BusyError, MissingError, StorageError

_HERE = Path(__file__).parent
_STATUSES = {MissingError: 404, BusyError: 409, StorageError: 503, StoppedError: 503}


@dataclass
class Error:
    error: str


def make_app(service: Service) -> ASGIApp:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()  # before the loop ends, which would wait for the requests that wait for helpers

    app = FastAPI(
        title="kgbuilder",
        summary="A graph of entities and dated, sourced facts",
        version=version("kgbuilder"),
        docs_url=None,  # FastAPI's own pages load their scripts from elsewhere
        redoc_url=None,
        lifespan=lifespan,
        telemetry={"auto_configure": False, "exclude": lambda scope: True},
        generate_unique_id_function=lambda route: route.name,
        responses={kind: {"model": Error, "description": "Why it failed"} for kind in ("4XX", "5XX")},
    )
    app.state.service = service
    for part in (reading, documents, changing, publishing, state):
        app.include_router(part.router)
    for kind in (KgbuilderError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _explain)

    @app.get("/", include_in_schema=False)
    async def explorer() -> Response:
        return FileResponse(_HERE / "explorer" / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(_HERE / "reference" / "index.html")

    app.mount("/explorer", StaticFiles(directory=_HERE / "explorer"))
    app.mount("/docs/swagger", StaticFiles(directory=str(files("fastapi_offline") / "static")))
    app.mount("/docs/page", StaticFiles(directory=_HERE / "reference"))
    if service.settings.token:
        _describe_token(app)
    return Guard(app, service.settings)


def _describe_token(app: FastAPI) -> None:
    describe = app.openapi

    def with_token() -> dict[str, Any]:
        description = describe()
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["paths"]["/api/health"]["get"]["security"] = []
        return description | {"security": [{"token": []}]}

    app.openapi = with_token  # type: ignore[method-assign]


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, KgbuilderError):
        return refusal(_STATUSES.get(type(error), 400), str(error))
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if isinstance(first.get("input"), bytes):
            return refusal(415, "send the body as JSON, with the header Content-Type: application/json")
        place = next((part for part in first["loc"][1:] if isinstance(part, str)), "the body")
        return refusal(422, f"{place}: {first['msg'].removeprefix('Value error, ')}")
    if isinstance(error, ClientDisconnect):
        return refusal(400, "the request was cut off")
    return refusal(500, f"unexpected {one_line(error)}")
