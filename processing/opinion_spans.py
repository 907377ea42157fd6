"""Opinions to the targets of the opinion heads, and the heads' scores back to opinions and pairs."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from .rows import Integers, Row
from .tagging import IGNORED
from .words import Pair, Span, overlaps

MAX_OPINION_TOKENS = 16
LEAST_PROBABILITY = 0.005  # a span below it is not worth decoding


def encode_opinions(row: Row, complete: bool, length: int) -> Integers:
    """`[length, MAX_OPINION_TOKENS]`: whether the span with that first token and that many more is in `row.opinions`.

    Unless the marks are `complete`, only the spans that overlap one are known. An opinion that is too long, or that
    the window cuts, leaves unknown the spans that overlap it.
    """
    firsts, text = np.arange(length)[:, None], row.text_positions
    stops = firsts + np.arange(1, MAX_OPINION_TOKENS + 1)
    tags = np.full(stops.shape, 0 if complete else IGNORED, dtype=np.int64)
    marked = []
    for whole_first, whole_stop in map(row.tokens.word_span, row.opinions):
        first, stop = row.position(whole_first), row.position(whole_stop)
        fits = stop - first == whole_stop - whole_first <= MAX_OPINION_TOKENS
        tags[(firsts < stop) & (stops > first)] = 0 if fits else IGNORED
        if fits:
            marked.append((first, stop - first - 1))
    for place in marked:
        tags[place] = 1
    tags[(firsts < text.start) | (stops > text.stop)] = IGNORED
    return tags


def decode_opinions(row: Row, probabilities: NDArray[np.float32], threshold: float) -> list[Span]:
    """The opinions in a window, as whole words on one line that do not overlap, in text order.

    Readers agree that there is an opinion more often than on where it ends, so its probability is spread over rival
    spans. The likeliest span is taken if it and those that overlap it together reach `threshold`.
    """
    text, words = row.tokens.text, row.tokens.words_in(row.window.first, row.window.stop)
    shift, last = row.offset - row.window.first, row.window.stop
    starts = {word.first + shift: word.start for word in words}
    ends = {min(word.stop, last) + shift: word.end for word in words}
    likely = probabilities >= min(LEAST_PROBABILITY, threshold)
    candidates = [
        (probability, (starts[first], ends[first + more + 1]))
        for (first, more), probability in zip(np.argwhere(likely).tolist(), probabilities[likely].tolist(), strict=True)
        if first in starts and first + more + 1 in ends
    ]
    candidates = sorted((each for each in candidates if "\n" not in text[slice(*each[1])]), reverse=True)
    found = []
    while candidates:
        best = candidates[0][1]
        if sum(probability for probability, span in candidates if overlaps(span, best)) >= threshold:
            found.append(best)
        candidates = [(probability, span) for probability, span in candidates if not overlaps(span, best)]
    return sorted(found)


def encode_links(row: Row, pairs: Iterable[Pair], length: int) -> list[list[int]]:
    """For each of `row.opinions` and each token: whether the token is in an aspect of that opinion."""
    text = row.text_positions
    blank = [0 if text.start <= position < text.stop else IGNORED for position in range(length)]
    links = {opinion: blank.copy() for opinion in row.opinions}
    for aspect, opinion in pairs:
        first, stop = row.positions(aspect)
        if opinion in links:
            links[opinion][first:stop] = [1] * (stop - first)
    return list(links.values())


def decode_links(row: Row, logits: Sequence[Mapping[int, float]]) -> list[Pair]:
    """Each opinion with the aspects whose tokens it points at on average. With none, it is its own window's alone."""
    aspects = [(span, range(*row.positions(span))) for span in row.spans]
    pairs: list[Pair] = []
    for opinion, scores in zip(row.opinions, logits, strict=False):
        linked: list[Pair] = [(span, opinion) for span, tokens in aspects if sum(scores[at] for at in tokens) > 0]
        if linked:
            pairs += linked
        elif row.owns((None, opinion)):
            pairs.append((None, opinion))
    return pairs
