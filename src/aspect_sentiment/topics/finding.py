"""Proposing topics from the judgements of a sample of texts. No text meets the model here, only names and examples."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from ..masking import find_contacts
from ..pipelines.judgements import best_label
from ..pipelines.topic_assigner import Embed, TopicAssigner
from ..pipelines.topic_rules import OVERALL, TopicRule
from ..processing.topic_requests import parse_topics
from ..processing.words import overlaps
from .clusters import cluster_opinions, drop_direction
from .naming import Remark, describe_clusters, drop_generic_aspects, with_common_spelling
from .proposal import MAX_OPINIONS, JudgedText, Proposal, TooFewOpinions

MIN_OPINIONS = 10


def _first_texts(judged: Iterable[JudgedText]) -> list[JudgedText]:
    texts, total = [], 0
    for text, judgements in judged:
        total += len(judgements)
        if total > MAX_OPINIONS:
            break
        texts.append((text, judgements))
    return texts


def _remarks(texts: Sequence[JudgedText], labels: Sequence[str]) -> tuple[list[Remark], torch.Tensor]:
    """The opinions, and the aspects that are judged without one, with their vectors.

    Topics are shared, so words that touch an email address or a phone number can be no name and no example.
    """
    remarks, vectors = [], []
    for number, (text, judgements) in enumerate(texts):
        contacts = [(contact.start, contact.end) for contact in find_contacts(text)]
        for each in judgements:
            if any(overlaps(span, contact) for span in each.pair if span for contact in contacts):
                continue
            if each.opinion or (each.aspect and best_label(each.probabilities, labels).lower() != "neutral"):
                words = (span and " ".join(text[slice(*span)].lower().split()) for span in each.pair)
                remarks.append(Remark(number, *words))
                vectors.append(each.topic_vector)
    return remarks, torch.from_numpy(np.array(vectors, dtype=np.float32))


def propose_topics(judged: Iterable[JudgedText], labels: Sequence[str], embed: Embed, rule: TopicRule) -> Proposal:
    """Group the opinions by their topic vectors, and name the groups."""
    texts = _first_texts(judged)
    remarks, vectors = _remarks(texts, labels)
    too_few = TooFewOpinions(f"{len(remarks)} opinions in {len(texts)} different texts are too few to find topics in.")
    if len(remarks) < MIN_OPINIONS:
        raise too_few
    remarks, product = with_common_spelling(remarks)
    overall = torch.from_numpy(embed([OVERALL])[0])
    # Otherwise all that is said of the product would be one topic, be it of its comfort or its size.
    direction = torch.from_numpy(embed([product])[0]) if product else torch.zeros_like(overall)

    def embed_without_product(phrases: Sequence[str]) -> torch.Tensor:
        return drop_direction(torch.from_numpy(embed(phrases)), direction)

    without_product = drop_direction(vectors, direction)
    clusters = cluster_opinions(embed_without_product, without_product)
    if not clusters:
        raise too_few
    specific = drop_generic_aspects(remarks, vectors, overall)
    topics = describe_clusters(embed_without_product, clusters, specific, without_product, product)
    matches = TopicAssigner(parse_topics(topics), embed, rule).matches([judgements for _, judgements in texts])
    counts = Counter(topic for own in matches for topic in {match.topic for match in own})
    names = sorted((name for name in topics if counts[name]), key=lambda name: (-counts[name], name))
    if not names:
        raise too_few
    return Proposal(
        parse_topics({name: topics[name] for name in names}), {name: counts[name] for name in names}, len(texts)
    )
