"""The whole method on made-up vectors, where the truth is known. `benchmarks/teaching.py` does this on coded sets."""

import numpy as np
import pytest

from aspect_sentiment.pipelines.topic_assigner import TopicAssigner
from aspect_sentiment.pipelines.topic_rules import TopicRule, unit
from aspect_sentiment.processing.topic_requests import parse_topics
from aspect_sentiment.teaching.choosing import most_instructive
from aspect_sentiment.teaching.estimates import Tally, checks_needed, corrected_count, scores, tally
from aspect_sentiment.teaching.examples import Candidates, Examples
from aspect_sentiment.teaching.fitting import fit, held_out_codes

REVIEWS, TOPICS, WIDTH = 1000, 3, 8


def world(independent):
    """Each review has two findings. People's topics lie beside the model's, and they err now and then."""
    chance = np.random.default_rng(0)
    vectors = unit(chance.normal(size=(2 * REVIEWS, WIDTH))).astype(np.float32)
    axes = np.eye(WIDTH, dtype=np.float32)
    assigner = TopicAssigner(parse_topics(list("abc")), lambda _: axes[[0, 1, 2, 7]], TopicRule(0.4, independent))
    meant = vectors @ unit(axes[:3] + axes[3:6]).T + chance.normal(0, 0.1, (2 * REVIEWS, TOPICS)) > 0.45
    codes = np.zeros((REVIEWS, TOPICS, 2), bool)
    codes[:, :, 0] = meant[::2] | meant[1::2]
    zeros, yes = np.zeros(2 * REVIEWS, int), np.ones(2 * REVIEWS, bool)
    found = Candidates(np.arange(2 * REVIEWS) // 2, zeros, zeros, yes, ~yes, vectors)
    return assigner, Examples(found, codes, np.ones((REVIEWS, TOPICS), np.float32))


def by_review(ours, theirs):
    return Tally(*(each.sum(axis=1) for each in tally(ours, theirs)))


def f1(ours, theirs):
    return 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum())


@pytest.mark.parametrize("independent", [True, False])
def test_more_checks_teach_more_under_either_rule(independent):
    assigner, examples = world(independent)
    taught = [assigner.with_lessons(fit(examples.without(np.arange(REVIEWS) >= n), assigner)) for n in (0, 25, 400)]
    none, few, many = (
        f1(examples.candidates.codes(a, examples.codes.shape)[400:], examples.codes[400:]) for a in taught
    )
    assert none <= few < many > none + 0.15


def test_nine_intervals_in_ten_hold_the_truth():
    assigner, examples = world(True)
    f1_holds, count_holds, errors = [], [], []
    for seed in range(80):
        is_checked = np.random.default_rng(seed).permutation(REVIEWS) < 80
        sample = examples.without(~is_checked)
        held_out, theirs = held_out_codes(sample, assigner, is_checked)[is_checked], examples.codes[is_checked]
        ours = examples.candidates.codes(assigner.with_lessons(fit(sample, assigner)), examples.codes.shape)[
            ~is_checked
        ]
        right = examples.codes[~is_checked]
        estimate = scores(by_review(held_out, theirs), len(right)).f1
        f1_holds.append(estimate.low <= f1(ours, right) <= estimate.high)
        for topic in range(TOPICS):
            flagged, truth = int(ours[:, topic].sum()), right[:, topic].sum()
            count = corrected_count(held_out[:, topic, 0], theirs[:, topic, 0], flagged, len(right) - flagged)
            count_holds.append(count.low <= truth <= count.high)
            errors.append((count.value - truth, flagged - truth))
    assert 0.84 < np.mean(f1_holds) < 0.98 and 0.85 < np.mean(count_holds) < 0.97
    corrected_bias, raw_bias = np.abs(np.mean(errors, axis=0))
    assert corrected_bias < raw_bias / 3


def test_a_mention_agrees_with_any_label_and_a_wrong_label_is_an_error():
    ours, theirs = np.zeros((2, 3, 1, 3), bool)
    ours[:, 0, 0] = ours[0, 0, 1] = True
    theirs[0, 0, -1] = theirs[1, 0, 0] = theirs[2, 0, 1] = True
    assert [each.ravel().tolist() for each in tally(ours, theirs)] == [[1, 1, 0], [1, 1, 1], [1, 1, 1]]


def test_a_rare_topic_says_how_many_checks_it_needs():
    two_in_forty = Tally(*[(np.arange(40) < 2).astype(int)] * 3)
    assert checks_needed(two_in_forty) == 120 and scores(two_in_forty, 1000).f1 is None


def test_instructive_reviews_are_doubtful_and_of_rare_topics():
    assigner, examples = world(True)
    logits = assigner.logits(examples.candidates.vectors).reshape(REVIEWS, 2, TOPICS).max(axis=1)
    chosen = most_instructive(examples.candidates, assigner, np.array([500, 0, 500]), 10)
    assert len(set(chosen)) == 10 and np.abs(logits[chosen, 1]).max() < 1
