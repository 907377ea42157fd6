import numpy as np

from aspect_sentiment.pipelines.judgements import Judgement
from aspect_sentiment.pipelines.topic_rules import TopicRule
from aspect_sentiment.topics.finding import propose_topics


def test_no_contact_detail_becomes_a_name_or_an_example():
    words = ["jo@example.com", "wifi", "parking", "lobby", "pillows", "shower", "lift"]
    axes = np.eye(len(words) + 1, dtype=np.float32)

    def embed(phrases):
        return axes[[words.index(phrase) if phrase in words else -1 for phrase in phrases]]

    judged = [
        (f"{word} failed {number}", [Judgement((0, len(word)), None, [0.9, 0.1], embed([word])[0])])
        for word in words
        for number in range(12)
    ]
    proposal = propose_topics(judged, ["negative", "positive"], embed, TopicRule(0.35, False))
    assert proposal.topics.keys() == set(words[1:])
