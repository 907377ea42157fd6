"""The temperature of a model's scores after training, however few validation aspects there are."""

import math
from collections.abc import Sequence

from ..evaluation.calibration import fit_temperature, rescale
from ..evaluation.outcomes import Outcome, gold_and_given

ENOUGH_ASPECTS = 100  # fewer would fit noise, unless a prior holds the fit
PRIOR_SPREAD = 0.3  # of the temperature's logarithm


def refit_temperature(outcomes: Sequence[Outcome], labels: Sequence[str], start: float) -> float:
    """The temperature for `outcomes` that were judged at 1. Few aspects move it only part of the way from `start`."""
    if sum(len(outcome.given) for outcome in outcomes) >= ENOUGH_ASPECTS:
        return fit_temperature(outcomes, labels)

    def cost(shift: float) -> float:
        pairs = (pair for outcome in rescale(outcomes, start * math.exp(shift)) for pair in gold_and_given(outcome))
        likelihood = sum(math.log(max(p[labels.index(str(aspect["label"]))], 1e-30)) for aspect, p in pairs)
        return (shift / PRIOR_SPREAD) ** 2 / 2 - likelihood

    return start * math.exp(min((step / 50 for step in range(-50, 51)), key=cost))
