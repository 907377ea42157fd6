import pytest

from aspect_sentiment.evaluation.calibration import fit_temperature, rescale
from aspect_sentiment.evaluation.metrics import AspectSentimentMetric, calibration_error
from aspect_sentiment.evaluation.opinion_scores import score_opinions
from aspect_sentiment.evaluation.outcomes import Outcome
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.pipelines.judgements import Judgement
from support.tiny import pairs_record, record


def test_scores_worked_out_by_hand():
    scores = AspectSentimentMetric().compute(
        predictions=[["a", "b", "b"], ["a"], []], references=[["a", "a", "b"], ["c"], []]
    )
    expected = {
        "aspects": 4,
        "accuracy": 1 / 2,
        "macro_f1": (1 / 2 + 2 / 3 + 0) / 3,
        "precision_b": 1 / 2,
        "recall_b": 1,
    }
    expected |= {"multi_aspects": 3, "multi_accuracy": 2 / 3, "multi_macro_f1": 2 / 3}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_a_group_counts_only_if_every_variant_is_right():
    cases = [("one", "a"), ("one", "b"), ("two", "a"), ("two", "a"), ("three", "b")]
    outcomes = [Outcome(record("tea", tea=label) | {"group": group}, {(0, 3): [0.9, 0.1]}) for group, label in cases]
    assert score_outcomes(outcomes, ["a", "b"])["group_accuracy"] == pytest.approx(1 / 3)


def test_extraction_ignores_spans_without_a_polarity():
    gold = record("tea soup bill cake jam", tea="a", soup="b", bill=None, cake="a")
    given = dict.fromkeys([(0, 3), (4, 8), (14, 18)], [0.9, 0.1])  # noqa: RUF024
    found = dict.fromkeys([(0, 3), (4, 8), (9, 13), (19, 22)], [0.9, 0.1])  # noqa: RUF024
    scores = score_outcomes([Outcome(gold, given, found)], ["a", "b"])
    assert (scores["span_f1"], scores["end_to_end_f1"]) == pytest.approx((2 / 3, 1 / 3))


def test_calibration_cures_overconfidence():
    assert calibration_error([0.95, 0.95, 0.55, 1.0], [True, False, True, True]) == pytest.approx((0.9 + 0.45) / 4)
    outcomes = [Outcome(record("tea", tea=label), {(0, 3): [0.99, 0.01]}) for label in "aaab"]
    cured = rescale(outcomes, fit_temperature(outcomes, ["a", "b"]))
    assert cured[0].given[0, 3] == pytest.approx([0.75, 0.25], abs=0.01)


def test_opinion_scores_worked_out_by_hand():
    gold = pairs_record("Slow. The pasta was great.", (None, "Slow"), ("pasta", "great"))
    good, bad = [0, 0, 1], [1, 0, 0]
    found = [Judgement(None, (0, 4), bad), Judgement((10, 15), (16, 25), good), Judgement(None, (6, 9), good)]
    outcome = Outcome(gold, {}, opinions=found, topics=["service", "staff", None])
    expected = {"triplet_f1": 2 / 5, "loose_f1": 4 / 5, "complaints_caught": 1, "topic_f1": 1 / 2}
    assert score_opinions([outcome], ["negative", "neutral", "positive"]) == pytest.approx(expected)
    outcome.record = gold | {"opinions": gold["opinions"][1:], "opinion_coverage": "named"}
    assert score_opinions([outcome], ["negative", "neutral", "positive"])["loose_f1"] == 1
