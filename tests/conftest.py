import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["tests.neo4j_server"]

ROOT = Path(__file__).parent.parent

# On a busy machine PyTorch's threads wait for each other, and a tiny training run takes minutes.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _plain_environment():
    """The user's own graph and cluster stay out of it, and child processes can import the tests' helpers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("KGBUILDER_GRAPH", "KGBUILDER_DEBUG", "RAY_ADDRESS"):
            patch.delenv(name, raising=False)
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_is_heard():
    """A shell starts background jobs with SIGINT ignored, and the tests that send it would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _fail_skip_in_ci(report):
    if (
        report.skipped
        and not hasattr(report, "wasxfail")
        and os.environ.get("CI", "").lower() in ("true", "1")
    ):
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))
