"""Counting reviews by topic, kind and reason. Every share is of reviews: one that says a thing twice counts once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .contents import NONE, Flags, Integers
from .material import Material
from .mentions import COMPLAINTS, PRAISE, REQUESTS


class Series(NamedTuple):
    """The reviews that have one kind of mention of a topic, or that give one reason for it."""

    topic: int
    kind: int
    reason: int
    reviews: Integers


@dataclass
class Parts:
    """Groups or periods. `of_review` gives each review's, or `NONE`."""

    names: list[str]
    of_review: Integers

    def count(self, reviews: Integers) -> Integers:
        """How many of `reviews` each part has."""
        return np.bincount(self.of_review[reviews] + 1, minlength=len(self.names) + 1)[1:]


def _distinct(ascending: Integers) -> Integers:
    return ascending[np.diff(ascending, prepend=NONE) != 0]


class Counts:
    """The counts of all reviews with a text, or of the answers to one question. A `topic` of `None` is any."""

    def __init__(self, material: Material, question: int | None = None) -> None:
        self.material, mentions = material, material.mentions
        self.is_counted: Flags = material.counted if question is None else material.answered[question]
        self.reviews: Integers = np.flatnonzero(self.is_counted)
        self.total = len(self.reviews)
        is_kept = self.is_counted[mentions.review]
        if question is not None:
            is_kept &= mentions.question == question
        self._all = np.flatnonzero(is_kept)
        order = self._all[np.argsort(mentions.topic[self._all], kind="stable")]
        own = np.split(order, np.searchsorted(mentions.topic[order], range(1, len(material.topics))))
        self._of_topic = [np.sort(np.concatenate([own[each] for each in topic.family])) for topic in material.topics]
        self._reviews: dict[tuple[int | None, int | None], Integers] = {}

    def mentions(self, topic: int | None, kind: int | None = None) -> Integers:
        own = self._all if topic is None else self._of_topic[topic]
        return own if kind is None else own[self.material.mentions.kinds[own] & (1 << kind) != 0]

    def having(self, topic: int | None, kind: int | None = None) -> Integers:
        """The reviews with such a mention."""
        if (topic, kind) not in self._reviews:
            self._reviews[topic, kind] = _distinct(self.material.mentions.review[self.mentions(topic, kind)])
        return self._reviews[topic, kind]

    def count(self, topic: int | None, kind: int | None = None) -> int:
        return len(self.having(topic, kind))

    def share(self, topic: int | None, kind: int | None = None) -> float:
        return self.count(topic, kind) / max(self.total, 1)

    def reasons(self, topic: int, kind: int) -> list[Series]:
        """The commonest first."""
        own = self.mentions(topic, kind)
        reasons, reviews = self.material.reasons.reason[own], self.material.mentions.review[own]
        order = np.argsort(reasons, kind="stable")
        named, starts = np.unique(reasons[order], return_index=True)
        members = np.split(reviews[order], starts)[1:]
        listed = [
            Series(topic, kind, int(reason), _distinct(each)) for reason, each in zip(named, members, strict=True)
        ]
        return sorted((each for each in listed if each.reason != NONE), key=lambda each: -len(each.reviews))

    @cached_property
    def topics(self) -> list[int]:
        """The topics by their complaints, each followed by those under it. What fits none is not among them."""
        headings = self.material.topics
        ranked = sorted(
            range(self.material.no_topic), key=lambda each: (-self.count(each, COMPLAINTS), -self.count(each))
        )

        def under(parent: int | None) -> list[int]:
            return [each for topic in ranked if headings[topic].parent == parent for each in (topic, *under(topic))]

        return under(None)

    @cached_property
    def leaves(self) -> list[int]:
        return [topic for topic in self.topics if len(self.material.topics[topic].family) == 1]

    def ranking(self, kind: int) -> list[int]:
        """The topics with none under them that have a kind of mention, the commonest first."""
        having = [topic for topic in self.leaves if self.count(topic, kind)]
        return sorted(having, key=lambda topic: (-self.count(topic, kind), topic))

    def series(self) -> list[Series]:
        kinds = (COMPLAINTS, PRAISE, REQUESTS)
        return [Series(topic, kind, NONE, self.having(topic, kind)) for topic in self.topics for kind in kinds]
