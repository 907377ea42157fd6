"""What a complaint goes with in the rating, beside every other complaint and praise."""

from typing import NamedTuple

import numpy as np

from .contents import Estimate
from .counts import Counts
from .mentions import COMPLAINTS, PRAISE
from .statistics import regress

LEAST_MENTIONS = 20  # rated reviews, for a topic to get a term of its own
LEAST_RATED = 50
RATED_PER_TERM = 5
MOST_TOPICS = 40


class Cost(NamedTuple):
    """How much lower a review with the complaint is rated, and the share of the rated reviews that have it."""

    topic: int
    lost: Estimate
    share: float

    @property
    def is_clear(self) -> bool:
        return self.lost.low > 0

    @property
    def from_average(self) -> float:
        return self.lost.value * self.share


def find_costs(counts: Counts) -> list[Cost]:
    """The clear costs first, by what they take from the average. Rare complaints share a term, as rare praise does."""
    material = counts.material
    is_rated = counts.is_counted & ~np.isnan(material.outcomes)
    if not (material.is_sentiment and is_rated.any()):
        return []
    columns, term_of = [np.ones(is_rated.sum(), dtype=bool)], {}
    for kind in (COMPLAINTS, PRAISE):
        others = counts.mentions(None, kind)
        for topic in counts.ranking(kind)[:MOST_TOPICS]:
            column = np.bincount(counts.having(topic, kind), minlength=len(is_rated))[is_rated] > 0
            if column.sum() >= LEAST_MENTIONS:
                term_of[topic, kind] = len(columns)
                columns.append(column)
        others = others[~np.isin(material.mentions.topic[others], [topic for topic, own in term_of if own == kind])]
        if (rare := np.bincount(material.mentions.review[others], minlength=len(is_rated))[is_rated] > 0).any():
            columns.append(rare)
    if is_rated.sum() < max(LEAST_RATED, RATED_PER_TERM * len(columns)):
        return []
    losses = regress(np.array(columns, dtype=float).T, -material.outcomes[is_rated])
    costs = [
        Cost(topic, lost, float(columns[term].mean()))
        for (topic, kind), term in term_of.items()
        if kind == COMPLAINTS and (lost := losses[term])
    ]
    return sorted(costs, key=lambda cost: (not cost.is_clear, -cost.from_average))
