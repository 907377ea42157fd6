"""Proposing topics for texts, or for stored reviews from their stored vectors."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..pipelines.topic_rules import TopicRule
from ..processing.text_requests import parse_request
from ..processing.topic_requests import Topics
from ..reviews.records import Text
from ..store.database import Database, as_json
from ..store.findings import Ids, StoredModel, judgement_of, read_findings, vectors_of
from ..store.reviews import read_stored
from ..topics.finding import propose_topics
from ..topics.proposal import MAX_OPINIONS, JudgedText, Proposal
from .analyser import Analyser
from .coding import NO_TOPIC_HEAD
from .listener import Listener

SAMPLED_TEXTS = 5000
SAMPLED_CHARACTERS = 2000  # of each text

Place = TypeVar("Place")


def _sample(texts: Iterable[tuple[Place, Text]]) -> list[tuple[Place, Text]]:
    """Distinct texts, chosen and ordered by their hashes, so that neither order nor repetition changes the topics."""

    def distinct() -> Iterator[tuple[bytes, Place, Text]]:
        seen = set()
        for place, text in texts:
            words = text.own_words.strip()[:SAMPLED_CHARACTERS]
            digest = hashlib.blake2b(words.encode(errors="replace"), digest_size=8).digest()
            if words and digest not in seen:
                seen.add(digest)
                yield digest, place, replace(text, text="", own_words=text.own_words[:SAMPLED_CHARACTERS])

    return [(place, text) for _, place, text in heapq.nsmallest(SAMPLED_TEXTS, distinct(), key=lambda each: each[0])]


def _propose(
    judged: Iterable[JudgedText], analyser: Analyser, known: Topics | None = None, within_a_topic: bool = False
) -> Proposal:
    return propose_topics(
        judged, analyser.config.labels, analyser.embed, TopicRule.of(analyser.config), known, within_a_topic
    )


def topics_in_texts(texts: Iterable[Text], analyser: Analyser, listener: Listener) -> Proposal:
    if not (analyser.config.topics and analyser.config.tagger):
        raise ValueError(NO_TOPIC_HEAD)
    sample = [text for _, text in _sample(enumerate(texts))]
    with listener.progress("Finding topics", len(sample)) as advance:

        def judged() -> Iterator[JudgedText]:
            for text, found in zip(sample, analyser.judge(sample), strict=True):
                advance(1)
                yield text.own_words, [judgement for _, judgement in found]

        return _propose(judged(), analyser)


def topics_in_store(
    database: Database,
    model: StoredModel,
    analyser: Analyser,
    known: Topics | None = None,
    findings: Ids | None = None,
    within_a_topic: bool = False,
) -> Proposal:
    """Topics beside the `known` ones, in all findings or in some. The model embeds only names and examples."""
    with database.reading():
        if findings is None:
            stored = read_stored(database)
        else:
            owners = "id IN (SELECT review FROM findings WHERE id IN (SELECT value FROM json_each(?)))"
            stored = read_stored(database, owners, as_json(findings.tolist()))
        sample = _sample(((number, i), text) for number, _, review in stored for i, text in enumerate(review.texts))
        ranks = {place: rank for rank, (place, _) in enumerate(sample)}
        where = (
            "review IN (SELECT value FROM json_each(?)) AND max(coalesce(aspect_end, 0), coalesce(opinion_end, 0)) <= ?"
        )
        found = read_findings(database, model, where, as_json([review for review, _ in ranks]), SAMPLED_CHARACTERS)
        found = found if findings is None else found[np.isin(found["id"], findings)]
        order = np.array([ranks.get(place, -1) for place in found[["review", "text"]].tolist()], dtype=int)
        kept = np.argsort(order, kind="stable")[(order < 0).sum() :][: 2 * MAX_OPINIONS]
        vectors = vectors_of(database, model, found[kept])
    judged: list[JudgedText] = [(text.own_words, []) for _, text in sample]
    for index, vector in zip(kept, vectors, strict=True):
        judged[order[index]][1].append(judgement_of(found[index], model.labels, vector))
    return _propose(judged, analyser, known, within_a_topic)


def find_topics(texts: Iterable[Any], model: Any = None) -> dict[str, list[str]]:
    """Propose topics, the commonest first, as the mapping from names to example phrases that `topics=` takes.

    `analyse(texts).topics` has the same topics with their parents and descriptions.

    Args:
        texts: Any sequence or stream of texts. A sample of 5,000 different ones is read, always the same.
        model: A model with a topic head: a ready model's name, a folder, a Hub id, a loaded model or a pipeline.
            By default `small`.

    Example:
        >>> topics = find_topics(reviews, model=pipe)
        >>> pipe(reviews, topics=topics)
    """
    if isinstance(texts, str | bytes | dict) or hasattr(texts, "columns") or hasattr(texts, "column_names"):
        raise TypeError(f"Topics are found in many texts, such as a list or a column, not in a {type(texts).__name__}.")
    requests = (parse_request(item, None, position) for position, item in enumerate(texts))
    sample = [text for _, text in _sample((None, Text("", r.question, r.text, r.text)) for r in requests)]
    analyser, listener = Analyser(model), Listener()
    for warning in analyser.warnings(text.own_words for text in sample):
        listener.say(warning)
    topics = topics_in_texts(sample, analyser, listener).topics
    return {name: list(topic.examples) for name, topic in topics.items()}
