"""A stored analysis of format 1, and the topics that it was taught. Never regenerate these files."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from transformers import pipeline

from aspect_sentiment import Analysis, analyse
from aspect_sentiment.store import database
from aspect_sentiment.workbench.desk import Desk
from support.checks import ROOT, assert_same

FOLDER = ROOT / "tests/checkpoints/format_1"
STORED = FOLDER / "analysis"
MODEL, OTHER_WEIGHTS = FOLDER / "codes", FOLDER / "topics"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())
TAUGHT = json.loads((STORED / "taught.json").read_bytes())
NEW_REVIEW = {"id": "new", "comment": "The staff was awful.", "stars": 1, "date": "2026-03-01", "shop": "Quay"}
ANALYSED_AGAIN = "They are analysed again"


def unpack(store, model):
    """Its model's name now leads to `model`, as a ready model's name leads to its latest weights."""
    store.write_bytes(gzip.decompress((STORED / "reviews.db.gz").read_bytes()))
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE models SET name = ?", [str(model)])


def unpacked(store, model):
    unpack(store, model)
    return Analysis.open(store)


def records(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso"))


def assert_has(actual, expected):
    """A later release may add fields."""
    rows = json.loads(json.dumps(actual))
    assert_same([{name: row[name] for name in expected[0]} for row in rows], expected, 1e-3)


def assert_keeps_what_people_did(analysis):
    fields = ("name", "parent", "description", "examples", "read_as", "includes")
    entries = [{name: getattr(entry, name) for name in fields} for entry in analysis.codebook.entries(0)]
    assert_has(entries, [{name: entry[name] for name in fields} for entry in EXPECTED["codebook"]])
    checks = [{"review": e["review"]} | analysis.coded(e["review"]).check._asdict() for e in EXPECTED["checks"]]
    assert_has(checks, EXPECTED["checks"])


def test_it_opens_whole_and_reports_without_its_model(store, tmp_path):
    with unpacked(store, tmp_path / "gone") as analysis:
        assert_keeps_what_people_did(analysis)
        for part in ("reviews", "findings", "codes", "accuracy"):
            assert_has(records(getattr(analysis, part)()), EXPECTED[part])
        assert [entry.reviews for entry in analysis.codebook.entries(0)] == [e["reviews"] for e in EXPECTED["codebook"]]
        assert {name: topic.get("taught") for name, topic in analysis.topics.items()} == {
            name: topic.get("taught") for name, topic in TAUGHT.items()
        }
        assert "Who served us, and how" in analysis.report_html()


def test_once_opened_it_has_the_tables_of_a_new_one(store):
    query = "SELECT name, sql FROM sqlite_master"
    with unpacked(store, MODEL) as analysis, closing(database.Database(None, create=True)) as new:
        assert dict(analysis.database.execute(query)) == dict(new.execute(query))
        assert not analysis.database.execute("PRAGMA foreign_key_check").fetchall()


def test_one_that_may_only_be_read_opens_and_stays_as_it_is(store, monkeypatch):
    unpack(store, MODEL)
    before, connect = store.read_bytes(), sqlite3.connect

    def read_only(name, *arguments, **keywords):
        return connect(f"{store.as_uri()}?mode=ro" if name == store else name, *arguments, **keywords, uri=True)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    with Analysis.open(store) as analysis:
        assert_has(records(analysis.codes()), EXPECTED["codes"])
        with pytest.raises(OSError, match=r"Cannot use .*readonly"):
            analysis.check(0, [])
    assert store.read_bytes() == before


def test_a_deleted_topic_returns_with_the_checks_that_were_made_while_it_was_there(store):
    unpack(store, MODEL)
    late = next(check["review"] for check in EXPECTED["checks"] if check["is_random"])
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE checks SET checked_at = datetime(checked_at, '+1 day') WHERE review = ?", [late])
    with Analysis.open(store) as analysis:
        returned = analysis.codebook.add("battery life")
        assert analysis.measure().topics[returned].checked == EXPECTED["accuracy"][0]["checked"] - 1
        assert returned not in analysis.coded(late).check.asked


def test_the_workbench_undoes_a_check_that_it_noted_in_format_1(store, tmp_path):
    unpack(store, MODEL)
    check = next(check for check in EXPECTED["checks"] if check["is_random"])
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("DELETE FROM check_codes WHERE topic IN (SELECT id FROM topics WHERE name = 'battery life')")
        (last,) = connection.execute("SELECT last_topic FROM checks WHERE review = ?", [check["review"]]).fetchone()
    step = {"title": "Checked", "part": {"kind": "check", "review": check["review"]}, "id": "a", "before": None}
    notes = {"done": [step | {"after": [check["codes"], last, True, None]}], "undone": []}
    (tmp_path / "notes.json").write_text(json.dumps(notes | {"pending": None, "proposal": None}))
    desk = Desk(store, tmp_path / "notes.json")
    desk.history.undo(desk.analysis, "a")
    assert desk.analysis.coded(check["review"]).check is None
    desk.close(0)


def test_its_own_model_reads_only_what_is_new(store, encoded, capsys):
    with unpacked(store, MODEL) as analysis:
        assert analysis.add(STORED / "february.csv").known == 20
        assert analysis.add([NEW_REVIEW, NEW_REVIEW | {"id": "r3"}])._asdict() == {
            "new": 1, "known": 0, "changed": 0, "removed": 1
        }  # fmt: skip
        assert encoded == [NEW_REVIEW["comment"]] and ANALYSED_AGAIN not in capsys.readouterr().err
        assert_has([code for code in records(analysis.codes()) if code["review"] < 70], EXPECTED["codes"])


@pytest.mark.parametrize(
    "change",
    [
        lambda analysis: analysis.add([NEW_REVIEW]),
        lambda analysis: analysis.teach([{"text": "The staff was awful, really.", "topic": "staff"}]),
    ],
    ids=["adding", "teaching"],
)
def test_other_weights_analyse_again_say_so_and_keep_the_codebook_and_the_checks(store, capsys, change):
    with unpacked(store, OTHER_WEIGHTS) as analysis:
        assert "Who served us, and how" in analysis.report_html()
        change(analysis)
        assert ANALYSED_AGAIN in capsys.readouterr().err
        assert_keeps_what_people_did(analysis)
        assert analysis.measure().overall.checked == EXPECTED["accuracy"][0]["checked"]
        assert analysis.topics["menu"]["taught"]
        assert pipeline("aspect-sentiment", model=str(OTHER_WEIGHTS))("The pasta was great.", topics=analysis.topics)


def test_checks_of_stored_reviews_are_learnt_from_the_stored_vectors_whatever_the_weights(store, encoded):
    with unpacked(store, OTHER_WEIGHTS) as analysis:
        (drawn,) = analysis.to_check()
        analysis.teach([{"review": drawn.review, "topic": "staff"}])
        assert not encoded and analysis.measure().overall.checked == EXPECTED["accuracy"][0]["checked"] + 1
        assert_keeps_what_people_did(analysis)


def test_taught_topics_keep_their_results():
    texts, results = zip(*((case["input"], case["output"]) for case in EXPECTED["taught"]), strict=True)
    assert_same(pipeline("aspect-sentiment", model=str(MODEL))(list(texts), topics=TAUGHT), list(results))
    expected = [{"review": number} | each for number, own in enumerate(results) for each in own]
    assert_has(records(analyse(texts, STORED / "taught.json", MODEL).findings()), expected)


def test_lessons_that_came_with_the_topics_are_not_dropped_in_silence(store, capsys):
    analyse([NEW_REVIEW], TAUGHT, MODEL, store).close()
    with analyse(None, model=OTHER_WEIGHTS, store=store) as analysis:
        assert "no longer applies" in capsys.readouterr().err and "taught" not in analysis.topics["menu"]
