"""Proposing topics for a collection of texts."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from ..evaluation.outcomes import label_keys, run_requests
from ..pipelines.judgements import best_label, by_opinion
from ..pipelines.model_protocol import SentimentModel
from ..pipelines.phrases import embed_phrases, topic_assigner
from ..pipelines.topic_rules import OVERALL
from ..processing.text_requests import Request, parse_request
from ..processing.topic_requests import parse_topics
from ..ready.resolve import load_model
from .topic_clusters import cluster_opinions, without
from .topic_files import topics_yaml
from .topic_naming import Remark, describe_clusters, with_common_spelling, without_the_whole

SAMPLED_TEXTS = 5000
SAMPLED_CHARACTERS = 2000  # of each text
TEXTS_AT_ONCE = 128  # over a whole pool, the results that wait fragment the heap by hundreds of megabytes
MAX_OPINIONS = 30_000
MIN_OPINIONS = 10


class TooFewOpinions(ValueError):
    """The texts hold too little to find topics in."""


@dataclass
class Proposal:
    """Topics with their examples, the commonest first, and how many of the `texts` that were read have each."""

    topics: dict[str, list[str]]
    counts: dict[str, int]
    texts: int

    def as_yaml(self) -> str:
        notes = {name: f"{count:,} of {self.texts:,} reviews" for name, count in self.counts.items()}
        advice = "# Each topic, with phrases that say what it means. Rename, merge, add or delete as you see fit.\n"
        return advice + topics_yaml(self.topics, notes)


def phrase_tensor(model: SentimentModel, phrases: Sequence[str]) -> torch.Tensor:
    return torch.from_numpy(embed_phrases(model, phrases))


def sample_texts(texts: Iterable[Any]) -> list[str]:
    """Distinct texts, chosen and ordered by their hashes, so that neither order nor repetition changes the topics."""

    def distinct() -> Iterator[tuple[bytes, str]]:
        seen = set()
        for position, item in enumerate(texts):
            text = parse_request(item, None, position).text.strip()[:SAMPLED_CHARACTERS]
            digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
            if text and digest not in seen:
                seen.add(digest)
                yield digest, text

    return [text for _, text in heapq.nsmallest(SAMPLED_TEXTS, distinct())]


def propose_topics(
    model: SentimentModel, texts: list[str], on_progress: Callable[[int], Any] | None = None
) -> Proposal:
    """Group the opinions of `sample_texts` by their topic vectors, and name the groups."""
    if not (model.config.topics and model.config.tagger):
        raise ValueError("This model has no head for topics. Use a ready model, or train with `--topics true`.")
    remarks: list[Remark] = []
    vectors, read = torch.zeros(MAX_OPINIONS, model.config.encoder_config.hidden_size), 0
    requests = [Request(text, None) for text in texts]
    parts = (requests[start : start + TEXTS_AT_ONCE] for start in range(0, len(texts), TEXTS_AT_ONCE))
    judged = (each for part in parts for each in run_requests(model, part, on_progress, opinions=True))
    for text, judgements in zip(texts, map(by_opinion, judged), strict=True):
        if len(remarks) + len(judgements) > MAX_OPINIONS:
            break
        for each in judgements:
            if each.opinion or (each.aspect and best_label(each.probabilities, label_keys(model.config)) != "neutral"):
                vectors[len(remarks)] = torch.as_tensor(each.topic_vector)
                remarks.append(
                    Remark(read, *(span and " ".join(text[slice(*span)].lower().split()) for span in each.pair))
                )
        read += 1
    vectors, (remarks, product) = vectors[: len(remarks)], with_common_spelling(remarks)
    # Otherwise all that is said of the product would be one topic, be it of its comfort or its size.
    direction = phrase_tensor(model, [product or OVERALL])[0] * (product is not None)

    def embed(phrases: Sequence[str]) -> torch.Tensor:
        return without(phrase_tensor(model, phrases), direction)

    apart = without(vectors, direction)
    clusters = cluster_opinions(embed, apart) if len(remarks) >= MIN_OPINIONS else []
    if not clusters:
        raise TooFewOpinions(f"{len(remarks)} opinions in {read} different texts are too few to find topics in.")

    named = without_the_whole(remarks, vectors, phrase_tensor(model, [OVERALL])[0])
    topics = describe_clusters(embed, clusters, named, apart, product)
    assigner = topic_assigner(model, parse_topics(topics))
    findings, fitting = (assigner.logits(vectors.numpy()) > 0).nonzero()
    filed = {(remarks[finding].text, assigner.names[topic]) for finding, topic in zip(findings, fitting, strict=True)}
    counts = Counter(topic for _, topic in filed)
    names = sorted((name for name in topics if counts[name]), key=lambda name: (-counts[name], name))
    return Proposal({name: topics[name] for name in names}, {name: counts[name] for name in names}, read)


def find_topics(texts: Iterable[Any], model: Any = "small") -> dict[str, list[str]]:
    """Propose topics, the commonest first, as the mapping from names to example phrases that `topics=` takes.

    Args:
        texts: Any sequence or stream of texts. A sample of 5,000 different ones is read, always the same.
        model: A model with a topic head: a ready model's name, a folder, a Hub id, a loaded model or a pipeline.

    Example:
        >>> topics = find_topics(reviews, model=pipe)
        >>> pipe(reviews, topics=topics)
    """
    if isinstance(texts, str | bytes | dict) or hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise TypeError(f"Topics are found in many texts, such as a list or a column, not in a {type(texts).__name__}.")
    sample, loaded = sample_texts(texts), getattr(model, "model", model)
    return propose_topics(loaded.eval() if hasattr(loaded, "config") else load_model(str(model)), sample).topics
