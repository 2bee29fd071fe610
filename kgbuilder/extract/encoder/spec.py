"""Adapters that are not loaded yet, and the extractor that sends each document to the right one."""

import hashlib
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.base import Device
from kgbuilder.extract.encoder.adapter import ADAPTER_FILES, AdapterSettings
from kgbuilder.extract.language import language_of
from kgbuilder.records import Document, Extraction, Failure

if TYPE_CHECKING:
    from kgbuilder.extract.encoder.extractor import Encoder

BUNDLED_LANGUAGES = ("en", "zh")
BUNDLED_FOLDER = Path(__file__).parent.parent / "adapters"


def cached_folder(name: str, fill: Callable[[Path], object]) -> Path:
    """A folder of the user's cache, filled once however many processes ask, and never seen half made."""
    from filelock import FileLock

    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kgbuilder"
    if not (root / name).exists():
        try:
            root.mkdir(parents=True, exist_ok=True)
            with FileLock(root / "lock"), tempfile.TemporaryDirectory(dir=root) as scratch:
                if not (root / name).exists():
                    (made := Path(scratch) / name).mkdir()
                    fill(made)
                    made.rename(root / name)
        except OSError as error:
            raise KgbuilderError(f"cannot write the model cache in {root}: {error.strerror}") from error
    return root / name


def read_files(folder: Path, names: Sequence[str] = ADAPTER_FILES) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in names}
    except OSError as error:
        raise KgbuilderError(f"cannot read the adapter file {error.filename}: {error.strerror}") from error


def _digest(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(data).digest() for data in files.values())).hexdigest()[:16]


@dataclass(frozen=True)
class BundledAdapter:
    """Every machine has its own copy."""

    language: str

    @property
    def source(self) -> Path:
        return BUNDLED_FOLDER / self.language

    def folder(self) -> Path:
        return self.source

    @cached_property
    def digest(self) -> str:
        return _digest(read_files(self.folder()))


@dataclass(frozen=True)
class CarriedAdapter:
    """A user's adapter travels as bytes, since workers may share no disk."""

    source: Path
    files: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> "CarriedAdapter":
        AdapterSettings.load(folder)
        return cls(folder, read_files(folder))

    def folder(self) -> Path:
        def write(folder: Path) -> None:
            for name, data in self.files.items():
                (folder / name).write_bytes(data)

        return cached_folder(f"adapter-{self.digest}", write)

    @cached_property
    def digest(self) -> str:
        return _digest(self.files)


Adapter = BundledAdapter | CarriedAdapter


@dataclass(frozen=True)
class EncoderSpec:
    adapters: Mapping[str | None, Adapter]  # by language; that of None takes any text

    @property
    def key(self) -> str:
        return "encoder:" + "+".join(adapter.digest[:8] for adapter in self.adapters.values())

    def folders(self) -> list[Path]:
        """Where the adapters were read from."""
        return [adapter.source for adapter in self.adapters.values()]

    def load(self, device: Device, threads: int) -> "ByLanguage":
        return ByLanguage(self.adapters, device, threads)


def bundled_spec() -> EncoderSpec:
    return EncoderSpec({language: BundledAdapter(language) for language in BUNDLED_LANGUAGES})


class ByLanguage:
    """Loads an adapter when its first document comes, so that an English corpus pays for one."""

    def __init__(self, adapters: Mapping[str | None, Adapter], device: Device, threads: int) -> None:
        self._adapters = adapters
        self._device = device
        self._threads = threads
        self._loaded: dict[str | None, Encoder] = {}

    def extract(self, documents: Sequence[Document]) -> list[Extraction | Failure]:
        groups: dict[str | None, list[int]] = defaultdict(list)
        for number, document in enumerate(documents):
            groups[None if None in self._adapters else language_of(document.text)].append(number)
        results: dict[int, Extraction | Failure] = {}
        for language, numbers in groups.items():
            group = [documents[number] for number in numbers]
            if language in self._adapters:
                results.update(zip(numbers, self._encoder(language).extract(group), strict=True))
            else:
                reason = (
                    f"its language ({language}) is not supported: the bundled extractors read English and "
                    "Chinese. Name an adapter trained for it with --extractor DIR, or, if the text is "
                    "English or Chinese after all, give --extractor en or zh"
                )
                results.update(
                    (n, Failure(d.id, reason, d.origin)) for n, d in zip(numbers, group, strict=True)
                )
        return [results[number] for number in range(len(documents))]

    def _encoder(self, language: str | None) -> "Encoder":
        if language not in self._loaded:
            try:
                self._loaded[language] = load_encoder(self._adapters[language], self._device, self._threads)
            except KgbuilderError:
                raise
            except Exception as error:  # it stops the build: no document is to blame
                raise KgbuilderError(f"cannot load the extractor: {error}") from error
        return self._loaded[language]


def load_encoder(adapter: Adapter, device: Device, threads: int) -> "Encoder":
    """bf16 in PyTorch on a GPU; int8 in ONNX Runtime on a CPU, where PyTorch is not even imported."""
    from kgbuilder.extract.encoder.extractor import Encoder

    folder = adapter.folder()
    settings = AdapterSettings.load(folder)
    if device == "cuda":
        from kgbuilder.extract.encoder.torch_runtime import load_on_gpu

        return Encoder(settings, *load_on_gpu(folder, settings))
    from kgbuilder.extract.encoder.onnx_runtime import load_exported

    return Encoder(settings, *load_exported(exported_folder(adapter), threads))


def exported_folder(adapter: Adapter) -> Path:
    from kgbuilder.extract.encoder.onnx_runtime import EXPORT_VERSION, export_apart

    folder = adapter.folder()
    return cached_folder(f"int8-{EXPORT_VERSION}-{adapter.digest}", lambda out: export_apart(folder, out))
