import copy
import pickle

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aspect_sentiment import AspectSentimentProcessor
from aspect_sentiment.processing.tagging import decode_tags, encode_tags
from aspect_sentiment.processing.terms import TermFinder
from aspect_sentiment.processing.windows import split_windows
from support.tiny import CHINESE, PIECES, SENTENCE

texts = st.lists(st.sampled_from([*PIECES, "x" * 50, "[SEP]", "\ud83d", "İ"]), max_size=80).map("".join)
KINDS = ["bert", "roberta", "xlm-roberta"]


@pytest.fixture(scope="module", params=KINDS)
def processor(build, request):
    return build(encoder=request.param, max_length=24).processor


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("The PASTA, the pasta", "Pasta", ["PASTA", "pasta"]),
        ("steak and tea", "tea", ["tea"]),
        ("wine\xa0 list", " wine list", ["wine\xa0 list"]),
        ("İstanbul menu", "MENU", ["menu"]),
        ("the chef\u2019s table", "chef's table", ["chef\u2019s table"]),
        ("a cafe\u0301, a cafe", "café", ["cafe\u0301"]),
        ("a cafe\u0301", "cafe", []),
        ("C++ (new)", "c++", ["C++"]),
        (CHINESE, "面条", ["面条"]),
        ("这个iPhone很好", "iphone", ["iPhone"]),
        ("anything", " ", []),
        ("الغرفة صغيرة والخدمة بطيئة", "الخدمة", ["الخدمة"]),
        ("وبالخدمة", "خدمة", ["خدمة"]),
        ("شكرا للموظفين", "الموظفين", ["لموظفين"]),
        ("استخدمة", "خدمة", []),
        ("لحم", "حم", []),
        ("והשירות איטי", "שירות", ["שירות"]),
    ],
)
def test_terms_match_whole_words_in_any_case(text, term, found):
    assert [text[start:end] for start, end in TermFinder(text).mentions(term)] == found


@given(text=texts, size=st.integers(8, 40))
def test_windows_fit_and_own_every_token_once(processor, text, size):
    (tokens,) = processor.tokenize([text])
    windows = split_windows(tokens, size)
    assert [t for w in windows for t in range(w.own_first, w.own_stop)] == list(range(len(tokens.ids)))
    assert all(w.first <= w.own_first < w.own_stop <= w.stop <= w.first + size for w in windows)


@given(text=texts, data=st.data())
def test_any_span_lands_on_text_tokens_of_one_row(processor, text, data):
    text = "pasta " + text
    start = data.draw(st.integers(0, len(text) - 1))
    span = start, data.draw(st.integers(start + 1, len(text)))
    (row,) = processor.rows(processor.tokenize([text])[0], [span])
    first, stop = row.positions(*row.spans)
    assert row.text_positions.start <= first < stop <= row.text_positions.stop < len(row.input_ids) <= 24


@pytest.mark.parametrize("kind", KINDS)
def test_with_lowercase_capitals_change_no_token_and_no_offset(build, kind):
    processor = build(encoder=kind, lowercase=True).processor
    quiet, loud, dotted = processor.tokenize([SENTENCE.lower(), SENTENCE.upper(), "İİ PASTA"])
    assert (loud.ids, loud.starts, loud.ends) == (quiet.ids, quiet.starts, quiet.ends)
    assert dotted.words[-1][:2] == (3, 8)  # in lower case, İ is two characters


def test_without_lowercase_a_cased_encoder_sees_capitals(build):
    quiet, loud = build(encoder="roberta").processor.tokenize([SENTENCE.lower(), SENTENCE.upper()])
    assert loud.ids != quiet.ids


def test_a_short_last_sentence_is_judged_with_what_follows(build):
    processor = build().processor
    (tokens,) = processor.tokenize(["we came on a tuesday . " * 3 + "the pasta . was awful ."])
    first, second = split_windows(tokens, 22)
    assert (first.own_stop, first.stop, second.first) == (18, 21, 18)


@pytest.mark.parametrize("kind", KINDS)
def test_rows_equal_the_tokenizers_own(build, kind):
    shared, paired = build(encoder=kind).processor, build(encoder=kind, encoding="pair").processor
    assert shared("The pasta was great", "pasta").input_ids.tolist() == [
        shared.tokenizer("The pasta was great").input_ids
    ]
    ours, theirs = paired("The pasta was great", "The"), paired.tokenizer("The pasta was great", "The")
    assert {name: ours[name][0].tolist() for name in theirs} == dict(theirs)


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_special_tokens_in_a_text_stay_text(build, kind):
    processor = build(encoder=kind).processor
    assert processor("a [SEP] b").input_ids[0].tolist().count(processor.tokenizer.sep_token_id) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_tags_give_back_whole_words(build, kind):
    text = "  “cafe\u0301 wine\xa0list” &amp; pasta😀, 面条很好吃"
    (tokens,) = build(encoder=kind).processor.tokenize([text])
    marked = ["“cafe\u0301 wine\xa0list”", "&amp; past"]
    tags = encode_tags(tokens, [(text.index(term), text.index(term) + len(term)) for term in marked])
    sure = torch.nn.functional.one_hot(torch.tensor(tags).clamp(min=0), 3).tolist()
    found = decode_tags(tokens, split_windows(tokens, 500)[0], sure, 0.5)
    assert [text[start:end] for start, end in found] == ["cafe\u0301 wine\xa0list", "pasta"]


def test_slots_name_each_aspect_of_a_batch(trained):
    processor = AspectSentimentProcessor.from_pretrained(trained)
    batch = processor([SENTENCE, {"text": "Great staff", "aspects": "staff"}], aspects=["service", "pasta"])
    assert batch.slots == [[(0, 28, 35), (0, 4, 9)], [(1, 6, 11)]]
    with pytest.raises(ValueError, match="does not mention 'soup'"):
        processor(SENTENCE, aspects="soup")


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copied_processor_and_batch_are_whole(build, clone):
    processor, text = build().processor, "The pasta [SEP] was great😀"
    batch = processor(text, aspects="pasta")
    assert clone(processor)(text, aspects="pasta").input_ids.tolist() == batch.input_ids.tolist()
    assert clone(batch).slots == batch.slots == [[(0, 4, 9)]] and clone(batch).keys() == batch.keys()


@pytest.mark.parametrize("mark", ". \u0964 \u061f \u06d4 \u3002 \u1362 \u0589".split())  # noqa: SIM905
def test_windows_end_with_a_sentence_in_any_script(build, mark):
    text = f"the pasta was great but the service was slow {mark} " * 9
    (tokens,) = build().processor.tokenize([text])
    assert {text[tokens.starts[window.stop - 1]] for window in split_windows(tokens, 24)} == {mark}
