import os
import subprocess
import sys


def test_onnx_runtime_makes_no_device_id(tmp_path):
    """With its telemetry on, importing it writes an identifier and an upload queue into the user's cache."""
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    environment |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    code = "import kgbuilder.extract.encoder.onnx_runtime, os; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    ran = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert (ran.stdout.strip(), list(tmp_path.iterdir())) == ("1", [])
