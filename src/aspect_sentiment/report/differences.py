"""What differs beyond chance: between groups, between two periods or exports, and from some date on.

The page's `differences.js` asks the same of the reviews that its filters leave, and a test holds the two together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .contents import NONE, Flags, Integers
from .counts import Counts, Parts, Series
from .material import Material
from .periods import UNDATED, Period, parse_period, split_by_period, units_for
from .statistics import beyond_chance, strength

LEAST_SIDE = 10  # reviews on each side of a comparison
LEAST_HITS = 5  # reviews with a topic or reason, on both sides together
SPLIT_STEP = 0.4  # in the log odds of a review's being before a date


class Difference(NamedTuple):
    """`hits` of the `size` reviews of a `part` are in a series, against `rest_hits` of the other `rest_size`."""

    series: Series
    part: str
    hits: int
    size: int
    rest_hits: int
    rest_size: int

    @property
    def share(self) -> float:
        return self.hits / self.size

    @property
    def rest_share(self) -> float:
        return self.rest_hits / self.rest_size

    @property
    def strength(self) -> float:
        return float(strength(self.hits, self.size, self.hits + self.rest_hits, self.size + self.rest_size))


@dataclass
class Differences:
    """What was found, the clearest first, in so many comparisons."""

    found: list[Difference] = field(default_factory=list)
    comparisons: int = 0

    def __post_init__(self) -> None:
        self.found.sort(key=lambda difference: -difference.strength)


class Side(NamedTuple):
    """An export or a period. The page's address knows it by its `key`."""

    name: str
    key: str
    has: Flags


def _common(series: Sequence[Series], whole: Flags) -> list[Series]:
    """The series within `whole`, without those that are too rare to differ."""
    within = [each._replace(reviews=each.reviews[whole[each.reviews]]) for each in series]
    return [each for each in within if len(each.reviews) >= LEAST_HITS]


def _is_comparable(sizes: Integers, total: int) -> Flags:
    return np.minimum(sizes, total - sizes) >= LEAST_SIDE


def _difference(series: Series, part: str, hits: int, size: int, total: int) -> Difference:
    return Difference(series, part, int(hits), int(size), len(series.reviews) - int(hits), total - int(size))


def contrasts(series: Sequence[Series], parts: Parts, whole: Flags, families: int = 1) -> Differences:
    """Where a part differs from the rest of `whole`. So many `families` of comparisons share the 5% between them."""
    total, sizes = int(whole.sum()), parts.count(np.flatnonzero(whole))
    compared, common = np.flatnonzero(_is_comparable(sizes, total)), _common(series, whole)
    if not (comparisons := len(compared) * len(common)):
        return Differences()
    hits = np.array([parts.count(each.reviews) for each in common])[:, compared]
    all_hits = np.array([[len(each.reviews)] for each in common])
    chances = beyond_chance(hits, sizes[compared], all_hits, total, comparisons * families)
    found = [
        _difference(common[row], parts.names[compared[column]], hits[row, column], sizes[compared[column]], total)
        for row, column in np.argwhere(np.isfinite(chances))
    ]
    return Differences(found, comparisons)


def shifts(counts: Counts) -> Differences:
    """For each series that rose or fell, the period from which it differs most clearly from all before.

    Neighbouring dates split the reviews almost alike, so only some are tested, and all are tried to date what is found.
    """
    days = np.where(counts.is_counted, counts.material.days, UNDATED)
    dated = np.flatnonzero(days != UNDATED)
    if not len(dated):
        return Differences()
    periods, of_review = split_by_period(days, units_for(days[dated])[0])
    parts, total = Parts([period.start_name for period in periods], of_review), len(dated)

    def since(reviews: Integers) -> Integers:
        return parts.count(reviews)[::-1].cumsum()[::-1]

    starts = np.flatnonzero(_is_comparable(since(dated), total))
    sizes, common = since(dated)[starts], _common(counts.series(), days != UNDATED)
    tested = np.unique(np.floor(np.log((total - sizes) / sizes) / SPLIT_STEP), return_index=True)[1]
    if not (comparisons := len(tested) * len(common)):
        return Differences()
    hits = np.array([since(each.reviews)[starts] for each in common])
    all_hits = np.array([[len(each.reviews)] for each in common])
    chances = beyond_chance(hits[:, tested], sizes[tested], all_hits, total, comparisons)
    clearest = strength(hits, sizes, all_hits, total).argmax(axis=1)
    found = [
        _difference(
            common[row], parts.names[starts[clearest[row]]], hits[row, clearest[row]], sizes[clearest[row]], total
        )
        for row in np.flatnonzero(np.isfinite(chances).any(axis=1))
    ]
    return Differences(found, comparisons)


def changes(counts: Counts, earlier: Side, later: Side) -> Differences:
    """The topics and reasons whose share differs between two sides. The many reasons raise no topic's bar."""
    parts = Parts([later.name], np.where(later.has, 0, NONE))
    whole, of_topics = earlier.has | later.has, counts.series()
    unparented = [*counts.leaves, counts.material.no_topic]
    of_reasons = [
        each for topic in unparented for kind in counts.material.main_kinds for each in counts.reasons(topic, kind)
    ]
    topics, reasons = (contrasts(series, parts, whole, families=2) for series in (of_topics, of_reasons))
    return Differences(topics.found + reasons.found, topics.comparisons + reasons.comparisons)


def _period_side(material: Material, period: Period) -> Side:
    return Side(
        period.name, period.key, material.counted & (material.days >= period.first) & (material.days <= period.last)
    )


def _export_sides(material: Material) -> list[Side]:
    return [Side(name, name, material.counted & (material.export == at)) for at, name in enumerate(material.exports)]


def _named_side(material: Material, name: str) -> Side:
    side = next((side for side in _export_sides(material) if side.name == name), None)
    if side is None and (period := parse_period(name)):
        side = _period_side(material, period)
    if side is None:
        raise ValueError(
            f"`compare`: {name!r} is neither an export ({', '.join(material.exports) or 'there are none'}) nor a "
            "period such as 2024, 2024-Q3, 2024-07 or 2024-07-01..2024-08-15."
        )
    if (size := side.has.sum()) < LEAST_SIDE:
        raise ValueError(f"`compare`: each side needs {LEAST_SIDE} reviews, and {side.name} has {size}.")
    return side


def _follows(material: Material, earlier: Side, later: Side) -> bool:
    """Whether most of one side is later than most of the other. The files of two branches are no before and after."""
    before, after = (material.days[side.has & (material.days != UNDATED)] for side in (earlier, later))
    return not (len(before) and len(after)) or bool(np.quantile(before, 0.75) < np.quantile(after, 0.25))


def choose_sides(material: Material, names: Sequence[str], periods: Sequence[Period]) -> tuple[Side, Side] | None:
    """The two that are named, or else the last two exports, or else the last two periods, that have enough reviews."""
    if names:
        earlier, later = (_named_side(material, name) for name in names)
        if (earlier.has & later.has).any():
            raise ValueError(f"`compare`: {earlier.name} and {later.name} share reviews. Name two that do not.")
        return earlier, later
    for sides in (_export_sides(material), [_period_side(material, period) for period in periods]):
        large = [side for side in sides if side.has.sum() >= LEAST_SIDE]
        if len(large) > 1 and _follows(material, large[-2], large[-1]):
            return large[-2], large[-1]
    return None
