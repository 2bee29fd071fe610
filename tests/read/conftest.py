import pytest

from kgbuilder.read import ReadOptions, read_documents
from kgbuilder.records import Mention


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file below the working folder, which is an empty one."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def read(write):
    return lambda name, content, **options: list(read_documents(write(name, content), ReadOptions(**options)))


@pytest.fixture
def facts_of():
    """Each imported fact in words: subject, label, object, and then the times that it has."""

    def facts_of(document):
        names = [referent.name for referent in document.imported.referents]
        return [
            (
                names[s.subject],
                s.label,
                s.object.text if isinstance(s.object, Mention) else names[s.object],
                *(time.text for time in (s.at, s.since, s.until) if time),
            )
            for s in document.imported.statements
        ]

    return facts_of
