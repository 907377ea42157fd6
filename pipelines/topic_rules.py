"""How a finding's cosines with the topics decide which of them fit. A checkpoint's config chooses the rule."""

from typing import Any, NamedTuple

import numpy as np

from ..processing.topic_requests import Topic, described
from ..processing.topic_scale import ASSIGNING_RIVALRY, LEVEL_SCALE, SHARPNESS
from .judgements import Vectors

OVERALL = "overall"  # the topic of a remark on the whole thing
SAME_MEANING = 0.5  # a cosine
SAME_AMONG_CODES = 0.7  # training on codebooks draws names together, so that even "price" is at 0.5 from "overall"
NEAREST_SCALE = 15.0
ENOUGH_TOPICS = 6  # to cover most of what is said. With fewer, much has no rival and would go to a far topic
MOST_STEPS = 3


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


class TopicRule(NamedTuple):
    """Plain values, so that an analysis can store the rule beside the vectors."""

    threshold: float
    independent: bool  # each topic is judged for itself, so that two can fit. Otherwise only the nearest does
    few_topics_step: float = 0.0

    @classmethod
    def of(cls, config: Any) -> "TopicRule":
        return cls(config.topic_threshold, config.codes, config.few_topics_step)

    @property
    def same_meaning(self) -> float:
        """The cosine from which two phrases mean the same."""
        return SAME_AMONG_CODES if self.independent else SAME_MEANING

    def phrases(self, name: str, topic: Topic) -> list[str]:
        """What is embedded for a topic, its name first."""
        if not topic.description:
            return [name, *topic.examples]
        return [name, described(name, topic.description) if self.independent else topic.description, *topic.examples]

    def vectors(self, topic: Topic, embedded: Vectors) -> Vectors:
        """What stands for a topic, given the vectors of its `phrases`: each of them, and their mean."""
        if self.independent and topic.description:  # the nearer of the two would fit too much
            embedded = np.vstack([unit(embedded[0] + embedded[1]), embedded[2:]])
        return np.vstack([embedded, unit(embedded.sum(axis=0))]) if len(embedded) > 1 else embedded

    def score(self, cosines: Vectors, overall: Vectors) -> tuple[Vectors, Vectors]:
        """Logits and probabilities from `[findings, topics]` cosines, and from each finding's with "overall"."""
        return self._each_for_itself(cosines, overall) if self.independent else self._nearest(cosines, overall)

    def _each_for_itself(self, cosines: Vectors, overall: Vectors) -> tuple[Vectors, Vectors]:
        """As `TopicHead.logits` has it in training, with a stronger rivalry."""
        smooth_max = np.log(np.exp(SHARPNESS * cosines).sum(axis=1) + np.exp(SHARPNESS * overall)) / SHARPNESS
        threshold = self.threshold + self.few_topics_step * min(max(ENOUGH_TOPICS - cosines.shape[1], 0), MOST_STEPS)
        logits = LEVEL_SCALE * (cosines - threshold) + ASSIGNING_RIVALRY * (cosines - smooth_max[:, None])
        return logits, 1 / (1 + np.exp(-logits))

    def _nearest(self, cosines: Vectors, overall: Vectors) -> tuple[Vectors, Vectors]:
        """A topic's logit is its lead over the best of the others and "none". The first of equals wins."""
        choices = NEAREST_SCALE * np.column_stack([np.maximum(overall, self.threshold), cosines])
        second, first = np.partition(choices, -2, axis=1)[:, -2:].T
        logits = choices - first[:, None]
        logits[np.arange(len(choices)), choices.argmax(axis=1)] = np.maximum(first - second, 1e-6)
        weights = np.exp(choices - first[:, None])
        return logits[:, 1:], (weights / weights.sum(axis=1, keepdims=True))[:, 1:]
