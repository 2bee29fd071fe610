import pytest

from kgbuilder.train import train
from tests.end_to_end.conftest import cli  # noqa: F401
from tests.pairs.corpus import write_corpus


@pytest.fixture(scope="session")
def training(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("pairs") / "train.txt", 240, seed=1)


@pytest.fixture(scope="session")
def unseen(training):
    return write_corpus(training.with_name("test.txt"), 24, seed=2)


@pytest.fixture(scope="session")
def svm(training):
    train(training, training.with_name("svm"), method="svm")
    return training.with_name("svm")
