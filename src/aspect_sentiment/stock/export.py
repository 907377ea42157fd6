"""Writing a stock checkpoint, and pushing one."""

import copy
import json
import logging
import random
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ..configuration.default_labels import DEFAULT_LABELS
from ..corpora.loading import load_splits
from ..corpora.records import Record, make_record
from ..evaluation.outcomes import label_keys
from ..hub.folder import CARD, staged_folder
from ..hub.model_card import render_stock_card
from ..hub.upload import upload_checkpoint
from .packed import load_packed
from .scoring import measure
from .student import ENCODERS, learn, new_student
from .tokenizer import save_tokenizer, stock_tokenizer

logger = logging.getLogger(__name__)

FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", CARD)
MAX_OWN_TEXTS = 20_000  # their states are kept in memory


def is_stock(folder: Path) -> bool:
    config = folder / "config.json"
    architectures = json.loads(config.read_bytes()).get("architectures") if config.is_file() else None
    return any(name.endswith("ForTokenClassification") for name in architectures or ())


def written_corpus(languages: Sequence[str]) -> tuple[list[str], list[Record]]:
    """The package's own texts to learn from, and its held-out records."""
    splits = load_splits("feedback")
    records = splits["train"]
    if set(languages) - {"en"}:
        records = records + load_splits("feedback-translated", validation_size=0)["train"]
    return [record["text"] for record in records], splits["validation"]


def _distil(teacher: Any, student: Any, own_texts: Sequence[str]) -> list[dict[str, Any]]:
    """Teach the student, and measure it on texts that it has not seen."""
    texts, held_out = written_corpus((teacher.config.provenance or {}).get("language", ()))
    if set(label_keys(teacher.config)) != set(DEFAULT_LABELS):
        held_out = [make_record(record["text"], []) for record in held_out]
    tests = {"feedback": held_out}
    own = sorted({text for text in own_texts if text.strip()})
    own = random.Random(0).sample(own, min(len(own), MAX_OWN_TEXTS))
    if tenth := len(own) // 10:
        tests["its author's texts"] = [make_record(text, []) for text in own[:tenth]]
    texts += own[tenth:]
    logger.warning("Distilling the model on %s texts, which takes a few minutes.", f"{len(texts):,}")
    learn(teacher, student, texts)
    tokenizer = stock_tokenizer(teacher)
    return [
        {"dataset": name, "split": "validation", "metrics": measure(teacher, student, tokenizer, records)}
        for name, records in tests.items()
    ]


def export_stock(model: Any, folder: Path, texts: Sequence[str] = (), overwrite: bool = False) -> list[dict[str, Any]]:
    """Save a token classifier that finds and labels aspects as `model` does, and return its measured results.

    It learns from the package's written corpus and from `texts`, which need no labels.
    """
    kind = model.config.encoder_config.model_type
    if kind not in ENCODERS:
        raise ValueError(f"A stock export needs one of the encoders {', '.join(ENCODERS)}, but this model has {kind}.")
    if not model.config.tagger:
        raise ValueError("A stock export finds aspects, and this model has no tagger to teach it that.")
    if model.dtype != torch.float32 or model.device.type != "cpu":
        model = copy.deepcopy(model).to("cpu", torch.float32)
    student = new_student(model)
    results = (None if texts else load_packed(model, student)) or _distil(model, student, texts)
    with staged_folder(folder, overwrite) as stage:
        student.save_pretrained(stage)
        save_tokenizer(model, stage)
        render_stock_card(model.config, results, stock_tokenizer(model).model_max_length).save(stage / CARD)
    return results


def push_stock(folder: Path, repo_id: str, **options: Any) -> Any:
    """Upload the checkpoint in `folder`, and none of its owner's other files."""
    with tempfile.TemporaryDirectory() as scratch:
        for name in FILES:
            shutil.copyfile(folder / name, Path(scratch, name))
        return upload_checkpoint(Path(scratch), repo_id, home=folder, **options)
