"""What both models share: the encoder, the tagger and the loss."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel
from transformers.utils import ModelOutput, can_return_tuple

from ..configuration.configuration_base import AspectSentimentConfig
from ..processing.tagging import IGNORED
from .checkpointing import AspectSentimentPreTrainedModel
from .cpu_kernels import fast_products
from .heads import AspectTagger, SentimentClassifier

# The inputs whose entries, unless `IGNORED`, divide the losses. `num_items_in_batch` counts them in this order.
COUNTED = {"sentiment": "labels", "tagger": "tags"}


@dataclass
class AspectSentimentOutput(ModelOutput):
    """The output of both models.

    Args:
        loss: The sentiment loss per aspect plus the tagger's per word, when labels are given.
        logits: `[batch, aspects, classes]`. Values at padded aspects mean nothing.
        tag_logits: `[batch, tokens, 3]` for outside, begin and inside, if the model has a tagger.
        encoder_states: `[batch, tokens, width]`, when no `aspect_spans` are given.
        hidden_states, attentions: The encoder's, on request.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    tag_logits: Tensor | None = None
    encoder_states: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


def span_mask(spans: Tensor, length: int) -> Tensor:
    """`[..., 2]` token ranges as a `[..., length]` mask."""
    positions = torch.arange(length, device=spans.device)
    return (positions >= spans[..., :1]) & (positions < spans[..., 1:])


def mean_weights(mask: Tensor, dtype: torch.dtype) -> Tensor:
    return mask.to(dtype) / mask.sum(dim=-1, keepdim=True).clamp(min=1)


def count_targets(batch: Mapping[str, Tensor]) -> list[int]:
    return [int((batch[name] != IGNORED).sum()) for name in COUNTED.values()]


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
        self.tagger = AspectTagger(self.width) if config.tagger else None
        self.classifier = SentimentClassifier(self.width, len(config.labels))

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def encode(self, input_ids: Tensor, attention_mask: Tensor, **optional: Any) -> Any:
        """The encoder's output. Some encoders refuse a keyword that they do not use, even if it is `None`."""
        given = {name: value for name, value in optional.items() if value is not None}
        with fast_products(input_ids.device):
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask, return_dict=True, **given)

    def classify(
        self, states: Tensor, input_ids: Tensor, text_mask: Tensor, aspect_spans: Tensor, output_structure: bool = False
    ) -> Any:
        """Judge the aspects of encoded texts. Returns the model's own subclass of `AspectSentimentOutput`."""
        raise NotImplementedError

    def sentiment_loss(self, output: Any, labels: Tensor, soft_labels: Tensor | None) -> Tensor:
        """The loss of `classify`'s output, summed over aspects."""
        return self.classifier.loss(output.logits, labels, soft_labels, self.config.class_weights)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        text_mask: Tensor,
        aspect_spans: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        tags: Tensor | None = None,
        soft_labels: Tensor | None = None,
        num_items_in_batch: tuple[int, ...] | None = None,
        output_structure: bool = False,
        encoder_states: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
    ) -> Any:
        """Tag and judge a batch from `AspectSentimentProcessor`.

        Args:
            text_mask: `[batch, tokens]`, true for the text's own tokens.
            aspect_spans: `[batch, aspects, 2]` token ranges; an empty one is padding. Without them, it only tags.
            labels: `[batch, aspects]`, -100 for padding.
            tags: `[batch, tokens]`, -100 where the tagger learns nothing.
            soft_labels: `[batch, aspects, classes]`, distributions to learn in place of `labels`.
            num_items_in_batch: What to divide each loss by, in the order of `COUNTED`. By default, this batch's
                counts; a trainer passes the totals over accumulated batches and processes.
            output_structure: Also return what explains the result, such as the trees or the generated sentences.
            encoder_states: Those of an earlier call, which then spare the encoder's pass and the tagger's.
        """
        states, fields = encoder_states, {}
        if states is None:
            asked = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
            asked = {name: getattr(self.config, name) or None if wish is None else wish for name, wish in asked.items()}
            encoded = self.encode(input_ids, attention_mask, token_type_ids=token_type_ids, **asked)
            states = encoded.last_hidden_state
            fields = {name: encoded.get(name) for name in ("hidden_states", "attentions")}
        if aspect_spans is None:
            output = AspectSentimentOutput(encoder_states=states)
        else:
            output = self.classify(states, input_ids, text_mask, aspect_spans, output_structure)
        if self.tagger is not None and encoder_states is None:
            fields["tag_logits"] = self.tagger(self.dropout(states))
        if labels is not None:
            targets = {"labels": labels, "tags": torch.full_like(input_ids, IGNORED) if tags is None else tags}
            losses = {"sentiment": self.sentiment_loss(output, labels, soft_labels)}
            if self.tagger is not None:
                losses["tagger"] = self.config.tag_loss_weight * self.tagger.loss(fields["tag_logits"], targets["tags"])
            counts = dict(zip(COUNTED, num_items_in_batch or count_targets(targets), strict=True))
            fields["loss"] = sum(loss / max(counts[name], 1) for name, loss in losses.items())
        return type(output)(**output, **fields)
