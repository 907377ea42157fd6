"""Offsets from other tools, which may count UTF-16 units where Python counts characters."""

import logging
from collections.abc import Sequence

from ..processing.words import Span, is_boundary
from .records import Record, make_aspect, opinions_of, pair_of, span_of

logger = logging.getLogger(__name__)


def from_utf16(text: str, offset: int) -> int:
    """The index of the character at an offset in UTF-16 units, of which an emoji has two."""
    units = 0
    for index, character in enumerate(text):
        if units >= offset:
            return min(index, offset)
        units += 2 if character > "\uffff" else 1
    return len(text) + offset - units


def stands_at(text: str, span: Span, words: str) -> bool:
    try:
        make_aspect(text, *span, None, words)
    except ValueError:
        return False
    return True


def locate(text: str, span: Span, words: str) -> Span:
    """Where `words` stand, if another way of counting explains why `span` misses them. Otherwise `span` itself.

    Tools count an emoji as two, and some count `\\r\\n` as one. Nothing else can move an offset.
    """
    shifts = range(-sum(character > "\uffff" for character in text[: span[0]]), text.count("\r\n") + 1)
    nearby = [(span[0] + shift, span[0] + shift + len(words)) for shift in sorted(shifts, key=abs)]
    places = (span, (from_utf16(text, span[0]), from_utf16(text, span[1])), *nearby)
    return next((place for place in places if stands_at(text, place, words)), span)


def trimmed(text: str, span: Span) -> Span:
    """Without the blanks that a mouse selects along with the words."""
    words = text[slice(*span)]
    return span[0] + len(words) - len(words.lstrip()), span[1] - len(words) + len(words.rstrip())


def warn_of_cut_words(records: Sequence[Record], source: object) -> None:
    cut = []
    for record in records:
        text, opinions = record["text"], (pair_of(each)[1] for each in opinions_of(record))
        spans = dict.fromkeys([*map(span_of, record["aspects"]), *filter(None, opinions)])
        cut += [(text, *span) for span in spans if not all(is_boundary(text, index) for index in span)]
    if cut:
        text, start, end = cut[0]
        logger.warning(
            "%s: %d spans begin or end inside a word, such as %r in %r. Their offsets may have drifted.",
            source, len(cut), text[start:end], text[max(start - 20, 0) : end + 20],
        )  # fmt: skip
