"""The encoder with its LoRA adapter and heads, as PyTorch modules."""

from collections.abc import Iterable
from pathlib import Path

import torch
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from kgbuilder.errors import KgbuilderError
from kgbuilder.extract.encoder.adapter import HEADS_FILE, LORA_FILE, AdapterSettings
from kgbuilder.extract.encoder.heads import MentionHead, RelationHead, SpanHead, TimeHead
from kgbuilder.extract.encoder.windows import plain_tokenizer

LORA_RANK = 32
HEAD_DROPOUT = 0.1


class TokenStage(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, encoder: nn.Module, size: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.spans = SpanHead(size)
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))

    @torch.no_grad()
    def standardize(self, samples: Iterable[Tensor]) -> None:
        """Before training: a few channels dwarf the rest, and the heads would be slow to see past them."""
        hidden = torch.cat([self.encode(token_ids[None], None)[0, 1:-1] for token_ids in samples])
        self.centre, self.spread = hidden.mean(dim=0), hidden.std(dim=0) * 1.5 + 0.01

    def forward(self, token_ids: Tensor, token_mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        hidden = self.encode(token_ids, token_mask)
        return hidden, self.spans(hidden)

    def encode(self, token_ids: Tensor, token_mask: Tensor | None) -> Tensor:
        # The heads stay in full precision: they pool with exp and log.
        with torch.autocast("cuda", dtype=torch.bfloat16, enabled=token_ids.is_cuda):
            hidden = self.encoder(input_ids=token_ids, attention_mask=token_mask).last_hidden_state
        return (hidden.float() - self.centre) / self.spread  # type: ignore[no-any-return]


class Network(nn.Module):
    """One module for each of the stages in `stages.STAGES`, under the stage's name."""

    def __init__(self, encoder: PeftModel, labels: int) -> None:
        super().__init__()
        size: int = encoder.config.hidden_size
        self.tokens = TokenStage(encoder, size)
        self.mentions = MentionHead(size)
        self.relations = RelationHead(size, labels, HEAD_DROPOUT)
        self.times = TimeHead(labels, HEAD_DROPOUT)

    @classmethod
    def untrained(cls, settings: AdapterSettings) -> "Network":
        lora = LoraConfig(r=LORA_RANK, lora_alpha=2 * LORA_RANK, target_modules="all-linear")
        encoder = get_peft_model(load_base(settings.base), lora)
        assert isinstance(encoder, PeftModel)
        return cls(encoder, len(settings.labels))

    @classmethod
    def load(cls, folder: Path, settings: AdapterSettings) -> "Network":
        # PEFT would fall back to a pickle if this file were missing.
        (folder / LORA_FILE).stat()
        encoder = PeftModel.from_pretrained(
            load_base(settings.base), folder, is_trainable=True, torch_device="cpu"
        )
        network = cls(encoder, len(settings.labels))
        network.load_state_dict(network.state_dict() | load_file(folder / HEADS_FILE))
        return network

    def save(self, folder: Path) -> None:
        """Writes a standard PEFT adapter, and the heads beside it, in half precision."""
        encoder = self.tokens.encoder
        assert isinstance(encoder, PeftModel)
        encoder.peft_config["default"].save_pretrained(str(folder))
        lora = get_peft_model_state_dict(encoder, save_embedding_layers=False)
        heads = {name: value for name, value in self.state_dict().items() if ".encoder." not in name}
        for file, weights in ((LORA_FILE, lora), (HEADS_FILE, heads)):
            save_file({name: value.half().cpu() for name, value in weights.items()}, folder / file)

    def merged(self) -> "Network":
        """Folds the adapter into the base weights for extraction; it cannot be trained or saved after."""
        encoder = self.tokens.encoder
        assert isinstance(encoder, PeftModel)
        self.tokens.encoder = encoder.merge_and_unload()
        return self.eval().requires_grad_(False)


def load_tokenizer(base: str) -> Tokenizer:
    return plain_tokenizer(AutoTokenizer.from_pretrained(base).backend_tokenizer)


def load_base(name: str) -> nn.Module:
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        base = AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32)
    except OSError as error:
        raise KgbuilderError(f"cannot load the base model {name}: {' '.join(str(error).split())}") from error
    if hasattr(base, "pooler"):
        base.pooler = None
    return base  # type: ignore[no-any-return]
