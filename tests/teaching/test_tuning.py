"""Tuning the encoder, and scoring a codebook with `evaluate`."""

import csv
import json

import pandas
import pytest

from aspect_sentiment import Analysis
from aspect_sentiment.analysis import tuning
from support.teaching import TEXTS, TOPICS, codes_of, true_codes, true_rows

ALL = range(len(TEXTS))


@pytest.mark.parametrize("is_better", [True, False])
def test_a_tuned_model_is_kept_only_if_it_measures_better(store, topical_pipe, tmp_path, monkeypatch, is_better):
    scored, f1 = [], tuning._f1

    def favouring(examples, *arguments):
        scored.append(examples.candidates.vectors.sum())
        return f1(examples, *arguments) + (len(scored) == 1 + is_better)

    monkeypatch.setattr(tuning, "_f1", favouring)
    monkeypatch.setattr(tuning, "LEAST_EXAMPLES", 50)
    folder, weights = tmp_path / "tuned", topical_pipe.model.topic_head.bias.clone()
    with Analysis.open(store, topical_pipe) as analysis:
        with pytest.raises(ValueError, match="Tuning needs 50 coded reviews"):
            analysis.tune(folder)
        analysis.teach(true_rows(ALL), random=True)
        before = analysis.topics
        assert analysis.tune(folder).is_kept == is_better == folder.exists() == (analysis.topics != before)
        assert analysis.measure().overall.checked == len(TEXTS) // (4 if is_better else 1)
        assert codes_of(analysis) == true_codes(ALL)
        with pytest.raises(ValueError, match="exists already"):
            analysis.tune(tmp_path)
    assert abs(scored[0] - scored[1]) > 0.01 and topical_pipe.model.topic_head.bias.equal(weights)


def test_evaluate_finds_no_fault_with_its_own_output_and_each_in_a_coding(command, topical, analysis, tmp_path):
    analysis.teach(true_rows(ALL))
    (tmp_path / "topics.json").write_text(json.dumps(analysis.topics))
    pandas.DataFrame({"text": TEXTS}).to_csv("texts.csv", index=False)
    given = "--topics", "topics.json", "--model", topical
    command("predict", "--input", "texts.csv", "--output", "results.csv", *given)
    scores = json.loads(command("evaluate", "results.csv", "--json", *given))
    assert scores["topic_f1"] == 1 and list(scores["topics"]) == TOPICS and "accuracy" in scores

    coding = {"text": ["The pasta was great.", "The staff was awful."], "codes": ["pasta (negative)", "service"]}
    pandas.DataFrame(coding).to_csv("coding.csv", index=False)
    assert "topic_f1" in command("evaluate", "coding.csv", "--errors", "wrong.csv", *given)
    with open("wrong.csv", encoding="utf-8-sig") as file:
        errors = [(row["topic"], row["error"]) for row in csv.DictReader(file)]
    assert errors == [("pasta", "wrong label"), ("service", "missed"), ("staff", "false alarm")]
