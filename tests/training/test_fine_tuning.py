import json

import pytest
import torch
from transformers import AutoModel

from aspect_sentiment import AspectSentimentTrainer, AspectSentimentTrainingArguments
from aspect_sentiment.evaluation.outcomes import Outcome
from aspect_sentiment.training import few_labels
from aspect_sentiment.training.label_sets import adopt_labels, check_spelling
from aspect_sentiment.training.mixing import load_run_data
from aspect_sentiment.training.options import DataOptions, parse_options
from aspect_sentiment.training.temperature import refit_temperature
from support.checks import write_jsonl
from support.tiny import SENTENCE, opinion_reviews, record, reviews

USUAL = ["negative", "neutral", "positive"]
FAST = ["--learning_rate", 5e-3, "--head_learning_rate", 5e-3]


def relabelled(**names):
    return [
        row | {"aspects": [a | {"label": names.get(a["label"], a["label"])} for a in row["aspects"]]}
        for row in reviews()
    ]


def results(folder):
    return json.loads((folder / "all_results.json").read_text())


@pytest.fixture
def test_file(tmp_path):
    return [
        "--test_file",
        write_jsonl(tmp_path / "test.jsonl", [row | {"text": row["text"] + " Tuesday"} for row in reviews()]),
    ]


@pytest.mark.parametrize("label", ["postive", "nuetral", "negativ", "positive.", "neg"])
def test_a_slip_is_nearly_a_known_label(label):
    with pytest.raises(ValueError, match=f"{label!r} is nearly '(negative|neutral|positive)'"):
        check_spelling([label], USUAL)


def test_only_the_slip_is_named_beside_labels_that_are_new():
    labels = ["mixed", "very positive", "unsatisfied", "2 stars", "neutral", "postive"]
    with pytest.raises(ValueError, match=r"The label 'postive' is nearly 'positive'\. "):
        check_spelling(labels, [*USUAL, "satisfied", "3 stars"])


def test_a_misspelt_label_stops_the_run_and_saves_nothing(train, trained, tmp_path):
    for start in (["--model", trained], []):
        with pytest.raises(SystemExit, match="'postive' is nearly 'positive'"):
            train("run", *start, rows=[*reviews(), record("Fine tea.", tea="postive")])
    assert not list(tmp_path.glob("run/*"))


def test_a_new_label_keeps_the_known_ones_weights_and_answers(topical):
    old, model = (AutoModel.from_pretrained(topical) for _ in range(2))
    assert adopt_labels(model, ["mixed", "positive"], "it") and model.config.labels == [*USUAL, "mixed"]
    assert torch.equal(model.pair_classifier.weight[:3], old.pair_classifier.weight)
    before, after = (each(**each.processor(SENTENCE, aspects="pasta")).logits[0, 0] for each in (old, model))
    torch.testing.assert_close(after, torch.cat([before, before.mean()[None]]))


def test_a_new_label_is_learnt(train, trained):
    folder = train("run", "--model", trained, *FAST, "--num_train_epochs", 10, rows=relabelled(neutral="mixed"))
    assert results(folder)["before_eval_accuracy"] < results(folder)["eval_accuracy"] == 1


def test_a_run_says_when_it_made_the_model_worse(train, trained, test_file, capsys, caplog):
    same = results(train("same", "--model", trained, *test_file, "--learning_rate", 0, "--head_learning_rate", 0))
    printed = capsys.readouterr().out
    assert same["before_test_accuracy"] == same["test_accuracy"] and "before   after" in printed
    assert "WORSE" not in printed and "leaves out" not in caplog.text
    swapped = relabelled(positive="negative", negative="positive")
    worse = results(train("worse", "--model", trained, *test_file, *FAST, "--num_train_epochs", 5, rows=swapped))
    assert worse["test_accuracy"] < worse["before_test_accuracy"] == same["test_accuracy"]
    assert "Training made the model WORSE on test.jsonl, in accuracy" in capsys.readouterr().out


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_model_that_is_worse_in_validation_is_not_the_result(train, trained, test_file, capsys, caplog, lora_rank):
    flags = ["--model", trained, "--validation_file", test_file[1], *FAST, "--lora_rank", lora_rank]
    swapped = relabelled(positive="negative", negative="positive")
    folder = train("run", *flags, "--num_train_epochs", 5, rows=swapped)
    start, kept = (AutoModel.from_pretrained(each) for each in (trained, folder))
    torch.testing.assert_close(kept.state_dict(), start.state_dict(), rtol=0, atol=0)
    assert kept.config.provenance == start.config.provenance and "data.jsonl" not in (folder / "README.md").read_text()
    assert "keeps its starting weights" in caplog.text and "the starting model, unchanged" in capsys.readouterr().out
    taken = results(train("run", *flags, "--num_train_epochs", 5, "--keep_worse", rows=swapped))
    assert taken["eval_accuracy"] < taken["before_eval_accuracy"]


PARTIAL = [row | {"aspects": row["aspects"][:1]} for row in reviews() if len(row["aspects"]) == 2]


def test_labels_that_look_partial_do_not_teach_absence(train, trained, test_file, caplog):
    flags = ["--model", trained, *test_file, "--num_train_epochs", 5, "--learning_rate", 2e-3]
    spared = results(train("spared", *flags, rows=PARTIAL))
    assert "data.jsonl leaves out" in caplog.text
    harmed = results(train("harmed", *flags, "--partial_labels", "false", rows=PARTIAL))
    assert harmed["test_span_f1"] < 0.9 < spared["test_span_f1"]


def test_the_trainer_alone_notices_partial_labels_too(trained, tmp_path):
    args = AspectSentimentTrainingArguments(str(tmp_path), use_cpu=True, eval_strategy="no")
    for rows, teaches_absence in ((PARTIAL, False), (reviews(), True)):
        trainer = AspectSentimentTrainer(AutoModel.from_pretrained(trained), args, train_dataset=rows)
        assert {row["exhaustive"] for row in trainer.train_dataset} == {teaches_absence}


def test_a_new_model_learns_no_tagger_from_partial_labels(train):
    with pytest.raises(SystemExit, match=r"data\.jsonl leaves out .* --model small"):
        train("run", rows=PARTIAL)
    assert not AutoModel.from_pretrained(train("run", "--partial_labels", "true", rows=PARTIAL)).config.tagger


@pytest.mark.parametrize(("flag", "head"), [("--opinions", "opinion_linker"), ("--topics", "topic_head")])
def test_a_head_that_is_turned_off_stays_and_is_not_taught(train, topical, flag, head):
    folder = train(
        "run", "--model", topical, flag, "false", "--weight_decay", 0, "--keep_worse", rows=opinion_reviews()
    )
    old, new = (getattr(AutoModel.from_pretrained(each), head).state_dict() for each in (topical, folder))
    torch.testing.assert_close(new, old, rtol=0, atol=0)


def test_test_texts_are_dropped_from_the_training_file(train, tmp_path, caplog):
    shouted = [row | {"text": row["text"].upper()} for row in reviews()[:3]]
    test = write_jsonl(tmp_path / "test.jsonl", [*shouted, record("Fine tea.", tea="positive")])
    options = DataOptions(train_file=write_jsonl(tmp_path / "a.jsonl", reviews()), test_file=test, validation_size=0)
    assert [row["text"] for row in load_run_data(options, 0).sources[0].records] == [r["text"] for r in reviews()[3:]]
    assert "dropped 3 texts" in caplog.text
    with pytest.raises(SystemExit, match="Every training text is also"):
        train("run", "--test_file", tmp_path / "a.jsonl")


def arguments(*flags, texts=100):
    options = parse_options([*flags, "--use_cpu", "--output_dir", "unused"])
    few_labels.apply_defaults(options, texts)
    return options.training


def test_the_few_label_defaults_apply_only_to_a_trained_model_on_a_small_file():
    own = ["--model", "small", "--train_file", "a.csv"]
    few = arguments(*own)
    assert (few.per_device_train_batch_size, few.load_best_model_at_end) == (8, False)
    assert few.learning_rate == 3e-5 and arguments(*own, "--lora_rank", "8").learning_rate is None
    for other in (arguments(*own, texts=5000), arguments(*own[2:]), arguments(*own, "--dataset", "rest14")):
        assert (other.per_device_train_batch_size, other.load_best_model_at_end) == (16, True)
    assert arguments("opinions").per_device_train_batch_size == 16
    chosen = arguments(*own, "--per-device-train-batch-size=16", "--metric_for_best_model", "loss")
    assert (chosen.per_device_train_batch_size, chosen.load_best_model_at_end) == (16, True)


def test_few_aspects_move_the_temperature_part_of_the_way():
    def fitted(right, wrong):
        rows = [record("Tea", Tea=label) for label in "a" * right + "b" * wrong]
        return refit_temperature([Outcome(row, {(0, 3): [0.999, 0.001]}) for row in rows], "ab", 1.2)

    assert fitted(10, 0) == pytest.approx(1.2, abs=0.05)
    assert 1.3 < fitted(8, 2) < fitted(40, 10) < fitted(80, 20)


def test_without_validation_data_the_temperature_stays(train, trained, tmp_path):
    model = AutoModel.from_pretrained(trained)
    model.config.temperature = 1.7
    model.save_pretrained(tmp_path / "warm")
    folder = train("run", "--model", tmp_path / "warm", "--validation_size", 0)
    assert AutoModel.from_pretrained(folder).config.temperature == 1.7
