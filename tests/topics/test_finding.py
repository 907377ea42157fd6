"""Finding topics in a made-up space, where words of one meaning share an axis and a phrase is the sum of its words."""

import numpy as np
import pytest

from aspect_sentiment.pipelines.judgements import Judgement
from aspect_sentiment.pipelines.topic_assigner import TopicAssigner
from aspect_sentiment.pipelines.topic_rules import TopicRule, unit
from aspect_sentiment.processing.topic_requests import Topic
from aspect_sentiment.topics.finding import propose_topics
from aspect_sentiment.topics.naming import VERDICTS
from aspect_sentiment.topics.vocabulary import Vocabulary

MEANINGS = ["price cost tariff", "wifi", "router", "lift", "kettle", "maria", "bob", "jo@example.com", "overheats"]
AXES = {word: axis for axis, words in enumerate([*MEANINGS, " ".join(VERDICTS)]) for word in words.split()}
WIDTH = len(MEANINGS) + 2
RULES = [TopicRule(0.35, False), TopicRule(0.3, True)]


def embed(phrases):
    vectors = np.zeros((len(phrases), WIDTH), np.float32)
    for vector, phrase in zip(vectors, phrases, strict=True):
        for word in phrase.lower().split():
            vector[AXES.get(word.strip(':",'), -1)] += 1 if word.strip(':",') in AXES else 0.1
        vector[AXES["wifi"]] += 0.7 * vector[AXES["router"]]
    return unit(vectors)


def said(word, count, before="the", is_opinion=False):
    text = f"Sad to say, {before} {word} failed"
    span = text.index(word), text.index(word) + len(word)
    judgement = Judgement(*((None, span) if is_opinion else (span, None)), [0.9, 0.1], embed([word])[0])
    return [(f"{text} {number}", [judgement]) for number in range(count)]


def propose(judged, rule=RULES[1], known=None):
    return propose_topics(judged, ["negative", "positive"], embed, rule, known)


USUAL = said("kettle", 40) + said("wifi", 20) + said("router", 15) + said("tariff", 12) + said("lift", 10)


@pytest.mark.parametrize("rule", RULES)
def test_no_name_is_the_product_a_person_a_contact_or_a_verdict(rule):
    others = said("Maria", 12) + said("jo@example.com", 12) + said("terrible", 12)
    proposal = propose(USUAL + others, rule)
    assert list(proposal.counts.items()) == [("wifi", 20), ("router", 15), ("tariff", 12), ("lift", 10)]
    assert {name: topic.parent for name, topic in proposal.topics.items() if topic.parent} == dict.fromkeys(
        ["wifi", "router"], "Wifi and router"
    )


def test_a_person_is_told_without_capitals_too():
    judged = [(text.lower(), found) for text, found in USUAL + said("bob", 12, "and")]
    assert list(propose(judged).topics) == ["wifi", "router", "tariff", "lift"]


def test_a_usual_name_is_taken_once_the_texts_have_it():
    topics = propose(USUAL + said("price", 3)).topics
    assert "tariff" not in topics and topics["price"].description == "what it costs, and whether it is worth the money"


def test_a_known_name_has_to_be_said_and_not_only_its_words():
    vocabulary = Vocabulary(["No delivery, and no time.", "The time of deliveries varies.", "Good delivery times."])
    assert vocabulary.is_said("delivery time", 2) and not vocabulary.is_said("delivery time", 3)


def test_additions_are_what_the_codebook_lacks():
    known = {"wifi": Topic(parent="Rooms"), "cost": Topic(), "lift": Topic()}
    assert not propose(said("kettle", 40) + said("wifi", 20) + said("tariff", 12), known=known).topics
    added = propose(USUAL + said("overheats", 5, "it", is_opinion=True), known=known).topics
    assert {name: topic.parent for name, topic in added.items()} == {"router": "Rooms", "overheats": None}


def test_a_vague_remark_fits_no_topic_though_names_lie_close_together():
    vectors = {"overall": [1, 0], "price": [0.6, 0.8]}
    assigner = TopicAssigner({"price": Topic()}, lambda phrases: np.array([vectors[p] for p in phrases]), RULES[1])
    assert (assigner.logits(np.array([vectors["overall"], vectors["price"]]))[:, 0] > 0).tolist() == [False, True]
