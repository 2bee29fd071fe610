"""Starting or joining Ray, in such a way that it contacts nothing that the user did not name.

Left to itself Ray asks cloud metadata services where it is, reports usage, and listens on the
machine's outside address.
"""

import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kgbuilder.errors import KgbuilderError, UsageError
from kgbuilder.run.placement import Placement, local_gpus
from kgbuilder.run.worker import one_line

OBJECT_STORE_BYTES = 512 * 2**20  # it holds only the jobs in flight
CONNECT_SECONDS = 5
OUTSIDE_ADDRESS = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"  # despite its name, on Linux too


@contextmanager
def ray_session(placement: Placement) -> Iterator[None]:
    """Connects for the length of the block. A connection that the caller made is used, and left open."""
    with ExitStack() as stack:
        if "ray" not in sys.modules or not sys.modules["ray"].is_initialized():
            if placement.address:
                _join(stack, placement.address)
            else:
                _start(stack, placement)
        yield


@contextmanager
def private_ray() -> Iterator[Path]:
    """Sets the scene for a cluster on loopback, behind a random token, and gives its scratch folder.

    Start its processes inside `private_home`.
    """
    # Ray's sockets lie 70 characters below this folder, and a socket's path may have about 104.
    parent = "/tmp" if os.name == "posix" and len(tempfile.gettempdir()) > 16 else None
    with (
        tempfile.TemporaryDirectory(prefix="kg-ray-", dir=parent, ignore_cleanup_errors=True) as folder,
        _ray_settings(
            {
                OUTSIDE_ADDRESS: "0",
                "RAY_USAGE_STATS_REPORT_URL": "file:///dev/null",
                "RAY_AUTH_MODE": "token",
                "RAY_AUTH_TOKEN": secrets.token_hex(32),
            }
        ),
    ):
        yield Path(folder)


@contextmanager
def private_home(folder: Path) -> Iterator[None]:
    """With a cluster description in its home, Ray does not ask the cloud for one."""
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    # Workers inherit this home, and must still find the user's models and packages.
    with _environment(
        {
            "XDG_CACHE_HOME": cache,
            "HF_HOME": os.environ.get("HF_HOME") or str(Path(cache, "huggingface")),
            "PYTHONUSERBASE": site.getuserbase(),
            "HOME": str(folder),
            "USERPROFILE": str(folder),
        }
    ):
        yield


def _start(stack: ExitStack, placement: Placement) -> None:
    gpus = local_gpus(placement)
    placement.device_among(gpus)
    folder = stack.enter_context(private_ray())
    with private_home(folder):
        _connect(
            stack,
            "Ray could not start",
            address="local",
            num_cpus=placement.workers,
            num_gpus=gpus,
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            _temp_dir=str(folder),
        )


def _join(stack: ExitStack, address: str) -> None:
    if address == "local":
        raise UsageError("a Ray address names a running cluster; for a local one give the number of workers")
    if address != "auto":
        _check_reachable(address)
    # Something else may listen at that port, such as the dashboard.
    stack.enter_context(_ray_settings({"RAY_py_gcs_connect_timeout_s": "10"}))
    _override(stack, "ray._private.ray_constants", "NUM_REDIS_GET_RETRIES", 1)
    _connect(stack, f"cannot join the Ray cluster at {address}", address=address)


def _check_reachable(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise UsageError(f"a Ray address is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except OSError as error:
        raise KgbuilderError(f"no Ray cluster answers at {address}: {error.strerror or error}") from error


def _connect(stack: ExitStack, failure: str, **options: Any) -> None:
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    # Whatever its options say, Ray reports each dead worker on standard output.
    _override(stack, "ray._private.worker", "_worker_logs_enabled", False)
    stack.callback(ray.shutdown, wait_for_processes=True)
    try:
        ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:
        raise KgbuilderError(f"{failure}: {one_line(error)}") from error
    finally:
        if on_terminate is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)


def _override(stack: ExitStack, module_name: str, name: str, value: object) -> None:
    module = import_module(module_name)
    stack.callback(setattr, module, name, getattr(module, name, None))
    setattr(module, name, value)


@contextmanager
def _ray_settings(settings: Mapping[str, str]) -> Iterator[None]:
    # Under `uv run`, Ray would otherwise copy the working directory, corpus and all, to each worker.
    always = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
    try:
        with _environment({**always, **settings}):
            _reread_settings()
            yield
    finally:
        _reread_settings()


def _reread_settings() -> None:
    """Ray reads these once, on import, which the calling program may have done already."""
    constants: Any = import_module("ray._private.ray_constants")
    constants.ENABLE_RAY_CLUSTER = constants.env_bool(OUTSIDE_ADDRESS, sys.platform == "linux")
    native = import_module("ray._raylet")
    native.Config.initialize("")
    native.AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)
