"""The words of some texts: which occur together, and which are names of people or brands."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

STEM_LETTERS = 6
CAPITALISED = 0.3  # the share of a word's uses inside sentences from which it is a proper name
SOME_TEXTS = 0.15
_ENGLISH = re.compile(r"\b(?:the|and|very|not|with)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:[ai]bility|ations?|i?ness|it(?:y|ies)|[ai]ble|ing|ies|e[ds]|ly|(?<!s)s|e|y)$")
_DETERMINER = re.compile(r"\b(?:the|a|an|no|any|some|more|enough|their|its|your|of|good|great|poor|bad) $")
_SMALL_WORDS = frozenset(
    {
        "a", "about", "an", "and", "are", "as", "at", "be", "being", "by", "for", "from", "how", "in", "including",
        "is", "it", "its", "of", "on", "or", "such", "that", "the", "their", "to", "what", "whether", "with",
    }
)  # fmt: skip


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:STEM_LETTERS]


def _in_order(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text.lower()) if word not in _SMALL_WORDS]


def stems(text: str) -> set[str]:
    """Rough, so that "cancellation" is found where people write "cancelled"."""
    return set(_in_order(text))


class Vocabulary:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._having = texts, defaultdict(set)
        for number, text in enumerate(texts):
            for stem in stems(text):
                self._having[stem].add(number)
        self._is_english = sum(_ENGLISH.search(text) is not None for text in texts) > SOME_TEXTS * len(texts)
        self._has_capitals = sum(not text.islower() for text in texts) > SOME_TEXTS * len(texts)

    def texts_with(self, phrase: str) -> set[int]:
        """Those that have all its words."""
        each = [self._having.get(stem, set()) for stem in stems(phrase)]
        return set.intersection(*each) if each else set()

    def is_said(self, phrase: str, times: float) -> bool:
        """Whether so many texts have its words side by side, in any order."""
        wanted, texts = stems(phrase), self.texts_with(phrase)
        if len(wanted) == 1 or len(texts) < times:
            return len(texts) >= times
        for number in texts:
            words = _in_order(self._texts[number])
            times -= any(set(words[start : start + len(wanted)]) == wanted for start in range(len(words)))
            if times <= 0:
                return True
        return False

    def is_proper_name(self, phrase: str) -> bool:
        """It has a capital inside a sentence. Where that cannot be seen, it never follows a word like "the"."""
        if not self._is_english:  # German, for one, has a capital on every noun
            return False
        pattern, uses = re.compile(rf"\b{re.escape(phrase)}\b", re.IGNORECASE), []
        for number in sorted(self.texts_with(phrase))[:100]:
            text = self._texts[number]
            uses += [(text[max(found.start() - 12, 0) : found.start()], found[0]) for found in pattern.finditer(text)]
        inside = [words for before, words in uses if re.search(r"[a-z,] $", before)]
        capitalised = [words for words in inside if any(word.istitle() for word in words.split())]
        if self._has_capitals and inside:
            return len(capitalised) > CAPITALISED * len(inside)
        return not any(_DETERMINER.search(before.lower()) for before, _ in uses)
