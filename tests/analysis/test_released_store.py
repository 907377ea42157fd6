"""A stored analysis of format 1, and the topics that it was taught. Never regenerate these files."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from transformers import pipeline

from aspect_sentiment import Analysis, analyse
from support.checks import ROOT, assert_same

FOLDER = ROOT / "tests/checkpoints/format_1"
STORED = FOLDER / "analysis"
MODEL, OTHER_WEIGHTS = FOLDER / "codes", FOLDER / "topics"
EXPECTED = json.loads((STORED / "expected.json").read_bytes())
TAUGHT = json.loads((STORED / "taught.json").read_bytes())
NEW_REVIEW = {"id": "new", "comment": "The staff was awful.", "stars": 1, "date": "2026-03-01", "shop": "Quay"}
ANALYSED_AGAIN = "They are analysed again"


def unpacked(store, model):
    """The store, whose model's name now leads to `model`, as a ready model's name leads to its latest weights."""
    store.write_bytes(gzip.decompress((STORED / "reviews.db.gz").read_bytes()))
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE models SET name = ?", [str(model)])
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
