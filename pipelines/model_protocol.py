"""What inference needs of a model. A protocol, because a remote pipeline may wrap an installed model's class."""

from typing import Any, Protocol

import torch
from torch import Tensor

from ..configuration.configuration_base import AspectSentimentConfig
from ..processing.processor import AspectSentimentProcessor


class SentimentModel(Protocol):
    """The methods are those of `AspectSentimentModel`."""

    config: AspectSentimentConfig
    processor: AspectSentimentProcessor

    @property
    def device(self) -> torch.device: ...

    def __call__(self, **inputs: Any) -> Any: ...

    def encode(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor: ...

    def embed(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor: ...

    def tag(self, states: Tensor) -> Tensor: ...

    def score_opinions(self, states: Tensor) -> Tensor: ...

    def link(self, states: Tensor, opinion_spans: Tensor) -> Tensor: ...

    def classify(self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor) -> Any: ...

    def read_pairs(self, states: Tensor, text_mask: Tensor, pair_spans: Tensor) -> Any: ...
