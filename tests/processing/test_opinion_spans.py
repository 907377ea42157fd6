import numpy as np
import pytest

from aspect_sentiment.processing.opinion_spans import MAX_OPINION_TOKENS, decode_links, decode_opinions, encode_opinions
from aspect_sentiment.processing.tagging import IGNORED

TEXT = "the pasta was great\nbut slow"  # a token for each word, after [CLS]


@pytest.fixture
def row(build):
    return build().processor.phrase_rows([TEXT])[0]


def decoded(row, spans, threshold=0.5):
    probabilities = np.zeros((len(row.input_ids), MAX_OPINION_TOKENS))
    for place, probability in spans.items():
        probabilities[place] = probability
    return [row.tokens.text[slice(*span)] for span in decode_opinions(row, probabilities, threshold)]


def test_rival_spans_count_together_and_leave_no_fragment(row):
    spans = {(3, 1): 0.35, (4, 0): 0.3, (3, 0): 0.2, (6, 0): 0.4}
    assert decoded(row, spans) == ["was great"]
    assert decoded(row, spans, 0.3) == ["was great", "slow"]


def test_an_opinion_is_whole_words_on_one_line(row, build):
    assert decoded(row, {(4, 1): 0.9, (0, 1): 0.9, (6, 1): 0.9}) == []
    spelt = build().processor.phrase_rows(["xyz great"])[0]
    assert decoded(spelt, {(2, 2): 0.9, (1, 2): 0.6}) == ["xyz"]


def test_partial_marks_teach_only_near_the_marked_opinion(row):
    row.opinions = [(16, 19)]  # a part of "great"
    complete, partial = (encode_opinions(row, flag, 8) for flag in (True, False))
    assert np.argwhere(complete == 1).tolist() == np.argwhere(partial == 1).tolist() == [[4, 0]]
    assert (complete[6, 0], partial[6, 0], partial[3, 1], complete[6, 1]) == (0, IGNORED, 0, IGNORED)


def test_an_opinion_that_is_too_long_teaches_nothing_about_its_words(build):
    (row,) = build().processor.phrase_rows(["slow " * 20 + "pasta"])
    row.opinions = [(0, 99)]
    assert np.argwhere(encode_opinions(row, True, len(row.input_ids)) != IGNORED).tolist() == [[21, 0]]


def test_an_opinion_goes_to_each_aspect_that_it_points_at_or_to_none(row):
    row.spans, row.opinions = [(0, 3), (4, 9)], [(14, 19), (24, 28)]
    logits = [{1: 1, 2: 2}, {1: -1, 2: -1, 3: 9}]
    assert decode_links(row, logits) == [((0, 3), (14, 19)), ((4, 9), (14, 19)), (None, (24, 28))]
