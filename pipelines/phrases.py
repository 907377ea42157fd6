"""A model's vectors of phrases, and the topic assigner that stands on them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ..processing.topic_requests import Topics
from .batching import map_on_threads
from .inference import batches, placed_batch
from .judgements import Vectors
from .model_protocol import SentimentModel
from .topic_assigner import TopicAssigner
from .topic_rules import TopicRule


def embed_phrases(model: SentimentModel, phrases: Sequence[str]) -> Vectors:
    """`[phrases, width]` unit vectors from the model's own encoder."""
    network, rows = model.network(), model.processor.phrase_rows(phrases)

    def embed(indices: list[int]) -> tuple[list[int], Vectors]:
        batch = placed_batch(model.processor, network, [rows[index] for index in indices])
        return indices, network.fetch(network.embed(batch["input_ids"], batch["attention_mask"]))

    vectors = np.zeros((len(phrases), model.config.encoder_config.hidden_size), dtype=np.float32)
    with network.running():
        for indices, own in map_on_threads(embed, batches(rows, network, None), network.workers):
            vectors[indices] = own
    return vectors


def topic_assigner(model: SentimentModel, topics: Topics) -> TopicAssigner:
    return TopicAssigner(topics, partial(embed_phrases, model), TopicRule.of(model.config))
