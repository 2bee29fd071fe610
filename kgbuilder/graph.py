"""The public face of a graph. Each verb hands over to the stage that does the work."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from kgbuilder.emit import databases
from kgbuilder.emit.files.options import ExportOptions
from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.extract.base import ExtractorSpec, folders_of, for_schema
from kgbuilder.extract.trained_schema import schema_for
from kgbuilder.report import BuildReport
from kgbuilder.schema import load_schema
from kgbuilder.store import AUTHORITY_COLUMNS, Correction, LinkReport, Snapshot, Status, Store, Writer

if TYPE_CHECKING:
    import rdflib

    from kgbuilder.browse import Browser
    from kgbuilder.fuse.profile import Profile

log = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]


class Graph:
    """A graph's folder. Only `build` creates it, and nothing stays open between calls.

    A change waits `wait` seconds for another process's to end. By default it waits only beside a server.
    """

    def __init__(self, directory: StrPath = "kg", *, wait: float | None = None) -> None:
        self.directory = Path(directory).expanduser()
        self._wait = wait

    def __repr__(self) -> str:
        return f"Graph({str(self.directory)!r})"

    def build(
        self,
        *sources: Any,
        extractor: Any = None,
        schema: StrPath | None = None,
        workers: int | None = None,
        ray: str | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        neo4j: str | None = None,
        min_confidence: float = 0.0,
        prune: bool = False,
        reextract: bool = False,
        progress: Callable[[BuildReport], None] = lambda report: None,
        **reading: Any,
    ) -> BuildReport:
        """Adds or updates documents. Those that fail are in the report, and raise nothing.

        A source is a path, a glob, a record, a LangChain Document, or an iterable of them.
        `extractor` is what `--extractor` takes, a LangChain chat model, or an `ExtractorSpec`.
        `reading` takes the fields of `kgbuilder.read.ReadOptions`, such as `text_field`.
        """
        from kgbuilder.pipeline import Build, crash_guard
        from kgbuilder.read import Reader, ReadOptions
        from kgbuilder.run import Placement

        # Everything that can be refused is, before the graph is touched.
        if not (sources or reextract or schema):
            raise UsageError("there is nothing to build: name a file or a folder")
        if min_confidence and not neo4j:
            raise UsageError("a build keeps every fact: give the minimum confidence to query, export or sync")
        placement = Placement(workers=workers, address=ray, device=device)
        spec = _spec_of(extractor)
        reader = Reader(sources, ReadOptions(exclude=(self.directory,), **reading))
        given = schema_for(folders_of(spec), load_schema(schema)) if schema else None
        if neo4j:
            with self._snapshot_if_any() as existing:
                databases.check_neo4j(neo4j, existing.graph_id if existing else None)

        with self._writing(create=bool(sources)) as writer:
            with self.snapshot() as snapshot:
                earlier, is_empty = snapshot.failures(), not snapshot.counts().documents
            vocabulary = given or schema_for(folders_of(spec), None, writer.schema, is_empty=is_empty)
            if given or vocabulary != writer.schema:
                writer.use_schema(vocabulary)
            spec = for_schema(spec, writer.schema)
            work = writer.stale(spec.key) if reextract and not sources else reader.deferring()
            build = Build(writer, reader, spec, reextract=reextract, progress=progress)
            with crash_guard(self.directory, placement, earlier) as placement:
                build.run(work, placement, prune=prune)
            writer.clear_failures(build.mended(earlier))
        if neo4j:
            build.report.stage = "syncing"
            progress(build.report)
            build.report.sync = self.sync(neo4j, min_confidence=min_confidence)
        return build.report

    def remove(self, *documents: str | Iterable[str]) -> int:
        """Takes away documents, and all that only they supported. Returns how many."""
        from kgbuilder.store.spool import Spool

        with self._writing() as writer:
            return writer.remove(_flat(documents), then=Spool(self.directory).forget)

    def query(
        self,
        cypher: str,
        params: Mapping[str, Any] | None = None,
        *,
        min_confidence: float = 0.0,
        neo4j: str | None = None,
        timeout: float | None = None,
    ) -> databases.Rows:
        """Runs read-only Cypher, or the library's query of that name. Each row is a dict."""
        with self._snapshot_if_any() if neo4j else self._reading() as snapshot:
            return databases.run_query(
                snapshot,
                self.directory,
                cypher,
                params,
                min_confidence=min_confidence,
                neo4j=neo4j,
                timeout=timeout,
            )

    def person(self, name: str, *, min_confidence: float = 0.0) -> "Profile":
        """The 14-field profile of the person with this name, alias or id."""
        from kgbuilder.fuse.profile import person_profile

        with self._reading() as snapshot:
            return person_profile(snapshot, name, min_confidence)

    def timeline(self, name: str, *, min_confidence: float = 0.0) -> list[dict[str, Any]]:
        """An entity's dated facts, in order."""
        from kgbuilder.fuse.timeline import timeline

        with self._reading() as snapshot:
            return timeline(snapshot, name, min_confidence)

    def status(self, extractor: Any = None) -> Status:
        """Counts, failures and conflicts. A document is stale if another extractor than this read it."""
        with self.snapshot() as snapshot:
            status = snapshot.status()
            extracted = set(status.by_extractor) - {"imported"}
            if not extracted:
                return status
            return snapshot.status(for_schema(_spec_of(extractor), snapshot.schema).key)

    def snapshot(self) -> Snapshot:
        """One consistent view of entities, facts and documents, for a `with` block."""
        return Store(self.directory).snapshot()

    def browse(self, *, min_confidence: float = 0.0) -> "Browser":
        """Search, and pages of facts, on one consistent view, for a `with` block."""
        from kgbuilder.browse import Browser

        return Browser(self.snapshot(), min_confidence)

    def export(self, path: StrPath, format: str | None = None, **options: Any) -> None:
        """Writes the file whole or not at all. `options` takes the fields of `ExportOptions`."""
        from kgbuilder.emit.files import export

        with self._reading() as snapshot:
            export(snapshot, Path(path), format, ExportOptions(**options))

    def to_rdflib(self, **options: Any) -> "rdflib.Graph":
        from kgbuilder.emit.rdf import to_rdflib

        with self._reading() as snapshot:
            return to_rdflib(snapshot, ExportOptions(**options))

    def to_graph_documents(self, **options: Any) -> list[Any]:
        """LangChain GraphDocuments, one a document."""
        from kgbuilder.emit.files.langchain import to_graph_documents

        with self._reading() as snapshot:
            return to_graph_documents(snapshot, ExportOptions(**options))

    def sync(
        self,
        neo4j: str,
        *,
        min_confidence: float = 0.0,
        full: bool = False,
        replace: bool = False,
        progress: Callable[[int], None] | None = None,
    ) -> "databases.SyncReport":
        """Brings Neo4j up to date. Credentials come from NEO4J_USERNAME and NEO4J_PASSWORD."""
        with self._reading() as snapshot:
            return databases.sync(
                snapshot, neo4j, min_confidence=min_confidence, full=full, replace=replace, progress=progress
            )

    def merge(self, *names: str | Iterable[str], documents: Sequence[str] = (), note: str = "") -> Correction:
        """Makes one entity of several. `documents` picks among namesakes."""
        with self._writing() as writer:
            return writer.merge(_flat(names), documents=documents, note=note)

    def split(
        self, name: str, *, of: str | None = None, documents: Sequence[str] = (), note: str = ""
    ) -> Correction:
        """Sets a name, or the entity as these documents know it, apart. `of` picks among its bearers."""
        with self._writing() as writer:
            return writer.split(name, of=of, documents=documents, note=note)

    def reject(
        self, subject: str, relation: str | None = None, object: str | None = None, **options: Any
    ) -> Correction:
        """Drops a fact, or with a name alone an entity. `options`: time, documents, note."""
        with self._writing() as writer:
            return writer.reject(subject, relation, object, **options)

    def amend(
        self, subject: str, relation: str | None = None, object: str | None = None, **options: Any
    ) -> Correction:
        """Gives a fact a `new_value` or `new_time`, or an entity a `new_name` or `new_type`."""
        with self._writing() as writer:
            return writer.amend(subject, relation, object, **options)

    def link(self, authority_list: StrPath, *, note: str = "") -> LinkReport:
        """Ties entities to the IRIs in a CSV file. Doubtful matches are only reported."""
        from kgbuilder.read import read_table

        with self._writing() as writer:
            return writer.link(read_table(Path(authority_list), AUTHORITY_COLUMNS), note=note)

    def corrections(self) -> list[tuple[Correction, bool]]:
        """Each correction, and whether it still applies."""
        with self.snapshot() as snapshot:
            return snapshot.corrections()

    def undo(self, correction: str) -> Correction:
        with self._writing() as writer:
            return writer.undo(correction)

    @contextmanager
    def _reading(self) -> Iterator[Snapshot]:
        with self.snapshot() as snapshot:
            if waiting := snapshot.unfused():
                log.warning(
                    "A build is running or was interrupted; documents not yet in the graph: %d.", waiting
                )
            yield snapshot

    @contextmanager
    def _writing(self, *, create: bool = False) -> Iterator[Writer]:
        store = Store(self.directory, create=create)
        before = self._erasure()
        try:
            with store.writer(wait=self._wait) as writer:
                yield writer
        finally:
            if self._erasure() != before:
                # The embedded database would keep a removed document's words until the next query.
                databases.drop_cache(self.directory)

    def _erasure(self) -> str | None:
        with self._snapshot_if_any() as snapshot:
            return snapshot.erasure if snapshot else None

    def _snapshot_if_any(self) -> AbstractContextManager[Snapshot | None]:
        try:
            return self.snapshot()
        except KgbuilderError:
            return nullcontext()


def _spec_of(extractor: Any) -> ExtractorSpec:
    from kgbuilder.extract import choose_extractor

    return choose_extractor(extractor)


def _flat(values: Iterable[str | Iterable[str]]) -> list[str]:
    return [text for value in values for text in ([value] if isinstance(value, str) else value)]
