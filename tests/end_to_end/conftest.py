import json
from typing import NamedTuple

import pytest

from kgbuilder.cli import main
from tests.toy import Toy


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Takes the place of the bundled extractor; `--extractor NAME` gives one with another key."""
    folder = tmp_path / "toy"

    def choose(choice):
        return choice if hasattr(choice, "load") else Toy(folder, key=choice or "toy")

    monkeypatch.setattr("kgbuilder.extract.choose_extractor", choose)
    return Toy(folder)


@pytest.fixture
def cli(capsys):
    """The command line, in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run
