"""Finding aspects. What holds for any weights is tested on random ones; what takes understanding, in tests/ready."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import pipeline

from aspect_sentiment.processing.words import is_boundary
from support.checks import assert_same
from support.tiny import CHINESE, PIECES, SENTENCE


@pytest.fixture(
    scope="module", params=[("aclt", "bert"), ("aclt", "xlm-roberta"), ("rilgnet", "roberta")], ids="-".join
)
def random_pipe(build, request):
    architecture, encoder = request.param
    settings = {"guidance": False} if architecture == "rilgnet" else {}
    return pipeline("aspect-sentiment", model=build(architecture, encoder, tagger=True, max_length=24, **settings))


@given(text=st.lists(st.sampled_from(PIECES), max_size=50).map("".join))
def test_found_aspects_are_whole_words_in_text_order(random_pipe, text):
    text, end = f"{text} {SENTENCE}", 0
    results = random_pipe(text, threshold=0.3)
    assert results
    for result in results:
        assert (
            end <= result["start"]
            and text[result["start"] : result["end"]] == result["aspect"] == result["aspect"].strip()
        )
        assert is_boundary(text, result["start"]) and is_boundary(text, result["end"])
        assert result["aspect"][0].isalnum() and result["aspect"] not in ("amp", "quot")
        end = result["end"]


def test_text_without_spaces_is_cut_into_words(random_pipe):
    found = random_pipe(CHINESE, threshold=0.01)
    assert len(found) > 1 and all(CHINESE[r["start"] : r["end"]] == r["aspect"] for r in found)


def test_a_higher_threshold_finds_less(random_pipe):
    low, high = (sum(len(r["aspect"]) for r in random_pipe(SENTENCE * 5, threshold=t)) for t in (0.01, 0.999))
    assert low > high


def test_one_encoder_pass_finds_and_judges(trained_pipe):
    passes = []
    with trained_pipe.model.encoder.register_forward_hook(lambda *_: passes.append(1)):
        found = trained_pipe([SENTENCE, "", None, "The wine list was lovely.", SENTENCE, "We came on a Tuesday."])
    assert len(passes) == 1
    assert [[r["aspect"] for r in results] for results in found] == [
        ["pasta", "service"],
        [],
        [],
        ["wine list"],
        ["pasta", "service"],
        [],
    ]
    assert_same(found[0], trained_pipe(SENTENCE, aspects=["pasta", "service"]))


def test_found_and_given_aspects_can_share_a_batch(trained_pipe):
    given, found = trained_pipe([{"text": SENTENCE, "aspects": "slow"}, SENTENCE])
    assert [result["aspect"] for result in given + found] == ["slow", "pasta", "service"]


def test_no_aspect_begins_or_ends_in_an_address(random_pipe):
    text = "pasta https://a.example/wine?x=1 or staff@wine.example, staff"
    found = random_pipe(text, threshold=0.001)
    ends = {0, 5, 33, 35, 56, 61}
    assert found and all({result["start"], result["end"]} <= ends for result in found)
