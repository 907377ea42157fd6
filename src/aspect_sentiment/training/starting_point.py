"""A model that was trained before competes with what more training makes of it."""

import copy
import logging
from collections.abc import Mapping
from typing import Any

from .comparison import HEADLINES

logger = logging.getLogger(__name__)


def was_trained(model: Any) -> bool:
    return "settings" in (model.config.provenance or {})


class StartingPoint:
    """A copy of the weights that are about to be trained, and their scores on the validation data."""

    def __init__(self, model: Any, scores: Mapping[str, float]) -> None:
        self.scores = {name: scores[name] for name in HEADLINES if name in scores}
        self.provenance = copy.deepcopy(model.config.provenance)
        trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        self.weights = {name: weight.detach().to("cpu", copy=True) for name, weight in trained.items()}

    def is_better_than(self, scores: Mapping[str, float]) -> bool:
        """By the mean of the headline scores."""
        return sum(self.scores.values()) > sum(scores[name] for name in self.scores) + 1e-9

    def restore(self, model: Any, rejected: Mapping[str, float]) -> None:
        model.load_state_dict(self.weights, strict=False)
        model.config.provenance = self.provenance
        changes = (f"{name} {100 * score:.2f} to {100 * rejected[name]:.2f}" for name, score in self.scores.items())
        logger.warning(
            "Training made the model worse on the %d validation aspects (%s), so it keeps its starting weights. "
            "Check the labels, or add more. To take the trained weights all the same, set `keep_worse`.",
            rejected["aspects"],
            ", ".join(changes),
        )
