"""The head that places a pair among the encoder's vectors of phrases, so that any name can be a topic.

Names that training never saw work because the encoder embeds the names of many codebooks as it learns, in several
wordings each.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..processing.tagging import IGNORED
from ..processing.topic_scale import LEVEL_SCALE, SHARPNESS, TRAINING_RIVALRY

TRAINING_THRESHOLD = 0.3  # `config.topic_threshold` is free to trade precision for recall around it
CONTEXT_WEIGHT = 0.3  # of the text's mean state in a pair's vector
TAUGHT_SHARPNESS = 20.0
LEVEL_WEIGHT = 0.1  # for each of a teacher's phrases, beside 1 for the choice among them
ABSENT = -1e4


def phrase_vectors(states: Tensor, attention_mask: Tensor) -> Tensor:
    """`[batch, width]` unit vectors: the mean over all tokens, as sentence encoders take it."""
    return functional.normalize((states.float() * attention_mask[..., None]).sum(dim=1), dim=1)


class TopicHead(nn.Linear):
    """A unit vector for each pair: its words' own states, and a learnt correction."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, words: Tensor, features: Tensor) -> Tensor:  # type: ignore[override]
        return functional.normalize((words + super().forward(features)).float(), dim=-1)

    @staticmethod
    def cosines(vectors: Tensor, names: Tensor) -> Tensor:
        """`[batch, pairs, topics]` in full precision, from `[batch, pairs, width]` and `[topics, width]`."""
        with torch.autocast(vectors.device.type, enabled=False):
            return vectors @ names.T

    @staticmethod
    def logits(cosines: Tensor, offered: Tensor) -> Tensor:
        """`[batch, pairs, topics]`: a topic has to be near a pair, and nearly the nearest of those on offer.

        `offered` is `[batch, topics]`, and true for the topics of each text's codebook.
        """
        smooth_max = (SHARPNESS * cosines).masked_fill(~offered[:, None], ABSENT).logsumexp(2, keepdim=True) / SHARPNESS
        return LEVEL_SCALE * (cosines - TRAINING_THRESHOLD) + TRAINING_RIVALRY * (cosines - smooth_max)

    @staticmethod
    def text_logits(logits: Tensor, present: Tensor) -> Tensor:
        """`[batch, topics]`: a text has a topic if any of its pairs does. `present` is false for padded pairs."""
        return logits.masked_fill(~present[..., None], ABSENT).logsumexp(dim=1)

    @staticmethod
    def taught_loss(cosines: Tensor, taught: Tensor) -> Tensor:
        """Cross-entropy with a teacher's cosines, for both terms of a logit: which topic is nearest, and how near."""
        known = taught != IGNORED
        own, theirs = ((TAUGHT_SHARPNESS * each).masked_fill(~known, ABSENT) for each in (cosines, taught))
        nearest = -theirs.softmax(dim=2) * own.log_softmax(dim=2)
        own, theirs = (LEVEL_SCALE * (each - TRAINING_THRESHOLD) for each in (cosines, taught))
        level = functional.binary_cross_entropy_with_logits(own, theirs.sigmoid(), reduction="none")
        return ((nearest + LEVEL_WEIGHT * level) * known).sum()
