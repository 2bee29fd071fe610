"""Runs the exported network in ONNX Runtime: the path for CPUs."""

import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime
from tokenizers import Tokenizer

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.stages import STAGES

EXPORT_VERSION = 1  # raise it when the export changes, so that no stale cache is read
TOKENIZER_FILE = "tokenizer.json"


class OnnxRuntime:
    # Dynamic int8 scales a whole batch together: alone, a window cannot depend on its neighbours.
    batch_tokens = 0

    def __init__(self, folder: Path, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        self._sessions = {}
        for stage in STAGES:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads
            options.log_severity_level = 3
            # Each session has its own threads, which would spin while the next session works.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            path = folder / f"{stage}.onnx"
            self._sessions[stage] = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = {stage: [each.name for each in s.get_inputs()] for stage, s in self._sessions.items()}

    def run(self, stage: str, values: Mapping[str, Any]) -> dict[str, Any]:
        results = self._sessions[stage].run(None, {name: values[name] for name in self._inputs[stage]})
        return dict(zip(STAGES[stage].outputs, results, strict=True))


def load_exported(folder: Path, threads: int) -> tuple[Tokenizer, OnnxRuntime]:
    try:
        return Tokenizer.from_file(str(folder / TOKENIZER_FILE)), OnnxRuntime(folder, threads)
    except Exception as error:  # neither library has a narrower class
        raise KgbuilderError(
            f"cannot load the cached model; delete {folder} and try again: {error}"
        ) from error


def export_apart(adapter: Path, out: Path) -> None:
    """In a process of its own, which takes PyTorch's memory with it when it ends."""
    print("Preparing the model: a download and a conversion, needed only once.", file=sys.stderr, flush=True)
    command = [sys.executable, "-P", "-m", "kgbuilder.extract.encoder.export", str(adapter), str(out)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise KgbuilderError(f"cannot prepare the model: {cause}")
