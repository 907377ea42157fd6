"""Fitting the temperature of a model's scores."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from .outcomes import Outcome, gold_and_given


def with_temperature(probabilities: Sequence[float], temperature: float) -> list[float]:
    """The probabilities that the same logits give when divided by `temperature`."""
    powers = [probability ** (1 / temperature) for probability in probabilities]
    return [power / sum(powers) for power in powers]


def fit_temperature(outcomes: Sequence[Outcome], labels: Sequence[str]) -> float:
    """The factor on the temperature, from 1/4 to 8, that gives the gold labels the highest likelihood."""
    pairs = [pair for outcome in outcomes for pair in gold_and_given(outcome)]
    logits = torch.tensor([probabilities for _, probabilities in pairs]).clamp(min=1e-30).log()
    gold = torch.tensor([labels.index(str(aspect["label"])) for aspect, _ in pairs])
    factors = torch.logspace(-2, 3, 201, base=2).tolist()
    return float(min(factors, key=lambda factor: float(torch.nn.functional.cross_entropy(logits / factor, gold))))


def rescale(outcomes: Sequence[Outcome], factor: float) -> list[Outcome]:
    """The outcomes as they would be with the temperature multiplied by `factor`."""
    return [replace(o, given={span: with_temperature(p, factor) for span, p in o.given.items()}) for o in outcomes]
