import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from aspect_sentiment import draw_explanation
from aspect_sentiment.pipelines.inference import _decode
from aspect_sentiment.pipelines.judgements import Judgement
from aspect_sentiment.processing.words import is_boundary
from support.checks import assert_same
from support.tiny import PIECES, SENTENCE, THINGS, opinion_reviews

UNNAMED = "Slow. The pasta was great."


def brief(results, *more):
    return [tuple(result[key] for key in ("aspect", "opinion", "label", *more)) for result in results]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SENTENCE, [("pasta", "great", "positive"), ("service", "slow", "negative")]),
        ("The pasta was great but slow.", [("pasta", "great", "positive"), ("pasta", "slow", "negative")]),
        ("The pasta with the staff was slow.", [("pasta", "slow", "negative"), ("staff", "slow", "negative")]),
        (UNNAMED, [(None, "Slow", "negative"), ("pasta", "great", "positive")]),
        ("We came on a Tuesday.", []),
        (None, []),
    ],
)
def test_a_result_for_each_pair(topical_pipe, text, expected):
    assert brief(topical_pipe(text, opinions=True)) == expected


def test_the_fields_and_the_plain_shape(topical_pipe):
    first, second = json.loads(json.dumps(topical_pipe(UNNAMED, topics=["pasta", "service"])))
    sure = pytest.approx(0.8, abs=0.2)
    assert list(first.items()) == [
        *{"aspect": None, "start": None, "end": None, "opinion": "Slow", "opinion_start": 0, "opinion_end": 4}.items(),
        *{"label": "negative", "score": sure, "topic": "service", "topic_score": sure}.items(),
    ]
    assert (second["start"], second["opinion_start"], second["topic"]) == (10, 20, "pasta")
    assert [list(result) for result in topical_pipe(UNNAMED)] == [["aspect", "start", "end", "label", "score"]]


def test_given_aspects_get_a_result_each_and_no_other(topical_pipe):
    results = topical_pipe(f"Slow. {SENTENCE}", ["soup", "SERVICE"], topics=THINGS, all_scores=True)
    assert brief(results, "topic") == [("SERVICE", "slow", "negative", "service"), ("soup", None, None, None)]
    assert results[0].keys() == results[1].keys()
    (bare,), (plain,) = (topical_pipe("We came on a Tuesday.", "Tuesday", opinions=flag) for flag in (True, False))
    assert bare == plain | dict.fromkeys(("opinion", "opinion_start", "opinion_end"))


def test_a_text_takes_one_pass_and_topics_are_embedded_once(topical):
    pipe, rows = pipeline("aspect-sentiment", model=topical), []
    topics = {"pasta": ["great pasta"], "staff": None}
    with pipe.model.encoder.register_forward_hook(lambda _, __, output: rows.append(len(output[0]))):
        first = [pipe(text, topics=topics) for text in (SENTENCE, UNNAMED)]
        assert sum(rows) == 2 + 4  # the texts, the names, an example and "overall"
        pipe.model.topic_head.bias.data += 1e-6  # as training would
        assert_same(pipe(SENTENCE, topics=topics), first[0])
        assert sum(rows) == 3 + 8


def test_results_do_not_depend_on_the_batch_or_the_kind_of_input(topical_pipe):
    texts = [row["text"] for row in opinion_reviews()[::9]] + ["", SENTENCE * 30]
    alone = [topical_pipe(text, topics=THINGS) for text in texts]
    assert_same(topical_pipe(texts, topics=THINGS), alone)
    assert_same(list(topical_pipe(iter(texts), topics=iter(THINGS), batch_size=2)), alone)


@pytest.fixture(scope="module", params=[("aclt", "bert"), ("rilgnet", "roberta")], ids="-".join)
def random_pipe(build, request):
    settings = {"guidance": False} if request.param[0] == "rilgnet" else {}
    heads = {"tagger": True, "opinions": True, "topics": True}
    model = build(*request.param, max_length=24, **heads, **settings)
    model.opinion_scorer.ends.bias.data += 8  # so that it sees opinions everywhere
    return pipeline("aspect-sentiment", model=model)


@given(text=st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_any_text_gives_whole_words_once_and_in_order(random_pipe, text):
    text = f"{text} {SENTENCE}"
    results = random_pipe(text, topics=["pasta"], threshold=0.1)
    pairs = [((r["start"], r["end"]), (r["opinion_start"], r["opinion_end"])) for r in results]
    assert any(result["opinion"] for result in results) and len(set(pairs)) == len(pairs)
    for result, spans in zip(results, pairs, strict=True):
        for words, (start, end) in zip((result["aspect"], result["opinion"]), spans, strict=True):
            assert start is None or (text[start:end] == words and is_boundary(text, start) and is_boundary(text, end))
    starts = [min(start for start, _ in spans if start is not None) for spans in pairs]
    assert starts == sorted(starts)
    assert {r["start"] for r in results} - {None} == {r["start"] for r in random_pipe(text, threshold=0.1)}


def test_an_opinion_that_another_window_has_linked_is_not_also_unnamed():
    aspect, seen, other = (0, 5), (10, 15), (20, 25)
    windows = [[(aspect, None), (aspect, seen)], [(None, (12, 18)), (None, other)]]
    judged = _decode([[Judgement(*pair, [1.0]) for pair in window] for window in windows], found=True)
    assert [each.pair for each in judged] == [(aspect, None), (aspect, seen), (None, other)]


def test_explanations_and_drawings_cover_every_result(random_pipe, topical_pipe):
    long = random_pipe(SENTENCE * 4, opinions=True, explain=True, threshold=0.1)
    assert len(long) > 4 and all("evidence" in result for result in long)
    text = "Slow. The pasta was great.<i>"
    unnamed, named, *_ = results = topical_pipe(text, topics={"<b>": ["service"]}, explain=True)
    assert (unnamed["evidence"][0]["word"], "tree" in unnamed, "tree" in named) == ("Slow", False, True)
    drawing = draw_explanation(text, results)
    assert "“Slow”" in drawing and "· &lt;b&gt;" in drawing and "None" not in drawing and "<i>" not in drawing


@pytest.mark.parametrize(
    ("topics", "message"),
    [
        ([], "is empty"),
        ({}, "is empty"),
        (["price", " "], "an empty entry"),
        (["price", "Price "], "'Price ' twice"),
        (["price", 5], "only strings, but has 5"),
        ({"price": ["fees", None]}, "topic 'price' must hold only strings"),
        ({"price": {"a": "b"}}, "can have description, examples, .*but has 'a'"),
        ({"price": " "}, "description of the topic 'price' has an empty"),
        (True, "list of strings, but is bool"),
        (map(str, itertools.count()), "limit of 200"),
        ({"price": ["fees"] * 51}, "topic 'price' is over the limit of 50"),
        (["x" * 1001], "limit of 1,000 characters"),
    ],
)
def test_bad_topics_are_named(topical_pipe, topics, message):
    with pytest.raises((TypeError, ValueError), match=message):
        topical_pipe(SENTENCE, topics=topics)


@pytest.mark.parametrize("asked", [{"opinions": True}, {"topics": ["price"]}])
def test_a_model_without_the_heads_says_so(trained_pipe, asked):
    with pytest.raises(ValueError, match=f"no head for {next(iter(asked))}"):
        trained_pipe(SENTENCE, **asked)
