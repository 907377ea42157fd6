"""Fitting lessons: for each topic, a linear correction of the model's own logit, from the findings' vectors.

A check names a review's topics, and not the findings that show them. So a review's findings are a bag, which has a
topic if one of them does. A prior holds the correction near zero. Its widths were chosen on validation sets and are
fixed: choosing them on the user's few checks gained nothing, and would flatter the accuracy that those checks measure.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from ..pipelines.judgements import Vectors
from ..pipelines.lessons import BIAS, SCALE, VECTOR, no_lessons
from ..pipelines.topic_assigner import TopicAssigner
from .examples import ANY_LABEL, Examples, Flags, Integers

# The prior's standard deviations. Each of `SCALE`, `BIAS` and `WHOLE_TEXT` also has a part that all topics share.
VECTOR_SPREAD = 2.6
OWN_SPREADS = (0.18, 1.0, 1.0)
SHARED_SPREADS = (0.18, 1.8, 1.0)
SHARPNESS = 2.0  # of the smooth maximum over a bag
LENIENCY = 0.9  # F1 is highest if a topic is given from a probability of about 0.3, which is this much below in logits
HALF_TRUST = 25  # with so many checks, half of the correction is applied
FOLDS = 5
MAX_STEPS = 25
BENDS = np.array([0.1, 0.01, 0.005])  # roughly what one check adds to the curvature along those three terms
_ABSENT = np.float32(-1e4)  # the logit of a finding that is not in a bag


class _Bags:
    """For each review and topic, some of the review's findings, and whether they should have the topic."""

    def __init__(self, reviews: Integers, members: Flags, weights: Vectors, have_topic: bool) -> None:
        present, self.starts, self.bag = np.unique(reviews, return_index=True, return_inverse=True)
        self.weights = weights[present] * np.logical_or.reduceat(members, self.starts)
        self.members, self.sign = members, -1 if have_topic else 1

    def loss(self, logits: Vectors) -> tuple[float, Vectors]:
        """The cross-entropy, and its gradient by the logits."""
        logits = np.where(self.members, logits, _ABSENT)
        highest = np.maximum.reduceat(logits, self.starts)
        shares = np.exp(np.maximum(SHARPNESS * (logits - highest[self.bag]), -30))
        totals = np.add.reduceat(shares, self.starts)
        errors = self.sign * (highest + np.log(totals) / SHARPNESS)
        losses = np.logaddexp(0, errors)
        slopes = self.sign * self.weights * np.exp(errors - losses) / totals
        return float((self.weights * losses).sum(dtype=float)), slopes[self.bag] * shares


def _may_show(examples: Examples) -> Flags:
    """`[findings, topics]`: those with the label of a code, or all of a review's if none has it."""
    found, codes = examples.candidates, examples.codes
    agrees = codes[found.review, :, found.label] | codes[found.review, :, ANY_LABEL]
    is_shown = np.zeros(codes.shape[:2], dtype=bool)
    findings, topics = agrees.nonzero()
    is_shown[found.review[findings], topics] = True
    return agrees | (codes.any(axis=2) & ~is_shown)[found.review]


@threadpool_limits.wrap(limits=1)  # its products are too small to gain from threads
def _most_probable(examples: Examples, logits: Vectors) -> Vectors:
    """The corrections, `[topics, terms]`, that the examples and the prior make likeliest."""
    from scipy.optimize import minimize

    found, may_show = examples.candidates, _may_show(examples)
    bags = [_Bags(found.review, may_show == have_topic, examples.weights, have_topic) for have_topic in (True, False)]
    centre = found.vectors.mean(axis=0)
    features = np.column_stack([np.ones(len(logits), np.float32), found.is_whole_text, found.vectors - centre])
    spreads = np.array([*OWN_SPREADS, *[VECTOR_SPREAD] * len(centre)], np.float32)
    shared_spreads, shared = np.array(SHARED_SPREADS, np.float32), len(SHARED_SPREADS)

    def corrections(standardised: NDArray[Any]) -> Vectors:
        terms = standardised[shared:].astype(np.float32).reshape(logits.shape[1], -1) * spreads
        terms[:, :shared] += standardised[:shared] * shared_spreads
        return terms

    # The loss bends far more along the terms that every finding has. With shorter steps there, fewer are needed.
    bends = np.zeros((logits.shape[1], len(spreads)))
    bends[:, :shared] = examples.weights.sum(axis=0)[:, None] * BENDS
    by_shared, by_own = bends[:, :shared].sum(axis=0) * shared_spreads**2, bends * spreads**2
    steps = 1 / np.sqrt(1 + np.concatenate([by_shared, by_own.ravel()]))

    def objective(place: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        standardised = place * steps
        terms = corrections(standardised)
        corrected = logits * (1 + terms[:, SCALE]) + features @ terms[:, BIAS:].T
        losses, slopes = zip(*(each.loss(corrected) for each in bags), strict=True)
        slope = np.add(*slopes)
        by_term = np.column_stack([(slope * logits).sum(axis=0), slope.T @ features])
        gradient = np.concatenate([by_term[:, :shared].sum(axis=0) * shared_spreads, (by_term * spreads).ravel()])
        return sum(losses) + standardised @ standardised / 2, (gradient + standardised) * steps

    options = {"maxiter": MAX_STEPS, "ftol": 1e-4}
    terms = corrections(minimize(objective, 0 * steps, jac=True, method="L-BFGS-B", options=options).x * steps)
    terms[:, BIAS] -= terms[:, VECTOR] @ centre
    return terms


def fit(examples: Examples, assigner: TopicAssigner, is_left_out: Flags | None = None) -> Vectors:
    """Lessons on top of those that the assigner has. A topic that no example has stays as it is.

    Lessons without some examples stand in for those with all, so they are trusted as far.
    """
    checks = examples.weights.sum(axis=0)[:, None]
    examples = examples if is_left_out is None else examples.without(is_left_out)
    found = examples.candidates
    before = no_lessons(len(assigner.names), found.vectors.shape[1]) if assigner.lessons is None else assigner.lessons
    is_seen = (examples.codes.any(axis=2) * examples.weights).any(axis=0)
    if not is_seen.any() or not len(found.review):
        return before
    seen = Examples(found, examples.codes[:, is_seen], examples.weights[:, is_seen])
    terms = _most_probable(seen, assigner.logits(found.vectors, found.is_whole_text)[:, is_seen])
    terms[:, BIAS] += LENIENCY
    terms *= (checks**2 / (checks**2 + HALF_TRUST**2))[is_seen]
    lessons = before.copy()
    lessons[is_seen] *= 1 + terms[:, [SCALE]]
    lessons[is_seen, BIAS:] += terms[:, BIAS:]
    return lessons.astype(np.float16).astype(np.float32)  # as they are stored and sent


def held_out_codes(examples: Examples, assigner: TopicAssigner, is_wanted: Flags) -> Flags:
    """The codes of the wanted examples, each by lessons that were fitted without it."""
    codes, folds = np.zeros_like(examples.codes), np.cumsum(is_wanted) % FOLDS
    for fold in np.unique(folds[is_wanted]):
        is_held = is_wanted & (folds == fold)
        taught = assigner.with_lessons(fit(examples, assigner, is_held))
        codes |= examples.candidates.of(is_held).codes(taught, codes.shape)
    return codes
