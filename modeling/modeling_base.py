"""What both models share: the encoder, the heads and the losses."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModel
from transformers.utils import ModelOutput, can_return_tuple

from ..configuration.configuration_base import AspectSentimentConfig
from ..processing.tagging import IGNORED
from .checkpointing import AspectSentimentPreTrainedModel
from .cpu_kernels import fast_products
from .heads import AspectTagger, SentimentClassifier
from .opinion_heads import OpinionLinker, OpinionSpanScorer, PairReader
from .topic_head import TopicHead, anchor_loss, phrase_vectors


class LossTerm(NamedTuple):
    """A loss's weight, and the target whose known entries it is averaged over."""

    weight: float
    target: str


LOSSES = {
    "sentiment": LossTerm(1.0, "labels"),
    "tagger": LossTerm(1.0, "tags"),  # times `config.tag_loss_weight`
    "opinion": LossTerm(6.0, "opinion_tags"),  # for each token, and about one in twelve begins an opinion
    "link": LossTerm(0.5, "links"),
    "pair": LossTerm(1.0, "pair_labels"),
    "topic": LossTerm(0.5, "topic_labels"),
    "pair_anchor": LossTerm(1.0, "topic_labels"),
    "phrase_anchor": LossTerm(2.0, "phrase_anchors"),
}


@dataclass
class AspectSentimentOutput(ModelOutput):
    """The output of both models.

    Args:
        loss: The weighted sum of `LOSSES`, when labels are given.
        logits: `[batch, aspects, classes]`. Values at padded aspects mean nothing.
        tag_logits: `[batch, tokens, 3]` for outside, begin and inside, if the model has a tagger.
        opinion_logits: `[batch, tokens, 16]`, for the span from each token with 0 to 15 more being an opinion.
        link_logits: `[batch, opinions, tokens]`, for a token being in an aspect of each of `opinion_spans`.
        pair_logits: `[batch, pairs, classes]`, for `pair_spans`.
        topic_vectors: `[batch, pairs, width]`, for `pair_spans`, if the model has topics.
        encoder_states: `[batch, tokens, width]`, when no `aspect_spans` are given.
        hidden_states, attentions: The encoder's, on request.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    tag_logits: Tensor | None = None
    opinion_logits: Tensor | None = None
    link_logits: Tensor | None = None
    pair_logits: Tensor | None = None
    topic_vectors: Tensor | None = None
    encoder_states: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


def count_targets(batch: Mapping[str, Any]) -> list[int]:
    """For each of `LOSSES`, how many aspects, tokens, opinions, pairs or phrases of a batch it is known for."""
    targets = {**batch, **(batch.get("opinion_targets") or {})}
    known = [None if targets.get(term.target) is None else targets[term.target] != IGNORED for term in LOSSES.values()]
    return [0 if mask is None else int(mask.view(*mask.shape[:2], -1).any(dim=2).sum()) for mask in known]


class AspectSentimentModel(AspectSentimentPreTrainedModel):
    """An encoder and its optional heads. Subclasses add the layers that judge aspects."""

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
        self.add_heads()

    def add_heads(self) -> None:
        """Build the opinion and topic heads that the config asks for and the model lacks."""
        if self.config.opinions and not hasattr(self, "opinion_scorer"):
            self.opinion_scorer, self.opinion_linker = OpinionSpanScorer(self.width), OpinionLinker(self.width)
            self.pair_reader = PairReader(self.width)
            self.pair_classifier = SentimentClassifier(self.width, len(self.config.labels))
        if self.config.topics and not hasattr(self, "topic_head"):
            self.topic_head = TopicHead(self.width)

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def _run_encoder(self, input_ids: Tensor, attention_mask: Tensor, **optional: Any) -> Any:
        """The encoder's output. Some encoders refuse a keyword that they do not use, even if it is `None`."""
        given = {name: value for name, value in optional.items() if value is not None}
        with fast_products(input_ids.device):
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask, return_dict=True, **given)

    def encode(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        """The encoder's states, `[batch, tokens, width]`."""
        return self._run_encoder(input_ids, attention_mask, token_type_ids=token_type_ids).last_hidden_state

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
        output_opinions: bool = False,
        opinion_spans: Tensor | None = None,
        pair_spans: Tensor | None = None,
        opinion_targets: dict[str, Tensor] | None = None,
    ) -> Any:
        """Tag and judge a batch from `AspectSentimentProcessor`. A head runs if its input is given.

        Args:
            text_mask: `[batch, tokens]`, true for the text's own tokens.
            aspect_spans: `[batch, aspects, 2]` token ranges; an empty one is padding.
            labels: `[batch, aspects]`, -100 for padding.
            tags: `[batch, tokens]`, -100 where the tagger learns nothing.
            soft_labels: `[batch, aspects, classes]`, distributions to learn in place of `labels`.
            num_items_in_batch: What to divide each loss by, in the order of `LOSSES`. By default, this batch's
                counts; a trainer passes the totals over accumulated batches and processes.
            output_structure: Also return what explains the result, such as the trees or the generated sentences.
            encoder_states: Those of an earlier call, which then spare the encoder's pass and the tagger's.
            output_opinions: Score every short span for being an opinion.
            opinion_spans: `[batch, opinions, 2]` token ranges, to link to their aspects.
            pair_spans: `[batch, pairs, 2, 2]`, the ranges of an aspect and of an opinion, either of which may be empty.
            opinion_targets: What the opinion and topic heads are to learn, as the trainer's collator makes it.
        """
        states, fields = encoder_states, {}
        if states is None:
            asked = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
            asked = {name: getattr(self.config, name) or None if wish is None else wish for name, wish in asked.items()}
            encoded = self._run_encoder(input_ids, attention_mask, token_type_ids=token_type_ids, **asked)
            states = encoded.last_hidden_state
            fields = {name: encoded.get(name) for name in ("hidden_states", "attentions")}
        if aspect_spans is None:
            output = AspectSentimentOutput(encoder_states=states)
        else:
            output = self.classify(states, input_ids, text_mask, aspect_spans, output_structure)
        if self.tagger is not None and encoder_states is None:
            fields["tag_logits"] = self.tagger(self.dropout(states))
        if output_opinions or opinion_targets:
            fields["opinion_logits"] = self.opinion_scorer(self.dropout(states))
        if opinion_spans is not None:
            fields["link_logits"] = self.opinion_linker(self.dropout(states), opinion_spans)
        if pair_spans is not None:
            words, features = self.pair_reader(states, pair_spans)
            fields["pair_logits"] = self.pair_classifier(self.dropout(features))
            fields["topic_vectors"] = self.topic_head(words, features) if self.config.topics else None
        if labels is not None:
            targets = {"labels": labels, "tags": torch.full_like(input_ids, IGNORED) if tags is None else tags}
            targets |= opinion_targets or {}
            counts = dict(zip(LOSSES, count_targets(targets), strict=True))
            counts.update(zip(LOSSES, num_items_in_batch or (), strict=False))
            losses = {"sentiment": self.sentiment_loss(output, labels, soft_labels)} | self.head_losses(fields, targets)
            fields["loss"] = sum(LOSSES[name].weight * loss / max(counts[name], 1) for name, loss in losses.items())
        return type(output)(**output, **fields)

    def head_losses(self, scores: Mapping[str, Tensor], targets: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The summed loss of each optional head that has targets, by its name in `LOSSES`."""
        losses = {}
        if self.tagger is not None:
            losses["tagger"] = self.config.tag_loss_weight * self.tagger.loss(scores["tag_logits"], targets["tags"])
        if "opinion_tags" in targets:
            losses["opinion"] = self.opinion_scorer.loss(scores["opinion_logits"], targets["opinion_tags"])
            losses["link"] = self.opinion_linker.loss(scores["link_logits"], targets["links"])
            labels, soft, weights = targets["pair_labels"], targets["soft_pair_labels"], self.config.class_weights
            losses["pair"] = self.pair_classifier.loss(scores["pair_logits"], labels, soft, weights)
        if "topic_labels" in targets:
            vectors, mask = scores["topic_vectors"], targets["phrase_mask"]
            losses["topic"] = self.topic_head.loss(vectors, targets["topic_names"], targets["topic_labels"])
            losses["pair_anchor"] = anchor_loss(vectors, targets["pair_anchors"])
            phrases = phrase_vectors(self.encode(targets["phrase_ids"], mask), mask)
            losses["phrase_anchor"] = anchor_loss(phrases[:, None], targets["phrase_anchors"])
        return losses
