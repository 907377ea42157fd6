import json
import logging

import onnx
import onnxruntime
import pytest
import torch
from transformers import AutoModel, pipeline

from aspect_sentiment.ready import cache
from aspect_sentiment.runtime import export
from aspect_sentiment.runtime.export import export_onnx
from support.checks import assert_same, run_python
from support.tiny import SENTENCE, reviews
from support.variants import VARIANTS

RECORDS = [*reviews()[::6], {"text": SENTENCE * 20, "aspects": ["service"]}]


@pytest.mark.parametrize(
    ("encoder", "variant"),
    [("bert", "shared"), ("bert", "pair"), ("roberta", "unguided"), ("modernbert", "shared"), ("mpnet", "shared")],
)
def test_the_export_agrees_with_pytorch(build, tmp_path, encoder, variant):
    model = build(encoder=encoder, **VARIANTS[variant])
    for weight in model.encoder.parameters():
        weight.data *= 3  # so that attention and positions matter
    export_onnx(model, tmp_path / "first")
    AutoModel.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "again")
    exported, original = (pipeline("aspect-sentiment", model=m, device="cpu") for m in (str(tmp_path / "again"), model))
    assert not list(exported.model.encoder.parameters())
    assert_same(exported(RECORDS, all_scores=True), original(RECORDS, all_scores=True), 1e-3)


@pytest.mark.parametrize("encoder", ["bert", "mpnet", "roberta", "xlm-roberta"])
def test_the_fused_graph_gives_the_states_of_a_padded_batch(build, tmp_path, encoder):
    model = build(encoder=encoder).eval()
    for name, weight in model.encoder.named_parameters():
        weight.data *= 100 if "relative_attention_bias" in name else 3
    export_onnx(model, tmp_path)
    assert b"MultiHeadAttention" in (tmp_path / "encoder.onnx").read_bytes()
    texts = [SENTENCE, f"Slow. {SENTENCE * 20}", "Slow."]
    batch = model.processor.tokenizer(texts, padding=True, truncation=True, max_length=150, return_tensors="pt")
    exported, exact = (each.encoder(**batch)[0] for each in (AutoModel.from_pretrained(tmp_path), model))
    assert (exported - exact)[batch["attention_mask"].bool()].abs().max() < 1e-3


def test_int8_is_smaller_and_finds_the_same_opinions(trained_pipe, tmp_path):
    for name in ("float", "int8"):
        export_onnx(trained_pipe.model, tmp_path / name, int8=name == "int8")
    texts = [row["text"] for row in reviews()]
    assert_same(pipeline("aspect-sentiment", model=str(tmp_path / "int8"))(texts), trained_pipe(texts), 0.05)
    assert (tmp_path / "int8/encoder.onnx").stat().st_size < 0.7 * (tmp_path / "float/encoder.onnx").stat().st_size

    (tmp_path / "int8/encoder.onnx").write_bytes(b"cut")
    with pytest.raises(OSError, match="damaged"):
        AutoModel.from_pretrained(tmp_path / "int8")


def test_guidance_is_not_dropped_silently(build, tmp_path):
    with pytest.raises(ValueError, match="--no-guidance"):
        export_onnx(build("rilgnet"), tmp_path)


def test_export_leaves_logging_as_it_was(trained_pipe, tmp_path, caplog):
    logging.disable(logging.INFO)
    try:
        export_onnx(trained_pipe.model, tmp_path, int8=True)
        assert logging.root.manager.disable == logging.INFO and not caplog.records
    finally:
        logging.disable(logging.NOTSET)


def test_the_export_carries_opinions_and_topics(topical_pipe, tmp_path):
    export_onnx(topical_pipe.model, tmp_path)
    text, topics = f"Slow. {SENTENCE}", ["pasta", "service"]
    results = pipeline("aspect-sentiment", model=str(tmp_path))(text, topics=topics)
    assert_same(results, topical_pipe(text, topics=topics), 1e-3)
    assert any(result["topic"] for result in results)


def test_an_export_has_no_handler_even_in_the_place_of_a_checkpoint(trained_pipe, tmp_path):
    trained_pipe.save_pretrained(tmp_path)
    export_onnx(trained_pipe.model, tmp_path)
    assert not (tmp_path / "handler.py").exists()
    trained_pipe.save_pretrained(tmp_path)
    assert (tmp_path / "handler.py").exists() and not (tmp_path / "encoder.onnx").exists()


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_half_precision_works_before_and_after_an_export(topical, topical_pipe, tmp_path, dtype):
    model = AutoModel.from_pretrained(topical, dtype=dtype)
    export_onnx(model, tmp_path)
    assert model.dtype == dtype
    expected = topical_pipe(SENTENCE, topics=["pasta", "service"])
    loaded = AutoModel.from_pretrained(tmp_path, dtype=dtype)
    for exported in (loaded, AutoModel.from_pretrained(tmp_path).to(dtype)):
        assert_same(pipeline("aspect-sentiment", model=exported)(SENTENCE, topics=["pasta", "service"]), expected, 0.05)


@pytest.mark.parametrize("int8", [False, True])
def test_weights_too_large_for_the_graph_get_a_file_of_their_own(trained_pipe, tmp_path, monkeypatch, int8):
    export_onnx(trained_pipe.model, tmp_path / "whole", int8)
    monkeypatch.setattr(export, "MAX_INLINE_BYTES", 1000)
    export_onnx(trained_pipe.model, tmp_path / "split", int8)
    whole, split = (pipeline("aspect-sentiment", model=str(tmp_path / name)) for name in ("whole", "split"))
    assert split(RECORDS) == whole(RECORDS)
    weights = tmp_path / "split/encoder.onnx.data"
    assert (tmp_path / "split/encoder.onnx").stat().st_size < weights.stat().st_size

    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(OSError, match="damaged"):
        AutoModel.from_pretrained(tmp_path / "split")


@pytest.mark.parametrize("encoder", ["bert", "modernbert", "mpnet"])
def test_int8_states_are_near_and_do_not_depend_on_the_batch(build, tmp_path, encoder):
    model = build(encoder=encoder).eval()
    for weight in model.encoder.parameters():
        weight.data *= 3
    export_onnx(model, tmp_path, int8=True)
    assert "MatMulIntegerToFloat" in {node.op_type for node in onnx.load(tmp_path / "encoder.onnx").graph.node}
    exported, tokenizer = AutoModel.from_pretrained(tmp_path), model.processor.tokenizer
    texts = [SENTENCE, f"Slow. {SENTENCE * 3}", "Slow.", SENTENCE.replace("great", "awful")]
    together = exported.encoder(**tokenizer(texts, padding=True, return_tensors="pt")).last_hidden_state
    for text, states in zip(texts, together, strict=True):
        alone, exact = (each.encoder(**tokenizer(text, return_tensors="pt"))[0][0] for each in (exported, model))
        assert torch.equal(states[: len(alone)], alone) and 0 < (alone - exact).norm() < 0.02 * exact.norm()


def test_the_int8_graph_takes_padding_in_other_programs(build, tmp_path):
    model = build().eval()
    for weight in model.encoder.parameters():
        weight.data *= 3
    export_onnx(model, tmp_path, int8=True)
    batch = model.processor.tokenizer([SENTENCE * 3, "Slow."], padding=True, return_tensors="pt")
    inputs = {name: batch[name].numpy() for name in ("input_ids", "attention_mask")}
    (states,) = onnxruntime.InferenceSession(tmp_path / "encoder.onnx").run(None, inputs)
    length = int(batch["attention_mask"][1].sum())
    exact = model.encoder(**batch)[0][1, :length]
    assert (torch.tensor(states[1, :length]) - exact).norm() < 0.02 * exact.norm()


def test_the_fast_flag_exports_once_for_each_model(command, trained, trained_pipe, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    first = command("predict", SENTENCE, "--fast", "--format", "jsonl")
    assert_same(json.loads(first)["predictions"], trained_pipe(SENTENCE), 0.05)
    (folder,) = tmp_path.glob("int8-*")
    made = folder.stat().st_ino
    assert command("predict", SENTENCE, "--fast", "--format", "jsonl") == first
    assert [each.stat().st_ino for each in tmp_path.glob("int8-*")] == [made]
    model = AutoModel.from_pretrained(trained)
    next(model.encoder.parameters()).data[5] += 1
    assert export.fast_export(model) != folder
    with pytest.raises(SystemExit, match="no other --dtype"):
        command("predict", SENTENCE, "--fast", "--dtype", "bfloat16")


def test_onnx_runtime_leaves_no_telemetry(trained_pipe, tmp_path, monkeypatch):
    export_onnx(trained_pipe.model, tmp_path / "export")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    script = "import sys, aspect_sentiment, transformers; transformers.AutoModel.from_pretrained(sys.argv[1])"
    home = tmp_path / "home"
    home.mkdir()
    run_python("-c", script, tmp_path / "export", HOME=str(home), XDG_CACHE_HOME=str(home))
    assert not [path for path in home.rglob("*") if path.is_file()]
