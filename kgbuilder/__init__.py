"""Turn document corpora into temporal knowledge graphs."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from kgbuilder.errors import KgbuilderError, UsageError

if TYPE_CHECKING:
    from kgbuilder.graph import Graph
    from kgbuilder.normalize.times import parse_time

# ONNX Runtime reports to Microsoft from the moment it is imported, and its API can only stop that later.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

__all__ = ["Graph", "KgbuilderError", "UsageError", "parse_time"]

# Imported on first use, so that a worker or a light command loads only the stages that it runs.
_HOMES = {"Graph": "kgbuilder.graph", "parse_time": "kgbuilder.normalize.times"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
