"""Coded reviews as arrays: what a model found in them, and what someone said of them."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..pipelines.judgements import Vectors
from ..pipelines.topic_assigner import TopicAssigner

Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]

# Codes are `[reviews, topics, labels + 1]` flags. The last label is a mention, which agrees with every other.
ANY_LABEL = -1


@dataclass(frozen=True)
class Candidates:
    """The findings of some reviews, one review after another. `review` is a position, and `text` a column's."""

    review: Integers
    text: Integers
    label: Integers
    has_opinion: Flags
    is_whole_text: Flags
    vectors: Vectors

    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]

    def of(self, is_wanted: Flags) -> Self:
        """Those of some reviews, which keep their positions."""
        kept = is_wanted[self.review]
        return type(self)(*(column[kept] for column in self.columns()))

    def followed_by(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self.columns(), other.columns(), strict=True)))

    def codes(self, assigner: TopicAssigner, shape: tuple[int, ...]) -> Flags:
        codes = np.zeros(shape, dtype=bool)
        texts = np.cumsum((np.diff(self.review, prepend=0) != 0) | (np.diff(self.text, prepend=0) != 0))
        findings, topics = assigner.assign(self.vectors, texts, self.has_opinion, self.is_whole_text).fits.nonzero()
        codes[self.review[findings], topics, self.label[findings]] = True
        return codes


@dataclass(frozen=True)
class Examples:
    """`weights` is `[reviews, topics]`: how much a check counts, which is 0 for a topic that came after it."""

    candidates: Candidates
    codes: Flags
    weights: NDArray[np.float32]

    def without(self, is_left_out: Flags) -> "Examples":
        weights = np.where(is_left_out[:, None], np.float32(0), self.weights)
        return Examples(self.candidates.of(~is_left_out), self.codes, weights)
