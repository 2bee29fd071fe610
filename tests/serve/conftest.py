import pytest

from tests.serve.server import served
from tests.small_world import small_world
from tests.toy import Toy


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    return small_world(tmp_path_factory.mktemp("served") / "kg")


@pytest.fixture(scope="module")
def api(world):
    """A server on the small world, with low limits. Tests leave its graph as they found it."""
    with served(world.directory, upload_bytes=1 << 20, query_rows=50, query_seconds=3) as client:
        yield client


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path / "toy")
