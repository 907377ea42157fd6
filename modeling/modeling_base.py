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
from .heads import AspectTagger, SentimentClassifier, binary_loss
from .opinion_heads import OpinionLinker, OpinionSpanScorer, PairReader, RequestScorer
from .span_pooling import mean_weights
from .topic_head import CONTEXT_WEIGHT, TopicHead, phrase_vectors
from .torch_network import TorchNetwork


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
    "request": LossTerm(3.0, "requests"),  # about one opinion in twenty is a request
    "pair_topic": LossTerm(0.3, "pair_topics"),
    "text_topic": LossTerm(1.0, "text_topics"),
    "taught_topic": LossTerm(2.0, "cosines"),
}


@dataclass
class AspectSentimentOutput(ModelOutput):
    """The output of both models.

    Args:
        loss: The weighted sum of `LOSSES`, when labels are given.
        logits: `[batch, aspects, classes]`. Values at padded aspects mean nothing.
        tag_logits: `[batch, tokens, 3]` for outside, begin and inside, if the model has a tagger.
        hidden_states, attentions: The encoder's, on request.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    tag_logits: Tensor | None = None
    hidden_states: tuple[Tensor, ...] | None = None
    attentions: tuple[Tensor, ...] | None = None


class PairReadings(NamedTuple):
    """What the heads make of `[batch, pairs]` pairs. A field is `None` if the model lacks its head."""

    logits: Tensor
    topic_vectors: Tensor | None
    request_logits: Tensor | None


def count_targets(batch: Mapping[str, Any]) -> list[int]:
    """For each of `LOSSES`, how many aspects, tokens, opinions, pairs or texts of a batch it is known for."""
    targets = {"labels": batch.get("labels"), **(batch.get("targets") or {})}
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
        """Build the optional heads that the config asks for and the model lacks."""
        if self.config.opinions and not hasattr(self, "opinion_scorer"):
            self.opinion_scorer, self.opinion_linker = OpinionSpanScorer(self.width), OpinionLinker(self.width)
            self.pair_reader = PairReader(self.width)
            self.pair_classifier = SentimentClassifier(self.width, len(self.config.labels))
        if self.config.topics and not hasattr(self, "topic_head"):
            self.topic_head = TopicHead(self.width)
        if self.config.codes and not hasattr(self, "request_scorer"):
            self.request_scorer = RequestScorer(self.width)

    def get_input_embeddings(self) -> Any:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def network(self) -> Any:
        """What inference runs: this model's layers, or the graphs of them all that an int8 export brings."""
        return getattr(self.encoder, "network", None) or TorchNetwork(self)

    def _run_encoder(self, input_ids: Tensor, attention_mask: Tensor, **optional: Any) -> Any:
        """The encoder's output. Some encoders refuse a keyword that they do not use, even if it is `None`."""
        given = {name: value for name, value in optional.items() if value is not None}
        with fast_products(input_ids.device):
            return self.encoder(input_ids=input_ids, attention_mask=attention_mask, return_dict=True, **given)

    def encode(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        """The encoder's states, `[batch, tokens, width]`."""
        return self._run_encoder(input_ids, attention_mask, token_type_ids=token_type_ids).last_hidden_state

    def embed(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """`[batch, width]` unit vectors of phrases, such as the names of topics."""
        return phrase_vectors(self.encode(input_ids, attention_mask), attention_mask)

    def tag(self, states: Tensor) -> Tensor:
        """`[batch, tokens, 3]` logits for a token being outside, beginning or inside an aspect."""
        assert self.tagger is not None
        return self.tagger(self.dropout(states))

    def score_opinions(self, states: Tensor) -> Tensor:
        """`[batch, tokens, 16]` logits for the span from each token with 0 to 15 more being an opinion."""
        return self.opinion_scorer(self.dropout(states))

    def link(self, states: Tensor, opinion_spans: Tensor, positions: Tensor | None = None) -> Tensor:
        """`[batch, opinions, tokens]` logits for a token being in an aspect of each of these token ranges.

        Given `[batch, tokens]` positions, only the tokens there are scored.
        """
        return self.opinion_linker(self.dropout(states), opinion_spans, positions)

    def read_pairs(self, states: Tensor, text_mask: Tensor, pair_spans: Tensor) -> PairReadings:
        """Judge `[batch, pairs, 2, 2]` token ranges of an aspect and an opinion, either of which may be empty."""
        words, features = self.pair_reader(states, pair_spans)
        request_logits = None
        if self.config.codes:
            words = words + CONTEXT_WEIGHT * mean_weights(text_mask[:, None], states.dtype) @ states
            request_logits = self.request_scorer(self.dropout(features))
        vectors = self.topic_head(words, features) if self.config.topics else None
        return PairReadings(self.pair_classifier(self.dropout(features)), vectors, request_logits)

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
        aspect_spans: Tensor,
        token_type_ids: Tensor | None = None,
        labels: Tensor | None = None,
        targets: Mapping[str, Any] | None = None,
        num_items_in_batch: tuple[int, ...] | None = None,
        output_structure: bool = False,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
    ) -> Any:
        """Tag and judge a batch from `AspectSentimentProcessor`.

        Args:
            text_mask: `[batch, tokens]`, true for the text's own tokens.
            aspect_spans: `[batch, aspects, 2]` token ranges; an empty one is padding.
            labels: `[batch, aspects]`, -100 for padding.
            targets: What else is to be learnt, as the trainer's collator makes it.
            num_items_in_batch: What to divide each loss by, in the order of `LOSSES`. By default, this batch's
                counts; a trainer passes the totals over accumulated batches and processes.
            output_structure: Also return what explains the result, such as the trees or the generated sentences.
        """
        asked = {"output_hidden_states": output_hidden_states, "output_attentions": output_attentions}
        asked = {name: getattr(self.config, name) or None if wish is None else wish for name, wish in asked.items()}
        encoded = self._run_encoder(input_ids, attention_mask, token_type_ids=token_type_ids, **asked)
        states = encoded.last_hidden_state
        output = self.classify(states, input_ids, text_mask, aspect_spans, output_structure)
        fields = {name: encoded.get(name) for name in ("hidden_states", "attentions")}
        if self.tagger is not None:
            fields["tag_logits"] = self.tag(states)
        if labels is not None:
            targets = {"tags": torch.full_like(input_ids, IGNORED), **(targets or {})}
            losses = {"sentiment": self.sentiment_loss(output, labels, targets.get("soft_labels"))}
            if self.tagger is not None:
                losses["tagger"] = self.config.tag_loss_weight * self.tagger.loss(fields["tag_logits"], targets["tags"])
            if "pair_spans" in targets:
                losses |= self._opinion_losses(states, text_mask, targets)
            totals = num_items_in_batch or count_targets({"labels": labels, "targets": targets})
            counts = dict(zip(LOSSES, totals, strict=True))
            fields["loss"] = sum(LOSSES[name].weight * loss / max(counts[name], 1) for name, loss in losses.items())
        return type(output)(**output, **fields)

    def _opinion_losses(self, states: Tensor, text_mask: Tensor, targets: Mapping[str, Any]) -> dict[str, Tensor]:
        """The summed loss of each head that reads opinions, by its name in `LOSSES`."""
        pairs = self.read_pairs(states, text_mask, targets["pair_spans"])
        labels, soft_labels = targets["pair_labels"], targets["soft_pair_labels"]
        losses = {
            "opinion": binary_loss(self.score_opinions(states), targets["opinion_tags"]),
            "link": self.opinion_linker.loss(self.link(states, targets["opinion_spans"]), targets["links"]),
            "pair": self.pair_classifier.loss(pairs.logits, labels, soft_labels, self.config.class_weights),
        }
        if pairs.request_logits is not None:
            losses["request"] = binary_loss(pairs.request_logits, targets["requests"])
        if pairs.topic_vectors is not None:
            losses |= self._topic_losses(pairs.topic_vectors, targets)
        return losses

    def _topic_losses(self, vectors: Tensor, targets: Mapping[str, Any]) -> dict[str, Tensor]:
        names = torch.cat([self.embed(**group) for group in targets["topic_phrases"]])
        cosines = self.topic_head.cosines(vectors, names)
        logits = self.topic_head.logits(cosines, targets["offered_topics"])
        starts, stops = targets["pair_spans"].unbind(dim=3)
        text_logits = self.topic_head.text_logits(logits, (stops > starts).any(dim=2))
        return {
            "pair_topic": binary_loss(logits, targets["pair_topics"]),
            "text_topic": binary_loss(text_logits[:, None], targets["text_topics"]),
            "taught_topic": self.topic_head.taught_loss(cosines, targets["cosines"]),
        }
