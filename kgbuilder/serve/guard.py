"""What every request must pass, and what every answer carries."""

import hmac
import json
import socket
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgbuilder.errors import UsageError
from kgbuilder.serve.settings import MIB, Settings

BODY_BYTES = MIB  # of any request but an upload
UPLOADS = "/api/documents"

# They show nothing of the graph without the token. An entity's IRI asks for it by itself.
_OPEN_PATHS = ("/", "/api/health", "/docs", "/openapi.json")
_OPEN_FOLDERS = ("/explorer/", "/docs/", "/entity/")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data: blob:; font-src 'self'; connect-src 'self'; worker-src 'self' blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps({"error": message}), status, headers, "application/json")


def needs_token() -> HTTPException:
    message = "this server needs its token: send the header Authorization: Bearer TOKEN"
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def host_name(authority: str) -> str | None:
    """Of HOST or HOST:PORT."""
    try:
        parts = urlsplit(f"//{authority}")
        return parts.hostname if parts.netloc == authority and "@" not in authority else None
    except ValueError:
        return None


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        self._hosts = {"localhost", "127.0.0.1", "::1", settings.host.lower()}
        if settings.token:
            self._hosts.add(socket.gethostname().lower())
        for allowed in settings.allowed_hosts:
            if (name := host_name(allowed)) is None or "*" in name:
                raise UsageError(f"--allow-host takes one name or address, such as kg.example.org: {allowed}")
            self._hosts.add(name)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_data = scope["path"].startswith(("/api/", "/entity/"))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"cache-control": "no-store" if is_data else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        headers = Headers(scope=scope)
        limit = self._settings.upload_bytes if scope["path"] == UPLOADS else BODY_BYTES
        try:
            self._check_sender(scope, headers)
            self._check_token(scope, headers)
            if int(headers.get("content-length", 0)) > limit:
                raise _too_large(limit)
        except HTTPException as error:
            answer = refusal(error.status_code, error.detail, error.headers)
            return await answer(scope, receive, send_with_headers)
        return await self._app(scope, _limited(receive, limit), send_with_headers)

    def _check_sender(self, scope: Scope, headers: Headers) -> None:
        """A web page can send requests to loopback, or make its own name point there."""
        host = headers.get("host", "")
        if (name := host_name(host)) not in self._hosts and name != scope["server"][0]:
            raise HTTPException(403, f"this server is not known as {host[:100]!r}: add it with --allow-host")
        origin = headers.get("origin")
        is_foreign = origin is not None and origin.lower() not in (
            f"http://{host}".lower(),
            f"https://{host}".lower(),
        )
        # A plain GET has no Origin. Another site may link to a page, and do nothing else.
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
            is_foreign |= not is_link or scope["path"].startswith("/api/")
        if is_foreign:
            raise HTTPException(403, "requests from other web origins are refused")

    def _check_token(self, scope: Scope, headers: Headers) -> None:
        token = self._settings.token
        scheme, _, given = headers.get("authorization", "").partition(" ")
        is_trusted = token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), token.encode())
        )
        scope.setdefault("state", {})["is_trusted"] = is_trusted
        if not (is_trusted or scope["path"] in _OPEN_PATHS or scope["path"].startswith(_OPEN_FOLDERS)):
            raise needs_token()


def _limited(receive: Receive, limit: int) -> Receive:
    """A chunked body does not tell its length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return counting


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the request is over the limit of {limit / MIB:g} MiB: send it in parts")
