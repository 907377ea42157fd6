import pytest

from aspect_sentiment.analysis.layout import FIELD_TYPES, flat_rows, numbered_saved, saved_columns
from aspect_sentiment.analysis.reviews import Reviews
from aspect_sentiment.tables.writing import write_rows
from support.checks import read_saved, write_jsonl


def analysed(text, *terms):
    spans = [(text.index(term), text.index(term) + len(term)) for term in terms]
    found = [{"aspect": text[a:b], "start": a, "end": b, "label": "positive", "score": 0.5} for a, b in spans]
    return {"text": text}, found


FIRST = [analysed("Good bread and soup", "bread", "soup"), analysed("Nice jam and tea" + "!" * 5000, "jam", "tea")]


def lines_of(path, reviews):
    write_rows(path, *flat_rows({"text": {str}}, reviews, FIELD_TYPES))
    return path.read_text(encoding="utf-8").splitlines(keepends=True)


@pytest.mark.parametrize("second", [[], [analysed("Fine cake", "cake")], FIRST], ids=["alone", "another", "twice"])
@pytest.mark.parametrize("sort", [False, True])
def test_sorting_and_joining_keep_the_reviews(tmp_path, second, sort):
    path = tmp_path / "a.csv"
    header, *lines = lines_of(path, FIRST) + lines_of(path, second)
    if sort:
        lines = sorted(set(lines) - {header}, key=lambda line: line.split(",")[2], reverse=True)
        lines = [line for line in lines for _ in range(2 if second is FIRST else 1)]
    path.write_text("".join([header, *lines]), encoding="utf-8")
    saved = [(row, sorted(found, key=lambda each: each["start"])) for row, found in read_saved(Reviews.from_file(path))]
    assert len(saved) == len(FIRST + second) and all(review in saved for review in FIRST + second)


def test_two_files_of_one_review_stay_two(tmp_path):
    path, reviews = tmp_path / "a.csv", [FIRST[0], analysed("Fine cake", "cake")]
    path.write_text("".join(lines_of(path, reviews[:1]) + lines_of(path, reviews[1:])[1:]), encoding="utf-8")
    assert list(numbered_saved(Reviews.from_file(path))) == [(2, *reviews[0]), (4, *reviews[1])]


@pytest.mark.parametrize(
    ("value", "expected"),
    [("spam", {}), (0.5, {}), (["spam"], {}), (FIRST[0][1], {"predictions": "predictions"})],
)
def test_a_users_own_predictions_are_not_ours(tmp_path, value, expected):
    rows = [{"text": "Tea", "predictions": []}, FIRST[0][0] | {"predictions": value}]
    write_jsonl(tmp_path / "a.jsonl", rows)
    assert saved_columns(Reviews.from_file(tmp_path / "a.jsonl")) == expected


def test_a_users_own_column_named_column_stays_theirs(tmp_path):
    reviews = [(FIRST[0][0] | {"column": "Letters"}, FIRST[0][1])]
    write_rows(tmp_path / "a.csv", *flat_rows({"text": {str}, "column": {str}}, reviews, FIELD_TYPES))
    assert list(read_saved(Reviews.from_file(tmp_path / "a.csv"))) == reviews
