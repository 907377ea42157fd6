import logging

import pytest
from transformers import AutoModel, pipeline

from aspect_sentiment.runtime.export import export_onnx
from support.checks import assert_same
from support.tiny import SENTENCE, reviews
from support.variants import VARIANTS

RECORDS = [*reviews()[::6], {"text": SENTENCE * 20, "aspects": ["service"]}]


@pytest.mark.parametrize(
    ("encoder", "variant"), [("bert", "shared"), ("bert", "pair"), ("roberta", "unguided"), ("modernbert", "shared")]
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
