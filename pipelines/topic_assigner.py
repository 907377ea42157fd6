"""Filing findings under topics by their vectors. The pipeline, evaluation, a teacher and an analysis all use this."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..processing.topic_requests import Topics, senses
from .judgements import Judgement, Vectors
from .lessons import corrected, lessons_of
from .topic_rules import OVERALL, TopicRule

Embed = Callable[[Sequence[str]], Vectors]  # phrases to `[phrases, width]` unit vectors
NO_TOPIC = -1
FINDINGS_AT_ONCE = 4096  # bounds the memory of their cosines with every phrase


class Assignment(NamedTuple):
    """For each finding: which topics it has, the best of them or `NO_TOPIC`, and that one's probability."""

    fits: NDArray[np.bool_]
    best: NDArray[np.intp]
    scores: Vectors


class TopicMatch(NamedTuple):
    topic: str | None
    score: float | None
    parent: str | None = None


def _highest_of_runs(rows: Vectors, starts: NDArray[Any]) -> Vectors:
    """A column for each run of rows, with their maximum. `np.maximum.reduceat` takes several times as long."""
    return np.stack([run.max(axis=0) for run in np.split(rows, starts[1:])]).T


class TopicAssigner:
    """Topics as vectors. A topic is as near to a finding as the nearest of its vectors."""

    def __init__(self, topics: Topics, embed: Embed, rule: TopicRule) -> None:
        self.topics, self.names, self.rule = topics, list(topics), rule
        read = [sense for name, topic in topics.items() for sense in senses(name, topic)]
        self._sense_starts = np.cumsum([0, *(1 + len(topic.includes) for topic in topics.values())])[:-1]
        phrases = [rule.phrases(name, topic) for name, topic in read]
        vectors = embed([*(phrase for own in phrases for phrase in own), OVERALL])
        *groups, (overall,) = np.split(vectors, np.cumsum([len(own) for own in phrases]))
        groups = [rule.vectors(topic, group) for (_, topic), group in zip(read, groups, strict=True)]
        self._phrase_vectors = np.vstack(groups)
        self._group_starts = np.cumsum([0, *map(len, groups[:-1])])
        # A remark on the whole thing, such as "love it", fits none of the topics, unless one of them means the same.
        has_overall = any(group[0] @ overall >= rule.same_meaning for group in groups)
        self._rival = np.zeros_like(overall) if has_overall else overall
        self.lessons = lessons_of(topics, len(overall))

    def with_lessons(self, lessons: Vectors) -> "TopicAssigner":
        other = copy.copy(self)
        other.lessons = lessons
        return other

    def logits(self, vectors: NDArray[Any], is_whole_text: NDArray[Any] | None = None) -> Vectors:
        """`[findings, topics]`. A topic fits where its logit is above 0."""
        return self._scored(vectors, np.zeros(len(vectors), bool) if is_whole_text is None else is_whole_text)[0]

    def _scored(self, vectors: NDArray[Any], is_whole_text: NDArray[Any]) -> tuple[Vectors, Vectors]:
        """The logits, and the probabilities that go with them."""
        logits, probabilities = np.empty((2, len(vectors), len(self.names)), dtype=np.float32)
        for start in range(0, len(vectors), FINDINGS_AT_ONCE):
            part = slice(start, start + FINDINGS_AT_ONCE)
            block = np.asarray(vectors[part], dtype=np.float32)
            cosines = _highest_of_runs(self._phrase_vectors @ block.T, self._group_starts)
            of_senses = self.rule.score(cosines, block @ self._rival)
            logits[part], probabilities[part] = (_highest_of_runs(each.T, self._sense_starts) for each in of_senses)
            if self.lessons is not None:
                logits[part] = corrected(logits[part], self.lessons, block, is_whole_text[part])
                probabilities[part] = (1 + np.tanh(logits[part] / 2)) / 2
        return logits, probabilities

    def assign(
        self, vectors: NDArray[Any], texts: NDArray[Any], has_opinion: NDArray[Any], is_whole_text: NDArray[Any]
    ) -> Assignment:
        """The topics of findings, where `texts` numbers the text of each from 0.

        The finding for a whole text takes only the topics that none of the text's opinions has.
        """
        logits, probabilities = self._scored(vectors, is_whole_text)
        fits = logits > 0
        shown = np.zeros((texts.max(initial=0) + 1, len(self.names)), dtype=bool)
        findings, topics = fits[has_opinion].nonzero()
        shown[texts[has_opinion][findings], topics] = True
        fits[is_whole_text] &= ~shown[texts[is_whole_text]]
        best = np.where(fits, logits, -np.inf).argmax(axis=1)
        return Assignment(fits, np.where(fits.any(axis=1), best, NO_TOPIC), probabilities[np.arange(len(best)), best])

    def assign_texts(self, texts: Sequence[Sequence[Judgement]]) -> Assignment:
        """`assign` for the judgements of several texts, one text after another."""
        judgements = [each for text in texts for each in text]
        return self.assign(
            np.array([each.topic_vector for each in judgements]),
            np.repeat(np.arange(len(texts)), [len(text) for text in texts]),
            np.array([each.opinion is not None for each in judgements], dtype=bool),
            np.array([each.is_whole_text for each in judgements], dtype=bool),
        )

    def match(self, best: int, score: float) -> TopicMatch:
        if best == NO_TOPIC:
            return TopicMatch(None, None)
        return TopicMatch(self.names[best], score, self.topics[self.names[best]].parent)

    def matches(self, texts: Sequence[Sequence[Judgement]]) -> list[list[TopicMatch]]:
        """The best topic of each judgement of each text."""
        assigned = self.assign_texts(texts)
        matches = map(self.match, assigned.best.tolist(), assigned.scores.tolist())
        return [[next(matches) for _ in text] for text in texts]
