"""Loads a causal language model, with or without a LoRA adapter, and puts prompts in its chat format."""

from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftConfig, PeftModel, get_peft_model
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.adapter import LORA_FILE
from kgbuilder.extract.generative.asking import Prompt

_TEXT_GOES_HERE = "\ue000"


def load_causal(
    base: str, device: str, adapter: Path | None = None, *, bf16: bool = False
) -> tuple[Any, Any]:
    """The model, with the adapter merged into it, and its tokenizer. On a GPU it is always in bf16."""
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    dtype = torch.bfloat16 if bf16 or device != "cpu" else torch.float32
    try:
        tokenizer = AutoTokenizer.from_pretrained(base, trust_remote_code=False)
        model: Any = AutoModelForCausalLM.from_pretrained(
            base, use_safetensors=True, trust_remote_code=False, dtype=dtype, device_map=device
        )
    except (OSError, ValueError) as error:
        raise KgbuilderError(f"cannot load the base model {base}: {str(error).splitlines()[0]}") from error
    if adapter:
        (adapter / LORA_FILE).stat()  # PEFT would fall back to a pickle
        config = PeftConfig.from_pretrained(str(adapter))
        model = PeftModel.from_pretrained(model, adapter, config=config).merge_and_unload()
    return model.eval().requires_grad_(False), tokenizer


def with_lora(model: Any, rank: int = 16, layers: str | list[str] = "all-linear") -> Any:
    """Rank 16 is the most that vLLM serves by default."""
    config = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=layers, task_type="CAUSAL_LM")
    return get_peft_model(model, config)


class _PackedLinear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight, 32)
        self._bias = linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, "none", [], "")  # type: ignore[no-any-return]


def pack_weights(model: nn.Module) -> None:
    """On a CPU, lays the weights out for oneDNN once: PyTorch's product is slow for a few rows."""
    if next(model.parameters()).device.type == "cpu" and torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        for name in [name for name, module in model.named_modules() if type(module) is nn.Linear]:
            model.set_submodule(name, _PackedLinear(model.get_submodule(name)))  # type: ignore[arg-type]


class ChatFormat:
    """A prompt's tokens, with thinking off. Words such as `<|im_end|>` in a user's text stay text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._frames: dict[str, tuple[tuple[int, ...], list[int]]] = {}

    def prompt(self, prompt: Prompt) -> tuple[tuple[int, ...], list[int]]:
        """The tokens that all prompts with this instruction open with, and the rest."""
        if prompt.instruction not in self._frames:
            before, _, after = self._rendered(f"{prompt.instruction}\n{_TEXT_GOES_HERE}").rpartition(
                _TEXT_GOES_HERE
            )
            self._frames[prompt.instruction] = tuple(self._tokens(before)), self._tokens(after)
        opening, closing = self._frames[prompt.instruction]
        return opening, self._tokens(prompt.text, plain=True) + closing

    def answer(self, text: str) -> list[int]:
        return [*self._tokens(text, plain=True), self._tokenizer.eos_token_id]

    def _rendered(self, message: str) -> str:
        if not self._tokenizer.chat_template:
            return f"{self._tokenizer.bos_token or ''}{message}\nAnswer:\n"
        return str(
            self._tokenizer.apply_chat_template(
                [{"role": "user", "content": message}],
                add_generation_prompt=True,
                enable_thinking=False,
                tokenize=False,
            )
        )

    def _tokens(self, text: str, *, plain: bool = False) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=plain))
