import gzip
import itertools
import json

import pytest

from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.reviews.table import preview

TWO = ["Good soup", "Bad bread"]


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
        ("a.json", json.dumps({"text": dict(enumerate(TWO))}), TWO),
        ("a.json", json.dumps({"text": dict(enumerate(TWO)), "rating": {0: 5, 1: 2}}), TWO),
        ("a.csv", "id,type,message / 1,complaint,Good soup / 2,feedback,Bad bread", TWO),
        ("a.tsv", "\ttype\tmessage / 0\tfeedback\tGood soup / 1\tpraise\tBad bread", TWO),
        ("a.csv", "Antwort / Food, content, staff / Bad bread", ["Food, content, staff", "Bad bread"]),
        ("a.csv", "Customer feedback / Branch,What went wrong? / Quay,Good soup / Park,Bad bread", TWO),
        ("a.csv", "id;Why, or why not, today? / 1;Good soup / 2;Bad bread", TWO),
        # Encodings and separators
        ("a.csv", "id,review\r\n1,Good soup\r\n2,Bad bread".encode("utf-16"), TWO),
        ("a.txt", "\ufeffid\tWhy?\r\n1\tGood soup\r\n2\tBad bread".encode("utf-16-be"), TWO),
        ("a.jsonl.gz", gzip.compress('{"text": "Thé"}'.encode("utf-16")), ["Thé"]),
        ("a.csv", "sep=, / review / Good soup / Hot, thin", ["Good soup", "Hot, thin"]),
        ("a.csv", "sep=~ / id~review / 1~Good soup / 2~Bad bread", TWO),
        # What is no data
        ("a.csv", "id,text,rating / 1,Good soup,5 / 2,Bad bread,2 / Total,2 responses,7", TWO),
        ("a.csv", "id,text,rating / 1,Good soup,5 / Subtotal,,5 / 2,Bad bread,2 / ,Total:,7 / Average,,3.5", TWO),
        ("a.csv", "id,text / 1,Good soup / 2,Bad bread /  / For managers only / Page 1 of 1", TWO),
        ("a.csv", "text,rating / Good soup,5 / Bad bread,2 /  / Exported by Ann on 3 May", TWO),
        ("a.csv", "id,text,rating / 1,Good soup,5 / Rating,ID,Text / 2,2,Bad bread", TWO),
        ("a.csv", "May / id,text,n / 1,Good soup,5 /  / June / text,id / Bad bread,2", TWO),
        ("a.csv", "text / Good soup / Bad bread / Total: 2 responses", TWO),
        ("a.csv", "id,text,rating / 1,Good soup,5 / 2,Bad bread,2 / ,,3.5", TWO),
        ("a.csv", "text,rating / Good soup,5 / Bad bread,2 / ,3.5", TWO),
        ("a.csv", "id,text,rating / ---,---,--- / 1,Good soup,5 / -,-,- / 2,Bad bread,2 / -", TWO),
        ("a.csv", "shop,text,rating / Quay,Good soup,5 / Quay Total,,5 / Park,Bad bread,2 / Park Total,,2", TWO),
        ("a.csv", "id,text,rating / 1,Good soup,5 / 2,Bad bread,2 / Number of responses,2, / Std dev,,1.5", TWO),
        # What only looks like that
        ("a.csv", "text,rating / Good soup,5 / ,4", ["Good soup", ""]),
        ("a.csv", "id,text,rating / 1,Good soup,5 / ,,4 / 3,-,2", ["Good soup", "", "-"]),
        ("a.csv", "text,rating / Good soup,5 / Overpriced in total,1", ["Good soup", "Overpriced in total"]),
        ("a.csv", "text,rating / Good soup,5 / Average,3", ["Good soup", "Average"]),
        ("a.csv", "text,rating / Good soup,5 / Total waste of 2 hours,1", ["Good soup", "Total waste of 2 hours"]),
        ("a.csv", "text,rating / Total 5 star stay,5 / Bad bread,2", ["Total 5 star stay", "Bad bread"]),
        ("a.csv", 'text,rating / "Hi, / It broke, / Sorry",1', ["Hi,\nIt broke,\nSorry"]),
        ("a.csv", "brand,text / Shell,Good soup / Total,Bad bread", TWO),
        ("a.csv", "text,rating / Good soup,5 /  / Bad bread", TWO),
        ("a.csv", "id,text,tag / 1,Good soup / 2,Bad bread,late", TWO),
        (
            "a.csv",
            "shop,text / Old Quay, Good soup / New Quay, Bad bread / Old Quay, Tea",
            [" Good soup", " Bad bread", " Tea"],
        ),
        ("a.csv", 'shop,text,n / Quay,"Hot, fresh / Thin, cold, late",2', ["Hot, fresh\nThin, cold, late"]),
    ],
    ids=itertools.count(),
)
def test_the_texts_of_a_file(read, name, content, expected):
    assert list(read(content, name).texts()) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Report,Feedback / id,review / 1,Good soup", "rows 1 and 2 could both be the header"),
        ("a.csv", "name,review / Ann,Food,content,staff / Bo,Bad bread", "line 2: a cell has no column name"),
        ("a.csv", "id,review / 1, / 2, ", "'review' is empty"),
        ("a.csv", "review,reply / ,Do come back to us soon", "'review' is empty"),
        ("a.tsv", 'id\treview / 1\t"Best soup ever / 2\tFine / 3\tPizza of 12"', "lines 2 to 4 look like rows"),
        ("a.tsv", 'review / "Best soup ever / Fine / Pizza of 12"', "lines 2 to 4 look like rows"),
        ("a.csv", 'id,review / 1,"Best soup ever / 2,Fine / 3,Pizza of 12"', "lines 2 to 4 look like rows"),
        ("a.tsv", 'id\treview / 1\t"Best soup ever / 2\tA 12" pizza', "line 2: a quotation mark is not closed"),
        ("a.csv", 'id,review / 1,Fine / 2,"Cut sho', "line 3: a quotation mark is not closed"),
        ("a.csv.gz", gzip.compress(b"review\nGood soup\n")[:-9], "not a whole gzip file"),
        ("a.json", '[{"text": "Tea"}, / 7]', "item 2: expected a JSON object"),
        ("a.json", '[{"text": "Tea"}, / {"text"', "line 2: expected one JSON object"),
        ("a.csv", "Report,Feedback, / id,branch,words / 1,Harbour,Good soup", "line 2: a cell has no column name"),
        ("a.csv", "feedback,shop / 0,Quay / n/a,Park / 1,Quay", "no texts.*'0'.*`text_column`: 'shop'"),
        (
            "a.csv",
            'name,text,rating / A,"Great stay,5 / B,Rude staff,1 / C,TV was 32",2',
            "lines 2 to 4 look like rows",
        ),
        ("a.csv", 'name,text / A,"Great stay / B,Rude staff / C,TV was 32"', "lines 2 to 4 look like rows"),
        ("a.csv", "rating,text,tag / 3,Nice room, bad wifi", "line 2: a text seems to go on"),
        ("a.csv", "text;tag / Fine;new / Nice room; Bad wifi", "line 3: a text seems to go on"),
        ("a.csv", "id,text,rating / 1,Nice room / but bad wifi,3", "line 3 looks like the rest of line 2"),
        ("a.csv", "name,text,rating / Ann,Nice room / Bad wifi,3", "line 3 looks like the rest of line 2"),
        ("a.csv", "id,rating,text / 1,3,Nice room / Bad wifi", "line 3 looks like the rest of line 2"),
        ("a.tsv", "text\trating / Nice room / but bad wifi\t3", "line 3 looks like the rest of line 2"),
        ("a.csv", "id,text,n / 1,Fine,5 / id,stars,text / 2,1,Cold", "line 3: a second header"),
        ("a.csv", "The soup was cold,2 / The bread was stale,1", "no header"),
    ],
    ids=itertools.count(),
)
def test_a_file_that_could_be_misread_is_refused(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)


def test_a_named_separator_vouches_for_the_cells(read):
    assert list(read("text,tag / Nice room, late", delimiter=",").texts()) == ["Nice room"]


def test_cells_follow_a_second_header_and_the_reading_says_what_was_left_out(read):
    table = read("id,text,rating / 1,Good soup,5 / rating,id,text / 2,7,Bad bread / Total,2 responses,7")
    assert [review.cells for review in table][1] == {"id": "7", "text": "Bad bread", "rating": "2"}
    first, second = table.reading.lines()
    assert first.endswith("a.csv: 2 rows, with texts from 'text'; ratings from 'rating' (1 to 5).")
    assert second == "Left out: line 5 ('Total'), which is no data."


def test_named_columns_and_separators(save, read):
    content = "Title / id\ttype\tmessage / 1\tcomplaint\tGood soup / 2\tfeedback\tBad bread"
    assert preview(save("a.txt", content), ReadingOptions(delimiter="tab"))[0] == ["id", "type", "message"]
    first, _ = read(content, "a.txt", text_column=["Message", "type"], key_column="ID", delimiter="tab")
    assert {text.column: text.text for text in first.texts} == {"message": "Good soup", "type": "complaint"}
    assert first.key == "1"


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.csv", 'Title /  / id,review / 1,"Good / soup" / , / 2,Bad bread', [4, 6]),
        ("a.csv", "sep=; / id;review / 1;Tea", [2]),
        ("a.jsonl", '{"text": "Tea"} /  / {"text": "Jam"}', [1, 3]),
        ("a.txt", " / Tea / Jam", [2, 3]),
    ],
)
def test_places_are_those_that_the_user_sees(read, name, content, places):
    assert [review.row for review in read(content, name)] == places


def test_no_row_of_a_changed_file_is_given_out(save, read):
    rows = read("Old text\n" * 5000, "a.txt").texts()
    seen = {next(rows)}
    save("a.txt", "New words\n" * 5000)
    with pytest.raises(ValueError, match="changed while it was in use"):
        seen.update(rows)
    assert seen == {"Old text"}
