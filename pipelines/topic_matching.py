"""Matching topic vectors with the topics that a user names."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..modeling.topic_head import COSINE_SCALE, phrase_vectors
from ..processing.topic_requests import Topics
from .inference import batches
from .model_protocol import SentimentModel

# A remark on the whole thing, such as "love it", has this topic. It fits none of the user's, unless one means the same.
OVERALL = "overall"
SAME_MEANING = 0.5  # a cosine


class TopicMatch(NamedTuple):
    topic: str | None
    score: float | None


@torch.no_grad()
def embed_phrases(model: SentimentModel, phrases: Sequence[str]) -> Tensor:
    """`[phrases, width]` unit vectors from the model's own encoder, on the CPU."""
    vectors = torch.zeros(len(phrases), model.config.encoder_config.hidden_size)
    for indices, batch in batches(model, model.processor.phrase_rows(phrases), None):
        states = model(**batch | {"aspect_spans": None}, return_dict=True).encoder_states
        vectors[indices] = phrase_vectors(states, batch["attention_mask"]).cpu()
    return vectors


class TopicMatcher:
    """Topics as vectors. A topic is as near as the nearest of its name, its examples and their mean."""

    def __init__(self, model: SentimentModel, topics: Topics) -> None:
        self.topics, self.threshold = topics, model.config.topic_threshold
        phrases = [[name, *examples] for name, examples in topics.items()]
        vectors = embed_phrases(model, [phrase for own in (*phrases, [OVERALL]) for phrase in own])
        *groups, overall = vectors.split([*map(len, phrases), 1])
        self.groups = [torch.cat([group, functional.normalize(group.sum(dim=0, keepdim=True))]) for group in groups]
        self.rival = overall[0] * all(float(group[0] @ overall[0]) < SAME_MEANING for group in groups)

    def cosines(self, vectors: Tensor) -> Tensor:
        """`[vectors, 1 + topics]`. The first column is for "none of them"."""
        nearest = [(vectors @ group.T).amax(dim=1) for group in self.groups]
        return torch.stack([(vectors @ self.rival).clamp(min=self.threshold), *nearest], dim=1)

    def __call__(self, vectors: Sequence[Tensor | None]) -> list[TopicMatch]:
        """The topic of each vector, and its probability among the topics and "none"."""
        if not vectors:
            return []
        cosines = self.cosines(torch.stack([vector for vector in vectors if vector is not None]))
        scores, choices = (COSINE_SCALE * cosines).softmax(dim=1).max(dim=1)
        names = [None, *self.topics]
        pairs = zip(choices.tolist(), scores.tolist(), strict=True)
        return [TopicMatch(names[choice], score if choice else None) for choice, score in pairs]
