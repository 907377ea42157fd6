import gzip
import json

import pytest

from aspect_sentiment.analysis.reviews import Reviews, column_names

TWO = ["Good soup", "Bad bread"]


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        """In `content`, " / " separates lines."""
        data = content if isinstance(content, bytes) else content.replace(" / ", "\n").encode()
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "review / Food, content, staff all bad / Bad bread", ["Food, content, staff all bad", "Bad bread"]),
        ("a.csv", "review / Good soup / Food, content, staff / Bad", ["Good soup", "Food, content, staff", "Bad"]),
        ("a.csv", "review / Hot, thin / Cold, stale / Fine, really", ["Hot, thin", "Cold, stale", "Fine, really"]),
        ("a.csv", "review / Good soup / feedback / Bad bread", ["Good soup", "feedback", "Bad bread"]),
        ("a.csv", 'review / "Great", I said / "Two / lines"', ['"Great", I said', "Two\nlines"]),
        ("a.csv", "Report,Feedback, / id,branch,review / 1,Harbour,Good soup", ["Good soup"]),
        ("a.csv", "Report,Feedback, / name,branch,review / Ann,Harbour,Good soup", ["Good soup"]),
        ("a.csv", "Exported by,Ann / id,review / 1,Good soup / 2,Bad bread", TWO),
        ("a.csv", "Exported by,Ann /  / name,review / Bo,Good soup / Cy,Bad bread", TWO),
        ("a.csv", "Reviews / id, review / 1, Good soup / 2, Bad bread", TWO),
        ("a.csv", "id;review / 1;Hot, content, ok / 2;Old, dry, sad", ["Hot, content, ok", "Old, dry, sad"]),
        ("a.csv", "My export /  / review / Good soup / Bad bread", TWO),
        ("a.csv", "type,review / praise,Good soup / feedback,Bad bread", TWO),
        ("a.csv", "id,review / 1,Good soup / \ufeffid,review / 1,Bad bread", TWO),
        ("a.csv", 'id,review,shop / 1,"Great" staff,"Quay, east" / 2,"""Ok"" tea",x', ['"Great" staff', '"Ok" tea']),
        ("a.csv", 'id,review / 1,"Good soup / Bad bread, though"', ["Good soup\nBad bread, though"]),
        ("a.csv", "id,review / 1,'-ish' was the word", ["'-ish' was the word"]),
        ("a.tsv", 'id\treview / 1\t"Great" staff / 2\tA 12" pizza', ['"Great" staff', 'A 12" pizza']),
        ("a.tsv", 'id\treview / 1\t"Good soup / Bad bread"', ["Good soup\nBad bread"]),
        ("a.tsv", "\treview / 0\tGood soup / 1\tBad bread", TWO),
        ("a.tsv", "\tid\treview / 0\t7\tGood soup / 1\t8\tBad bread", TWO),
        ("a.txt", "id\treview / 1\tGood soup / 2\tBad bread", TWO),
        ("a.txt", "Good\tsoup / Bad bread", ["Good\tsoup", "Bad bread"]),
        ("a.csv.gz", gzip.compress(b"id;review\n1;Good soup\n2;Bad bread\n"), TWO),
        ("a.json", json.dumps([{"text": text} for text in TWO], indent=1), TWO),
        ("a.json", json.dumps(TWO), TWO),
    ],
    ids=range(26),
)
def test_the_texts_of_a_file(save, name, content, expected):
    assert list(Reviews.from_file(save(name, content)).all_texts()) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,type,message / 1,complaint,Cold / 2,feedback,Great / 3,praise,Nice", "'message'.*--text-column"),
        ("a.csv", "type,message / complaint,Cold / feedback,Great / praise,Nice", "'message'.*--text-column"),
        ("a.csv", "message / Food, content, staff / Bad bread", r"\('message'\).*--text-column"),
        ("a.tsv", "\ttype\tmessage / 0\tfeedback\tGreat / 1\tpraise\tNice", "'message'.*--text-column"),
        ("a.csv", "Report,Feedback / id,review / 1,Good soup", "rows 1 and 2 could both be the header"),
        ("a.csv", "Report,Feedback, / id,branch,message / 1,Harbour,Good soup", "line 2: a cell has no column name"),
        ("a.csv", "name,review / Ann,Food,content,staff / Bo,Bad bread", "line 2: a cell has no column name"),
        ("a.csv", "feedback,message / 0,Good soup / n/a,Tea / 1,Bad bread", "no texts.*'0'.*--text-column: 'message'"),
        ("a.csv", "id,review / 1, / 2, ", "'review' is empty"),
        ("a.tsv", 'id\treview / 1\t"Best soup ever / 2\tFine / 3\tPizza of 12"', "lines 2 to 4 look like rows"),
        ("a.tsv", 'review / "Best soup ever / Fine / Pizza of 12"', "lines 2 to 4 look like rows"),
        ("a.csv", 'id,review / 1,"Best soup ever / 2,Fine / 3,Pizza of 12"', "lines 2 to 4 look like rows"),
        ("a.tsv", 'id\treview / 1\t"Best soup ever / 2\tA 12" pizza', "line 2: a quotation mark is not closed"),
        ("a.csv", 'id,review / 1,Fine / 2,"Cut sho', "line 3: a quotation mark is not closed"),
        ("a.csv.gz", gzip.compress(b"review\nGood soup\n")[:-9], "not a whole gzip file"),
        ("a.json", '[{"text": "Tea"}, / 7]', "item 2: expected a JSON object"),
        ("a.json", '[{"text": "Tea"}, / {"text"', "line 2: expected one JSON object"),
    ],
    ids=range(17),
)
def test_a_file_that_could_be_misread_is_refused(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        Reviews.from_file(save(name, content)).survey()


def test_named_columns_and_separators(save):
    path = save("a.txt", "Title / id\ttype\tmessage / 1\tcomplaint\tGood soup / 2\tfeedback\tBad bread")
    assert column_names(path, delimiter="tab") == ["id", "type", "message"]
    reviews = Reviews.from_file(path, ["Message", "type"], delimiter="tab")
    assert reviews.texts(next(reviews.rows())) == {"message": "Good soup", "type": "complaint"}


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.csv", 'Title /  / id,review / 1,"Good / soup" / , / 2,Bad bread', [4, 6]),
        ("a.jsonl", '{"text": "Tea"} /  / {"text": "Jam"}', [1, 3]),
        ("a.txt", " / Tea / Jam", [2, 3]),
    ],
)
def test_places_are_those_that_the_user_sees(save, name, content, places):
    assert [place for place, _ in Reviews.from_file(save(name, content)).numbered()] == places


def test_no_row_of_a_changed_file_is_given_out(save):
    rows = Reviews.from_file(save("a.txt", "Old text\n" * 5000)).all_texts()
    seen = {next(rows)}
    save("a.txt", "New words\n" * 5000)
    with pytest.raises(ValueError, match="changed while it was in use"):
        seen.update(rows)
    assert seen == {"Old text"}
