"""The statistics of a report. Nothing here knows of reviews."""

from typing import Any

import numpy as np

from .contents import Estimate, Floats, Integers

Z_95 = 1.96
FALSE_ALARMS = 0.05  # the chance that a family of comparisons finds anything where nothing differs


def mean(values: Floats) -> Estimate:
    """A mean with its 95% interval."""
    middle, half = float(values.mean()), Z_95 * float(values.std()) / max(len(values) - 1, 1) ** 0.5
    return Estimate(middle, middle - half, middle + half)


def beyond_chance(hits: Integers, sizes: Any, all_hits: Any, all_size: int, comparisons: int) -> Floats:
    """Fisher's exact test of `hits` in `sizes` against the rest of `all_hits` in `all_size`.

    Gives twice the smaller tail where that is small enough for so many comparisons (Bonferroni), and else infinity.
    """
    from scipy.stats import hypergeom  # half a second, which only a report that compares anything should pay

    hits, sizes, all_hits = np.broadcast_arrays(hits, sizes, all_hits)
    level, chances = FALSE_ALARMS / max(comparisons, 1), np.full(hits.shape, np.inf)
    rare = hypergeom.logpmf(hits, all_size, all_hits, sizes) < np.log(level)  # a tail is slow, and no less than this
    hits, shape = hits[rare], (all_size, all_hits[rare], sizes[rare])
    is_above = hits * all_size >= all_hits[rare] * sizes[rare]
    chances[rare] = 2 * np.where(is_above, hypergeom.sf(hits - 1, *shape), hypergeom.cdf(hits, *shape))
    return np.where(chances < level, chances, np.inf)


def strength(hits: Any, sizes: Any, all_hits: Any, all_size: int) -> Any:
    """The chi-squared of the same table, which orders differences whose chances are too small for a float."""
    spread = 1.0 * sizes * (all_size - sizes) * all_hits * (all_size - all_hits)
    gap = 1.0 * hits * all_size - 1.0 * all_hits * sizes
    return all_size * gap * gap / np.maximum(spread, 1)


def regress(features: Floats, outcomes: Floats) -> list[Estimate | None]:
    """Least squares with 95% robust (HC1) intervals. A feature that others add up to has no effect of its own."""
    gram = features.T @ features
    bread = np.linalg.pinv(gram, rtol=1e-10, hermitian=True)
    effects = bread @ (features.T @ outcomes)
    scaled = features * (outcomes - features @ effects)[:, None]
    correction = len(outcomes) / max(len(outcomes) - features.shape[1], 1)
    margins = Z_95 * np.sqrt(np.maximum(np.diag(bread @ (scaled.T @ scaled) @ bread) * correction, 0))
    is_own = np.isclose(np.diag(bread @ gram), 1)
    rows = zip(effects.tolist(), margins.tolist(), is_own, strict=True)
    return [Estimate(effect, effect - margin, effect + margin) if own else None for effect, margin, own in rows]
