"""A small extractor for tests of the pipeline. Words in capitals make it misbehave.

`python -m tests.toy LOG_FOLDER ARGUMENT...` is the command line with this in place of the bundled one.
"""

import json
import os
import re
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from kgbuilder.errors import KgbuilderError
from kgbuilder.records import Extraction, Failure, Mention, Referent, Statement

SENTENCE = re.compile(r"(\w+ \w+) joined (\w+) in (\d{4})\.")


class OutOfMemoryError(RuntimeError):
    """Named as torch names it."""


class AcceleratorError(RuntimeError):
    """Named as torch names it."""


def text_number(number):
    return f"Mira Talven{number} joined Orbix{number % 7} in {1900 + number % 100}."


def extraction_of(text):
    referents, statements = [], []
    for match in SENTENCE.finditer(text):
        person, company, year = (Mention(match[i], *match.span(i)) for i in (1, 2, 3))
        at = len(referents)
        referents += [
            Referent(person.text, "Person", (person,)),
            Referent(company.text, "Organization", (company,)),
        ]
        statements.append(Statement(at, "WORKED_FOR", at + 1, since=year, passage=match.span()))
    return Extraction(tuple(referents), tuple(statements))


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


@dataclass(frozen=True)
class Toy:
    """Both the spec and the extractor. It logs each load and call in its folder."""

    folder: Path
    key: str = "toy"
    on_load: str | None = None
    most_documents: int = 10**9  # more in one call run out of memory
    company: int = 1  # it extracts nothing until this many workers have loaded it

    def load(self, device, threads):
        gpus = os.environ.get("CUDA_VISIBLE_DEVICES")
        self._log("loads", device=device, threads=threads, gpus=gpus, parent=os.getppid())
        if self.on_load == "raise":
            raise FileNotFoundError("no weights here")
        if self.on_load == "die":
            die()
        return self

    def extract(self, documents):
        wait_until(lambda: len(self.logged("loads")) >= self.company)
        self._log("calls", texts=[document.text for document in documents])
        if len(documents) > self.most_documents:
            raise OutOfMemoryError("CUDA out of memory")
        return [self._extract(document) for document in documents]

    def logged(self, name):
        log = self.folder / name
        return [json.loads(line) for line in log.read_text().split("\n")[:-1]] if log.exists() else []

    def texts(self):
        return [text for call in self.logged("calls") for text in call["texts"]]

    def mend(self):
        """From now on it misbehaves no more, and a call that hangs goes on."""
        (self.folder / "mended").touch()

    def _extract(self, document):
        mended = (self.folder / "mended").exists
        trouble = "" if mended() else document.text
        if "RAISE" in trouble:
            raise ValueError("cannot cope\nwith this")
        if "REFUSE" in trouble:
            return Failure(document.id, "its language is not supported")
        if "STOP" in trouble:
            raise KgbuilderError("the base model cannot be downloaded")
        if "DEVICE" in trouble:
            raise AcceleratorError("CUDA error: device-side assert triggered")
        if "CRASH" in trouble:
            die()
        if "HANG" in trouble:
            self._log("hangs", home=str(Path.home()))
            wait_until(mended)
        return extraction_of(document.text)

    def _log(self, name, **fields):
        self.folder.mkdir(exist_ok=True)
        with (self.folder / name).open("ab", buffering=0) as log:
            log.write(f"{json.dumps({'pid': os.getpid(), **fields})}\n".encode())


if __name__ == "__main__":
    import kgbuilder.extract
    from kgbuilder.cli import main
    from tests import toy  # workers find the class by this name, not as part of __main__

    kgbuilder.extract.choose_extractor = lambda name: toy.Toy(Path(sys.argv[1]), key=name or "toy")
    sys.exit(main(sys.argv[2:]))
