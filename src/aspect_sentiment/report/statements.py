"""Sorting mentions by what they claim, and of what. A large analysis has too many to make an object of each."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from .contents import Flags, Integers
from .grouping import name_aspects, term_key
from .mentions import COMPLAINTS, PRAISE, REQUESTS, Mentions, words_at
from .verdicts import Verdict, read_verdict

CONTRARY = 3  # a verdict that is this many times as often of the opposite kind is taken for the model's mistake
Value = TypeVar("Value", bound=Hashable)


@dataclass
class Statement:
    """The mentions that make a claim of one subject, or of none."""

    subject: str
    mentions: list[int] = field(default_factory=list)


class Claim(NamedTuple):
    """One verdict under one topic and kind, with its statements, the commonest first."""

    topic: int
    kinds: int
    statements: list[Statement]


def _numbered(values: Iterable[Value]) -> tuple[list[Value], Integers]:
    """The different values, and the position of each among them."""
    positions: dict[Value, int] = {}
    numbers = np.fromiter((positions.setdefault(value, len(positions)) for value in values), dtype=int)
    return list(positions), numbers


def _without_superlatives(keys: Sequence[str]) -> list[str]:
    """A superlative joins its adjective only if that occurs too, so no word is invented."""
    known = {key for key in keys if len(key) > 3}
    plainer = {key + ending: key for key in known for ending in ("est", "st") if key + ending in known}
    return [plainer.get(key, key) for key in keys]


class Statements:
    """What the mentions say. A request is listed as one, whatever its label."""

    def __init__(self, mentions: Mentions, texts: Sequence[str]) -> None:
        is_request = mentions.kinds & (1 << REQUESTS) != 0
        self.topics, self.kinds = mentions.topic, np.where(is_request, 1 << REQUESTS, mentions.kinds)
        aspects, aspect = _numbered(words_at(texts, mentions.review, mentions.spans[:, :2]))
        opinions, opinion = _numbered(words_at(texts, mentions.review, mentions.spans[:, 2:]))
        has_aspect = mentions.spans[:, 1] > mentions.spans[:, 0]
        _, firsts, self._verdict = np.unique(
            4 * opinion + 2 * has_aspect + is_request, return_index=True, return_inverse=True
        )
        cases = zip(opinion[firsts].tolist(), has_aspect[firsts].tolist(), is_request[firsts].tolist(), strict=True)
        self._verdicts = [read_verdict(opinions[words], *flags) for words, *flags in cases]

        subjects, of_words = _numbered([*aspects, *(verdict.subject for verdict in self._verdicts)])
        subject = of_words[np.where(has_aspect, aspect, len(aspects) + self._verdict)]
        uses = np.bincount(subject, minlength=len(subjects)).tolist()
        names = name_aspects(Counter(dict(zip(subjects, uses, strict=True))), {})
        self.subjects, of_subject = _numbered(term_key(names[words]) for words in subjects)
        self.subject = of_subject[subject]

        keys, of_verdict = _numbered(_without_superlatives([verdict.key for verdict in self._verdicts]))
        self._claim = self.topics * len(keys) + of_verdict[self._verdict]
        has_words = np.array([bool(key) for key in keys], dtype=bool)[of_verdict[self._verdict]]
        self._says_something: Flags = has_words | (is_request & has_aspect)
        self.is_contrary: Flags = has_words & self._outnumbered()

    def verdict(self, mention: int) -> Verdict:
        return self._verdicts[self._verdict[mention]]

    def _outnumbered(self) -> Flags:
        claim = np.unique(self._claim, return_inverse=True)[1]
        is_complaint, is_praise = self.kinds == 1 << COMPLAINTS, self.kinds == 1 << PRAISE
        complaints, praise = (np.bincount(claim, weights)[claim] for weights in (is_complaint, is_praise))
        return (is_complaint & (praise >= CONTRARY * complaints)) | (is_praise & (complaints >= CONTRARY * praise))

    def claims(self) -> list[Claim]:
        """Those that are made more than once, the commonest first."""
        usable = np.flatnonzero(self._says_something & ~self.is_contrary)
        codes = (self._claim * (self.kinds.max(initial=0) + 1) + self.kinds)[usable]
        order = np.argsort(codes, kind="stable")
        _, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
        commonest = np.argsort(-sizes, kind="stable")[: np.sum(sizes > 1)]
        return [self._claim_of(usable[order[starts[at] : starts[at] + sizes[at]]]) for at in commonest]

    def _claim_of(self, members: Integers) -> Claim:
        by_subject: dict[int, list[int]] = {}
        for mention, subject in zip(members.tolist(), self.subject[members].tolist(), strict=True):
            by_subject.setdefault(subject, []).append(mention)
        statements: dict[str, Statement] = {}
        for subject, own in sorted(by_subject.items(), key=lambda item: -len(item[1])):
            words = self.subjects[subject]
            if words or self.verdict(own[0]).stands_alone:
                statements.setdefault(words.replace(" ", ""), Statement(words)).mentions += own
        return Claim(int(self.topics[members[0]]), int(self.kinds[members[0]]), list(statements.values()))
