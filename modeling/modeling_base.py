"""What both models share: the encoder, the tagger and the loss."""

import inspect
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import ModelOutput

from ..configuration.configuration_base import AspectSentimentConfig
from ..processing.tagging import IGNORED, NUM_TAGS
from .checkpointing import AspectSentimentPreTrainedModel
from .cpu_kernels import fast_products


@dataclass
class AspectSentimentOutput(ModelOutput):
    """The output of both models.

    Args:
        loss: The sentiment loss per aspect plus the tagger's per word, when labels are given.
        logits: `[batch, aspects, classes]`. Values at padded aspects mean nothing.
        tag_logits: `[batch, tokens, 3]` for outside, begin and inside, if the model has a tagger.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    tag_logits: Tensor | None = None


def span_mask(spans: Tensor, length: int) -> Tensor:
    """`[..., 2]` token ranges as a `[..., length]` mask."""
    positions = torch.arange(length, device=spans.device)
    return (positions >= spans[..., :1]) & (positions < spans[..., 1:])


def mean_weights(mask: Tensor, dtype: torch.dtype) -> Tensor:
    return mask.to(dtype) / mask.sum(dim=-1, keepdim=True).clamp(min=1)


def summed_cross_entropy(logits: Tensor, labels: Tensor, soft: Tensor | None, weights: Tensor | None = None) -> Tensor:
    """Cross-entropy summed over the positions whose label is not `IGNORED`, against `soft` targets if given."""
    counted = labels != IGNORED
    targets = (labels if soft is None else soft)[counted]
    return functional.cross_entropy(logits[counted].float(), targets, weight=weights, reduction="sum")


class AspectSentimentModel(AspectSentimentPreTrainedModel):
    """An encoder and an optional tagger. Subclasses add the layers that judge aspects."""

    def __init__(self, config: AspectSentimentConfig, encoder: Any = None) -> None:
        config.check()
        super().__init__(config)
        self.encoder: Any = encoder or AutoModel.from_config(config.encoder_config)
        if "add_pooling_layer" in inspect.signature(type(self.encoder).__init__).parameters:
            self.encoder.pooler = None  # unused weights would stall DDP
        self.width: int = config.encoder_config.hidden_size
        self.dropout = nn.Dropout(config.dropout)
        self.tagger = nn.Linear(self.width, NUM_TAGS) if config.tagger else None
        self.classifier = nn.Linear(self.width, len(config.labels))

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def encode(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        """The encoder's states, `[batch, tokens, width]`."""
        types = {} if token_type_ids is None else {"token_type_ids": token_type_ids}
        with fast_products(input_ids.device):
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask, **types).last_hidden_state

    def classify(
        self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor, output_structure: bool = False
    ) -> Any:
        """Judge the aspects of encoded texts. Returns the model's own subclass of `AspectSentimentOutput`."""
        raise NotImplementedError

    def sentiment_loss(self, output: Any, labels: Tensor, soft_labels: Tensor | None) -> Tensor:
        """The loss of `classify`'s output, summed over aspects."""
        weights = self.config.class_weights
        weights = None if weights is None else torch.tensor(weights, dtype=torch.float32, device=labels.device)
        return summed_cross_entropy(output.logits, labels, soft_labels, weights)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        text_mask: Tensor,
        aspect_spans: Tensor,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        tags: Tensor | None = None,
        soft_labels: Tensor | None = None,
        num_items_in_batch: tuple[int, int] | None = None,
        output_structure: bool = False,
    ) -> Any:
        """Judge, and tag, a batch from `AspectSentimentProcessor`.

        Args:
            text_mask: `[batch, tokens]`, true for the text's own tokens.
            aspect_spans: `[batch, aspects, 2]` token ranges; an empty one is padding.
            labels: `[batch, aspects]`, -100 for padding.
            tags: `[batch, tokens]`, -100 where the tagger learns nothing.
            soft_labels: `[batch, aspects, classes]`, distributions to learn in place of `labels`.
            num_items_in_batch: The labelled aspects and tagged words to divide the two losses by. By default, this
                batch's; a trainer passes the totals over accumulated batches and processes.
            output_structure: Also return what explains the result, such as the trees or the generated sentences.
        """
        states = self.encode(input_ids, attention_mask, token_type_ids)
        output = self.classify(states, input_ids, text_mask, aspect_spans, output_structure)
        tag_logits = None if self.tagger is None else self.tagger(self.dropout(states))
        loss = None
        if labels is not None:
            if tags is None:
                tags = torch.full_like(input_ids, IGNORED)
            aspects, words = num_items_in_batch or (int((labels != IGNORED).sum()), int((tags != IGNORED).sum()))
            loss = self.sentiment_loss(output, labels, soft_labels) / max(aspects, 1)
            if tag_logits is not None:
                tag_loss = summed_cross_entropy(tag_logits, tags, None) / max(words, 1)
                loss = loss + self.config.tag_loss_weight * tag_loss
        return type(output)(**output, loss=loss, tag_logits=tag_logits)
