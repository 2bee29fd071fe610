"""The command that serves a graph."""

import gc
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from kgbuilder.cli.options import DEFAULT_GRAPH, NEO4J_HELP, Extractor, GraphDir
from kgbuilder.cli.output import say

_ACCESS, _LIMITS, _LARGE_JOBS = "Access", "Limits", "Large jobs"


def _option(panel: str, help: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, **more)


def serve(
    graph: GraphDir = DEFAULT_GRAPH,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 8000,
    extractor: Extractor = None,
    neo4j: Annotated[
        str | None, typer.Option(metavar="URI", help=f"Keep this Neo4j in step. {NEO4J_HELP}")
    ] = None,
    host: Annotated[
        str, _option(_ACCESS, "Any but loopback needs a token in `KGBUILDER_TOKEN`.", "ADDRESS")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        _option(
            _ACCESS,
            "A name by which others reach the server. May be repeated.",
            "NAME",
            envvar="KGBUILDER_ALLOW_HOST",
        ),
    ] = None,
    base_iri: Annotated[
        str | None,
        _option(_ACCESS, "How entities' IRIs begin. By default, with the server's address.", "IRI"),
    ] = None,
    max_upload: Annotated[int, _option(_LIMITS, "Of one request, in MiB.", "MIB", min=1)] = 100,
    max_rows: Annotated[int, _option(_LIMITS, "Of one query.", "N", min=1)] = 10_000,
    timeout: Annotated[float, _option(_LIMITS, "Of one query.", "SECONDS", min=0.1)] = 30,
    workers: Annotated[int | None, _option(_LARGE_JOBS, "Ray actors; 0 uses none.", "N")] = None,
    ray: Annotated[
        str | None, _option(_LARGE_JOBS, "Use the running Ray cluster at HOST:PORT, or auto.", "ADDRESS")
    ] = None,
    device: Annotated[Literal["auto", "cpu", "cuda"], _option(_LARGE_JOBS, "Where the model runs.")] = "auto",
) -> None:
    """Serve the explorer and the HTTP API.

    Makes an empty graph if there is none. The other commands go on working beside it.

    Example: `kgbuilder serve --port 8080`
    """
    from kgbuilder.extract import choose_extractor
    from kgbuilder.run import Placement
    from kgbuilder.serve.server import listen, url_of, web_server
    from kgbuilder.serve.settings import MIB, Settings

    settings = Settings(
        graph=Path(graph).expanduser(),
        extractor=choose_extractor(extractor),
        host=host,
        port=port,
        token=os.environ.get("KGBUILDER_TOKEN") or None,
        allowed_hosts=tuple(allow_host or ()),
        base_iri=base_iri,
        neo4j=neo4j,
        placement=Placement(workers=workers, address=ray, device=device),
        upload_bytes=max_upload * MIB,
        query_rows=max_rows,
        query_seconds=timeout,
    )
    with listen(settings) as listener, web_server(settings) as server:
        url = url_of(listener)
        say(f"Serving {graph}: the explorer is at {url}/ and the API at {url}/docs. Ctrl-C stops it.")
        gc.freeze()  # or each full collection would hold up requests while it goes over the libraries
        try:
            server.run([listener])
        except KeyboardInterrupt:
            say("Stopped. Unfinished jobs go on at the next start.")
