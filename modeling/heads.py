"""The heads that label and find aspects, in both architectures. Each loss is a sum, which the model divides."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..processing.tagging import IGNORED, NUM_TAGS


def binary_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy, summed over the targets that are not `IGNORED`."""
    known = targets != IGNORED
    return functional.binary_cross_entropy_with_logits(logits[known].float(), targets[known].float(), reduction="sum")


class SentimentClassifier(nn.Linear):
    """Label logits from the vector that an architecture has made for an aspect."""

    @staticmethod
    def loss(logits: Tensor, labels: Tensor, soft: Tensor | None = None, weights: list[float] | None = None) -> Tensor:
        """Cross-entropy where the label is not `IGNORED`, against `soft` targets if given."""
        counted = labels != IGNORED
        targets = (labels if soft is None else soft)[counted]
        weight = None if weights is None else torch.tensor(weights, dtype=torch.float32, device=labels.device)
        return functional.cross_entropy(logits[counted].float(), targets, weight=weight, reduction="sum")


class AspectTagger(nn.Linear):
    """Logits for each token being outside, beginning or inside an aspect."""

    def __init__(self, width: int) -> None:
        super().__init__(width, NUM_TAGS)

    @staticmethod
    def loss(logits: Tensor, tags: Tensor) -> Tensor:
        return functional.cross_entropy(logits.flatten(0, 1).float(), tags.flatten(), reduction="sum")
