"""Which reviews to check next."""

import numpy as np

from ..pipelines.topic_assigner import TopicAssigner
from .examples import Candidates, Integers

FOR_MEASURING, FOR_TEACHING, FOR_A_CODER = 0, 1, 2  # seeds
DOUBT_WIDTH = 2.0  # in logits


def random_order(reviews: int, seed: int) -> Integers:
    """Each review keeps its lot as others are added. So the first of the order are a random sample of all there are,
    and after a new export the draws go to it until it has its share."""
    return np.argsort(np.random.default_rng(seed).random(reviews))


def most_instructive(found: Candidates, assigner: TopicAssigner, seen: Integers, count: int) -> list[int]:
    """The reviews that lie nearest to a topic's border, where a topic counts for less with each time it was `seen`."""
    if not len(found.review):
        return []
    reviews, starts = np.unique(found.review, return_index=True)
    logits = np.maximum.reduceat(assigner.logits(found.vectors, found.is_whole_text), starts)
    doubts = 1 / np.cosh(np.clip(logits / DOUBT_WIDTH, -20, 20)) ** 2
    expected, chosen = seen.astype(float), []
    for _ in range(min(count, len(reviews))):
        gains = doubts / np.sqrt(1 + expected)
        best = int(gains.max(axis=1).argmax())
        expected[gains[best].argmax()] += 1
        doubts[best] = -1
        chosen.append(int(reviews[best]))
    return chosen
