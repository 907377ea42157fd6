"""Labels and topics as a person retypes them in a spreadsheet: in another letter case, or with a slip."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from difflib import SequenceMatcher, get_close_matches

from ..processing.topic_requests import MAX_TOPICS, name_key

USUAL_LABELS = ("negative", "neutral", "positive")
NEAR_LABEL = 0.8  # difflib's ratio
LEAST_WORD = 5  # letters. Shorter words that differ in one are seldom the same word
OWN_TOPIC = 10  # the number of rows from which a name is taken to be meant, whatever it is like
_BETWEEN_WORDS = re.compile(r"(?<!\d)[\s._\-]+|[\s._\-]+(?!\d)")


def _differing_words(one: str, other: str) -> tuple[str, str] | None:
    """The word of each, where two names differ in only one."""
    if len(one.split()) != len(other.split()):
        return None
    differing = [(a, b) for a, b in zip(one.split(), other.split(), strict=True) if a != b]
    return differing[0] if len(differing) == 1 else None


def _is_slip(one: str, other: str) -> bool:
    """Whether two names differ by spaces and hyphens, or by a missing, swapped or wrong letter in one long word."""
    if _BETWEEN_WORDS.sub("", one) == _BETWEEN_WORDS.sub("", other):
        return True
    if (words := _differing_words(one, other)) is None:
        return False
    short, long = sorted(words, key=len)
    if len(long) < LEAST_WORD or len(long) - len(short) > 1 or short[0] != long[0] or not (short + long).isalpha():
        return False
    shared = sum(block.size for block in SequenceMatcher(None, short, long).get_matching_blocks())
    return shared >= len(long) - 1


def singular_words(texts: Iterable[str]) -> set[str]:
    return {word.removesuffix("s") for text in texts for word in re.findall(r"\w+", text.casefold())}


def is_another_word(name: str, twin: str, own_words: Collection[str], all_words: Collection[str]) -> bool:
    """Whether `name` has a real word where its twin has another, as "packing" beside "parking".

    The `singular_words` of the texts tell: those of the rows that have `name`, and those of all rows.
    """
    own, other = (word.removesuffix("s") for word in _differing_words(name, twin) or ("", ""))
    return own != other and (own in own_words or (own in all_words and other not in own_words))


class Spellings:
    """The names in one column. Each is spelt as most of its rows spell it.

    `is_meant` may vouch for a rare name, given its key and that of the commoner name that it nearly is.
    """

    def __init__(self, names: Iterable[str], is_meant: Callable[[str, str], bool] = lambda name, twin: False) -> None:
        self._is_meant = is_meant
        self.counts: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        for name, count in Counter(names).most_common():
            self.counts[name_key(name)] += count
            self.spellings.setdefault(name_key(name), " ".join(name.split()))
        self._commonest = [key for key, _ in self.counts.most_common(MAX_TOPICS)]
        self._meant: dict[str, str | None] = {}

    def label(self, name: str) -> str:
        key = name_key(name)
        if key in USUAL_LABELS:
            return key
        near = get_close_matches(key, USUAL_LABELS, 1, NEAR_LABEL)
        near = [label for label in near if abs(len(label) - len(key)) <= 2]
        if self.counts[key] < sum(self.counts[label] for label in USUAL_LABELS):  # as "neg" among whole words
            near += [label for label in USUAL_LABELS if label.startswith(key.rstrip("."))]
        if near:
            raise ValueError(f"{name!r:.60} is no label. Did you mean {near[0]!r}?")
        return self._spelt(name, "label")

    def topic(self, name: str) -> str:
        return self._spelt(name, "topic")

    def _spelt(self, name: str, kind: str) -> str:
        key = name_key(name)
        if key not in self._meant:
            self._meant[key] = self._commoner_twin(key) if self.counts[key] < OWN_TOPIC else None
        if meant := self._meant[key]:
            raise ValueError(
                f"the {kind} {name!r:.60} is nearly {self.spellings[meant]!r:.60}. Spell them alike or, if they are "
                f"two {kind}s, name them more distinctly"
            )
        return self.spellings[key]

    def _commoner_twin(self, key: str) -> str | None:
        for other in self._commonest:
            if other == key:
                break
            if _is_slip(key, other) and not self._is_meant(key, other):
                return other
        return None
