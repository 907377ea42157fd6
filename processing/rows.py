"""One encoder input, and where the things that are judged in it stand."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .windows import Window
from .words import Pair, Span, TokenizedText

Integers = NDArray[np.int64]


@dataclass
class Row:
    """A window of a text. The spans are in characters; each list runs along an axis of the batch."""

    tokens: TokenizedText
    window: Window
    input_ids: list[int]
    offset: int  # where the window's first token stands in `input_ids`
    token_type_ids: list[int] | None = None
    spans: list[Span] = field(default_factory=list)  # the aspects to label
    opinions: list[Span] = field(default_factory=list)  # the opinions to link
    pairs: list[Pair] = field(default_factory=list)  # the pairs to label and to give a topic vector

    @property
    def text_positions(self) -> slice:
        return slice(self.offset, self.offset + self.window.stop - self.window.first)

    def position(self, token: int) -> int:
        """Where token number `token` of the text stands in this row, cut to the window."""
        return max(min(token, self.window.stop) - self.window.first, 0) + self.offset

    def positions(self, span: Span | None) -> Span:
        """Where characters `span` stand in this row. The range is empty if they are not in it."""
        if span is None:
            return 0, 0
        first, stop = self.tokens.token_span(span)
        return self.position(first), self.position(stop)

    def sees(self, span: Span) -> bool:
        first, stop = self.positions(span)
        return first < stop

    def owns(self, pair: Pair) -> bool:
        """Whether `pair` is judged in this window: that of its aspect, or else of its opinion, or else the first."""
        span = pair[0] or pair[1]
        return self.window.own_first <= (self.tokens.token_span(span)[0] if span else 0) < self.window.own_stop

    def pair_positions(self, pair: Pair) -> tuple[Span, Span]:
        """A pair with no words at all stands for the whole window."""
        whole = self.text_positions
        return self.positions(pair[0]), self.positions(pair[1]) if any(pair) else (whole.start, whole.stop)


def filled(rows: Sequence[Sequence[Any]], value: Any, width: int = 1) -> list[list[Any]]:
    """Ragged rows, filled on the right with `value` to the longest one or to `width`."""
    width = max([width, *map(len, rows)])
    return [[*row, *[value] * (width - len(row))] for row in rows]


def padded_integers(rows: Sequence[Sequence[Any]], value: Any) -> Integers:
    return np.array(filled(rows, value), dtype=np.int64)


def aspect_spans(rows: Sequence[Row]) -> Integers:
    """`[batch, aspects, 2]` token ranges. Here and below, an empty range is padding."""
    return padded_integers([list(map(row.positions, row.spans)) for row in rows], (0, 0))


def opinion_spans(rows: Sequence[Row]) -> Integers:
    """`[batch, opinions, 2]`."""
    return padded_integers([list(map(row.positions, row.opinions)) for row in rows], (0, 0))


def pair_spans(rows: Sequence[Row]) -> Integers:
    """`[batch, pairs, 2, 2]`: the aspect's range, then the opinion's."""
    return padded_integers([list(map(row.pair_positions, row.pairs)) for row in rows], ((0, 0), (0, 0)))
