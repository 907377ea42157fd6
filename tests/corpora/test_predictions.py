"""Saved predictions, as people edit them. The report and training have to read each edit alike."""

import csv
from pathlib import Path

import pytest

from aspect_sentiment.analysis.analyser import Analyser
from aspect_sentiment.analysis.saved_contents import holds_predictions, saved_contents
from aspect_sentiment.corpora.loading import read_records
from aspect_sentiment.corpora.records import pair_of
from aspect_sentiment.corpora.retyped_names import Spellings
from aspect_sentiment.reviews.options import ReadingOptions
from aspect_sentiment.tables.writing import write_rows
from support.checks import saved_results, write_jsonl

ONE, TWO = "The driver cancelled and the staff were rude.", "Kind staff, but a late driver."
CANCELLED = "driver cancellations"


def row(number, text, aspect, label, topic):
    offsets = {"start": text.index(aspect), "end": text.index(aspect) + len(aspect)}
    verdict = {"label": label, "score": 0.9, "topic": topic, "topic_score": 0.8}
    return {"row": number, "shop": "Quay", "text": text, "aspect": aspect} | offsets | verdict


ROWS = [
    row(1, ONE, "driver", "negative", CANCELLED),
    row(1, ONE, "staff", "negative", "staff"),
    row(2, TWO, "staff", "positive", "staff"),
    row(2, TWO, "driver", "negative", CANCELLED),
]
FIRST = {("driver", "negative", CANCELLED), ("staff", "negative", "staff")}
SECOND = {("staff", "positive", "staff"), ("driver", "negative", CANCELLED)}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(rows, over_ours=True):
    """As a spreadsheet saves them: over the file that `predict` wrote, or where nothing tells that it was edited."""
    if over_ours:
        write_rows(Path("a.csv"), {column: {str} for column in ROWS[0]}, ROWS, overwrite=True)
    with open("a.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return Path("a.csv")


def edited(index, **cells):
    return [each | cells if position == index else each for position, each in enumerate(ROWS)]


def for_the_report(path):
    contents = saved_contents(path, ReadingOptions(), Analyser("./not-needed"))
    (texts,), codes = contents.reviews.texts.values(), contents.codes
    said = [set() for _ in texts]
    for review, topic, label, finding in zip(codes.review, codes.topic, codes.label, codes.finding, strict=True):
        words = texts[review][slice(*contents.findings.aspect[finding])]
        said[review].add((words, contents.labels[label], contents.codebook[topic].name))
    return said


def for_training(path):
    return [
        {(record["text"][slice(*pair_of(each)[0])], each["label"], each["topic"]) for each in record["opinions"]}
        for record in read_records(str(path))
    ]


def without(*columns):
    return [{name: cell for name, cell in each.items() if name not in columns} for each in edited(2, label="negative")]


CORRECTED = [FIRST, {("staff", "negative", "staff"), ("driver", "negative", CANCELLED)}]
EMPTY = {"start": "", "end": "", "score": "", "topic_score": ""}
EDITS = {
    "none": (ROWS, [FIRST, SECOND]),
    "an added aspect": (
        [*ROWS, ROWS[0] | EMPTY | {"aspect": "Cancelled"}],
        [FIRST | {("cancelled", "negative", CANCELLED)}, SECOND],
    ),
    "an added row without its number": (
        [*ROWS, ROWS[0] | EMPTY | {"aspect": "rude", "row": ""}],
        [FIRST | {("rude", "negative", CANCELLED)}, SECOND],
    ),
    "an added row above its review": (
        [ROWS[0] | EMPTY | {"aspect": "rude", "row": ""}, *ROWS],
        [FIRST | {("rude", "negative", CANCELLED)}, SECOND],
    ),
    "remarks, and no row": ([each | {"remark": each["aspect"]} for each in without("row")], CORRECTED),
    "letter case": (edited(2, label=" Negative", topic="Staff"), CORRECTED),
    "no score": (without("score"), CORRECTED),
    "no row": (without("row"), CORRECTED),
    "no topic_score": (without("topic_score"), CORRECTED),
    "no offsets": (without("start", "end"), CORRECTED),
    "none of the three": (without("row", "score", "topic_score"), CORRECTED),
    "an emptied score": (edited(2, label="negative", score=""), CORRECTED),
    "a second topic": ([*ROWS, ROWS[1] | {"topic": "manners"}], [FIRST | {("staff", "negative", "manners")}, SECOND]),
    "a retyped aspect": (
        edited(3, aspect="late driver"),
        [FIRST, {("staff", "positive", "staff"), ("late driver", "negative", CANCELLED)}],
    ),
    "a text retyped in one row": (edited(1, text=f"Oh. {ONE}"), [FIRST, SECOND]),
    "a text retyped in all": ([each | {"text": f"Well, well. {each['text']}"} for each in ROWS], [FIRST, SECOND]),
    "sorted": (sorted(ROWS, key=lambda each: each["aspect"]), [FIRST, SECOND]),
}


@pytest.mark.parametrize("read", [for_the_report, for_training])
@pytest.mark.parametrize("edit", EDITS)
def test_a_correction_is_kept(read, edit):
    rows, expected = EDITS[edit]
    assert read(save(rows)) == expected


@pytest.mark.parametrize("read", [for_the_report, for_training])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"label": "negatve"}, "'negatve' is no label. Did you mean 'negative'"),
        ({"label": "Neg"}, "'Neg' is no label. Did you mean 'negative'"),
        ({"label": "Bad"}, "'Bad' is no label. Did you mean 'negative'"),
        ({"label": "angry"}, "'angry' is none of negative, neutral, positive"),
        ({"topic": "driver cancelations"}, "'driver cancelations' is nearly 'driver cancellations'"),
        ({"topic": "driver-cancellations"}, "is nearly 'driver cancellations'"),
        ({"topic": "stsff"}, "'stsff' is nearly 'staff'"),
        ({"topic": "staffs"}, "'staffs' is nearly 'staff'"),
        ({"aspect": "pilot"}, "the aspect 'pilot' is not in the text"),
        ({"label": ""}, "it has no label"),
        ({"start": "many"}, "must be a whole number"),
    ],
)
def test_a_slip_is_an_error_that_names_its_row(read, cells, message):
    with pytest.raises(ValueError, match=f"a.csv, (row|line) 5: .*{message}"):
        read(save(edited(3, **cells)))


@pytest.mark.parametrize(
    "names",
    [
        ("heating", "seating"),
        ("Room 12", "Room 1-2"),
        ("Room 12", "Room 1"),
        ("fee", "fees"),
        ("check-in", "check-out"),
    ],
)
def test_topics_that_are_merely_alike_stay_apart(names):
    assert not list(Spellings([names[0], *names]).twins())


@pytest.mark.parametrize("read", [for_the_report, for_training])
@pytest.mark.parametrize(
    ("labels", "topics"),
    [
        (["negative"] * 4, ["parking", "parking", "parking", "packing"]),
        (["negative"] * 4, ["wifi", "wifi", "wifi", "wi-fi"]),
        (["negativ", "neutral", "neutral", "positiv"], ["staff"] * 4),
        (["neg", "neutral", "neutral", "pos"], ["staff"] * 4),
        (["negative", "negative", "positive", "suggestion"], ["staff"] * 4),
    ],
)
def test_a_file_that_may_be_unedited_keeps_every_name(read, labels, topics):
    """Release 0.1.0 kept no record of what it wrote, and a file may travel without one."""
    rows = [each | {"label": label, "topic": topic} for each, label, topic in zip(ROWS, labels, topics, strict=True)]
    said = [(each["aspect"], each["label"], each["topic"]) for each in rows]
    assert read(save(rows, over_ours=False)) == [set(said[:2]), set(said[2:])]


def test_without_a_record_a_slip_is_named_or_if_the_row_was_typed_refused(caplog):
    path = save(edited(3, topic="stsff"), over_ours=False)
    assert "'stsff' is nearly 'staff'" in saved_contents(path, ReadingOptions(), Analyser("./not-needed")).notes[-1]
    assert for_training(path) and "'stsff' is nearly 'staff'" in caplog.text
    for cells in ({"topic": "stsff", "topic_score": ""}, {"label": "bad"}):
        with pytest.raises(ValueError, match="row 5"):
            for_the_report(save(edited(3, **cells), over_ours=False))


@pytest.mark.parametrize("read", [for_the_report, for_training])
def test_two_real_topics_may_be_one_letter_apart(read):
    def rows(last):
        walks = [row(number, "A muddy path.", "path", "negative", "trails") for number in (1, 2)]
        return [*walks, row(3, f"A short {last}.", last, "negative", "trials")]

    write_rows(Path("b.csv"), {column: {str} for column in ROWS[0]}, rows("test"))
    assert read(Path("b.csv"))[-1] == {("test", "negative", "trials")}
    assert read(save(rows("trial")))[-1] == {("trial", "negative", "trials")}
    elsewhere = row(4, "Trials!", "Trials", "negative", "x")
    assert read(save([elsewhere, *rows("test")]))[-1] == {("test", "negative", "trials")}
    with pytest.raises(ValueError, match="'trials' is nearly 'trails'"):
        read(save(rows("trail")))


@pytest.mark.parametrize("read", [for_the_report, for_training])
def test_the_analysed_column_is_the_one_that_holds_the_words(read):
    rows = [{"Feedback": "Bad staff"} | {"Q2" if name == "text" else name: c for name, c in r.items()} for r in ROWS]
    assert read(save(rows)) == [FIRST, SECOND]


def test_a_report_says_which_columns_it_took():
    contents = saved_contents(save([{"stars": 4} | each for each in ROWS]), ReadingOptions(), Analyser("./not-needed"))
    assert contents.notes == ["a.csv: 2 rows, with texts from 'text'; ratings from 'stars' (1 to 5)."]


def test_joined_files_keep_their_reviews():
    other = [row(1, TWO, "staff", "positive", "staff")]
    assert for_the_report(save(ROWS + ROWS + other)) == [FIRST, SECOND, FIRST, SECOND, {("staff", "positive", "staff")}]


def test_a_users_own_columns_stay_theirs():
    own = {"row": 1, "text": TWO, "score": 5, "topic": "mine", "column": "Letters"}
    path = save([own | {"aspect": "staff", "start": 5, "end": 10, "label": "positive"}])
    cells = {"text": TWO, "score": "5", "topic": "mine", "column": "Letters"}
    assert saved_results(path) == [(cells, [("staff", None, "positive", None)])]


@pytest.mark.parametrize(("value", "is_ours"), [("spam", False), (0.5, False), (["spam"], False), (ROWS[:1], True)])
def test_a_users_own_predictions_are_not_ours(value, is_ours):
    write_jsonl(Path("a.jsonl"), [{"text": "Tea", "predictions": []}, {"text": ONE, "predictions": value}])
    assert holds_predictions(Path("a.jsonl"), ReadingOptions()) == is_ours
