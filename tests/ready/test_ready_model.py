"""The ready models on the kinds of input that trip up other tools."""

import socket

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, pipeline

from aspect_sentiment import ready_model
from aspect_sentiment.corpora.catalog import LANGUAGES
from aspect_sentiment.ready.adapter import add_lora, unrounded
from aspect_sentiment.ready.resolve import ADAPTER_WEIGHTS, HERE
from support.tiny import SENTENCE

FILLER = "We drove there on a Saturday after visiting my aunt. It had been raining since the early morning. "
BASE, MULTILINGUAL = (pytest.param(name, marks=pytest.mark.download) for name in ("base", "multilingual"))


@pytest.fixture(scope="module", params=["small", BASE])
def pipe(request):
    return pipeline("aspect-sentiment", model=ready_model(request.param))


@pytest.mark.parametrize(("name", "megabytes"), [("small", 55), ("base", 11), ("large", 23), ("multilingual", 5)])
def test_each_keeps_to_its_size(name, megabytes):
    assert 0 < sum(path.stat().st_size for path in (HERE / name).iterdir()) < megabytes * 1_000_000


@pytest.mark.parametrize("name", ["base", "large", "multilingual"])
def test_each_adapter_has_all_that_its_model_learnt_and_pins_its_encoder(name):
    config, packed = AutoConfig.from_pretrained(HERE / name), unrounded(load_file(HERE / name / ADAPTER_WEIGHTS))
    with torch.device("meta"):
        model = AutoModel.from_config(config)
        add_lora(model, config.provenance["settings"]["lora_rank"])
    learnt = {key: weight.shape for key, weight in model.named_parameters() if weight.requires_grad}
    assert {key: weight.shape for key, weight in packed.items()} == learnt
    assert len(config.provenance["base_revision"]) == 40


@pytest.mark.download
def test_the_large_model_is_a_rilgnet_with_topics_and_emoji():
    try:
        folder = ready_model("large")
    except OSError as error:
        pytest.skip(f"its encoder cannot be downloaded: {error}")
    pipe = pipeline("aspect-sentiment", model=folder)
    found = pipe([SENTENCE, "Driver 👎"], topics=["food", "service", "drivers"])
    codes = [{(result["topic"], result["label"]) for result in results if result["topic"]} for results in found]
    assert codes == [{("food", "positive"), ("service", "negative")}, {("drivers", "negative")}]
    assert pipe.model.config.model_type == "rilgnet"


def test_the_default_needs_no_network_and_computes_in_float32(monkeypatch):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    pipe = pipeline("aspect-sentiment", device="cpu")
    assert [result["label"] for result in pipe(SENTENCE)] == ["positive", "negative"]
    assert (pipe.model.config.provenance["name"], pipe.model.dtype, attempts) == ("small", torch.float32, [])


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
def test_raw_text_gives_its_opinions(pipe, text, expected, request):
    if pipe.model.config.provenance["name"] == "base" and "On Friday" in text:
        request.applymarker(pytest.mark.xfail(reason="a limit in docs/results.md", strict=True))
    assert [(text[result["start"] : result["end"]], result["label"]) for result in pipe(text)] == expected


@pytest.mark.parametrize("case", [str, str.upper], ids=["as typed", "capitals"])
@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("cold soup", "soup"),
        ("Cold soup.", "soup"),
        ("The lid cracked within a week.", "lid"),
        ("Nobody at our table enjoyed the risotto.", "risotto"),
        ("A comfortable bed would have been nice.", "bed"),
        ("Please make the menu easier to read.", "menu"),
        ("Wonderful, another hour on hold.", "hold"),
        ("The old remote was better than this keypad.", "keypad"),
    ],
)
def test_a_complaint_in_other_words_is_negative(pipe, case, text, aspect):
    assert [result["label"] for result in pipe(case(text), aspects=aspect)] == ["negative"]


def test_an_unnamed_complaint_gets_its_topic_and_a_question_nothing(pipe):
    texts = ["Lovely pasta, but we waited an hour.", "Are you open on Sundays?"]
    found, none = pipe(texts, topics=["food", "price", "waiting time"])
    expected = [("pasta", "positive", "food"), (None, "negative", "waiting time")]
    assert [(result["aspect"], result["label"], result["topic"]) for result in found] == expected and not none


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("Parking", "What could we improve?", {("negative", False)}),
        ("Parking", "What did you like?", {("positive", False)}),
        ("Please add dark mode.", None, {("negative", True)}),
        ("Dark mode is broken.", None, {("negative", False)}),
        ("Driver 👎", None, {("negative", False)}),
        ("😡😡😡", None, {("negative", False)}),
        ("The app used to be great.", None, {("negative", False)}),
        ("Sync was terrible until the last update fixed it.", None, {("positive", False)}),
        ("wrost service", None, {("negative", False)}),
        ("Nothing to improve", "What could we improve?", set()),
        ("I have emailed support four times.", None, {("negative", False)}),
        ("@user Are you open on Sundays?", None, set()),
    ],
)
def test_it_reads_answers_requests_emoji_and_plain_facts(pipe, text, question, expected):
    results = pipe(text, opinions=True, question=question)
    assert {(result["label"], result["request"]) for result in results} == expected


@pytest.mark.parametrize("pipe", [MULTILINGUAL], indirect=True)
@pytest.mark.parametrize(
    "text",
    [
        "The soup was delicious, but the waiter was rude.",
        "Die Suppe war köstlich, aber der Kellner war unhöflich.",
        "Суп был очень вкусный, но официант был грубым.",
        "كان الحساء لذيذا لكن النادل كان وقحا.",
        "汤很好喝，但是服务员很没礼貌。",  # noqa: RUF001
        "スープは美味しかったが、店員の態度が悪かった。",
    ],
    ids=["en", "de", "ru", "ar", "zh", "ja"],
)
def test_english_topics_work_on_other_languages(pipe, text):
    found = {(result["topic"], result["label"]) for result in pipe(text, topics=["food", "price", "service"])}
    assert found == {("food", "positive"), ("service", "negative")}


@pytest.mark.parametrize("pipe", [MULTILINGUAL], indirect=True)
def test_the_multilingual_model_knows_its_languages(pipe):
    assert pipe.model.config.provenance["language"] == sorted(LANGUAGES)
