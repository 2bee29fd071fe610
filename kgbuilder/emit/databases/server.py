"""A connection to Neo4j, whose failures are one line that never holds the password."""

import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import unquote

import neo4j
from neo4j import exceptions, graph

from kgbuilder.emit.databases import rows
from kgbuilder.emit.databases.guard import check_plan
from kgbuilder.emit.databases.rows import Limits, Rows
from kgbuilder.emit.databases.syntax import Token, source
from kgbuilder.errors import KgbuilderError, UsageError

CONNECT_SECONDS = 10
MAX_PORT = 65535  # a higher one would wrap around to another service's
_ADDRESS = re.compile(
    r"((?:bolt|neo4j)(?:\+ssc|\+s)?://)(?:(.*)@)?([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?/?(\?.*)?", re.S
)

# Without a handler, each retry would print the driver's warning.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Server:
    def __init__(self, driver: neo4j.Driver, address: str) -> None:
        self.driver = driver
        self.address = address  # safe to show
        self.database = os.environ.get("NEO4J_DATABASE") or None

    def run(self, cypher: str, **parameters: Any) -> list[neo4j.Record]:
        """One transaction on the database's writer, tried again after a passing fault."""
        lists = {name: list(value) for name, value in parameters.items() if isinstance(value, list)}
        records = self.driver.execute_query(cypher, parameters | lists, database_=self.database).records
        for sent in lists.values():  # the driver leaves them in a cycle, and a sync pauses the collector
            sent.clear()
        return records

    def run_together(self, statements: Sequence[str]) -> None:
        with self._session() as session:
            session.execute_write(
                lambda transaction: [transaction.run(text).consume() for text in statements]
            )

    def stream(self, cypher: str) -> Iterator[neo4j.Record]:
        with self._session() as session:
            yield from session.run(cypher)

    def query(self, query: Sequence[Token], parameters: Mapping[str, Any], limits: Limits) -> Rows:
        """A user's query, in a transaction in which the server refuses to write."""
        cypher, values = source(query), dict(parameters)
        try:
            with (
                self._session(neo4j.READ_ACCESS) as session,
                closing(session.begin_transaction(timeout=limits.seconds)) as transaction,
            ):
                check_plan(transaction.run(f"EXPLAIN {cypher}", values).consume().plan or {})
                result = transaction.run(cypher, values)
                return limits.take(result.keys(), ([_plain(value) for value in record] for record in result))
        except exceptions.ClientError as error:
            if "TransactionTimedOut" in (error.code or ""):
                raise limits.too_slow() from None
            if ".Statement." in (error.code or ""):
                raise KgbuilderError(f"bad Cypher: {_statement_problem(error.message or '')}") from None
            raise
        except (ValueError, OverflowError, TypeError) as error:  # a value that the driver cannot carry
            raise KgbuilderError(f"the query failed: {error}") from None

    def _session(self, access: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        bookmarks = self.driver.execute_query_bookmark_manager
        return self.driver.session(
            database=self.database, default_access_mode=access, bookmark_manager=bookmarks, fetch_size=10_000
        )


@contextmanager
def connect(uri: str) -> Iterator[Server]:
    """Credentials come from NEO4J_USERNAME and NEO4J_PASSWORD, or from the URI where it has them."""
    parts = _ADDRESS.fullmatch(uri.strip())
    if (
        parts is None or int((parts[4] or ":0")[1:]) > MAX_PORT
    ):  # not shown: there is no telling which part of it is a password
        raise UsageError("a Neo4j address looks like bolt://localhost:7687 or neo4j+s://HOST")
    scheme, credentials, host, port, routing = parts.groups(default="")
    address = scheme + host + port
    username, _, password = credentials.partition(":")
    username = unquote(username) or os.environ.get("NEO4J_USERNAME") or "neo4j"
    password = unquote(password) or os.environ.get("NEO4J_PASSWORD", "")
    try:
        driver = neo4j.GraphDatabase.driver(
            address + routing,
            auth=(username, password) if password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=2 * CONNECT_SECONDS,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        )
    except (ValueError, exceptions.ConfigurationError):
        raise UsageError(f"the options of the Neo4j address {address} are not valid") from None
    with driver:
        try:
            driver.verify_connectivity()  # fails at once, where a transaction would retry for 30 s
            yield Server(driver, address)
        except exceptions.AuthError:
            problem = f"refused the password of {username!r}" if password else "needs a password"
            raise KgbuilderError(
                f"Neo4j at {address} {problem}: set NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from None
        except exceptions.Neo4jError as error:
            raise KgbuilderError(f"Neo4j at {address}: {_first_line(error.message or error)}") from None
        except (exceptions.DriverError, OSError) as error:
            raise KgbuilderError(f"cannot reach Neo4j at {address}: {_first_line(_root(error))}") from None


def _root(error: BaseException) -> BaseException:
    while error.__cause__:
        error = error.__cause__
    return error


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0][:300] or type(message).__name__


def _statement_problem(message: str) -> str:
    line = re.search(r"\(line (\d+), column", message)
    problem = re.split(r": expected|\(line \d+, column", message)[0]
    return _first_line(problem) + (f" (line {line[1]})" if line else "")


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, graph.Path):
        return rows.path(map(_plain, value.nodes), map(_plain, value.relationships))
    if isinstance(value, dict | graph.Entity):
        fields = {key: _plain(item) for key, item in value.items()}
        if isinstance(value, graph.Relationship):
            return rows.edge(value.type, fields)
        return rows.node(fields) if isinstance(value, graph.Node) else fields
    return value.iso_format() if hasattr(value, "iso_format") else str(value)
