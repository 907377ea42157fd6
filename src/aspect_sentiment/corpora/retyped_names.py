"""Labels and topics as a person retypes them in a spreadsheet: in another letter case, or with a slip."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import takewhile

from ..processing.topic_requests import MAX_TOPICS, name_key

USUAL_LABELS = ("negative", "neutral", "positive")
FURTHER_LABELS = ("mixed", "conflict")
NEAR_LABEL = 0.8  # difflib's ratio
LEAST_WORD = 5  # letters. Shorter words that differ in one are seldom the same word
LEAST_MEANT = 10  # the number of rows from which a name is taken to be meant, whatever it is like
_SYNONYMS = {"bad": "negative", "-": "negative", "ok": "neutral", "good": "positive", "+": "positive"}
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
    """The names in one column, by their keys. Each is spelt as most of its rows spell it."""

    def __init__(self, names: Iterable[str]) -> None:
        self.counts: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}
        for name, count in Counter(names).most_common():
            self.counts[name_key(name)] += count
            self.spellings.setdefault(name_key(name), " ".join(name.split()))

    def __getitem__(self, name: str) -> str:
        return self.spellings[name_key(name)]

    def rare(self) -> list[str]:
        return [key for key, count in self.counts.items() if count < LEAST_MEANT]

    def twins(self, is_meant: Callable[[str, str], bool] = lambda name, twin: False) -> Iterator[tuple[str, str]]:
        """Each rare name with the commoner one that it nearly is, unless `is_meant` vouches for it."""
        commonest = [key for key, _ in self.counts.most_common(MAX_TOPICS)]
        for key in self.rare():
            commoner = takewhile(key.__ne__, commonest)
            if twin := next((other for other in commoner if _is_slip(key, other) and not is_meant(key, other)), None):
                yield key, twin


def _usual_label_for(key: str) -> str | None:
    """The one that a word misspells, shortens or stands for."""
    near = [label for label in get_close_matches(key, USUAL_LABELS, 1, NEAR_LABEL) if abs(len(label) - len(key)) <= 2]
    longer = [label for label in USUAL_LABELS if label.startswith(key.rstrip("."))]
    return _SYNONYMS.get(key) or next(iter(near + longer), None)


class Names:
    """The labels and topics of a file.

    A model may have any labels, and a codebook any two names. So a rare, odd name is an error only if someone is known
    to have typed in the file. Otherwise it stands, and `warnings` names it.
    """

    def __init__(
        self, labels: Iterable[str], topics: Iterable[str], is_meant: Callable[[str, str], bool], is_edited: bool
    ) -> None:
        self._labels, self._topics, self._is_edited = Spellings(labels), Spellings(topics), is_edited
        self._has_usual_labels = any(self._labels.counts[label] for label in ("negative", "positive"))
        self._odd_labels = self._nearly("label", self._labels, self._labels.twins())
        self._odd_topics = self._nearly("topic", self._topics, self._topics.twins(is_meant))
        if self._has_usual_labels:
            others = [key for key in self._labels.rare() if key not in (*USUAL_LABELS, *FURTHER_LABELS)]
            usual = ", ".join(USUAL_LABELS)
            self._odd_labels = {key: f"the label {self._labels[key]!r:.60} is none of {usual}" for key in others}

    @staticmethod
    def _nearly(kind: str, names: Spellings, twins: Iterable[tuple[str, str]]) -> dict[str, str]:
        return {key: f"the {kind} {names[key]!r:.60} is nearly {names[twin]!r:.60}" for key, twin in twins}

    def label(self, name: str) -> str:
        key = name_key(name)
        if key in USUAL_LABELS:
            return key
        if self._has_usual_labels and (meant := _usual_label_for(key)):
            raise ValueError(f"{name!r:.60} is no label. Did you mean {meant!r}?")
        if self._is_edited and key in self._odd_labels:
            raise ValueError(f"{self._odd_labels[key]}. Correct it. A further label needs {LEAST_MEANT} rows")
        return self._labels[name]

    def topic(self, name: str) -> str:
        if self._is_edited and (doubt := self._odd_topics.get(name_key(name))):
            raise ValueError(f"{doubt}. Spell them alike or, if they are two topics, name them more distinctly")
        return self._topics[name]

    def warnings(self) -> list[str]:
        doubts = [*self._odd_labels.values(), *self._odd_topics.values()]
        return [
            f"On a few rows, {doubt}, and counts as one of its own. If that is a slip, correct it." for doubt in doubts
        ]
