"""What inference needs of a model. A protocol, because a remote pipeline may wrap an installed model's class."""

from typing import Any, Protocol

import torch

from ..configuration.configuration_base import AspectSentimentConfig
from ..processing.processor import AspectSentimentProcessor


class SentimentModel(Protocol):
    config: AspectSentimentConfig
    processor: AspectSentimentProcessor

    @property
    def device(self) -> torch.device: ...

    def __call__(self, **inputs: Any) -> Any:
        """`AspectSentimentModel.forward`."""
