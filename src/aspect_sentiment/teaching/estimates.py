"""Accuracy and corrected shares from a random sample of checks. The intervals are for the unchecked reviews."""

import math
from typing import NamedTuple

import numpy as np

from ..report.contents import Estimate
from .examples import ANY_LABEL, Flags, Integers

CONFIDENCE, Z = 0.9, 1.645
LEAST_CHECKS = 30
LEAST_CODES = 8  # that a person or the model gave in those checks
# Predictions out of fold share their teachers, so they vary more than independent ones. Found on validation sets.
OUT_OF_FOLD_VARIANCE = 1.2


class Tally(NamedTuple):
    """For each review and topic: how many codes both gave, the model gave, and the person gave."""

    hits: Integers
    given: Integers
    right: Integers


class Scores(NamedTuple):
    precision: Estimate | None = None
    recall: Estimate | None = None
    f1: Estimate | None = None


def tally(ours: Flags, theirs: Flags) -> Tally:
    """A code is a topic with its label. Where the person gave no label, or never gives one, the topic alone counts."""
    by_topic = theirs[:, :, ANY_LABEL] | ~theirs[:, :, :ANY_LABEL].any()
    given, right = (np.where(by_topic, codes.any(axis=2), codes.sum(axis=2)) for codes in (ours, theirs))
    return Tally(np.where(by_topic, given * right, (ours & theirs).sum(axis=2)), given, right)


def _wilson(share: float, tries: float) -> Estimate:
    size = tries / OUT_OF_FOLD_VARIANCE
    middle = (share * size + Z**2 / 2) / (size + Z**2)
    half = Z * math.sqrt(share * (1 - share) * size + Z**2 / 4) / (size + Z**2)
    return Estimate(share, min(max(middle - half, 0.0), share), max(min(middle + half, 1.0), share))


def _ratio(hits: Integers, tries: Integers, unchecked: int) -> Estimate | None:
    """Wilson's interval, with fewer tries in effect: a review's codes err together, and the unchecked vary too."""
    if not (total := int(tries.sum())):
        return None
    share = int(hits.sum()) / total
    by_review, if_independent = float(np.square(hits - share * tries).sum()), total * share * (1 - share)
    clustering = max(by_review / if_independent, 1.0) if if_independent else 1.0
    return _wilson(share, total / clustering / (1 + len(hits) / max(unchecked, len(hits))))


def checks_needed(counts: Tally) -> int:
    """About how many more random checks it takes to give figures. `counts` has one number for each review."""
    checks, codes = len(counts.hits), int((counts.given + counts.right - counts.hits).sum())
    for_codes = math.ceil(checks * (LEAST_CODES / max(codes, 1) - 1))
    return max(LEAST_CHECKS - checks, for_codes, 0)


def scores(counts: Tally, unchecked: int) -> Scores:
    """`counts` has one number for each review. F1 follows from the share of all codes that both gave."""
    hits, given, right = counts
    overlap = None if checks_needed(counts) else _ratio(hits, given + right - hits, unchecked)
    if overlap is None:
        return Scores()
    f1 = Estimate(*(2 * each / (1 + each) for each in overlap))
    return Scores(_ratio(hits, given, unchecked), _ratio(hits, right, unchecked), f1)


def corrected_count(ours: Flags, theirs: Flags, flagged: int, passed: int) -> Estimate:
    """How many unchecked reviews have a topic, where the model gave it to `flagged` of them, and not to `passed`.

    This is prediction-powered inference with its best weight, which for yes-or-no predictions comes to weighing each
    of the two groups by its rate in the sample. Their Wilson intervals are joined as Zou and Donner (2008) do.
    """
    count = below = above = 0.0
    for verdict, size in ((True, flagged), (False, passed)):
        seen = theirs[ours == verdict]
        if size:
            rate = _wilson(float(seen.mean()) if len(seen) else float(verdict), len(seen) / (1 + len(seen) / size))
            count += size * rate.value
            below += (size * (rate.value - rate.low)) ** 2
            above += (size * (rate.high - rate.value)) ** 2
    return Estimate(count, count - math.sqrt(below), count + math.sqrt(above))
