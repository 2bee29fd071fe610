"""`pair-encoder`: a LoRA-tuned encoder reads the sentence with a marker around each entity."""

from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import torch
from peft import PeftModel
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from kgbuilder.extract.base import Device
from kgbuilder.extract.encoder.adapter import LORA_FILE
from kgbuilder.extract.encoder.features import by_length
from kgbuilder.extract.encoder.network import load_base, load_tokenizer
from kgbuilder.extract.int8_torch import swap_linears
from kgbuilder.extract.pairs.base import Scores, decide
from kgbuilder.extract.pairs.cropping import cropped
from kgbuilder.extract.pairs.settings import WEIGHTS_FILE, ClassifierSettings
from kgbuilder.pairs import Pair, PairLabel, Prediction

# Punctuation, which the base model already knows: new tokens would take long to learn (Zhou and Chen 2022).
_MARKS = ("@ {} @", "# {} #")
_PART_TOKENS = 100  # five parts and the special tokens stay within BERT's 512
_MAX_TOKENS = 510
_BATCH_TOKENS = 768
_FEATURES = 384

# Invented, and only used to find the encoder's large channels.
_SAMPLES = (
    "In 1899 the engineer |Helena Oster| (born 4 March 1871) joined the |Northern Rail Company| in Lyon.",
    "The |smoke| in the valley was caused by a small |fire|, officials told reporters on Tuesday.",
    "He poured the |water| into an old glass |bottle| and closed it.",
    '" We will not stop , " said |Li Wen| , a spokeswoman for |Apex Studios| of Texas , United States .',
    "|Paul Renard| received a B.A. from Halden University, taught law, and died at his home in |Osterville|.",
    "This |chapter| describes how the parts of a |machine| are made, and why they wear out.",
)


class Tokens(NamedTuple):
    ids: list[int]
    first: slice  # each entity with its markers
    second: slice


def tokenized(pair: Pair, tokenizer: Tokenizer, margin: int) -> Tokens:
    """The marked sentence, then its notes and its context, each after a separator."""
    near = cropped(pair, margin)
    first, second = (" " + mark.format(name) for mark, name in zip(_MARKS, near[1::2], strict=True))
    added = [*pair.notes]
    for other in pair.context:
        # The same entity has the same marker in every sentence about these two.
        marks = _MARKS[:: 1 if other.ids == pair.ids else -1] if other.bag == pair.bag else ("{}", "{}")
        added.append(cropped(other, margin).marked(*marks))
    texts = [near.before, first, near.between, second, near.after, *(f" {text}" for text in added)]
    before, *rest = (tokenizer.encode(text, add_special_tokens=False).ids for text in texts)
    opening, closing = tokenizer.encode("").ids
    parts = [[opening, *before[-_PART_TOKENS:]], *(ids[:_PART_TOKENS] for ids in rest[:4])]
    ends = list(accumulate(map(len, parts)))
    ids = [*chain(*parts, *([closing, *ids] for ids in rest[4:]))][:_MAX_TOKENS]
    return Tokens([*ids, closing], slice(*ends[:2]), slice(*ends[2:4]))


def sample_tokens(tokenizer: Tokenizer) -> list[Tokens]:
    samples = []
    for sample in _SAMPLES:
        a, b, c, d, _ = accumulate(map(len, parts := sample.split("|")))
        samples.append(tokenized(Pair.named("".join(parts), (a, b), (c, d)), tokenizer, margin=20))
    return samples


class PairHead(nn.Module):
    """A label's score is its own plus its relation's, so that a rare direction learns from the common one."""

    centre: Tensor
    spread: Tensor

    def __init__(self, size: int, labels: Sequence[PairLabel]) -> None:
        super().__init__()
        relations = list(dict.fromkeys(label.relation for label in labels))
        self._relation_of = [relations.index(label.relation) for label in labels]
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        self.project = nn.Linear(3 * size, _FEATURES)
        self.labels = nn.Linear(_FEATURES, len(labels))
        self.relations = nn.Linear(_FEATURES, len(relations))

    def forward(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        """From [pair, 3, size] to the scores, and the features that they come from."""
        features = self.project(((pooled - self.centre) / self.spread).flatten(1))
        active = nn.functional.gelu(features)
        return self.labels(active) + self.relations(active)[:, self._relation_of], features


class PairNetwork(nn.Module):
    def __init__(self, encoder: PeftModel, labels: Sequence[PairLabel]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = PairHead(encoder.config.hidden_size, labels)

    def pooled(self, batch: Sequence[Tokens]) -> Tensor:
        """[pair, 3, size]: the mean state of each entity, and of all from the first to the second."""
        device = self.head.centre.device
        ids = pad_sequence([torch.tensor(each.ids) for each in batch], batch_first=True).to(device)
        mask = torch.arange(ids.shape[1]) < torch.tensor([[len(each.ids)] for each in batch])
        weights = torch.zeros(len(batch), 3, ids.shape[1])
        for rows, (_, first, second) in zip(weights, batch, strict=True):
            for row, span in zip(rows, (first, second, slice(first.start, second.stop)), strict=True):
                row[span] = 1 / (span.stop - span.start)
        with torch.autocast("cuda", dtype=torch.bfloat16, enabled=ids.is_cuda):
            hidden: Tensor = self.encoder(input_ids=ids, attention_mask=mask.to(device)).last_hidden_state
        return weights.to(device) @ hidden.float()

    @torch.no_grad()
    def scores(self, tokens: Sequence[Tokens]) -> Scores:
        scores = torch.empty(len(tokens), self.head.labels.out_features)
        for batch in by_length(range(len(tokens)), lambda index: len(tokens[index].ids), _BATCH_TOKENS):
            scores[batch] = self.head(self.pooled([tokens[index] for index in batch]))[0].cpu()
        return scores.numpy()


class PairEncoder:
    def __init__(self, folder: Path, settings: ClassifierSettings, device: Device) -> None:
        assert settings.base
        self._settings = settings
        self._tokenizer = load_tokenizer(settings.base)
        (folder / LORA_FILE).stat()  # PEFT would fall back to a pickle
        adapted = PeftModel.from_pretrained(load_base(settings.base), folder, torch_device="cpu")
        encoder = adapted.merge_and_unload()
        self._network = PairNetwork(encoder, settings.pair_labels)
        self._network.head.load_state_dict(load_file(folder / WEIGHTS_FILE))
        self._network.eval().requires_grad_(False).to(device)
        if device == "cpu":
            samples = sample_tokens(self._tokenizer)
            swap_linears(encoder, lambda: [self._network.pooled([each]) for each in samples])

    def classify(self, pairs: Sequence[Pair]) -> list[Prediction]:
        settings = self._settings
        scores = self._network.scores([tokenized(pair, self._tokenizer, settings.margin) for pair in pairs])
        return decide(scores, settings.pair_labels, settings.temperature)
