import pytest
from transformers import pipeline

from aspect_sentiment.pipelines import answering, batching
from support.checks import assert_same
from support.tiny import SENTENCE, THINGS

CALLS = [
    (SENTENCE, {}),
    ([], {"all_scores": True}),
    (["Slow.", SENTENCE, None], {"topics": ["pasta", "service"]}),
    (SENTENCE, {"aspects": ["service"], "all_scores": True}),
    (["The staff was awful.", SENTENCE], {"topics": {"staff": ["service"]}}),
    (SENTENCE, {"opinions": True, "explain": True}),
    ([SENTENCE], {"threshold": 0.99999}),
]


@pytest.mark.parametrize("pool", [2, 1024])
def test_calls_answered_together_keep_their_own_arguments(topical_pipe, monkeypatch, pool):
    expected = [topical_pipe(inputs, **arguments) for inputs, arguments in CALLS]
    monkeypatch.setattr(batching, "POOL_TEXTS", pool)
    assert_same(topical_pipe._answer([topical_pipe._prepare(*call) for call in CALLS]), expected)


def test_the_stages_of_the_base_class_give_the_same_results(topical_pipe):
    arguments = {"topics": THINGS, "explain": True, "all_scores": True}
    staged = topical_pipe.run_single(SENTENCE, *topical_pipe._sanitize_parameters(**arguments))
    assert_same(staged, topical_pipe(SENTENCE, **arguments))


def test_recent_topics_are_remembered_and_old_ones_forgotten(topical, monkeypatch):
    monkeypatch.setattr(answering, "REMEMBERED_TOPIC_SETS", 2)
    pipe, passes, embedded = pipeline("aspect-sentiment", model=topical), [], []
    pipe.model.encoder.register_forward_hook(lambda *_: passes.append(1))
    for name in ("pasta", "staff", "pasta", "screen", "pasta", "staff"):
        passes.clear()
        pipe("", topics=name)
        embedded.append(bool(passes))
    assert embedded == [True, True, False, True, False, True]
