"""transformers' own `text-classification` pipeline, which the model's page on the Hub offers."""

import pytest
from transformers import pipeline

from support.tiny import SENTENCE


@pytest.mark.parametrize("encoder", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("architecture", ["aclt", "rilgnet"])
def test_a_text_pair_is_the_aspect(build, tmp_path, architecture, encoder):
    build(architecture, encoder).save_pretrained(tmp_path)
    stock, own = (pipeline(task, model=str(tmp_path)) for task in ("text-classification", "aspect-sentiment"))
    aspects = ["pasta", "service"]
    answers = stock([{"text": SENTENCE, "text_pair": aspect} for aspect in aspects], top_k=None, batch_size=2)
    for aspect, answer in zip(aspects, answers, strict=True):
        (expected,) = own(SENTENCE, aspect, all_scores=True)
        assert {each["label"]: each["score"] for each in answer} == pytest.approx(expected["scores"], abs=1e-4)
    with pytest.raises(ValueError, match="text_pair"):
        stock(SENTENCE)


def test_no_complaint_in_a_plain_text_is_lost(topical):
    expected = {
        SENTENCE: "negative",
        "Slow. The pasta was great.": "negative",
        "The pasta was great but the staff was average.": "positive",
        "The pasta was great. " * 60 + "The service was slow.": "negative",
        "We came on a Tuesday.": "neutral",
        "": "neutral",
    }
    pipe = pipeline("text-classification", model=topical)
    for batch_size in (1, 4):
        assert [answer["label"] for answer in pipe(list(expected), batch_size=batch_size)] == list(expected.values())


def test_a_pair_that_the_text_does_not_name_is_a_topic(topical):
    pipe = pipeline("text-classification", model=topical)
    labels = [
        pipe({"text": "Slow. The pasta was great.", "text_pair": pair})["label"] for pair in ("service", "screen")
    ]
    assert labels == ["negative", "neutral"]


def test_a_character_that_the_tokenizer_lacks_is_not_read_as_a_word(topical):
    stock = pipeline("text-classification", model=topical)
    assert stock("The pasta 👍 was great.") == stock("The pasta was great.")


def test_a_topic_is_embedded_once_for_all_batches(topical):
    stock, passes = pipeline("text-classification", model=topical), []
    stock.model.encoder.register_forward_hook(lambda *_: passes.append(1))
    stock([{"text": "Slow.", "text_pair": "service"}] * 4, batch_size=1)
    assert len(passes) == 4 + 1
