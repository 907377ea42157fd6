"""Finding the mentions of a term in a text."""

import re
import unicodedata
from functools import cached_property, lru_cache

from .words import Span, is_boundary, plain

# What Arabic and Hebrew join to the front of a word: a conjunction, a preposition and the article, in that order.
_PREFIXES = re.compile(
    "(?:[\u0648\u0641]?[\u0628\u0643\u0644]?(?:\u0627\u0644|(?<=\u0644)\u0644)?"
    "|\u05d5?\u05e9?[\u05d1\u05db\u05dc\u05de]?\u05d4?)"
)
_ARTICLE = "\u0627\u0644"  # it loses its first letter after the preposition "for"
LEAST_STEM = 3  # letters. Shorter words are too often the ends of others


def _fold(text: str) -> str:
    """Lower-case without changing the length: the dotted capital I is the one letter that `lower` expands."""
    return plain(text).replace("\u0130", "i").lower().replace("\u03c2", "\u03c3")


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    spellings = dict.fromkeys([term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)])
    patterns = [r"\s+".join(map(re.escape, _fold(spelling).split())) for spelling in spellings]
    patterns += [f"(?<=\u0644){pattern[1:]}" for pattern in patterns if pattern.startswith(_ARTICLE)]
    return re.compile("|".join(patterns))


class TermFinder:
    """Matches terms in one text: in any case, across any blanks, as whole words or after their prefixes."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _folded(self) -> str:
        return _fold(self.text)

    def _begins_word(self, start: int, end: int) -> bool:
        starts = range(start, max(start - 5, -1), -1) if end - start >= LEAST_STEM else [start]
        return any(_PREFIXES.fullmatch(self.text, first, start) and is_boundary(self.text, first) for first in starts)

    def mentions(self, term: str) -> list[Span]:
        if not term.strip():
            return []
        pattern, spans, position = _pattern(term), [], 0
        while match := pattern.search(self._folded, position):
            if self._begins_word(*match.span()) and is_boundary(self.text, match.end()):
                spans.append(match.span())
                position = match.end()
            else:
                position = match.start() + 1
        return spans
