import json
import os
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline

from aspect_sentiment.ready.resolve import load_model
from aspect_sentiment.stock import export, packed
from aspect_sentiment.stock.export import export_stock
from aspect_sentiment.stock.student import ENCODERS, new_student
from support.checks import run_python
from support.snippets import code_blocks
from support.tiny import SENTENCE, reviews

TEXTS = [row["text"] for row in reviews()]
# The card's own snippet, for someone who has nothing but torch and transformers.
STRANGER = """
import json, sys
for package in ("aspect_sentiment", "accelerate", "datasets", "peft", "pandas", "sklearn", "scipy"):
    sys.modules[package] = None
import transformers
exec(sys.argv[1])
print(json.dumps([transformers.__version__, [(e["word"], e["entity_group"]) for e in pipe(sys.argv[2])]]))
"""


@pytest.fixture(scope="module", autouse=True)
def few_texts():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "written_corpus", lambda _: (TEXTS * 40, reviews()))
        yield


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory, few_texts):
    folder = tmp_path_factory.mktemp("stock")
    export_stock(AutoModel.from_pretrained(trained), folder)
    return folder


@pytest.mark.parametrize("version", ["4", "5"])
def test_the_cards_snippet_runs_with_transformers_alone(folder, version):
    variables = {}
    if version == "4":
        variables["PYTHONPATH"] = os.environ.get("ASPECT_SENTIMENT_TRANSFORMERS_4") or pytest.skip("no transformers 4")
    (snippet,) = code_blocks(folder / "README.md", "python")
    used, entities = json.loads(
        run_python("-c", STRANGER, snippet.replace("MODEL_ID", str(folder)), SENTENCE, **variables)
    )
    assert used.startswith(version) and entities == [["pasta", "positive"], ["service", "negative"]]


def test_the_folder_has_no_code_and_a_card_of_its_own(folder):
    assert {path.name for path in folder.glob("[!.]*")} == set(export.FILES)
    assert "auto_map" not in (folder / "config.json").read_text()
    card = ModelCard.load(folder / "README.md")
    assert card.data.pipeline_tag == "token-classification" and card.data["widget"][0] == {"text": SENTENCE}
    assert "custom_code" not in card.data.tags and "no opinions and no topics" in card.text
    figures = {result.metric_type: result.metric_value for result in card.data.eval_results}
    pipe = pipeline("token-classification", model=str(folder), aggregation_strategy="simple")
    found = {(text, e["start"], e["end"], e["entity_group"]) for text in TEXTS for e in pipe(text)}
    marked = {(row["text"], *aspect.values()) for row in reviews() for aspect in row["aspects"]}
    assert figures.keys() == {"end_to_end_f1", "agreement_f1"}
    assert figures["end_to_end_f1"] == pytest.approx(200 * len(found & marked) / (len(found) + len(marked)), abs=0.01)


@pytest.mark.parametrize("encoder", ENCODERS)
def test_the_student_starts_as_the_encoder_and_is_saved_as_it_learnt(build, tmp_path, monkeypatch, encoder):
    teacher = build(encoder=encoder, tagger=True, lowercase=True, normalise=True)
    for name, weight in teacher.encoder.named_parameters():
        if "LayerNorm" in name:
            weight.data += torch.randn_like(weight) / 4
    text = "The PASTA wasn\u2019t great.\nSlow service."
    batch = {name: teacher.processor(text)[name] for name in ("input_ids", "attention_mask")}
    torch.testing.assert_close(new_student(teacher).base_model(**batch)[0], teacher.encode(**batch), atol=1e-4, rtol=0)

    monkeypatch.setattr(export, "written_corpus", lambda _: (TEXTS, reviews()[:5]))
    export_stock(teacher, tmp_path)
    _, info = AutoModelForTokenClassification.from_pretrained(tmp_path, output_loading_info=True)
    assert not info["missing_keys"] and not info["unexpected_keys"]
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    blanks = {tokenizer.convert_tokens_to_ids(mark) for mark in "\u2581\u0120"} - {tokenizer.unk_token_id}
    stock, own = (
        [i for i in ids if i not in blanks] for ids in (tokenizer(text).input_ids, batch["input_ids"][0].tolist())
    )
    assert stock == own


def test_packed_weights_serve_only_the_model_that_they_were_made_for(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(packed, "PACKED", tmp_path / "layer.safetensors")
    monkeypatch.setattr(packed, "load_splits", lambda _: dict.fromkeys(("train", "validation", "test"), reviews()))
    teacher = AutoModel.from_pretrained(trained)
    results = packed.pack(teacher, packed.PACKED)
    monkeypatch.setattr(export, "learn", None)
    assert export_stock(teacher, tmp_path / "stock") == results
    student, tokenizer = (
        auto.from_pretrained(tmp_path / "stock") for auto in (AutoModelForTokenClassification, AutoTokenizer)
    )
    assert packed.measure(teacher, student, tokenizer, reviews()) == results[0]["metrics"]
    teacher.classifier.bias.data += 1
    assert packed.load_packed(teacher, new_student(teacher)) is None


def test_the_packed_weights_are_those_of_todays_small():
    if not packed.PACKED.is_file():
        pytest.skip("none are packed")
    small = load_model("small")
    assert packed.load_packed(small, new_student(small)), "run `python -m aspect_sentiment.stock.packed` again"


def test_the_command_learns_from_own_texts_and_says_what_it_cannot_export(command, build):
    Path("mine.csv").write_text("\n".join(["review", *TEXTS]))
    assert "On its author's texts, it agrees" in command("export", "--stock", "--texts", "mine.csv", "-o", "stock")
    with pytest.raises(SystemExit, match="would overwrite"):
        command("export", "-o", "stock")
    for model, cause in ((build(), "no tagger"), (build(encoder="modernbert", tagger=True), "has modernbert")):
        model.save_pretrained("other")
        with pytest.raises(SystemExit, match=cause):
            command("export", "--stock", "--model", "other", "-o", "stock")
