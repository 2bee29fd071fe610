"""Listening: on loopback, or with a token."""

import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kgbuilder.errors import KgbuilderError, UsageError, extra
from kgbuilder.serve.settings import Settings

if TYPE_CHECKING:
    import uvicorn

_SECONDS_TO_FINISH = 3  # for the requests in hand, when the server is stopped


def listen(settings: Settings) -> socket.socket:
    """Connections wait here until the server runs."""
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found)  # IPv4 first
        if settings.token is None and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"other machines can reach {settings.host}, so it needs a token: set KGBUILDER_TOKEN"
            )
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise KgbuilderError(f"cannot listen on {settings.host}, port {settings.port}: {cause}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = "localhost"
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


@contextmanager
def web_server(settings: Settings) -> Iterator["uvicorn.Server"]:
    """Call its `run` with the listening socket."""
    with extra("serve"):
        import uvicorn

        from kgbuilder.serve.app import make_app
        from kgbuilder.serve.service import Service

    with Service(settings) as service:
        yield uvicorn.Server(
            uvicorn.Config(
                make_app(service),
                log_level="warning",
                access_log=False,
                server_header=False,
                ws="none",
                timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            )
        )
