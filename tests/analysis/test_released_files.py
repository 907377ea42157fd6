"""Models with topics, and the files that release 0.1.0 wrote with them. Never regenerate these files."""

import json

import pytest
from transformers import pipeline

from aspect_sentiment import analyse
from aspect_sentiment.corpora.loading import read_records
from aspect_sentiment.topics.files import read_topics
from support.checks import ROOT, as_said, assert_same, read_jsonl, saved_results

FOLDER = ROOT / "tests/checkpoints/format_1"
SAVED = FOLDER / "saved"
EXPECTED = json.loads((SAVED / "expected.json").read_bytes())
PREDICTIONS = [row["predictions"] for row in read_jsonl(SAVED / "predictions.jsonl")]


@pytest.mark.parametrize(("name", "tolerance"), [("topics", 1e-4), ("topics_int8", 0.02), ("codes", 1e-4)])
def test_a_model_with_topics_keeps_its_predictions(name, tolerance):
    pipe = pipeline("aspect-sentiment", model=str(FOLDER / name))
    for case in json.loads((FOLDER / name / "expected.json").read_bytes()):
        assert_same(pipe(case["input"], all_scores=True, **case["arguments"]), case["output"], tolerance)


@pytest.mark.parametrize("name", ["topics.yaml", "found.yaml"])
def test_a_topics_file_keeps_its_meaning(name):
    topics = read_topics(SAVED / name)
    assert {name: list(topic.examples) for name, topic in topics.items() if not topic.description} == EXPECTED[name]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "xlsx", "parquet"])
def test_saved_predictions_open_whole(command, suffix):
    path = SAVED / f"predictions.{suffix}"
    assert [results for _, results in saved_results(path)] == list(map(as_said, PREDICTIONS))
    assert read_records(str(path)) == EXPECTED["records"]["jsonl" if suffix == "jsonl" else "csv"]
    command("report", path, "--model", FOLDER / "topics")
    assert "Wrote report.html" in command.said


def test_predict_and_analyse_give_what_was_saved(command):
    source, topics, model = SAVED / "reviews.csv", SAVED / "topics.yaml", FOLDER / "topics"
    command("predict", "-i", source, "--topics", topics, "--model", model, "-o", "out.jsonl")
    assert_same(read_jsonl("out.jsonl"), read_jsonl(SAVED / "predictions.jsonl"))
    findings = json.loads(analyse(source, topics, model).findings().to_json(orient="records"))
    assert_same(findings, [{"review": number} | each for number, own in enumerate(PREDICTIONS) for each in own], 1e-3)
