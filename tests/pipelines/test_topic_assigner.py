import numpy as np
import pytest
import torch

from aspect_sentiment.modeling.topic_head import TRAINING_THRESHOLD, TopicHead
from aspect_sentiment.pipelines import topic_rules
from aspect_sentiment.pipelines.judgements import Judgement, worth_showing
from aspect_sentiment.pipelines.topic_assigner import TopicAssigner
from aspect_sentiment.pipelines.topic_rules import TopicRule, unit
from aspect_sentiment.processing.topic_requests import parse_topics
from aspect_sentiment.processing.topic_scale import TRAINING_RIVALRY

AXES = dict(zip(("price", "fees", "staff", "overall", "weather"), np.eye(5, dtype=np.float32), strict=True))
AXES |= {"in general": AXES["overall"], "price: fees": AXES["fees"]}
LABELS = ["negative", "neutral", "positive"]
BAD, NEUTRAL = [0.8, 0.1, 0.1], [0.1, 0.8, 0.1]
both_rules = pytest.mark.parametrize("independent", [False, True])


def assigner(topics, independent):
    rule = TopicRule(TRAINING_THRESHOLD, independent)
    return TopicAssigner(parse_topics(topics), lambda phrases: np.stack([AXES[p] for p in phrases]), rule)


def opinion(vector):
    return Judgement(None, (0, 1), BAD, unit(vector))


def best(assigner, *judgements):
    return [match.topic for match in assigner.matches([judgements])[0]]


@both_rules
@pytest.mark.parametrize("meaning", [["fees"], "fees", {"description": "fees"}, {"examples": ["fees"]}])
def test_what_a_topic_means_widens_it_and_remarks_on_the_whole_fit_none(independent, meaning):
    vectors = [AXES["price"], AXES["fees"], 0.9 * AXES["overall"] + 0.4 * AXES["price"], AXES["weather"]]
    found = list(map(opinion, vectors))
    assert best(assigner(["price"], independent), *found) == ["price", None, None, None]
    widened = assigner({"price": meaning, "in general": None}, independent)
    assert best(widened, *found) == ["price", "price", "in general", None]


@pytest.mark.parametrize(("independent", "fits"), [(False, [False, True]), (True, [True, True])])
def test_only_the_independent_rule_gives_an_opinion_two_topics(independent, fits):
    assigned = assigner(["price", "staff"], independent).assign_texts([[opinion(AXES["price"] + 1.1 * AXES["staff"])]])
    assert assigned.fits.tolist() == [fits] and assigned.best.tolist() == [1]


def test_a_whole_text_takes_only_the_topics_that_its_own_opinions_lack():
    whole = Judgement(None, None, BAD, unit(1.1 * AXES["price"] + AXES["staff"]))
    matches = assigner(["price", "staff"], True).matches([[opinion(AXES["price"]), whole], [], [whole]])
    assert [[match.topic for match in text] for text in matches] == [["price", "staff"], [], ["price"]]


def test_assigning_scores_as_training_does(monkeypatch):
    monkeypatch.setattr(topic_rules, "ASSIGNING_RIVALRY", TRAINING_RIVALRY)
    vectors = unit(np.random.default_rng(0).normal(size=(20, 5)).astype(np.float32))
    names = torch.tensor(np.stack([AXES[name] for name in ("price", "staff", "overall")]))
    trained = TopicHead.logits(torch.tensor(vectors)[None] @ names.T, torch.ones(1, 3, dtype=torch.bool))[0, :, :2]
    assert assigner(["price", "staff"], True).logits(vectors) == pytest.approx(trained.numpy(), abs=1e-4)


@pytest.mark.parametrize(
    ("whole", "topic", "is_shown"),
    [
        (Judgement(None, None, BAD), None, False),
        (Judgement(None, None, BAD), "price", False),
        (Judgement(None, None, NEUTRAL), None, False),
        (Judgement(None, None, NEUTRAL), "staff", True),
        (Judgement(None, None, BAD[::-1]), None, True),
        (Judgement(None, None, [0.2, 0.3, 0.5]), None, False),
        (Judgement(None, None, BAD, request=0.9), None, True),
    ],
)
def test_a_verdict_on_the_whole_text_shows_only_if_it_adds_something(whole, topic, is_shown):
    assert worth_showing([opinion(AXES["price"]), whole], LABELS, ["price", topic]) == [True, is_shown]


@pytest.mark.parametrize(("topics", "threshold"), [(1, 0.32), (3, 0.32), (5, 0.24), (6, 0.2), (20, 0.2)])
def test_a_short_list_of_topics_needs_a_nearer_finding(topics, threshold):
    cosines = np.full((2, topics), -1.0)
    cosines[:, 0] = threshold - 0.005, threshold + 0.005
    logits, _ = TopicRule(0.2, True, few_topics_step=0.04).score(cosines, np.full(2, -1.0))
    assert list(logits[:, 0] > 0) == [False, True]
