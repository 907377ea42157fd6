"""Codebooks made up for raw texts, by which a teacher passes on where it places findings among phrases.

Going by phrases, and not by vectors, lets the two models have different encoders.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ..corpora.coded import codebook_names, read_codebook
from ..pipelines.judgements import Judgement, Vectors
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.phrases import embed_phrases
from ..pipelines.topic_rules import OVERALL
from ..processing.topic_requests import described
from .ordering import RUN_SIZE

PHRASES = 48  # in one codebook
FARTHEST_RANK = 1000  # among the phrases near a finding. Ranks are drawn on a log scale, so near misses are common
LEAST_MENTIONS = 2  # of an aspect, for it to serve as a topic's name


def _wordings() -> Iterator[str]:
    """Every way in which our codebooks name a topic."""
    for codebook in map(read_codebook, codebook_names()):
        for name, entry in codebook.items():
            yield from filter(None, (name, *entry.other_names, entry.parent, described(name, entry.description)))


def _common_aspects(texts: Sequence[str], found: Sequence[Sequence[Judgement]]) -> list[str]:
    mentions = Counter(
        text[start:end].lower()
        for text, judgements in zip(texts, found, strict=True)
        for start, end in dict.fromkeys(each.aspect for each in judgements if each.aspect)
    )
    return [term for term, count in mentions.items() if count >= LEAST_MENTIONS]


class CodebookMaker:
    """Draws names from our codebooks, from `topics` and from the aspects that the texts mention.

    Each name has to be embedded, so it takes no more of ours than there are `texts` to label in all.
    """

    def __init__(self, teacher: SentimentModel, topics: Sequence[str], texts: int) -> None:
        ours = list(dict.fromkeys(_wordings()))
        if texts < len(ours):
            ours = random.Random(0).sample(ours, texts)
        self.teacher, self.phrases = teacher, list(dict.fromkeys([OVERALL, *topics, *ours]))

    @cached_property
    def vectors(self) -> Vectors:
        return embed_phrases(self.teacher, self.phrases)

    def codebooks(
        self, texts: Sequence[str], found: Sequence[Sequence[Judgement]]
    ) -> Iterator[tuple[list[int], list[str], Vectors]]:
        """For each group of texts that can be trained on together: their indices, its phrases and their vectors."""
        aspects = sorted(set(_common_aspects(texts, found)).difference(self.phrases))
        phrases, vectors = self.phrases + aspects, np.vstack([self.vectors, embed_phrases(self.teacher, aspects)])
        farthest, rng = min(FARTHEST_RANK, len(phrases)), random.Random(0)
        by_length = sorted((index for index, own in enumerate(found) if own), key=lambda index: len(texts[index]))
        for start in range(0, len(by_length), RUN_SIZE):
            group = by_length[start : start + RUN_SIZE]
            drawn = np.array([rng.choice(found[group[turn % len(group)]]).topic_vector for turn in range(PHRASES)])
            ranks = [int(farthest ** rng.random()) - 1 for _ in drawn]
            near = (np.argpartition(-own, rank)[rank] for own, rank in zip(drawn @ vectors.T, ranks, strict=True))
            chosen = sorted({0, *map(int, near)})  # 0 is `OVERALL`
            yield group, [phrases[index] for index in chosen], vectors[chosen]
