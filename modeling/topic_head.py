"""The head that places a pair among the encoder's vectors of phrases, so that any name can be a topic.

Names that training never saw work only while the encoder keeps the meanings that it started with. So two losses hold
it to *anchors*, the vectors that it gave phrases before training: that of the pair's own words, and of other phrases.
"""

from torch import Tensor, nn
from torch.nn import functional

from ..processing.tagging import IGNORED

COSINE_SCALE = 15.0
NO_TOPIC_COSINE = 0.3  # in training, what "none of these" scores


def phrase_vectors(states: Tensor, attention_mask: Tensor) -> Tensor:
    """`[batch, width]` unit vectors: the mean over all tokens, as sentence encoders take it."""
    return functional.normalize((states.float() * attention_mask[..., None]).sum(dim=1), dim=1)


def anchor_loss(vectors: Tensor, anchors: Tensor) -> Tensor:
    """`1 - cos`, summed over the anchors that are not zero."""
    return ((1 - (vectors * anchors).sum(dim=-1)) * anchors.any(dim=-1)).sum()


class TopicHead(nn.Linear):
    """A unit vector for each pair: its words' own states, and a learnt correction."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, words: Tensor, features: Tensor) -> Tensor:  # type: ignore[override]
        return functional.normalize((words + super().forward(features)).float(), dim=-1)

    @staticmethod
    def loss(vectors: Tensor, names: Tensor, labels: Tensor) -> Tensor:
        """Cross-entropy over "none" and the text's topics, plus half of that for "none" with the right topic left out.

        Args:
            vectors: `[batch, pairs, width]`.
            names: `[batch, topics, width]`, the anchors of the names that a text was labelled with, or zero.
            labels: `[batch, pairs]`: 0 for none, 1 for the first topic, and so on.
        """
        logits = COSINE_SCALE * ((vectors @ names.transpose(1, 2)).float() - NO_TOPIC_COSINE)
        logits = functional.pad(logits.masked_fill(~names.any(dim=2)[:, None], -1e4), (1, 0))
        logits, labels = logits[labels != IGNORED], labels[labels != IGNORED]
        without = logits.scatter(1, labels[:, None], -1e4)[labels > 0]
        return functional.cross_entropy(logits, labels, reduction="sum") + without.logsumexp(dim=1).sum() / 2
