"""Grouping opinions by their topic vectors: many small groups, of which the loose go and the close ones merge."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from ..pipelines.topic_rules import OVERALL

Embed = Callable[[Sequence[str]], Tensor]

FEWEST, MOST = 8, 20
SMALL_GROUPS = 60
OPINIONS_IN_A_GROUP = 8  # on average, at least
SAME_TOPIC = 0.6  # the cosine from which the centres of two groups are one topic
LOOSE = 0.6  # the mean cosine to its centre below which a group holds leftovers
VERDICTS = (OVERALL, "good", "bad", "okay", "love it", "disappointed", "recommend")
MERE_VERDICT = 0.42  # the cosine to one of those from which a group says how good a thing is, and not in what way
LEAST_SHARE, LEAST_OPINIONS = 0.01, 10  # of a topic beyond the first `FEWEST`


def centre(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors.sum(dim=0), dim=0)


def drop_direction(vectors: Tensor, direction: Tensor) -> Tensor:
    """Unit vectors with nothing left of `direction`, which is a unit vector or zero."""
    return functional.normalize(vectors - (vectors @ direction)[:, None] * direction)


def _members(labels: list[int]) -> list[Tensor]:
    return [(torch.tensor(labels) == label).nonzero()[:, 0] for label in dict.fromkeys(labels)]


def _merged(groups: list[Tensor], vectors: Tensor, same_topic: float) -> list[Tensor]:
    from sklearn.cluster import AgglomerativeClustering  # slow to import

    if len(groups) < 2:
        return groups
    merger = AgglomerativeClustering(None, metric="cosine", linkage="average", distance_threshold=1 - same_topic)
    labels = merger.fit_predict(torch.stack([centre(vectors[group]) for group in groups]).numpy())
    return [torch.cat([groups[index] for index in members.tolist()]) for members in _members(labels.tolist())]


def cluster_opinions(embed: Embed, vectors: Tensor) -> list[Tensor]:
    """The indices of each topic's opinions, the largest topic first. Few or uniform texts give under `FEWEST`."""
    from sklearn.cluster import KMeans

    count = min(SMALL_GROUPS, max(len(vectors) // OPINIONS_IN_A_GROUP, FEWEST), len(vectors.unique(dim=0)))
    groups = _members(KMeans(count, n_init=3, random_state=0).fit_predict(vectors.numpy()).tolist())
    verdicts = embed(VERDICTS)
    groups = [group for group in groups if (verdicts @ centre(vectors[group])).max() < MERE_VERDICT]
    groups.sort(key=lambda group: -float(vectors[group].mean(dim=0).norm()))
    groups = groups[: max(sum(bool(vectors[group].mean(dim=0).norm() >= LOOSE) for group in groups), FEWEST)]
    for same_topic in (SAME_TOPIC, SAME_TOPIC + 0.1, SAME_TOPIC + 0.2):
        if len(topics := _merged(groups, vectors, same_topic)) >= FEWEST:
            break
    topics.sort(key=len, reverse=True)
    common = sum(len(topic) >= max(LEAST_SHARE * len(vectors), LEAST_OPINIONS) for topic in topics)
    return topics[: min(max(common, FEWEST), MOST)]
