"""A model's vectors of phrases, and the topic assigner that stands on them."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from ..processing.topic_requests import Topics
from .inference import batches
from .judgements import Vectors
from .model_protocol import SentimentModel
from .topic_assigner import TopicAssigner
from .topic_rules import TopicRule


@torch.no_grad()
def embed_phrases(model: SentimentModel, phrases: Sequence[str]) -> Vectors:
    """`[phrases, width]` unit vectors from the model's own encoder."""
    vectors = np.zeros((len(phrases), model.config.encoder_config.hidden_size), dtype=np.float32)
    for indices, batch in batches(model, model.processor.phrase_rows(phrases), None):
        vectors[indices] = model.embed(batch["input_ids"], batch["attention_mask"]).cpu().numpy()
    return vectors


def weights_digest(model: Any) -> str:
    """A hash of all of a model's weights."""
    digest = hashlib.sha256()
    for _, weight in sorted(model.state_dict().items()):
        digest.update(weight.cpu().flatten().view(torch.uint8).numpy().data)
    for _, content in sorted(getattr(model.encoder, "files", {}).items()):  # an ONNX export's
        digest.update(content)
    return digest.hexdigest()[:32]


def topic_assigner(model: SentimentModel, topics: Topics) -> TopicAssigner:
    return TopicAssigner(topics, partial(embed_phrases, model), TopicRule.of(model.config))
