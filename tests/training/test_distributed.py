import json
from importlib.resources import files

import pytest
import torch
from accelerate.commands.config.config_args import load_config_from_file
from safetensors.torch import load_file
from transformers import AutoModel

from aspect_sentiment.evaluation.outcomes import predict_records
from aspect_sentiment.evaluation.scoring import score_outcomes
from aspect_sentiment.training.run import main
from support.checks import ROOT, launch_two_processes, write_jsonl
from support.tiny import opinion_reviews, reviews
from support.variants import VARIANTS

TEST = reviews()[25:42]  # an odd number of texts
ONE_EXACT_STEP = {"dropout": 0, "encoder_dropout": 0, "optim": "sgd", "max_grad_norm": 0, "learning_rate": 0.1}
ONE_EXACT_STEP |= {"head_learning_rate": 0.1, "max_steps": 1}
RUNS = VARIANTS | {
    "lora": {"lora_rank": 2, "gradient_checkpointing": True},
    "bf16": {"architecture": "rilgnet", "gradient_checkpointing": True, "bf16": True},
    "exact": ONE_EXACT_STEP | {"per_device_train_batch_size": 3, "gradient_accumulation_steps": 2},
}


def flags(folder, name, backbone, settings):
    common = {"output_dir": folder / name, "encoder": backbone("bert"), "use_cpu": True, "disable_tqdm": True}
    common |= {"train_file": folder / "train.jsonl", "validation_file": folder / "test.jsonl", "warmup_steps": 0}
    common |= {"test_file": folder / "test.jsonl", "per_device_train_batch_size": 2, "num_train_epochs": 1}
    if settings.get("opinions"):
        common["train_file"] = folder / "opinions.jsonl"
    if settings.get("architecture") == "rilgnet":
        common |= {"generator": backbone("gpt2"), "max_generated_tokens": 3, "generator_batch_size": 2}
    return [part for key, value in (common | settings).items() for part in (f"--{key}", str(value))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, backbone):
    folder = tmp_path_factory.mktemp("distributed")
    write_jsonl(folder / "train.jsonl", reviews()[:5] + reviews()[-7:])
    write_jsonl(folder / "opinions.jsonl", opinion_reviews()[:8] + opinion_reviews()[-3:] + reviews()[:1])
    write_jsonl(folder / "test.jsonl", TEST)
    runs = [flags(folder, name, backbone, settings) for name, settings in RUNS.items() if name != "bf16"]
    (folder / "runs.json").write_text(json.dumps([*runs, flags(folder, "bf16", backbone, RUNS["bf16"])]))
    launch_two_processes(ROOT / "tests/support/distributed_worker.py", folder / "runs.json")
    return folder


@pytest.mark.parametrize("name", RUNS)
def test_two_processes_agree_with_each_other_and_with_one(folder, name):
    torch.testing.assert_close(
        *(load_file(folder / f"{name}-rank{rank}.safetensors") for rank in (0, 1)), atol=0, rtol=0
    )
    model = AutoModel.from_pretrained(folder / name)
    expected = score_outcomes(predict_records(model, TEST), model.config.labels)
    assert expected["aspects"] == sum(len(row["aspects"]) for row in TEST)
    for rank in (0, 1):
        seen = json.loads((folder / f"{name}-rank{rank}.json").read_text())
        assert seen["world_size"] == 2
        assert {key: seen[f"test_{key}"] for key in expected} == pytest.approx(expected, abs=1e-5)


def test_processes_and_accumulation_give_the_step_of_one_large_batch(folder, backbone):
    main(flags(folder, "single", backbone, ONE_EXACT_STEP | {"per_device_train_batch_size": 12}))
    single, spread = (load_file(folder / name / "model.safetensors") for name in ("single", "exact"))
    torch.testing.assert_close(spread, single)
    assert single["classifier.bias"].abs().max() > 1e-3  # it starts at zero


@pytest.mark.parametrize(("name", "machines"), [("multi_gpu", 1), ("multi_node", 2)])
def test_accelerate_reads_the_shipped_configs(name, machines):
    config = load_config_from_file(str(files("aspect_sentiment.recipes") / "accelerate" / f"{name}.yaml"))
    assert (config.distributed_type.value, config.num_machines) == ("MULTI_GPU", machines)
