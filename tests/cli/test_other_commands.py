import csv
import json
from pathlib import Path

import pytest

from aspect_sentiment.evaluation.explanations import analyse
from support.tiny import SENTENCE

LABELLED = f"text,aspect,label\n{SENTENCE},pasta,positive\n{SENTENCE},service,Neutral\n"


def test_evaluate_scores_a_file_and_lists_the_wrong_cases(command):
    Path("gold.csv").write_text(LABELLED)
    scores = json.loads(command("evaluate", "gold.csv", "--json", "--extract", "--errors", "wrong.csv"))
    assert (scores["accuracy"], scores["span_f1"], scores["end_to_end_f1"]) == (0.5, 1, 0.5)
    assert scores["confusion"]["neutral"] == {"negative": 1, "neutral": 0, "positive": 0}
    (wrong,) = csv.DictReader(Path("wrong.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (wrong["aspect"], wrong["label"], wrong["predicted"]) == ("service", "neutral", "negative")
    assert "50.00%" in command("evaluate", "--input", "gold.csv")
    Path("gold.csv").write_text(LABELLED.replace("Neutral", "meh"))
    with pytest.raises(SystemExit, match="the label 'meh'"):
        command("evaluate", "gold.csv")


def test_explanations_are_scored_against_opinion_words(trained_pipe):
    scores = analyse(trained_pipe.model, [("The pasta was awful.", (4, 9), [(14, 19)])])
    assert (scores["top_evidence_is_opinion"], scores["nearest_word_is_opinion"], scores["root_in_aspect"]) == (1, 0, 1)
    assert 1 <= scores["hops_to_opinion"] <= 4


def test_train_then_export_then_predict(command, trained):
    Path("gold.csv").write_text(LABELLED + "The staff was awful.,staff,negative\n")
    command("train", "--model", trained, "--train_file", "gold.csv", "--output_dir", "mine", "--max_steps", 1)
    with pytest.raises(SystemExit, match="would overwrite"):
        command("export", "--model", "mine", "-o", "mine")
    command("export", "--model", "mine", "-o", "fast", "--int8")
    assert "service: negative" in command("predict", SENTENCE, "--model", "fast")


def test_a_guided_model_exports_without_its_guidance(command, build):
    build("rilgnet").save_pretrained("guided")
    command("export", "--model", "guided", "-o", "fast", "--no-guidance")
    with pytest.raises(SystemExit, match="Name them with --aspect"):
        command("predict", SENTENCE, "--model", "fast")
    assert "pasta: " in command("predict", SENTENCE, "--model", "fast", "--aspect", "pasta")


def test_the_list_of_errors_does_not_replace_a_corrected_one(command):
    Path("gold.csv").write_text(LABELLED)
    for _ in range(2):
        command("evaluate", "gold.csv", "--errors", "wrong.csv")
    Path("wrong.csv").write_text("mine")
    with pytest.raises(SystemExit, match=r"would replace wrong\.csv"):
        command("evaluate", "gold.csv", "--errors", "wrong.csv")
    command("evaluate", "gold.csv", "--errors", "wrong.csv", "--overwrite")
    assert "service" in Path("wrong.csv").read_text()


@pytest.mark.parametrize("name", ["README.md", "handler.py", "results.py"])
def test_an_export_neither_replaces_nor_deletes_a_file_of_the_users(command, name):
    Path("proj").mkdir()
    Path("proj", name).write_text("mine")
    with pytest.raises(SystemExit, match=f"would replace {name}"):
        command("export", "-o", "proj")
    assert [path.read_text() for path in Path("proj").iterdir()] == ["mine"]
    command("export", "-o", "proj", "--overwrite")
    command("export", "-o", "proj")
