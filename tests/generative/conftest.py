import os

import pytest

from tests.end_to_end.conftest import _own_folder, cli  # noqa: F401
from tests.generative.server import Server


@pytest.fixture(autouse=True)
def _no_account(monkeypatch):
    """The user's own key and server stay out of it."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "LANGSMITH_", "LANGCHAIN_", "KGBUILDER_LLM_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr("kgbuilder.extract.generative.pacing.FIRST_WAIT", 0.01)


@pytest.fixture
def server():
    with Server() as running:
        yield running
