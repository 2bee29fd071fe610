"""Trains `pair-encoder`: cross-entropy, and a supervised contrastive loss beside it."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from safetensors.torch import save_file
from torch import Tensor, nn

from kgbuilder.extract.encoder.network import load_base, load_tokenizer
from kgbuilder.extract.pairs.encoder import PairNetwork, Tokens, sample_tokens, tokenized
from kgbuilder.extract.pairs.settings import WEIGHTS_FILE
from kgbuilder.pairs import Pair
from kgbuilder.train.loop import best_device, fit
from kgbuilder.train.pairs.lesson import Fitted, Lesson
from kgbuilder.train.thrift import thrifty

CONTRASTIVE_WEIGHT = 0.0

_EPOCHS = 5
_BATCH_SIZE = 24
_RANK = 16
_RATE = 6e-4
_RATE_OF_B = 1.8e-3  # LoRA's second matrix starts at zero, and learns best faster (Hayou et al. 2024)
_FROZEN_SHARE = 1 / 3  # of the layers, from the bottom
_SMOOTHING = 0.05
_TEMPERATURE = 0.1
_STANDARDIZED_ON = 96  # pairs


def train(lesson: Lesson) -> Fitted:
    job, settings = lesson.job, lesson.settings
    assert settings.base
    tokenizer, device = load_tokenizer(settings.base), best_device()
    network = PairNetwork(_with_lora(load_base(settings.base)), settings.pair_labels).to(device)
    if device.type == "cpu":  # the fused kernel's way back is slow on texts this short
        network.encoder.set_attn_implementation("eager")
    held_out = [tokenized(pair, tokenizer, settings.margin) for pair in lesson.held_out_pairs]
    weight = job.options.get("contrastive", CONTRASTIVE_WEIGHT)

    def encode(pair: Pair, random: Random) -> Tokens:
        # A narrower view is cheaper, and a changing one keeps the model from learning sentences by heart.
        return tokenized(pair, tokenizer, random.randint(max(1, settings.margin // 6), settings.margin))

    def loss(batch: tuple[list[Tokens], list[int]]) -> dict[str, Tensor]:
        scores, features = network.head(network.pooled(batch[0]))
        targets = torch.tensor(batch[1], device=device)
        terms = {"labels": nn.functional.cross_entropy(scores, targets, label_smoothing=_SMOOTHING)}
        return terms | ({"contrast": weight * contrastive_loss(features, targets)} if weight else {})

    samples = sample_tokens(tokenizer)
    with thrifty(network.train(), lambda: [network.pooled([each]) for each in samples], frozen_share=0):
        some = lesson.training[:: max(1, len(lesson.training) // _STANDARDIZED_ON)]
        _standardize(network, [tokenized(pair, tokenizer, settings.margin) for pair, _ in some])
        curve = fit(
            network,
            lesson.batches(encode, lambda tokens: len(tokens.ids), _BATCH_SIZE),
            loss,
            lesson.schedule(_EPOCHS, _BATCH_SIZE, scores=3),
            rate=lambda name: _RATE_OF_B if "lora_B" in name else _RATE,
            folder=job.out,
            progress=job.progress,
            score=lesson.scorer(lambda: network.scores(held_out)),
        )
        scores = network.scores(held_out)
    network.encoder.save_pretrained(str(job.out), save_embedding_layers=False)
    save_file(network.head.cpu().state_dict(), job.out / WEIGHTS_FILE)
    return lesson.calibrated(scores, curve)


def contrastive_loss(features: Tensor, targets: Tensor) -> Tensor:
    """Draws the pairs of one label together and the others apart (Khosla et al. 2020)."""
    unit = nn.functional.normalize(features, dim=1)
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    log_chances = (unit @ unit.T / _TEMPERATURE).masked_fill(itself, -1e4).log_softmax(dim=1)
    alike = (targets[:, None] == targets) & ~itself
    each = -(log_chances * alike).sum(dim=1) / alike.sum(dim=1).clamp(min=1)
    return each.sum() / alike.any(dim=1).sum().clamp(min=1)


def _with_lora(base: Any) -> PeftModel:
    lowest = range(round(_FROZEN_SHARE * base.config.num_hidden_layers))
    lora = LoraConfig(
        r=_RANK,
        lora_alpha=2 * _RANK,
        target_modules="all-linear",
        exclude_modules=rf".*\.({'|'.join(map(str, lowest))})\..*",
    )
    encoder = get_peft_model(base, lora)
    assert isinstance(encoder, PeftModel)
    return encoder


@torch.no_grad()
def _standardize(network: PairNetwork, tokens: Sequence[Tokens]) -> None:
    """A few channels dwarf the rest, and the head would be slow to see past them."""
    batches = (tokens[start : start + _BATCH_SIZE] for start in range(0, len(tokens), _BATCH_SIZE))
    pooled = torch.cat([network.pooled(batch) for batch in batches]).flatten(0, 1)
    network.head.centre, network.head.spread = pooled.mean(dim=0), pooled.std(dim=0) * 2 + 0.02
