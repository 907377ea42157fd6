import json

import pytest

from aspect_sentiment import load_aspect_dataset
from aspect_sentiment.corpora.categories import topic_of
from aspect_sentiment.corpora.marked_lines import read_marked_lines
from aspect_sentiment.corpora.opinion_formats import read_dimabsa, read_memd, read_triplets, read_tuples
from aspect_sentiment.corpora.records import pair_of
from support.tiny import opinion_reviews


def said(record):
    words = [[span and record["text"][slice(*span)] for span in pair_of(each)] for each in record["opinions"]]
    return [(*pair, each["label"], each["topic"]) for pair, each in zip(words, record["opinions"], strict=True)]


@pytest.fixture
def file(tmp_path):
    def file(content, name="a.txt"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return file


def load(source):
    return list(load_aspect_dataset(source, validation_size=0)["train"])


def test_triplets_are_rejoined_except_in_aste(file):
    path = file("The lid does n't shut , useless .####[([1], [2, 4], 'NEG'), ([-1], [6], 'NEG')]####Home\n")
    (record,), (published,) = read_triplets(path), read_triplets(path, aste=True)
    assert said(record) == [("lid", "doesn't shut", "negative", None), (None, "useless", "negative", None)]
    assert (record["text"], record["opinion_coverage"]) == ("The lid doesn't shut, useless.", "all")
    assert (published["text"], published["opinion_coverage"]) == ("The lid does n't shut , useless .", "named")


def test_a_verdict_without_words_does_not_teach_that_there_are_none(file):
    quad = {"aspect": {"from": 1, "to": 2}, "opinion": {"from": -1, "to": -1}, "sentiment": "NEG"}
    row = {"raw_words": "the fan won ' t spin .", "quadruples": [quad | {"category": "FANS&COOLING#QUALITY"}]}
    (record,) = read_memd(file(json.dumps([row])), "laptop")
    assert (record["text"], record["opinion_coverage"], record["topics"]) == (
        "the fan won't spin.",
        "some",
        ["cooling"],
    )
    assert said(record) == [("fan", None, "negative", "cooling")]


def test_terms_go_to_their_nearest_mentions_and_a_broken_line_teaches_nothing(file):
    lines = [
        "The bar is shut , but the roof bar is fun .####[['bar', 'facilities general', 'positive', 'fun']]",
        "L'eau est froide####[['L'eau', 'rooms general', 'negative', 'froide']]",
        "Fine .####[['pool', 'facilities general', 'positive', 'Fine']]",
        "We drove there .####[]",
    ]
    near, broken, lost, plain = read_tuples(file("\n".join(lines)), "hotel")
    assert near["aspects"] == [{"start": 30, "end": 33, "label": "positive"}]
    assert "opinions" not in broken and not broken["exhaustive"]
    assert (lost["opinion_coverage"], lost["exhaustive"], plain["opinion_coverage"]) == ("some", False, "all")


def test_text_without_spaces(file):
    quad = {"Aspect": "面条", "Opinion": "很好吃", "Category": "FOOD#QUALITY", "Polarity": "POS"}
    (record,) = read_dimabsa(file(json.dumps({"Text": "这家的面条很好吃", "Quadruplet": [quad]})), "restaurant")
    assert said(record) == [("面条", "很好吃", "positive", "food")]


@pytest.mark.parametrize(
    ("category", "domain", "topic"),
    [
        ("Food#Prices", "restaurant", "price"),
        ("food quality", "restaurant", "food"),
        ("food quality", "food", "quality"),
        ("LAPTOP#GENERAL", "laptop", "overall"),
        ("Battery/Longevity#Battery Life", "phone", "battery"),
    ],
)
def test_categories_become_readable_topics(category, domain, topic):
    assert topic_of(category, domain) == topic


def test_marked_lines(file):
    (record,) = read_marked_lines(
        file("The {1 bus} is {1,2 faster|+;-|speed} than the {2 tram}, {0 so dear|-|fares}\n")
    )
    assert record["text"] == "The bus is faster than the tram, so dear"
    assert said(record) == [
        ("bus", "faster", "positive", "speed"),
        ("tram", "faster", "negative", "speed"),
        (None, "so dear", "negative", "fares"),
    ]
    with pytest.raises(ValueError, match="line 2: a mark is broken"):
        read_marked_lines(file("Fine\nThe {1 bus} is {2 late|-|speed}\n"))


TABLE = """Text;Aspect;Opinion;Label;Topic
Tea came, and the tea was tasty but cold. Pricey!;tea;tasty;positive;drinks
Tea came, and the tea was tasty but cold. Pricey!;tea;cold;negative;
Tea came, and the tea was tasty but cold. Pricey!;;pricey;negative;price
Do you deliver?;;;;
"""


def test_a_table_with_a_pair_on_each_row(file):
    record, question = load(file(TABLE, "a.csv"))
    assert said(record) == [
        ("tea", "tasty", "positive", "drinks"),
        ("tea", "cold", "negative", None),
        (None, "Pricey", "negative", "price"),
    ]
    assert record["aspects"] == [{"start": 18, "end": 21, "label": None}]
    assert (question["opinions"], question["opinion_coverage"], question["topics"]) == ([], "all", ["drinks", "price"])
    with pytest.raises(ValueError, match="line 3: the opinion 'icy' is not in the text"):
        load(file(TABLE.replace(";cold;", ";icy;"), "a.csv"))


def test_a_column_named_opinion_that_never_quotes_the_text_is_left_out(file, caplog):
    (record,) = load(file("text,aspect,label,opinion\nCold tea,tea,negative,agree\n", "a.csv"))
    assert record.keys() == {"text", "aspects", "exhaustive"} and "is left out" in caplog.text


def test_topics_without_opinion_words_do_not_teach_the_words(file):
    (record,) = load(file("text,aspect,label,topic\nCold tea,tea,negative,drinks\n", "a.csv"))
    assert (said(record), record["opinion_coverage"]) == ([("tea", None, "negative", "drinks")], "none")


def test_records_load_back_as_they_are():
    rows = [row | {"topics": sorted(row["topics"])} for row in opinion_reviews()[-12:] + opinion_reviews()[:4]]
    rows.append(
        {"text": "Tea", "aspects": [], "exhaustive": True, "opinions": None, "opinion_coverage": None, "topics": None}
    )
    assert load(rows) == load(load_aspect_dataset(rows, validation_size=0)["train"]) == rows
