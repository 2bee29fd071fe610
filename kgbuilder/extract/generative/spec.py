"""A prompt and a model that is not loaded yet, as an extractor."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from kgbuilder.errors import UsageError
from kgbuilder.extract.base import Device, Habits
from kgbuilder.extract.encoder.adapter import LORA_CONFIG_FILE, LORA_FILE, SETTINGS_FILE
from kgbuilder.extract.encoder.spec import CarriedAdapter, bundled_spec, read_files
from kgbuilder.extract.generative.asking import Model
from kgbuilder.extract.generative.extractor import Generative
from kgbuilder.extract.generative.facts import Facts
from kgbuilder.extract.generative.models import Given, Local, ModelSpec, choose_model
from kgbuilder.extract.generative.parts import Part
from kgbuilder.extract.generative.profile import Profile
from kgbuilder.extract.generative.quadruples import Quadruples
from kgbuilder.extract.generative.settings import Settings
from kgbuilder.extract.generative.task import Task
from kgbuilder.schema import Schema

_TASKS = {"facts": Facts, "quadruples": Quadruples, "profile": Profile}
_NAME = re.compile(r"(?:(.+?)\+)??((?:openai|local):.*)", re.DOTALL)


@dataclass(frozen=True)
class GenerativeSpec:
    task: Task
    model: ModelSpec
    folder: Path | None = None  # of the adapter whose prompt this is

    @property
    def key(self) -> str:
        instruction = self.task.prompt(Part("")).instruction
        entities = self.task.needs_entities and bundled_spec().key
        digest = _digest(self.model.name, self.model.version, instruction, entities)
        label = "generative" if isinstance(self.model, Local) else self.model.name
        return f"{label}:{self.task.name}:{digest}"

    @property
    def habits(self) -> Habits:
        return self.model.habits

    def folders(self) -> list[Path]:
        return [self.folder] if self.folder else []

    def with_schema(self, schema: Schema) -> "GenerativeSpec":
        return replace(self, task=Facts(schema)) if isinstance(self.task, Facts) else self

    def load(self, device: Device, threads: int) -> Generative:
        load_encoder = partial(bundled_spec().load, device, threads)
        return Generative(self.task, self.model.load(device, threads), load_encoder)


def read_spec(folder: Path) -> GenerativeSpec:
    settings = Settings.load(folder)
    adapter = CarriedAdapter(folder, read_files(folder, (SETTINGS_FILE, LORA_CONFIG_FILE, LORA_FILE)))
    return GenerativeSpec(_task_of(settings), Local(settings.base, adapter), folder)


def named_spec(name: str) -> GenerativeSpec | None:
    """`[PROMPT+]openai:MODEL[@URL]` or `[PROMPT+]local:MODEL`; None for a name of another form."""
    parts = _NAME.fullmatch(name)
    return _spec(choose_model(parts[2]), parts[1] or "facts") if parts else None


def chat_extractor(model: Any, prompt: str = "facts", **limits: Any) -> GenerativeSpec:
    """A LangChain chat model as an extractor. `limits` are `concurrency`, `timeout` and `retries`."""
    given = choose_model(model)
    if not isinstance(given, Given):
        raise UsageError("chat_extractor takes a LangChain chat model; give a name as the extractor itself")
    return _spec(replace(given, limits=replace(given.limits, **limits)), prompt)


def model_name(model: Any) -> str:
    """Tells apart the models that `choose_model` takes, and holds no secret."""
    chosen = choose_model(model)
    return f"{chosen.name}:{_digest(chosen.version)}"


def open_model(model: Any, device: Device) -> Model:
    return choose_model(model).load(device, None)


def _digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


def _spec(model: ModelSpec, prompt: str) -> GenerativeSpec:
    if prompt in _TASKS:
        return GenerativeSpec(_TASKS[prompt](), model)
    if (Path(prompt) / SETTINGS_FILE).is_file():
        return GenerativeSpec(_task_of(Settings.load(Path(prompt))), model, Path(prompt))
    raise UsageError(f"unknown prompt {prompt!r}: give {', '.join(_TASKS)}, or a generative adapter's folder")


def _task_of(settings: Settings) -> Task:
    return Profile() if settings.task == "profile" else Quadruples(settings.relations, settings.needs_time)
