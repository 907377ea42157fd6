"""Aspect spans to the tagger's begin/inside/outside tags, and back. A word's first token carries its tag."""

from collections.abc import Iterable, Sequence

from .windows import Window
from .words import Span, TokenizedText, Word

IGNORED = -100
OUTSIDE, BEGIN, INSIDE = range(3)
NUM_TAGS = 3


def encode_tags(tokens: TokenizedText, spans: Iterable[Span]) -> list[int]:
    """A tag for each token of the text; `IGNORED` for those that continue a word."""
    tags = [IGNORED] * len(tokens.ids)
    for word in tokens.words:
        tags[word.first] = OUTSIDE
    for span in sorted(spans):
        first, stop = tokens.token_span(span)
        while tags[first] == IGNORED:
            first -= 1
        for word in tokens.words_in(first, stop):
            tags[word.first] = BEGIN if word.first == first else INSIDE
    return tags


def decode_tags(
    tokens: TokenizedText, window: Window, probabilities: Sequence[Sequence[float]], threshold: float
) -> list[Span]:
    """The aspects that `window` owns, given the tag probabilities of its tokens.

    An aspect is a run of whole words on one line, and neither begins nor ends with punctuation.
    """
    runs: list[list[Word]] = []
    previous = None
    for word in tokens.words_in(window.first, window.stop):
        _, begin, inside = probabilities[word.first - window.first]
        if begin + inside < threshold:
            previous = None
            continue
        if previous is None or begin > inside or "\n" in tokens.text[previous.end : word.start]:
            runs.append([])
        if word.is_content:
            runs[-1].append(word)
        previous = word
    return [(run[0].start, run[-1].end) for run in runs if run and window.own_first <= run[0].first < window.own_stop]
