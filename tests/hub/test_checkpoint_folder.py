import ast
import json
import os
import runpy
import shutil
import sys
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file, save_file
from transformers import AutoModel, pipeline

from aspect_sentiment import AcltForAspectSentiment
from aspect_sentiment.hub.folder import files_in
from aspect_sentiment.modeling import checkpointing
from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.training.provenance import note_data, note_result
from support.checks import ROOT, assert_same, run_python
from support.tiny import SENTENCE


@pytest.fixture
def folder(trained, tmp_path):
    return Path(shutil.copytree(trained, tmp_path / "copy"))


def truncate(folder):
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:-100])


def drop_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: w.clone() for name, w in weights.items() if name != "classifier.weight"}, folder / "new")
    (folder / "new").replace(folder / "model.safetensors")


def come_from_the_future(folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 2}))


def lose_the_tokenizer(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (truncate, "cut short"),
        (drop_a_weight, "lacks 1 .* classifier.weight"),
        (come_from_the_future, "Upgrade aspect-sentiment"),
        (lose_the_tokenizer, "tokenizer"),
    ],
)
@pytest.mark.parametrize("load", [AutoModel.from_pretrained, lambda path: pipeline("aspect-sentiment", model=path)])
def test_a_damaged_checkpoint_is_an_error(folder, damage, message, load):
    damage(folder)
    with pytest.raises((OSError, ValueError), match=message):
        load(str(folder))


def test_a_bare_encoder_is_not_taken_for_a_model(backbone):
    with pytest.raises(ValueError, match="not an aspect-sentiment model"):
        pipeline("aspect-sentiment", model=backbone("bert"))
    with pytest.raises((OSError, RuntimeError, ValueError)):
        AcltForAspectSentiment.from_pretrained(backbone("bert"), encoder_config={"num_hidden_layers": 1})


def test_a_failed_save_changes_no_file(folder, build, monkeypatch):
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.setattr(checkpointing, "write_code_and_card", lambda *_: open("/"))  # noqa: SIM115
    with pytest.raises(OSError):
        build().save_pretrained(folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_a_save_keeps_an_edited_card_or_is_refused(folder, build):
    (folder / "README.md").write_text("mine")
    AutoModel.from_pretrained(folder).save_pretrained(folder)  # nothing new to say
    weights = (folder / "model.safetensors").read_bytes()
    with pytest.raises(FileExistsError, match=r"README\.md"):
        build().save_pretrained(folder)
    assert (folder / "README.md").read_text() == "mine" and (folder / "model.safetensors").read_bytes() == weights
    build().save_pretrained(folder, overwrite=True)
    assert (folder / "README.md").read_text() != "mine"


def test_a_save_leaves_nothing_of_the_last_checkpoint_and_all_else(build, tmp_path):
    used = tmp_path / "used"
    (used / "checkpoint-1").mkdir(parents=True)
    own = ["checkpoint-1/model.safetensors", "notes.txt"]
    for name in own:
        (used / name).touch()
    for step, (architecture, size) in enumerate(
        [("rilgnet", "1GB"), ("aclt", "20KB"), ("aclt", "50KB"), ("aclt", "1GB")]
    ):
        for folder in (used, tmp_path / str(step)):
            build(architecture).save_pretrained(folder, max_shard_size=size)
        assert files_in(used) == sorted([*files_in(tmp_path / str(step)), *own])
    build().half().save_pretrained(used, variant="fp16")
    assert {"model.safetensors", "model.fp16.safetensors"} < set(files_in(used))


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o027, 0o640)])
def test_every_file_gets_the_mode_that_the_umask_gives(build, tmp_path, umask, mode):
    model, before = build("rilgnet"), os.umask(umask)
    try:
        model.save_pretrained(tmp_path)
    finally:
        os.umask(before)
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in files_in(tmp_path)} == {mode}


def test_only_a_hub_id_takes_a_revision(folder):
    for name in ("small@v2", f"{folder}@v2", "user/model@"):
        with pytest.raises(ValueError, match="Only a Hub id takes a revision"):
            load_model(name)
    assert load_model(str(folder.rename(f"{folder}@v2"))).config.tagger


def test_half_precision_weights_compute_in_float32(build, tmp_path):
    build("rilgnet").half().save_pretrained(tmp_path)
    assert {weight.dtype for weight in pipeline("aspect-sentiment", model=str(tmp_path)).model.parameters()} == {
        torch.float32
    }
    assert pipeline("aspect-sentiment", model=str(tmp_path), dtype="bfloat16")(SENTENCE, "pasta")[0]["label"]


@pytest.mark.parametrize("name", ["aclt", "aclt_pair", "rilgnet"])
def test_checkpoints_of_format_1_keep_their_predictions(name):
    folder = ROOT / "tests/checkpoints/format_1" / name
    pipe = pipeline("aspect-sentiment", model=str(folder))
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        assert_same(pipe(case["input"], all_scores=True), case["output"])


@pytest.mark.parametrize(("name", "tolerance"), [("onnx", 1e-3), ("onnx_int8", 0.02)])
def test_exports_of_format_1_keep_their_predictions(name, tolerance):
    folder = ROOT / "tests/checkpoints/format_1" / name
    pipe = pipeline("aspect-sentiment", model=str(folder))
    for case in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        assert_same(pipe(case["input"], all_scores=True), case["output"], tolerance)


def test_the_code_imports_only_what_torch_and_transformers_install(trained):
    imported = set()
    for path in Path(trained).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {
        "torch",
        "transformers",
        "huggingface_hub",
        "safetensors",
        "tokenizers",
        "regex",
        "numpy",
        "networkx",
    }


def test_remote_file_names_are_unique():
    folders = ("configuration", "processing", "hub", "modeling", "pipelines")
    names = [path.name for folder in folders for path in (ROOT / folder).glob("[!_]*.py")]
    assert len(names) == len(set(names)) > 20


def test_the_card_shows_what_the_model_computed(trained, tmp_path):
    pipe = pipeline("aspect-sentiment", model=trained)
    note_data(pipe.model.config, "rest14")
    note_data(pipe.model.config, "<img src=x>|[a](b).csv")
    note_result(pipe.model.config, "rest14", "test", {"aspects": 8, "accuracy": 0.875})
    pipe.save_pretrained(tmp_path)
    card = ModelCard.load(tmp_path / "README.md")
    assert card.data.pipeline_tag == "text-classification" and "aspect-sentiment" in card.data.tags
    assert [(r.dataset_name, r.metric_type, r.metric_value) for r in card.data.eval_results] == [
        ("rest14", "accuracy", 87.5)
    ]
    assert "non-commercial" in card.text and r"&lt;img src=x&gt;\|\[a\](b).csv" in card.text
    for example in card.data["widget"]:
        (result,) = pipe(example["text"], example["example_title"].removeprefix("Aspect: "), all_scores=True)
        assert_same({entry["label"]: entry["score"] for entry in example["output"]}, result["scores"])


@pytest.mark.parametrize(
    ("request_body", "message"),
    [
        ({}, '"inputs"'),
        ([SENTENCE], '"inputs"'),
        ({"inputs": SENTENCE, "parameters": "pasta"}, '"parameters"'),
        ({"inputs": 5}, "must be a string"),
        ({"inputs": SENTENCE, "parameters": {"top": 1}}, "Unknown argument"),
    ],
)
def test_the_endpoint_names_a_bad_request_and_goes_on(trained, request_body, message):
    endpoint = runpy.run_path(f"{trained}/handler.py")["EndpointHandler"](trained)
    with pytest.raises((TypeError, ValueError), match=message):
        endpoint(request_body)
    assert endpoint({"inputs": [SENTENCE], "parameters": None})[0][0]["aspect"] == "pasta"


def test_remote_code_and_the_endpoint_give_topics(topical, topical_pipe):
    request = {"inputs": f"Slow. {SENTENCE}", "parameters": {"topics": {"pasta": [], "service": ["slow"]}}}
    script = "import json, runpy, sys; sys.modules['aspect_sentiment'] = sys.modules['sklearn'] = None; "
    script += (
        f"print(json.dumps(runpy.run_path({topical + '/handler.py'!r})['EndpointHandler']({topical!r})({request})))"
    )
    expected = topical_pipe(request["inputs"], **request["parameters"])
    assert_same(json.loads(run_python("-c", script)), expected)
    assert any(result["topic"] for result in expected)
