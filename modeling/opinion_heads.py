"""The heads that find opinions, link them to aspects, and read a pair. Each loss is a sum, which the model divides."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..processing.opinion_spans import MAX_OPINION_TOKENS
from ..processing.tagging import IGNORED
from .span_pooling import span_means

HIDDEN_SIZE = 128
SPAN_PRIOR = -4.0  # the logit that every span starts from, as few are opinions
REQUEST_PRIOR = -3.0
DISTANCE_BUCKETS = 16  # on each side of an opinion, on a log scale
OTHER_TOKEN_WEIGHT = 0.1


def _following(values: Tensor) -> Tensor:
    """`[batch, tokens, size]` to `[batch, tokens, MAX_OPINION_TOKENS, size]`: each token, and those after it."""
    (batch, length, size), device = values.shape, values.device
    places = torch.arange(length, device=device)[:, None] + torch.arange(MAX_OPINION_TOKENS, device=device)
    padded = functional.pad(values, (0, 0, 0, MAX_OPINION_TOKENS - 1))
    return padded.index_select(1, places.flatten()).view(batch, length, MAX_OPINION_TOKENS, size)


class OpinionSpanScorer(nn.Module):
    """A logit for every short span being an opinion, so that one is found whole and not word by word.

    s_ij = w . gelu(F h_i + L h_j + e_(j-i)) + sum_(i<=k<=j) u . h_k
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(width, HIDDEN_SIZE), nn.Linear(width, HIDDEN_SIZE, bias=False)
        self.length = nn.Embedding(MAX_OPINION_TOKENS, HIDDEN_SIZE)
        self.ends, self.inside = nn.Linear(HIDDEN_SIZE, 1), nn.Linear(width, 1)

    def forward(self, states: Tensor) -> Tensor:
        hidden = self.first(states)[:, :, None] + _following(self.last(states)) + self.length.weight
        logits = self.ends(functional.gelu(hidden)) + _following(self.inside(states)).cumsum(dim=2)
        return logits.squeeze(3) + SPAN_PRIOR


class OpinionLinker(nn.Module):
    """For each opinion, a logit for each token being in one of its aspects.

    It scores tokens and not pairs of spans, so it serves any aspect that a user names, and learns from every word that
    is not the right one.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.opinion, self.token = nn.Linear(width, 2 * HIDDEN_SIZE), nn.Linear(width, 2 * HIDDEN_SIZE)
        self.distance = nn.Embedding(2 * DISTANCE_BUCKETS + 1, HIDDEN_SIZE)
        self.score = nn.Linear(HIDDEN_SIZE, 1)

    def forward(self, states: Tensor, opinion_spans: Tensor, positions: Tensor | None = None) -> Tensor:
        opinion, query = self.opinion(span_means(states, opinion_spans)).chunk(2, dim=2)
        if positions is None:
            positions = torch.arange(states.shape[1], device=states.device)
        else:
            states = states.gather(1, positions[..., None].expand(-1, -1, states.shape[2]))
            positions = positions[:, None]
        token, key = self.token(states).chunk(2, dim=2)
        gaps = (positions - opinion_spans[..., :1]).clamp(max=0) + (positions - opinion_spans[..., 1:] + 1).clamp(min=0)
        buckets = gaps.sign() * (2.5 * (1.01 + gaps.abs()).log2()).long().clamp(max=DISTANCE_BUCKETS)
        hidden = opinion[:, :, None] + token[:, None] + self.distance(buckets + DISTANCE_BUCKETS)
        return self.score(functional.gelu(hidden)).squeeze(3) + query @ key.transpose(1, 2) * HIDDEN_SIZE**-0.5

    @staticmethod
    def loss(logits: Tensor, links: Tensor) -> Tensor:
        """Tokens in no opinion's aspect count little: whether a word is an aspect at all is the tagger's question."""
        in_aspect = (links == 1).any(dim=1, keepdim=True)
        weights = torch.where(in_aspect, 1.0, OTHER_TOKEN_WEIGHT) * (links != IGNORED)
        return functional.binary_cross_entropy_with_logits(
            logits.float(), (links == 1).float(), weights, reduction="sum"
        )


class PairReader(nn.Module):
    """Two vectors for each pair: the sum of its aspect's and its opinion's mean states, and a learnt mix of them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dense = nn.Linear(2 * width, width)

    def forward(self, states: Tensor, pair_spans: Tensor) -> tuple[Tensor, Tensor]:
        aspect, opinion = (span_means(states, spans) for spans in pair_spans.unbind(dim=2))
        return aspect + opinion, functional.gelu(self.dense(torch.cat([aspect, opinion], dim=2)))


class RequestScorer(nn.Linear):
    """A logit for each pair asking for a change."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 1)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features).squeeze(2) + REQUEST_PRIOR
