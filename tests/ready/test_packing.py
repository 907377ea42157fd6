import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from transformers import pipeline

from aspect_sentiment import ready_model
from aspect_sentiment.hub.ownership import RECORD
from aspect_sentiment.ready import adapter, cache, resolve
from aspect_sentiment.ready.adapter import ADAPTER_WEIGHTS, rounded, unrounded
from aspect_sentiment.ready.pack import pack_adapter, pack_whole
from aspect_sentiment.training.run import main
from support.checks import write_jsonl
from support.tiny import SENTENCE, reviews


def test_a_packed_adapter_merges_once_into_the_trained_model(backbone, tmp_path, monkeypatch):
    run, data = tmp_path / "run", write_jsonl(tmp_path / "data.jsonl", reviews())
    flags = ["--lora_rank", "2", "--learning_rate", "0.02", "--num_train_epochs", "2", "--use_cpu"]
    main(["--encoder", backbone("roberta"), "--train_file", data, "--output_dir", str(run), *flags])
    config = json.loads((run / "config.json").read_text())
    config["provenance"]["base_model"] = backbone("roberta")  # a Hub id would be there already
    (run / "config.json").write_text(json.dumps(config))
    pack_adapter(run, tmp_path / "packed", None)

    further = ["--model", str(tmp_path / "packed"), "--train_file", data, "--use_cpu", "--max_steps", "1"]
    main([*further, "--output_dir", str(tmp_path / "further"), "--lora_rank", "2", "--learning_rate", "0"])
    before, after = (load_file(folder / ADAPTER_WEIGHTS) for folder in (tmp_path / "packed", tmp_path / "further"))
    assert all(torch.equal(after[name].half(), before[name]) for name in before if ".lora_" in name)
    with pytest.raises(SystemExit, match="needs --lora_rank 2"):
        main([*further, "--output_dir", str(tmp_path / "other")])

    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path / "cache")
    merged = resolve.merged_checkpoint(tmp_path / "packed")
    torch.testing.assert_close(*(load_file(f / "model.safetensors") for f in (merged, run)), atol=5e-4, rtol=0)
    monkeypatch.setattr(adapter, "merge_adapter", None)
    assert [resolve.merged_checkpoint(tmp_path / "packed")] == list((tmp_path / "cache").iterdir())


def test_large_matrices_are_packed_in_8_bits_and_come_back_within_two_percent():
    torch.manual_seed(0)
    weights = {"large": torch.randn(200, 300) * torch.logspace(-3, 1, 200)[:, None], "bias": torch.randn(300)}
    packed = rounded(weights | {"untrained": torch.zeros(200, 300)})
    assert (packed["large"].dtype, packed["bias"].dtype) == (torch.int8, torch.float16)
    back = unrounded(packed)
    assert back.keys() == {*weights, "untrained"} and not back["untrained"].any()
    assert all(((back[name] - own).norm(dim=-1) < 0.02 * own.norm(dim=-1)).all() for name, own in weights.items())


def test_a_model_packed_whole_is_stored_in_float16_and_computes_in_float32(trained, trained_pipe, tmp_path):
    pack_whole(Path(trained), tmp_path)
    assert {weight.dtype for weight in load_file(tmp_path / "model.safetensors").values()} == {torch.float16}
    pipe = pipeline("aspect-sentiment", model=str(tmp_path), trust_remote_code=True)  # there is none to look for
    assert pipe.model.dtype == torch.float32
    expected = [result | {"score": pytest.approx(result["score"], abs=0.01)} for result in trained_pipe(SENTENCE)]
    assert pipe(SENTENCE) == expected != []


@pytest.mark.parametrize("damage", ["flip", "remove", "forget"])
def test_a_damaged_cache_is_made_again(trained_pipe, tmp_path, monkeypatch, caplog, damage):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    folder = cache.cached_folder("tiny", [b"content"], trained_pipe.save_pretrained)
    weights = folder / "model.safetensors"
    whole = weights.read_bytes()
    if damage == "flip":  # it would still load, with other scores
        weights.write_bytes(whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:])
    else:
        (folder / ("tokenizer.json" if damage == "remove" else RECORD)).unlink()
    assert cache.cached_folder("tiny", [b"content"], trained_pipe.save_pretrained) == folder
    assert weights.read_bytes() == whole and (folder / "tokenizer.json").is_file()
    assert str(folder) in caplog.text and list(tmp_path.iterdir()) == [folder]


def test_an_unknown_name_lists_the_ready_models():
    with pytest.raises(ValueError, match=r"Choose from: .*base"):
        ready_model("huge")
