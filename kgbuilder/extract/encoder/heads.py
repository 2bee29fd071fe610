"""The small networks on top of the encoder.

Shapes: B windows, T tokens, M mentions, E entities, K time mentions, F facts. Every input is padded with
zeros, and every module exports to ONNX as it stands.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from kgbuilder.extract.encoder.features import LIKENESS_FEATURES
from kgbuilder.extract.encoder.spans import MAX_SPAN_TOKENS, Kind

MENTION_SIZE = 384
PAIR_SIZE = 256
SMALL_SIZE = 128
CONTEXT_HEADS = 8
PATH_SIZE = 32


def take(rows: Tensor, index: Tensor) -> Tensor:
    """rows [B, N, D] at index [B, I] -> [B, I, D]."""
    batch, count, size = rows.shape
    flat = index + torch.arange(batch, device=index.device)[:, None] * count
    return nn.functional.embedding(flat, rows.reshape(-1, size))


def rare_outputs(inputs: int, outputs: int, bias: float) -> nn.Linear:
    """Starts out saying no, or the first steps would only learn that nearly all cells are negative."""
    layer = nn.Linear(inputs, outputs)
    nn.init.constant_(layer.bias, bias)
    return layer


class Distance(nn.Module):
    """Embeds how far apart two places are, in tokens and in sentences."""

    _EDGES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
    _SENTENCES = 3
    bucket: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        gaps = torch.arange(-self._EDGES[-1], self._EDGES[-1] + 1)
        bucket = torch.bucketize(gaps.abs(), torch.tensor(self._EDGES), right=True) * gaps.sign()
        self.register_buffer("bucket", bucket + len(self._EDGES), persistent=False)
        self.tokens = nn.Parameter(torch.randn(2 * len(self._EDGES) + 1, size) * 0.1)
        self.sentences = nn.Parameter(torch.randn(2 * self._SENTENCES + 1, size) * 0.1)

    def favour_near(self) -> None:
        """Row by row from no preference to a strong one, as a start for attention heads."""
        slopes = torch.linspace(0.0, 1.0, self.tokens.shape[1])
        with torch.no_grad():
            for table, step in ((self.tokens, 0.3), (self.sentences, 1.0)):
                away = (torch.arange(len(table)) - len(table) // 2).abs()
                table.copy_(-step * away[:, None] * slopes)

    def forward(self, token: Tensor, sentence: Tensor, other_token: Tensor, other_sentence: Tensor) -> Tensor:
        """[B, I] twice and [B, J] twice -> [B, I, J, size]."""
        far, few = self._EDGES[-1], self._SENTENCES
        tokens = (other_token[:, None] - token[:, :, None]).clamp(-far, far) + far
        sentences = (other_sentence[:, None] - sentence[:, :, None]).clamp(-few, few) + few
        return _look_up(self.tokens, self.bucket[tokens]) + _look_up(self.sentences, sentences)


def _look_up(table: Tensor, index: Tensor) -> Tensor:
    if table.requires_grad and torch.is_grad_enabled():
        # The gradient of a lookup in a tiny table is a slow scatter; that of a product is not.
        return (index[..., None] == torch.arange(len(table), device=index.device)).to(table.dtype) @ table
    return nn.functional.embedding(index, table)


class SpanHead(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.edges = nn.Linear(hidden_size, 2 * SMALL_SIZE)
        self.inside = nn.Linear(hidden_size, len(Kind))
        self.width = nn.Parameter(torch.zeros(MAX_SPAN_TOKENS, SMALL_SIZE))
        self.score = rare_outputs(SMALL_SIZE, len(Kind), -4.0)

    def forward(self, hidden: Tensor) -> Tensor:
        """-> logits [B, T, width, kind] of the span that starts at each token."""
        batch, length, _ = hidden.shape
        first = torch.arange(length, device=hidden.device)[:, None]
        last = (first + torch.arange(MAX_SPAN_TOKENS, device=hidden.device)).clamp(max=length - 1)
        last = last.reshape(1, -1).expand(batch, -1)
        edges = self.edges(hidden)
        ends = take(edges[..., SMALL_SIZE:], last).reshape(batch, length, MAX_SPAN_TOKENS, SMALL_SIZE)
        # One token that does not belong is enough to spoil a span.
        belongs = nn.functional.logsigmoid(self.inside(hidden) + 1.0)
        inside = take(belongs, last).reshape(batch, length, MAX_SPAN_TOKENS, len(Kind)).cumsum(dim=2)
        return self.score(relu(edges[:, :, None, :SMALL_SIZE] + ends + self.width)) + inside  # type: ignore[no-any-return]


class MentionHead(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.describe = nn.Linear(3 * hidden_size, MENTION_SIZE)
        self.kind = nn.Embedding(len(Kind), MENTION_SIZE)
        nn.init.normal_(self.kind.weight, std=0.2)
        self.norm = nn.LayerNorm(MENTION_SIZE)
        self.compare = nn.Linear(MENTION_SIZE, 2 * SMALL_SIZE)
        self.likeness = nn.Linear(LIKENESS_FEATURES, SMALL_SIZE)
        nn.init.normal_(self.likeness.weight, std=1.0)
        self.same = rare_outputs(SMALL_SIZE, 1, -3.0)

    def forward(
        self, hidden: Tensor, first: Tensor, last: Tensor, kind: Tensor, likeness: Tensor
    ) -> tuple[Tensor, Tensor]:
        """-> mention vectors [B, M, D], and logits [B, M, M] that two mentions name one thing."""
        token = torch.arange(hidden.shape[1], device=hidden.device)
        within = ((token >= first[..., None]) & (token <= last[..., None])).to(hidden.dtype)
        mean = within @ hidden / within.sum(dim=2, keepdim=True).clamp(min=1.0)
        parts = torch.cat([take(hidden, first), take(hidden, last), mean], dim=2)
        mentions = self.norm(self.describe(parts) + self.kind(kind))
        compared = self.compare(mentions)
        added, multiplied = compared[..., :SMALL_SIZE], compared[..., SMALL_SIZE:]
        pairs = added[:, :, None] + added[:, None] + multiplied[:, :, None] * multiplied[:, None]
        return mentions, self.same(relu(pairs + self.likeness(likeness)))[..., 0]


class PathLayer(nn.Module):
    """Lets a pair see its reverse and its paths through a third entity: town in county, county in state."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(PAIR_SIZE)
        self.legs = nn.Linear(PAIR_SIZE, 6 * PATH_SIZE)
        self.mix = nn.Linear(2 * PAIR_SIZE + 3 * PATH_SIZE, PAIR_SIZE)
        self.out = nn.Sequential(nn.ReLU(), nn.Dropout(dropout), nn.Linear(PAIR_SIZE, PAIR_SIZE))

    def forward(self, pairs: Tensor, real: Tensor) -> Tensor:
        normed = self.norm(pairs)
        legs = torch.split((relu(self.legs(normed) - 0.5) * real).permute(0, 3, 1, 2), PATH_SIZE, dim=1)
        paths = torch.cat(
            [legs[0] @ legs[1], legs[2] @ legs[3].transpose(2, 3), legs[4].transpose(2, 3) @ legs[5]], dim=1
        )
        seen = torch.cat([normed, normed.transpose(1, 2), (1.0 + paths).log().permute(0, 2, 3, 1)], dim=3)
        return pairs + self.out(self.mix(seen))  # type: ignore[no-any-return]


class RelationHead(nn.Module):
    def __init__(self, hidden_size: int, labels: int, dropout: float) -> None:
        super().__init__()
        self.query = nn.Linear(MENTION_SIZE, PAIR_SIZE)
        self.key_value = nn.Linear(hidden_size, 2 * PAIR_SIZE)
        self.nearness = Distance(CONTEXT_HEADS)
        self.nearness.favour_near()
        self.distance = Distance(PATH_SIZE)
        self.roles = nn.Linear(MENTION_SIZE, 2 * PAIR_SIZE)
        self.context = nn.Linear(PAIR_SIZE + PATH_SIZE, 2 * PAIR_SIZE)
        self.join = nn.Sequential(nn.Dropout(dropout), nn.Linear(3 * PAIR_SIZE, PAIR_SIZE))
        self.paths = nn.ModuleList(PathLayer(dropout) for _ in range(2))
        self.norm = nn.LayerNorm(PAIR_SIZE)
        self.score = rare_outputs(PAIR_SIZE, labels, -7.0)

    def forward(
        self,
        hidden: Tensor,
        token_mask: Tensor,
        token_sentence: Tensor,
        mentions: Tensor,
        first: Tensor,
        membership: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """`membership` [B, E, M] is 1 where a mention names an entity. -> pair vectors, label logits."""
        batch, length, _ = hidden.shape
        sentence = token_sentence.gather(1, first)
        token = torch.arange(length, device=hidden.device)[None].expand(batch, -1)

        # A pair's context is the tokens that both of its entities attend to.
        key_value = self.key_value(hidden)
        size = PAIR_SIZE // CONTEXT_HEADS
        keys = key_value[..., :PAIR_SIZE].reshape(batch, length, CONTEXT_HEADS, size).permute(0, 2, 3, 1)
        queries = self.query(mentions).reshape(batch, -1, CONTEXT_HEADS, size).transpose(1, 2)
        nearness = self.nearness(first, sentence, token, token_sentence).permute(0, 3, 1, 2)
        padding = (1.0 - token_mask[:, None, None].to(hidden.dtype)) * -1e4
        attention = membership[:, None] @ (queries @ keys / size**0.5 + nearness + padding).softmax(dim=3)
        shared = (attention.permute(0, 3, 2, 1) @ attention.permute(0, 3, 1, 2)).flatten(2).transpose(1, 2)
        context = shared @ key_value[..., PAIR_SIZE:] / (shared.sum(dim=2, keepdim=True) + 1e-8)

        # Two entities are as far apart as their closest mentions.
        closeness = (1.0 + (first[:, None] - first[:, :, None]).abs().to(hidden.dtype))[:, None] ** -2
        distance = self.distance(first, sentence, first, sentence).permute(0, 3, 1, 2)
        pooled = membership[:, None] @ torch.cat([distance * closeness, closeness], dim=1)
        pooled = (pooled @ membership[:, None].transpose(2, 3)).permute(0, 2, 3, 1)
        distance = pooled[..., :PATH_SIZE] / (pooled[..., PATH_SIZE:] + 1e-8)

        count = membership.shape[1]
        between = self.context(torch.cat([context.reshape(batch, count, count, PAIR_SIZE), distance], dim=3))
        roles = self.roles((membership @ mentions.exp() + 1e-4).log())
        subject = (roles[:, :, None, :PAIR_SIZE] + between[..., :PAIR_SIZE]).tanh()
        target = (roles[:, None, :, PAIR_SIZE:] + between[..., PAIR_SIZE:]).tanh()
        pairs = self.join(torch.cat([subject, target, subject * target], dim=3))

        exists = membership.sum(dim=2).clamp(max=1.0)
        real = (exists[:, :, None] * exists[:, None])[..., None]
        for layer in self.paths:
            pairs = layer(pairs, real)
        pairs = self.norm(pairs)
        return pairs, self.score(pairs)


class TimeHead(nn.Module):
    def __init__(self, labels: int, dropout: float) -> None:
        super().__init__()
        self.mention = nn.Linear(MENTION_SIZE, 2 * SMALL_SIZE)
        self.time = nn.Linear(MENTION_SIZE, 2 * SMALL_SIZE)
        self.distance = Distance(SMALL_SIZE)
        self.times_between = nn.Parameter(torch.randn(7, SMALL_SIZE) * 0.1)
        self.relevance = nn.Linear(SMALL_SIZE, 1)
        self.ends = nn.Linear(2 * SMALL_SIZE, SMALL_SIZE)
        self.pair = nn.Linear(PAIR_SIZE, SMALL_SIZE)
        self.label = nn.Embedding(labels, SMALL_SIZE)
        nn.init.normal_(self.label.weight, std=0.1)
        self.score = nn.Sequential(
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(SMALL_SIZE, SMALL_SIZE),
            nn.ReLU(),
            rare_outputs(SMALL_SIZE, 3, -3.0),
        )

    def forward(
        self,
        token_sentence: Tensor,
        mentions: Tensor,
        first: Tensor,
        membership: Tensor,
        pairs: Tensor,
        times: Tensor,
        time_mask: Tensor,
        facts: Tensor,
    ) -> Tensor:
        """`times` [B, K] index mentions; `facts` [B, F, 3] are subject, object and label.

        -> logits [B, F, K, 3] that a time is a fact's "at", "since" or "until".
        """
        batch, count, _ = membership.shape
        sentence = token_sentence.gather(1, first)
        time_first = first.gather(1, times)
        earlier_times = ((time_first[:, None] < first[:, :, None]) * time_mask[:, None]).sum(dim=2)
        between = (earlier_times.gather(1, times)[:, None] - earlier_times[:, :, None]).clamp(-3, 3) + 3
        mention, time = self.mention(mentions)[:, :, None], self.time(take(mentions, times))[:, None]
        ties = relu(
            mention[..., :SMALL_SIZE]
            + time[..., :SMALL_SIZE]
            + mention[..., SMALL_SIZE:] * time[..., SMALL_SIZE:]
            + self.distance(first, sentence, time_first, sentence.gather(1, times))
            + _look_up(self.times_between, between)
        )

        # For each time, an entity is heard through the mention that has most to do with it.
        weight = self.relevance(ties).clamp(-10.0, 10.0).exp()
        pooled = membership @ torch.cat([ties * weight, weight], dim=3).flatten(2)
        subject, target = (
            take(pooled, facts[..., end]).reshape(batch, facts.shape[1], -1, SMALL_SIZE + 1) for end in (0, 1)
        )
        ends = torch.cat([end[..., :-1] / (end[..., -1:] + 1e-6) for end in (subject, target)], dim=3)
        pair = take(pairs.flatten(1, 2), facts[..., 0] * count + facts[..., 1])
        return self.score(self.ends(ends) + (self.pair(pair) + self.label(facts[..., 2]))[:, :, None])  # type: ignore[no-any-return]
