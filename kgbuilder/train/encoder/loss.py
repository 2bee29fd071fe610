"""The training loss of one batch, a term for each head."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import pad, softplus

from kgbuilder.extract.encoder.heads import PAIR_SIZE, take
from kgbuilder.extract.encoder.network import Network
from kgbuilder.extract.encoder.spans import LAYER_OF_KIND, MAX_SPAN_TOKENS, Kind
from kgbuilder.extract.encoder.torch_runtime import run_stage

Batch = dict[str, Tensor]

# The likeliest spans that are not labelled join each window, so that the later heads meet wrong mentions too.
DISTRACTORS = 6


class Loss(nn.Module):
    same_layer: Tensor

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        # The chance that a true fact was listed, in a sparsely labelled text.
        self.listing = nn.Linear(PAIR_SIZE, network.relations.score.out_features)
        nn.init.zeros_(self.listing.weight)
        layer = torch.tensor(LAYER_OF_KIND)
        self.register_buffer("same_layer", (layer[:, None] == layer).float())

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """`batch` includes the encoder's `hidden` states."""
        values = batch | {"span_logits": self.network.tokens.spans(batch["hidden"])}
        span_loss, free_logits = self._spans(values)
        values |= _with_distractors(values, free_logits)
        for stage in ("mentions", "relations", "times"):
            values |= run_stage(self.network, stage, values)
        return {
            "spans": span_loss,
            "coreference": _coreference(batch, values["same_logits"]),
            "relations": self._relations(values),
            "times": _times(values),
        }

    def _spans(self, values: Batch) -> tuple[Tensor, Tensor]:
        """Also gives the logits of the spans that touch no labelled one of their layer."""
        logits, first, last, kind = (values[name] for name in ("span_logits", "first", "last", "kind"))
        size, length, widths, kinds = logits.shape
        cell = (first * widths + (last - first).clamp(max=widths - 1)) * kinds + kind
        targets = logits.new_zeros(size, length * widths * kinds).scatter_add(1, cell, values["markable"])
        targets = targets.clamp(max=1.0).view_as(logits)

        token = torch.arange(length, device=logits.device)
        within = ((token[:, None] >= first[:, None]) & (token[:, None] <= last[:, None])).float()
        covered = within @ (self.same_layer[kind] * values["markable"][..., None])
        reach = (token[:, None] + torch.arange(widths, device=logits.device)).clamp(max=length - 1)
        touches = take(covered, reach.view(1, -1).expand(size, -1)).view_as(logits).cumsum(dim=2) > 0
        real = (values["in_text"][:, :, None] * values["in_text"][:, reach])[..., None]
        weights = real * torch.where(touches, 1.0, values["unmarked_weight"][:, None, None])
        loss = cross_entropy(logits, targets, weights, reduction="sum")
        return loss, logits.detach().masked_fill(touches | (real == 0), -1e4)

    def _relations(self, values: Batch) -> Tensor:
        logits = values["label_logits"]
        size, count, _, labels = logits.shape
        exists = values["membership"].sum(dim=2).clamp(max=1.0)
        is_about = pad(values["is_about"], (0, DISTRACTORS))
        weights = torch.where(
            (is_about[:, :, None] + is_about[:, None])[..., None] > 0,
            values["about_false_weight"][:, None, None],
            values["false_weight"][:, None, None],
        )
        subject, target, label = values["cells"].unbind(dim=2)
        cell = (subject * count + target) * labels + label
        chance, weight, listed = (
            logits.new_zeros(size, count * count * labels).scatter_add(1, cell, column).view_as(logits)
            for column in values["cell_values"].unbind(dim=2)
        )
        weights = torch.where(listed > 0, weight, weights) * (exists[:, :, None] * exists[:, None])[..., None]

        if values["sparse"].any():
            # A sparse label is there when the fact is true and was listed: these are the odds of both.
            listing = self.listing(values["pairs"].detach())
            both = logits + listing - torch.logaddexp(softplus(logits), listing)
            logits = torch.where(values["sparse"][:, None, None] > 0, both, logits)
        return cross_entropy(logits, chance, weights, reduction="sum")


def _with_distractors(values: Batch, free_logits: Tensor) -> Batch:
    best_of_token, choice = free_logits.flatten(2).max(dim=2)
    logits, first = pad(best_of_token, (0, DISTRACTORS), value=-1e4).topk(DISTRACTORS, dim=1)
    first = first.clamp(max=choice.shape[1] - 1)
    choice = choice.gather(1, first)
    kind, used = choice % len(Kind), (logits > -3.5).float()
    last = (first + choice // len(Kind) % MAX_SPAN_TOKENS).clamp(max=free_logits.shape[1] - 1)
    _, entities, mentions = values["membership"].shape
    membership = pad(values["membership"], (0, DISTRACTORS, 0, DISTRACTORS))
    membership[:, entities:, mentions:] = torch.diag_embed(used)
    indexes = mentions + torch.arange(DISTRACTORS, device=first.device).expand_as(first)
    added = {
        "first": first,
        "last": last,
        "kind": kind,
        "times": indexes,
        "time_mask": (used * (kind == Kind.TIME)).long(),
    }
    return {name: torch.cat([values[name], more], dim=1) for name, more in added.items()} | {
        "membership": membership,
        "likeness": pad(values["likeness"], (0, 0, 0, DISTRACTORS, 0, DISTRACTORS)),
        "time_targets": pad(values["time_targets"], (0, 0, 0, DISTRACTORS)),
    }


def _coreference(batch: Batch, same_logits: Tensor) -> Tensor:
    membership, named = batch["membership"], batch["named"]
    count = named.shape[1]
    weights = (named[:, :, None] * named[:, None]).triu(1)
    same = membership.transpose(1, 2) @ membership
    return cross_entropy(same_logits[:, :count, :count], same, weights, reduction="sum")


def _times(values: Batch) -> Tensor:
    weights = (values["fact_mask"][:, :, None] * values["time_mask"][:, None])[..., None]
    return cross_entropy(values["time_logits"], values["time_targets"], weights, reduction="sum")
