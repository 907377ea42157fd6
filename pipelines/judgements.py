"""What a model says of a text, before it is put into words. Stored analyses keep these, so no torch is needed here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..processing.words import Pair, Span

Vectors = NDArray[np.float32]
SURE_ALONE = 0.6  # the probability from which a label counts although no words and no topic bear it out


class Judgement(NamedTuple):
    """A verdict on an aspect, on an opinion with or without its aspect, or, with neither, on the text as a whole.

    A long text has a verdict of the last kind for each of its windows.
    """

    aspect: Span | None
    opinion: Span | None
    probabilities: list[float]
    topic_vector: Vectors | None = None
    request: float | None = None  # the probability that it asks for a change

    @property
    def pair(self) -> Pair:
        return self.aspect, self.opinion

    @property
    def is_whole_text(self) -> bool:
        return self.aspect is None and self.opinion is None

    @property
    def is_request(self) -> bool | None:
        return None if self.request is None else self.request >= 0.5

    @property
    def place(self) -> tuple[bool, list[Span]]:
        """Sorts judgements into text order, with the whole text last."""
        return self.is_whole_text, sorted(filter(None, self.pair))


def best_label(probabilities: Sequence[float], labels: Sequence[str]) -> str:
    return labels[probabilities.index(max(probabilities))]


def by_aspect(judgements: Sequence[Judgement]) -> dict[Span, list[float]]:
    """The label probabilities of each aspect as a whole."""
    return {each.aspect: each.probabilities for each in judgements if each.aspect and not each.opinion}


def by_opinion(judgements: Sequence[Judgement]) -> list[Judgement]:
    """The judgements of opinions, of the aspects that have none, and of the whole text."""
    covered = {each.aspect for each in judgements if each.opinion and each.aspect}
    return [each for each in judgements if each.opinion or each.aspect not in covered]


def worth_showing(
    judgements: Sequence[Judgement], labels: Sequence[str], topics: Sequence[str | None] | None = None
) -> list[bool]:
    """Which of a text's judgements become results: one of the whole text only if it says what no other does.

    That is a request, a sure label other than neutral, or a topic with its label. `topics` has each judgement's best.
    """
    said: set[object] = {"neutral"}
    shown = []
    for judgement, topic in zip(judgements, topics or [None] * len(judgements), strict=True):
        label = best_label(judgement.probabilities, labels).lower()
        says: set[object] = set()
        if not judgement.is_whole_text or max(judgement.probabilities) >= SURE_ALONE:
            says.add(label)
        if topic is not None:
            says.add((topic, label))
        if judgement.is_request:
            says.add(("request",))
        shown.append(not (judgement.is_whole_text and says <= said))
        said |= says
    return shown
