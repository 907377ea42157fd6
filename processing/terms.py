"""Finding the mentions of a term in a text."""

import re
import unicodedata
from functools import cached_property, lru_cache

from .words import Span, is_boundary, plain


def _fold(text: str) -> str:
    """Lower-case without changing the length: the dotted capital I is the one letter that `lower` expands."""
    return plain(text).replace("\u0130", "i").lower().replace("\u03c2", "\u03c3")


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    spellings = dict.fromkeys([term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)])
    return re.compile("|".join(r"\s+".join(map(re.escape, _fold(spelling).split())) for spelling in spellings))


class TermFinder:
    """Matches terms in one text: in any case, across any blanks, on word boundaries where the script has them."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _folded(self) -> str:
        return _fold(self.text)

    def mentions(self, term: str) -> list[Span]:
        if not term.strip():
            return []
        pattern, spans, position = _pattern(term), [], 0
        while match := pattern.search(self._folded, position):
            if is_boundary(self.text, match.start()) and is_boundary(self.text, match.end()):
                spans.append(match.span())
                position = match.end()
            else:
                position = match.start() + 1
        return spans
