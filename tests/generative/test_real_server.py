"""`transformers serve` with SmolLM2, on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from transformers.utils import cached_file

from kgbuilder import Graph
from kgbuilder.extract.generative.asking import Prompt
from kgbuilder.extract.generative.settings import SMALL_BASE
from kgbuilder.extract.generative.spec import open_model
from tests.generative.facts import TEXT

# Not through its command line, which asks a registry for a newer release.
SERVE = """
import sys
from transformers.cli.serve import Serve
Serve(sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
"""


@pytest.fixture(scope="module")
def served():
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        folder = Path(cached_file(SMALL_BASE, name)).parent
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", SERVE, folder, str(port)]
    with subprocess.Popen(command, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as process:
        try:
            while not listens(port):
                assert process.poll() is None
                time.sleep(0.2)
            yield f"openai:{folder}@http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_servers_replies_and_cuts_are_understood(served, monkeypatch):
    monkeypatch.setenv("KGBUILDER_LLM_OPTIONS", '{"max_tokens": 16}')
    prompts = [
        Prompt("Answer in one word.", "What is the capital of France?"),
        Prompt("Tell a long story.", ""),
    ]
    capital, story = open_model(served, "cpu").answer(prompts)
    assert "Paris" in capital.text and (capital.cut, story.cut) == (False, True)

    [failure] = Graph().build([{"text": TEXT}], extractor=f"profile+{served}").failures
    assert failure.reason == "the model's reply was cut off before its first whole fact"
