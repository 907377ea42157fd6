"""Training loses nobody's work, and resumes only its own."""

from pathlib import Path
from unittest.mock import Mock

import pytest
from transformers import AutoModel, Trainer

from aspect_sentiment import AspectSentimentTrainer, AspectSentimentTrainingArguments
from aspect_sentiment.hub.ownership import WouldLoseWork
from aspect_sentiment.training.options import parse_options
from support.tiny import reviews


def put(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    return path


@pytest.mark.parametrize("name", ["README.md", "handler.py", "results.py", "all_results.json", "checkpoint-1/a.txt"])
def test_a_file_of_the_users_stops_the_run_before_it_starts(train, tmp_path, monkeypatch, name):
    own = put(tmp_path / "proj" / name)
    monkeypatch.setattr(Trainer, "train", Mock(side_effect=AssertionError("it started")))
    with pytest.raises(SystemExit, match=f"{Path(name).parts[0]} in .*--overwrite"):
        train("proj")
    assert own.read_text() == "mine"


def test_a_run_can_be_repeated_beside_the_users_files_and_overwrite_replaces_edits(train, trained, tmp_path):
    own = [put(tmp_path / "proj" / name) for name in ("notes.txt", "checkpoint-data/labels.csv")]
    for _ in range(2):
        folder = train("proj", "--model", trained)
    card = put(folder / "README.md")
    train("proj", "--model", trained, "--overwrite")
    assert card.read_text() != "mine" and [path.read_text() for path in own] == ["mine", "mine"]


def test_a_run_does_not_replace_the_model_that_it_starts_from(train, trained, tmp_path):
    AutoModel.from_pretrained(trained).save_pretrained(tmp_path / "proj")
    with pytest.raises(SystemExit, match="holds a model that this run reads"):
        train("proj", "--model", tmp_path / "proj")


def test_an_edit_during_the_run_keeps_both(train, trained, tmp_path, monkeypatch):
    run = Trainer.train
    monkeypatch.setattr(Trainer, "train", lambda *args: (put(tmp_path / "proj/README.md"), run(*args))[1])
    with pytest.raises(SystemExit, match=r"the new model is in .*proj-2"):
        train("proj", "--model", trained)
    assert (tmp_path / "proj/README.md").read_text() == "mine" and AutoModel.from_pretrained(tmp_path / "proj-2")


def test_the_trainer_alone_checks_its_folder(build, tmp_path):
    put(tmp_path / "README.md")
    args = AspectSentimentTrainingArguments(str(tmp_path), eval_strategy="no", use_cpu=True)
    with pytest.raises(WouldLoseWork, match=r"README\.md"):
        AspectSentimentTrainer(build(), args, train_dataset=reviews()).train()


def test_a_run_resumes_only_with_its_own_data(train, trained):
    flags = ["--model", trained, "--keep_checkpoints", "--resume_from_checkpoint"]
    folder = train("run", *flags, "true")
    weights = (folder / "model.safetensors").read_bytes()
    for place in ("true", next(folder.glob("checkpoint-*"))):
        with pytest.raises(SystemExit, match="from a run with other data"):
            train("run", *flags, place, rows=reviews()[1:])
    assert (folder / "model.safetensors").read_bytes() == weights
    train("run", *flags, "true")


def test_a_repeated_flag_drops_no_data():
    for flag in ("--train_file", "--dataset", "--model"):
        with pytest.raises(ValueError, match=f"{flag} is given 2 times"):
            parse_options([flag, "a", f"{flag}=b"])
    assert parse_options(["small", "--dataset", "rest14", "--use_cpu"]).data.dataset == ["rest14"]


def test_a_recipe_cannot_multiply_through_aliases(tmp_path):
    levels = ", ".join(f"&a{n + 1} [{f'*a{n}, ' * 9}]" for n in range(12))
    (tmp_path / "recipe.yaml").write_text(f"dataset: [&a0 rest14, {levels}]")
    with pytest.raises(ValueError, match="aliases"):
        parse_options([str(tmp_path / "recipe.yaml")])
