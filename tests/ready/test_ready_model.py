"""The default model on the kinds of input that trip up other tools."""

import pytest
from transformers import pipeline

from aspect_sentiment.ready.resolve import HERE
from support.tiny import SENTENCE

FILLER = "We drove there on a Saturday after visiting my aunt. It had been raining since the early morning. "


@pytest.fixture(scope="module")
def pipe():
    return pipeline("aspect-sentiment")


def test_the_adapter_keeps_to_its_size():
    assert 0 < sum(path.stat().st_size for path in (HERE / "base").iterdir()) <= 15_000_000


@pytest.mark.download
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (SENTENCE, [("pasta", "positive"), ("service", "negative")]),
        ("  The “pasta” was great😀 but the\xa0service was slow.", [("pasta", "positive"), ("service", "negative")]),
        ("The pasta was great &amp; the waiter was friendly.", [("pasta", "positive"), ("waiter", "positive")]),
        (
            "The coffee was superb on Monday. On Friday the coffee was awful.",
            [("coffee", "positive"), ("coffee", "negative")],
        ),
        ("The battery life is disappointing.", [("battery life", "negative")]),
        (FILLER, []),
        (FILLER * 167 + "The dessert was wonderful.", [("dessert", "positive")]),
    ],
    ids=["plain", "typography", "entity", "one word twice", "two words", "no opinion", "3,000 words"],
)
def test_raw_text_gives_its_opinions(pipe, text, expected):
    assert [(text[result["start"] : result["end"]], result["label"]) for result in pipe(text)] == expected
