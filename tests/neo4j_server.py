"""A pytest plugin that gives tests a real Neo4j: the one at NEO4J_URI, or one fetched with Maven.

Ask for the `neo4j` fixture: an empty database, with its credentials in the environment.
"""

import contextlib
import hashlib
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from filelock import FileLock
from neo4j import GraphDatabase
from neo4j.exceptions import DriverError, Neo4jError

VERSION = "5.26.30"
ARTIFACTS = (f"org.neo4j:neo4j:{VERSION}", f"org.neo4j:cypher-shell:{VERSION}")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kgbuilder-tests"
START_SECONDS = 240
OPENED_PACKAGES = ("java.nio", "java.io", "sun.nio.ch")
# The optimising compiler costs a short run more than it gives back.
SHORT_RUN = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


class Unavailable(Exception):
    """This machine cannot run Neo4j."""


@dataclass
class Server:
    uri: str
    username: str
    password: str = field(repr=False)
    database: str = "neo4j"

    def __post_init__(self):
        self.driver = GraphDatabase.driver(
            self.uri,
            auth=(self.username, self.password),
            telemetry_disabled=True,
            notifications_min_severity="OFF",
        )

    @property
    def environment(self):
        return {
            "NEO4J_USERNAME": self.username,
            "NEO4J_PASSWORD": self.password,
            "NEO4J_DATABASE": self.database,
        }

    def run(self, cypher, **parameters):
        with self.driver.session(database=self.database) as session:
            return session.run(cypher, parameters).data()

    def wipe(self):
        self.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")
        self.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS")

    def drop_indexes(self):
        """Drops those that kgbuilder makes."""
        for kind, listing in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
            for row in self.run(f"SHOW {listing} YIELD name WHERE name STARTS WITH 'kgbuilder_'"):
                self.run(f"DROP {kind} `{row['name']}`")


def fetch_jars(artifacts=ARTIFACTS, *, transitive=True):
    """The folder that holds these Maven artifacts, fetched on first use."""
    if not shutil.which("java"):
        raise Unavailable("Neo4j needs Java 17 or 21, and there is no `java` on the PATH")
    jars = CACHE / hashlib.sha256(" ".join(artifacts).encode()).hexdigest()[:12]
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(jars.with_suffix(".lock")):
        if jars.is_dir():
            return jars
        if not shutil.which("mvn"):
            raise Unavailable("Neo4j is fetched with Maven, and there is no `mvn` on the PATH")
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            Path(scratch, "pom.xml").write_text(_pom(artifacts))
            command = ["mvn", "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=jars"]
            command += ["-DincludeScope=runtime", f"-DexcludeTransitive={str(not transitive).lower()}"]
            fetch = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
            if fetch.returncode:
                raise Unavailable(f"Maven could not fetch {artifacts[0]}: {fetch.stdout[:500]}")
            Path(scratch, "jars").rename(jars)
    return jars


def _pom(artifacts):
    def coordinates(artifact):
        parts = zip(("groupId", "artifactId", "version", "classifier"), artifact.split(":"), strict=False)
        return "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts)

    wanted = "".join(f"<dependency>{coordinates(artifact)}</dependency>" for artifact in artifacts)
    own = coordinates("kgbuilder:tests:1")
    return f"<project><modelVersion>4.0.0</modelVersion>{own}<dependencies>{wanted}</dependencies></project>"


def java(main_class, *, heap="512m", options=SHORT_RUN, plugins=None):
    """The command that runs one of Neo4j's programs."""
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES]
    class_path = os.pathsep.join(str(folder / "*") for folder in (fetch_jars(), plugins) if folder)
    return ["java", f"-Xmx{heap}", *options, *opens, "-cp", class_path, main_class]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def running_server(home, *, settings=None, **jvm):
    """Runs Neo4j on loopback, with its files in `home` and a random password."""
    command = java("org.neo4j.server.CommunityEntryPoint", **jvm)
    address = f"127.0.0.1:{free_port()}"
    settings = {
        "dbms.usage_report.enabled": "false",
        "server.default_listen_address": "127.0.0.1",
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": address,
        "server.bolt.advertised_address": address,
        "server.http.enabled": "false",
        "server.https.enabled": "false",
        "server.memory.pagecache.size": "128m",
        "db.tx_log.preallocate": "false",
        "dbms.security.auth_enabled": "true",
        **(settings or {}),
    }
    (home / "conf").mkdir(parents=True, exist_ok=True)
    (home / "conf/neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    log = home / "console.log"
    with log.open("w") as console:
        arguments = [f"--home-dir={home}", f"--config-dir={home / 'conf'}"]
        process = subprocess.Popen([*command, *arguments], cwd=home, stdout=console, stderr=console)
    try:
        server = Server(f"bolt://{address}", "neo4j", secrets.token_hex(12))
        with server.driver:
            _set_first_password(server, process, log)
            yield server
    finally:
        process.kill()
        process.wait()


def _set_first_password(server, process, log):
    deadline = time.monotonic() + START_SECONDS
    with GraphDatabase.driver(server.uri, auth=("neo4j", "neo4j"), telemetry_disabled=True) as driver:
        while process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(DriverError, Neo4jError), driver.session(database="system") as session:
                session.run(
                    "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=server.password
                ).consume()
                return
            time.sleep(0.25)
    raise Unavailable(f"Neo4j did not start: {log.read_text()[-1000:]}")


def _skip(reason):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"{reason} (in CI the Neo4j tests may not be skipped)", pytrace=False)
    pytest.skip(str(reason))


@pytest.fixture(scope="session")
def neo4j_tools():
    """For tests that run cypher-shell or neo4j-admin, or start a server of their own."""
    try:
        fetch_jars()
    except Unavailable as reason:
        _skip(reason)


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """The run's one server. To change its data, ask for `neo4j` or use `borrowed`."""
    with contextlib.ExitStack() as stack:
        if uri := os.environ.get("NEO4J_URI"):
            server = Server(
                uri,
                os.environ.get("NEO4J_USERNAME", "neo4j"),
                os.environ.get("NEO4J_PASSWORD", ""),
                os.environ.get("NEO4J_DATABASE", "neo4j"),
            )
            stack.enter_context(server.driver)
        else:
            try:
                server = stack.enter_context(running_server(tmp_path_factory.mktemp("neo4j")))
            except Unavailable as reason:
                _skip(reason)
        yield server


@contextlib.contextmanager
def borrowed(server):
    """Sole use of an empty database, which is emptied again afterwards. One with data is left alone."""
    CACHE.mkdir(parents=True, exist_ok=True)
    lock = FileLock(CACHE / f"{hashlib.sha256(server.uri.encode()).hexdigest()[:12]}.lock")
    with lock, pytest.MonkeyPatch.context() as patch:
        if server.run("MATCH (n) RETURN 1 LIMIT 1"):
            pytest.fail("The database at NEO4J_URI holds data; the tests need an empty one", pytrace=False)
        for name, value in server.environment.items():
            patch.setenv(name, value)
        try:
            yield server
        finally:
            server.wipe()


@pytest.fixture
def neo4j(neo4j_server):
    with borrowed(neo4j_server) as server:
        yield server
