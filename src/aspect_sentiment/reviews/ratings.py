"""A column of ratings on one scale, where higher is better."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from statistics import fmean, variance

from ..tables.cells import name_words
from .marks import Mark, StatedScale, read_mark, scale_in_name
from .records import RatingScale
from .word_scales import GOODNESS, WORDINGS, best_scale, steps_on, wording

MISSING_CODES = {66, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9999}
MAX_STEPS = 100
STRAY_SHARE = 0.1  # of the rows, up to which values beyond a scale are taken for slips, and not for a longer scale
SLIP_SHARE = 0.02  # the same for values just beyond it
_NEGATION = re.compile(r"\b(?:no|not|never|\w+n t)\b")
_PRAISE = re.compile(r"\b(?:great|excellent|love[dl]?y?|amazing|wonderful|perfect|fantastic|friendly|delicious|best)\b")
_BLAME = re.compile(r"\b(?:terrible|awful|worst|horrible|rude|dirty|poor|bad|useless|disappoint\w+|broken|slow)\b")
_ANCHOR = re.compile(r"\b(\d{1,2}) ?(?:=|is|being|means) ?([a-z ]+?)(?=$| and |[^a-z ])")


@dataclass
class Ratings:
    """The rating of each cell that has one. `is_sure` if the user or words have told which end is best."""

    values: dict[str, float]
    scale: RatingScale
    is_sure: bool

    def turned(self) -> "Ratings":
        ends = self.scale.low + self.scale.high
        values = {cell: ends - value for cell, value in self.values.items()}
        return Ratings(values, replace(self.scale, is_turned=True), is_sure=True)


def _ends_of(counts: Counter[float]) -> tuple[float, float]:
    """The shortest usual scale that holds the numbers, but for codes such as 99 and -1, and a few strays."""
    if {-2, -1, 1} <= counts.keys() and max(counts) <= 5 and min(counts) == -max(counts):
        return min(counts), max(counts)
    real = Counter({value: count for value, count in counts.items() if value >= 0 and value not in MISSING_CODES})
    if not real:
        return (0, 100) if any(0 < value <= 100 for value in counts) else (1, 5)
    if max(real) <= 1 and real.keys() != {1}:
        return 0, 1

    def holds(high: int, nearby: int) -> bool:
        beyond = [value for value in real if value > high]
        share = SLIP_SHARE if any(value <= nearby for value in beyond) else STRAY_SHARE
        return sum(real[value] for value in beyond) <= share * real.total()

    if holds(5, nearby=8):
        return 1, 5
    if max(real) <= 7 and real.total() >= 30 and min(real) >= 1:
        return 1, 6 if max(real) <= 6 else 7
    has_one_code = sum(value > 10 for value in real) == 1 and len(real) > 2
    if holds(10, nearby=10) or has_one_code:
        return (0 if min(real) < 1 else 1), 10
    return 0, (100 if holds(100, nearby=100) else max(real))


def _direction(labelled: Iterable[tuple[float, str]]) -> int:
    """1 if the words beside the numbers get better as those rise, -1 if they get worse, and 0 if they do not tell."""
    ranked = sorted({(value, GOODNESS[words]) for value, words in labelled if words in GOODNESS})[:MAX_STEPS]
    agreement = sum((a - b) * (good_a - good_b) for a, good_a in ranked for b, good_b in ranked)
    return (agreement > 0) - (agreement < 0)


def _without_opt_outs(marks: Mapping[str, Mark]) -> dict[str, Mark]:
    """A denial that lies beyond the best step, as "6 - Did not visit" beyond "5 - Excellent", is no step."""
    labelled = [(mark.value, mark.words) for mark in marks.values() if mark.value is not None]
    direction = _direction(labelled)
    best = max((direction * value for value, words in labelled if words in GOODNESS), default=0)
    return {
        cell: mark
        for cell, mark in marks.items()
        if mark.value is None or direction * mark.value <= best or not _NEGATION.search(mark.words)
    }


def _anchors(name: str) -> list[tuple[float, str]]:
    """The ends that a question explains, as in "(1 = best, 5 = worst)"."""
    anchors = [(float(value), wording(words)) for value, words in _ANCHOR.findall(name.lower())]
    return [*anchors, (3, "fair")] if len(anchors) == 1 else anchors


def _from_words(marks: Mapping[str, Mark], stated: StatedScale | None) -> Ratings:
    wordings = {cell: wording(cell) for cell in marks}
    scale = stated.words if stated and stated.words else best_scale(set(wordings.values()))
    steps = steps_on(scale, set(wordings.values()))
    values = {cell: float(steps[words]) for cell, words in wordings.items() if words in steps}
    return Ratings(values, RatingScale(1, len(scale)), is_sure=True)


def _from_numbers(marks: Mapping[str, Mark], counts: Mapping[str, int], stated: StatedScale | None) -> Ratings:
    bare: Counter[float] = Counter()
    denominators: Counter[float] = Counter()
    for cell, mark in marks.items():
        if mark.out_of:
            denominators[mark.out_of] += counts[cell]
        elif mark.value is not None:
            bare[mark.value] += counts[cell]
    low, high = (min(stated[:2]), max(stated[:2])) if stated else _ends_of(bare)
    if not stated and len(denominators) == 1 and min(denominators) <= 10:
        high = min(denominators)  # "4" beside "8/10"
    denominators[high] += bare.total()
    top = high if stated else max(denominators, key=lambda each: (denominators[each], -each))
    floor = 0.5 if low == 1 and not stated else low  # half a star
    values = {}
    for cell, (value, out_of, _) in marks.items():
        if value is not None and (0 if out_of else floor) <= value <= (out_of or high):
            values[cell] = value * top / (out_of or high)
    lowest = low if top == high else 0 if top > 10 else 1
    ratings = Ratings(values, RatingScale(min([lowest, *values.values()]), top), is_sure=False)
    # A scale may name its ends and number the rest: "Poor", 2, 3, 4, "Excellent".
    ends = steps_on(scale := best_scale(words := [m.words for m in marks.values() if m.value is None]), words)
    for cell, mark in marks.items():
        if mark.value is None and mark.words in ends and not {lowest, top} & bare.keys() and len(ends) <= 2:
            values[cell] = top if 2 * ends[mark.words] > len(scale) + 1 else lowest
    return ratings


def _asks_for_recommendation(name: str) -> bool:
    return any(word.startswith(("recommend", "weiterempf", "recomend", "recommand")) for word in name_words(name))


def read_ratings(counts: Mapping[str, int], name: str, given: StatedScale | None) -> Ratings:
    """`counts` says how many rows have each cell. `name` is the column's, with its question if it has one."""
    marks = _without_opt_outs({cell: mark for cell in counts if (mark := read_mark(cell))})
    is_called_nps = "nps" in name_words(name) or "net promoter" in " ".join(name_words(name))
    stated = given or scale_in_name(name) or (StatedScale(0, 10) if is_called_nps else None)
    numbered = sum(counts[cell] for cell, mark in marks.items() if mark.value is not None)
    in_words = sum(counts[cell] for cell, mark in marks.items() if mark.value is None and mark.words in WORDINGS)
    distinct_numbers = {mark.value for mark in marks.values()} - {None}
    if (given and given.words) or (in_words >= numbered and len(distinct_numbers) < 3):
        if given and given.words:
            marks = dict.fromkeys(counts, Mark(None))
        return _from_words(marks, given)
    ratings = _from_numbers(marks, counts, stated)
    is_nps = given.is_nps if given and given.is_nps else is_called_nps or _asks_for_recommendation(name)
    if is_nps and ratings.scale.high == 10 and not (stated and min(stated[:2]) == 1):
        ratings.scale = RatingScale(0, 10, is_nps=True)
    if given:
        direction = 1 if given.best > given.worst else -1
    else:
        labelled = [(ratings.values[cell], mark.words) for cell, mark in marks.items() if cell in ratings.values]
        direction = _direction(labelled) or _direction(_anchors(name))
    ratings.is_sure = direction != 0
    return ratings.turned() if direction < 0 else ratings


def runs_against_texts(rated: Iterable[tuple[float, str]]) -> bool:
    """Whether texts with plain praise have lower ratings than those with plain blame, far beyond chance."""
    praised, blamed = [], []
    for rating, text in rated:
        praises, blames = _PRAISE.search(text := text.lower()), _BLAME.search(text)
        if praises and not blames:
            praised.append(rating)
        elif blames and not praises:
            blamed.append(rating)
    if min(len(praised), len(blamed)) < 5:
        return False
    error = (variance(praised) / len(praised) + variance(blamed) / len(blamed)) ** 0.5
    return bool(fmean(blamed) - fmean(praised) > 4 * error)
