"""Undoing a corpus's tokenisation, because users do not put spaces around punctuation."""

import re
from collections.abc import Sequence

from ..processing.words import Span

_CLITIC = "(?:s|t|m|d|re|ve|ll)"
_JOINS_PREVIOUS = re.compile(rf"(?i)(?:[.,!?;:)%]+|' ?{_CLITIC}|n't)(?: |$)")


def rejoin(words: Sequence[str]) -> tuple[str, list[Span]]:
    """Tokenised words as people write them, and the span of each."""
    text, spans = "", []
    for index, word in enumerate(words):
        after_apostrophe = index > 1 and words[index - 1] == "'" and re.fullmatch(_CLITIC, word.lower())
        joins = after_apostrophe or _JOINS_PREVIOUS.match(" ".join(words[index : index + 2]))
        text += "" if not text or text.endswith(("(", "$")) or joins else " "
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, spans


def as_published(words: Sequence[str]) -> tuple[str, list[Span]]:
    """The words with a space between each two, and the span of each."""
    text = " ".join(words)
    return text, [match.span() for match in re.finditer(r"\S+", text)]
