import tempfile
from pathlib import Path

import pytest

from tests.store.graphs import MEMORY


@pytest.fixture
def tmp_path():
    with tempfile.TemporaryDirectory(dir=MEMORY) as folder:
        yield Path(folder)
