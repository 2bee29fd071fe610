"""Language models that are not loaded yet, and the names by which users choose them."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kgbuilder.errors import UsageError, extra
from kgbuilder.extract.base import Device, Habits
from kgbuilder.extract.encoder.spec import CarriedAdapter
from kgbuilder.extract.generative.asking import Model
from kgbuilder.extract.generative.pacing import Limits

OPENAI_URL = "https://api.openai.com/v1"

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
_TEXT_A_REQUEST = 3000  # characters: enough to keep each place busy for several replies


@dataclass(frozen=True)
class Local:
    base: str
    adapter: CarriedAdapter | None = None

    # On a CPU one copy uses all cores, and a copy for each might not fit in memory.
    habits = Habits(batch_size=48_000, spreads_on=("cuda",))

    @property
    def name(self) -> str:
        return f"local:{self.base}"

    @property
    def version(self) -> object:
        return self.adapter and self.adapter.digest

    def load(self, device: Device, threads: int | None) -> Model:
        import torch

        from kgbuilder.extract.generative.decoding import LocalModel

        if threads:
            torch.set_num_threads(threads)
        return LocalModel.load(self.base, device, self.adapter.folder() if self.adapter else None)


@dataclass(frozen=True)
class Served:
    """Behind OpenAI's API. The environment is read on the user's machine, and not on a worker's."""

    model: str
    url: str
    limits: Limits
    options: Mapping[str, Any] = field(repr=False)
    api_key: str = field(repr=False)

    @classmethod
    def named(cls, name: str) -> "Served":
        """MODEL or MODEL@URL."""
        model, *urls = re.split(r"@(?=\w+://|[\w.-]+:\d+(?:/|\Z))", name, maxsplit=1)
        url = next(filter(None, [*urls, *map(os.environ.get, ("OPENAI_BASE_URL", "OPENAI_API_BASE"))]), None)
        api_key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not model.strip():
            raise UsageError("openai: needs the name of a model, as in openai:MODEL")
        if not (url or api_key):
            raise UsageError(
                f"openai:{model} needs a server: give openai:{model}@URL or set OPENAI_BASE_URL, "
                "or for OpenAI's own API set OPENAI_API_KEY"
            )
        if not (api_key.isascii() and api_key.isprintable()):
            raise UsageError("OPENAI_API_KEY holds characters that no key has")
        return cls(model, _checked(url or OPENAI_URL), Limits.from_environment(), _options(), api_key)

    @property
    def name(self) -> str:
        return f"openai:{self.model}"

    @property
    def version(self) -> object:
        return self.url, self.options

    @property
    def habits(self) -> Habits:
        return Habits(batch_size=self.limits.concurrency * _TEXT_A_REQUEST, spreads_on=())

    def load(self, device: Device, threads: int | None) -> Model:
        with extra("llm"):
            from langchain_openai import ChatOpenAI
            from openai import DefaultHttpxClient
            from pydantic import SecretStr

        from kgbuilder.extract.generative.chat import chat_model

        address = urlsplit(self.url)
        is_here = bool(_LOOPBACK.fullmatch(address.hostname or ""))
        chat = ChatOpenAI(
            model=self.model,
            base_url=self.url,
            api_key=SecretStr(self.api_key or "-"),
            temperature=0,
            extra_body=self.options or None,
            timeout=self.limits.timeout,
            max_retries=0,
            use_responses_api=False,
            openai_proxy=None,
            # Neither a redirect nor the machine's proxy takes a text where the user did not send it.
            http_client=DefaultHttpxClient(follow_redirects=False, trust_env=not is_here),
        )
        return chat_model(chat, f"{self.name} at {address.netloc}", self.limits, strict=True)


@dataclass(frozen=True)
class Given:
    """A LangChain chat model that the caller made. Its connections cannot be sent to another process."""

    chat: Any = field(repr=False)
    limits: Limits

    @property
    def name(self) -> str:
        names = (getattr(self.chat, setting, None) for setting in ("model_name", "model", "model_id"))
        kind = type(getattr(self.chat, "bound", self.chat)).__name__
        return f"{kind}:{next((name for name in names if isinstance(name, str)), '')}".removesuffix(":")

    @property
    def version(self) -> object:
        return [
            str(getattr(self.chat, name, None)) for name in ("base_url", "openai_api_base", "temperature")
        ]

    @property
    def habits(self) -> Habits:
        return Habits(batch_size=self.limits.concurrency * _TEXT_A_REQUEST, travels=False)

    def load(self, device: Device, threads: int | None) -> Model:
        from kgbuilder.extract.generative.chat import chat_model

        return chat_model(self.chat, self.name, self.limits)


# `name` may be shown and stored. `version` tells apart models of one name, and is stored as a hash only.
ModelSpec = Local | Served | Given


def choose_model(model: Any) -> ModelSpec:
    """`openai:MODEL[@URL]`, `[local:]MODEL` for a name on the hub or a folder, or a LangChain chat model."""
    if not isinstance(model, str):
        if not hasattr(model, "with_structured_output"):
            raise UsageError(f"a {type(model).__name__} is not a LangChain chat model")
        return Given(model, Limits.from_environment())
    if model.startswith("openai:"):
        return Served.named(model.removeprefix("openai:"))
    if not (base := model.removeprefix("local:")):
        raise UsageError("local: needs the name or the folder of a model, as in local:Qwen/Qwen3-8B")
    return Local(from_anywhere(base))


def from_anywhere(base: str) -> str:
    """A folder's relative path would be looked up on the hub by a process that runs elsewhere."""
    return str(Path(base).resolve()) if os.path.isdir(base) else base  # noqa: PTH112


def _checked(url: str) -> str:
    """The messages leave the URL out, since it may hold a key."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise UsageError("the model's base URL must be of the form http://HOST:PORT/v1 or https://HOST/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError("the model's base URL may hold no password or query: give a key in OPENAI_API_KEY")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


def _options() -> dict[str, Any]:
    try:
        return dict(json.loads(os.environ.get("KGBUILDER_LLM_OPTIONS") or "{}").items())
    except (ValueError, AttributeError):
        raise UsageError(
            'KGBUILDER_LLM_OPTIONS must be a JSON object, such as {"max_tokens": 4000}'
        ) from None
