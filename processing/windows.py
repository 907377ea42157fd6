"""Cutting a long text into overlapping windows that fit the encoder."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import regex

from .words import TokenizedText

# The marks that also occur within a word or a number end a sentence only before a blank.
_SENTENCE_END = regex.compile(r"""[.!?\u2026]["'\u201d\u2019)]?(?=\s)|\n|(?![.!?])\p{Sentence_Terminal}""")


class Window(NamedTuple):
    """Tokens `first:stop` are read. Aspects that begin in `own_first:own_stop` are judged here; the rest is context."""

    first: int
    stop: int
    own_first: int
    own_stop: int


def _last_between(cuts: list[int], low: int, high: int) -> int | None:
    index = bisect_right(cuts, high) - 1
    return cuts[index] if index >= 0 and cuts[index] > low else None


def split_windows(tokens: TokenizedText, size: int) -> list[Window]:
    """Windows of at most `size` tokens whose own parts tile the text.

    A window ends with a sentence where it can. A short last sentence is read again by the next window, which owns it,
    because an opinion often follows its aspect ("I had the soup. It was cold."). Where one sentence has to be cut, both
    sides keep a quarter of a window as context.
    """
    total = len(tokens.ids)
    if total <= size:
        return [Window(0, total, 0, total)] if total else []
    sentences = sorted({bisect_left(tokens.starts, match.end()) for match in _SENTENCE_END.finditer(tokens.text)})
    windows, first, own_first, margin = [], 0, 0, size // 4
    while first + size < total:
        limit = first + size
        if stop := _last_between(sentences, own_first, limit):
            cut = _last_between(sentences, max(own_first, stop - margin - 1), stop - 1) or stop
            next_first = cut
        else:
            words = tokens.word_firsts
            stop = _last_between(words, limit - margin, limit) or limit
            cut = _last_between(words, max(own_first, stop - 2 * margin), stop - margin) or stop - margin
            next_first = max(cut - margin, first)
        windows.append(Window(first, stop, own_first, cut))
        first, own_first = next_first, cut
    return [*windows, Window(first, total, own_first, total)]
