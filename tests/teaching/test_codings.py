"""Codings as people keep them."""

import openpyxl
import pandas
import pytest

from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.teaching.codings import Vocabulary, read_codings

KNOWN = Vocabulary({"price": 0, "food, drink": 1, "staff": 2}, ["negative", "neutral", "positive"], key_column="id")
LABELLED = {"Dear, but tasty.": {(0, "negative"), (1, "positive")}, "Rude.": {(2, "negative")}, "We came.": set()}
MENTIONS = {text: {(topic, None) for topic, _ in codes} for text, codes in LABELLED.items()}


def read(source, **options):
    codings = read_codings(source, KNOWN, ReadingOptions(**options))
    return {coding.text or coding.key: set(coding.codes) for coding in codings.checked}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text;topic;label\nONE;price;negative\nTWO;staff;negative\nONE;food, drink;positive\nZERO;;\n", LABELLED),
        (
            "Coding 2024\n\nReview;Theme;Sentiment\nONE; PRICE ;Neg\n;Food, Drink;pos\nTWO;Staff;neg\nZERO;none;\n",
            LABELLED,
        ),
        (
            "no;text;code;note\n1;ONE;price;\n;;food, drink;hard\n2;TWO;staff;\n3;;price;\n;;price;\n4;ZERO;;\n",
            MENTIONS,
        ),
        ("text;price;food, drink;staff\nONE;1;1;0\n;0;0;1\nTWO;0;0;1\nZERO;0;0;0\n", MENTIONS),
        ("comment;codes\nONE;price, food, drink\nTWO;staff\nZERO;\n", MENTIONS),
        ("comment;codes\nONE;price (negative) | food, drink: positive\nTWO;staff - negative\nZERO;-\n", LABELLED),
        ("text;Code 1;Code 2;notes\nONE;price;food, drink;hard\nTWO;;staff;\nZERO;;;\n", MENTIONS),
        ("text;category;code\nONE;Hotels;price/food, drink\nTWO;Bars;staff\nZERO;Bars;\n", MENTIONS),
        ("text;theme;sub-theme\nONE;Offer;price\nONE;Offer;food, drink\nTWO;People;staff\nZERO;;\n", MENTIONS),
        ("text;stars;Price;Food, drink;Staff\nONE;3;1;x;0\nTWO;1;;no;TRUE\nZERO;4;0;0;0\n", MENTIONS),
        (
            "text;category;price;food, drink;staff\nONE;Bars;negative;positive;\nTWO;Bars;;;negative\nZERO;Bars;;;\n",
            LABELLED,
        ),
    ],
)
def test_every_form_gives_the_same_codes(tmp_path, content, expected):
    path = tmp_path / "coding.csv"
    path.write_text(content.replace("ONE", "Dear, but tasty.").replace("TWO", "Rude.").replace("ZERO", "We came."))
    assert read(path) == expected


def test_a_data_frame_may_hold_lists_and_so_may_its_saved_form(tmp_path):
    frame = pandas.DataFrame({"text": list(MENTIONS), "topics": [["price", "food, drink"], ["staff"], []]})
    frame.to_csv(tmp_path / "lists.csv")
    assert read(frame) == read(tmp_path / "lists.csv") == MENTIONS


def test_keys_may_stand_for_texts(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Coded in spring"], [], ["ID", "Code"], [17, "price"], [18, None]):
        book.active.append(row)
    book.save(tmp_path / "keys.xlsx")
    assert read(tmp_path / "keys.xlsx") == {"17": {(0, None)}, "18": set()}


def test_rows_of_one_text_are_joined_whatever_their_blanks():
    rows = [{"text": "Too dear", "topic": "price"}, {"text": "Too\xa0dear ", "topic": "staff"}]
    assert read(rows) == {"Too dear": {(0, None), (2, None)}}


def test_a_row_without_its_mark_is_not_read():
    rows = [{"text": "a", "topic": "typo", "checked": None}, {"text": "b", "topic": "price", "checked": "x"}]
    assert read(rows) == {"b": {(0, None)}}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": "a", "topic": "price; parking"}, "row 1: the codebook has no topic 'parking'"),
        ({"text": "a", "topic": "price", "label": "angry"}, "row 1: 'angry' is no label"),
        ({"text": "a", "topic": None, "label": "negative", "checked": "perhaps"}, "'perhaps', which is neither"),
        ({"text": "a", "price": "12.50"}, "'price' has '12.50'"),
        ({"text": "a", "stars": 3}, "no column named like 'topic'"),
        ({"q7": "a", "topic": "price"}, "no column of texts"),
    ],
)
def test_what_cannot_be_read_is_named(row, message):
    with pytest.raises(ValueError, match=message):
        read([row])
