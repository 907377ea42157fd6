import json
import runpy
from pathlib import Path

import pytest
import torch

from aspect_sentiment.training.run import main
from support.checks import write_jsonl
from support.tiny import reviews

epochs = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/epochs.py"))


def test_each_epoch_is_logged_and_the_run_is_that_of_the_training_script(backbone, tmp_path):
    train, test = write_jsonl(tmp_path / "a.jsonl", reviews()[20:]), write_jsonl(tmp_path / "b.jsonl", reviews()[:20])
    flags = ["--encoder", backbone("bert"), "--train_file", train, "--test_file", test, "--encoding", "pair"]
    flags += ["--num_train_epochs", "2", "--load_best_model_at_end", "false", "--use_cpu", "--output_dir"]
    epochs["main"]([*flags, str(tmp_path / "logged")])
    main([*flags, str(tmp_path / "plain")])

    log, metrics = (
        json.loads((tmp_path / "logged" / name).read_text()) for name in ("epochs.json", "all_results.json")
    )
    assert [entry["epoch"] for entry in log] == [1, 2]
    assert log[-1]["b.jsonl"]["accuracy"] == pytest.approx(metrics["test_accuracy"], abs=1e-4)
    assert len({(tmp_path / run / "model.safetensors").read_bytes() for run in ("logged", "plain")}) == 1


def test_large_edge_scores_show_as_certain_parents(build):
    model = build(encoding="pair", loud=False).eval()
    assert epochs["parent_certainty"](model, reviews()[:5]) < 0.5
    for weight in model.tree_inducer.parameters():
        torch.nn.init.normal_(weight, std=5)
    assert epochs["parent_certainty"](model, reviews()[:5]) > 0.7
