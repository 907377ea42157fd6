"""The vectors that the encoder gave phrases before training, which the topic head's losses hold it to."""

import logging
import random
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from ..corpora.records import Opinion, Record, opinions_of, pair_of
from ..modeling.modeling_base import AspectSentimentModel
from ..pipelines.topic_matching import embed_phrases

logger = logging.getLogger(__name__)

HELD_WORDS = 6000
MAX_HELD_CHARACTERS = 28
MAX_MEAN_COSINE = 0.75  # between unrelated words: all-mpnet-base-v2 has 0.2, and roberta-base 0.97


def pair_phrase(text: str, opinion: Opinion) -> str:
    """A pair's words in the order of the text, or the whole text where it has none."""
    return " ".join(text[start:end] for start, end in sorted(filter(None, pair_of(opinion)))) or text


class Anchors:
    """`held` lists the phrases that the encoder is held on: topic names, the data's short phrases, and plain words."""

    def __init__(self) -> None:
        self.vectors: dict[str, Tensor] = {}
        self.held: list[str] = []

    def prepare(self, model: AspectSentimentModel, records: Sequence[Record]) -> None:
        """Embed what `records` need. A phrase that has a vector keeps it, however the model has changed since."""
        topical = [record for record in records if record.get("topics")]
        names = {name for record in topical for name in record["topics"] or ()}
        phrases = {pair_phrase(record["text"], opinion) for record in topical for opinion in opinions_of(record)}
        terms = {record["text"][a["start"] : a["end"]].lower() for record in records for a in record["aspects"]}
        tokenizer = model.processor.tokenizer
        tokens = tokenizer.batch_decode([[token] for token in range(min(tokenizer.vocab_size, 30_000))])
        words = {word for word in map(str.strip, tokens) if word.isalpha() and len(word) > 3}
        self.held = [*sorted(names) * 8, *_sample(terms), *_sample(phrases), *_sample(words)]
        new = sorted({*names, *phrases, *self.held} - self.vectors.keys())
        is_first, training = not self.vectors, model.training
        self.vectors.update(zip(new, embed_phrases(model.eval(), new), strict=True))
        model.train(training)
        if is_first and new:
            _warn_if_alike(torch.stack(list(self.vectors.values())))


def _warn_if_alike(vectors: Tensor) -> None:
    if (cosine := float(vectors.mean(dim=0).square().sum())) > MAX_MEAN_COSINE:
        logger.warning(
            "This encoder gives all phrases much the same vector (mean cosine %.2f), so it may learn no topic at all. "
            "Use a sentence encoder such as sentence-transformers/all-mpnet-base-v2, or pass --topics false.",
            cosine,
        )


def _sample(phrases: Iterable[str]) -> list[str]:
    short = sorted(phrase for phrase in phrases if len(phrase) <= MAX_HELD_CHARACTERS)
    return random.Random(0).sample(short, min(HELD_WORDS, len(short)))
