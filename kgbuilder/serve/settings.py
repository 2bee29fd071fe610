"""What a user can choose about a server."""

from dataclasses import dataclass, field
from pathlib import Path

from kgbuilder.errors import UsageError
from kgbuilder.extract.base import ExtractorSpec
from kgbuilder.run import Placement

MIB = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Settings:
    graph: Path
    extractor: ExtractorSpec
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    base_iri: str | None = None  # by default the address that a request came to
    neo4j: str | None = field(default=None, repr=False)
    placement: Placement = field(default_factory=Placement)  # of large jobs
    upload_bytes: int = 100 * MIB
    query_rows: int = 10_000
    query_seconds: float = 30

    def __post_init__(self) -> None:
        from kgbuilder.emit.rdf.terms import base_of

        base_of(self.base_iri)
        token = self.token
        if token is not None and not (token.isascii() and token.isprintable() and token.split() == [token]):
            raise UsageError("the token must be one word of ASCII, such as `openssl rand -hex 32` gives")
        if self.allowed_hosts and token is None:
            raise UsageError("a server that others reach by name needs a token: set KGBUILDER_TOKEN")
