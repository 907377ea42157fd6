"""The figures of a report over all its reviews, each computed when a format first asks for it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .categories import Category
from .contents import NONE, Estimate, Floats
from .costs import Cost, find_costs
from .counts import Counts, Parts
from .differences import Difference, Differences, changes, choose_sides, contrasts, shifts
from .material import Material
from .periods import UNDATED, Period, split_by_period, units_for
from .statistics import mean


class Quote(NamedTuple):
    """A mention's review, and the part of its text that the mention's words stand in."""

    review: int
    start: int
    end: int


class Figures:
    """`periods` are in the unit that makes a readable chart, and `sides` are what "What changed" compares."""

    def __init__(self, material: Material, compare: Sequence[str] = ()) -> None:
        self.material, self.counts = material, Counts(material)
        days = np.where(material.counted, material.days, UNDATED)
        self.dated = days[days != UNDATED]
        self.unit = units_for(self.dated)[1] if len(self.dated) else "year"
        self.periods: list[Period]
        self.periods, of_review = split_by_period(days, self.unit)
        self.by_period = Parts([period.name for period in self.periods], of_review)
        self.sides = choose_sides(material, compare, self.periods)
        self.rated = np.flatnonzero(material.counted & ~np.isnan(material.outcomes))

    @cached_property
    def average(self) -> Estimate | None:
        """The mean rating, or the NPS."""
        return mean(self.material.outcomes[self.rated]) if len(self.rated) else None

    def averages(self, parts: Parts) -> Floats:
        """The same for each part, and NaN for one without ratings."""
        sums = np.bincount(parts.of_review[self.rated] + 1, self.material.outcomes[self.rated], len(parts.names) + 1)
        sizes = parts.count(self.rated)
        return sums[1:] / np.where(sizes, sizes, np.nan)

    @cached_property
    def costs(self) -> list[Cost]:
        return find_costs(self.counts)

    @property
    def has_clear_cost(self) -> bool:
        return any(cost.is_clear for cost in self.costs)

    @cached_property
    def shifts(self) -> Differences:
        return shifts(self.counts)

    @property
    def largest_shift(self) -> Difference | None:
        return max(self.shifts.found, key=lambda each: abs(each.share - each.rest_share), default=None)

    @cached_property
    def changes(self) -> Differences:
        return changes(self.counts, *self.sides) if self.sides else Differences()

    @cached_property
    def by_question(self) -> dict[str, Counts]:
        """Empty unless there are several."""
        questions = self.material.questions
        return {name: Counts(self.material, at) for at, name in enumerate(questions)} if len(questions) > 1 else {}

    def contrasts(self, category: Category) -> Differences:
        return contrasts(self.counts.series(), Parts(category.values, category.reviews), self.material.counted)

    def quotes(self, topic: int, kind: int, count: int) -> list[Quote]:
        """The best quote of each of the commonest reasons, and then the next best, from different texts."""
        material, own = self.material, self.counts.mentions(topic, kind)
        own = own[np.argsort(-material.reasons.merit[own], kind="stable")]
        reasons = material.reasons.reason[own]
        leading = [own[reasons == each.reason][0] for each in self.counts.reasons(topic, kind)[:count]]
        quotes: dict[str, Quote] = {}
        for mention in [*leading, *own[: 10 * count]]:
            review, spans = int(material.mentions.review[mention]), material.mentions.spans[mention]
            offsets = spans[spans != NONE].tolist() or [0]
            quotes.setdefault(material.texts[review], Quote(review, min(offsets), max(offsets)))
        return list(quotes.values())[:count]
