"""Recording in a config how its model was made, for the model card."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch

from ..corpora.catalog import CORPORA
from ..corpora.languages import SAMPLE, languages_of
from ..corpora.records import Record

REPORTED_ARGUMENTS = (
    "learning_rate", "head_learning_rate", "per_device_train_batch_size", "gradient_accumulation_steps", "world_size",
    "lora_rank", "freeze_embeddings", "balance_classes", "bf16", "seed",
)  # fmt: skip
UNREPORTED_FIELDS = {"encoder_config", "generator_config", "provenance", "format_version", "temperature"}


def _facts(config: Any) -> dict[str, Any]:
    if config.provenance is None:
        config.provenance = {}
    return config.provenance


def model_settings(config: Any) -> dict[str, Any]:
    """The fields that this package adds to a transformers config."""
    own = [name for cls in reversed(type(config).__mro__[:2]) for name in cls.__annotations__]
    values = {name: vars(config).get(name) for name in own if name not in UNREPORTED_FIELDS}
    return {name: value for name, value in values.items() if value is not None}


def _hardware(device: torch.device) -> str:
    if device.type == "cpu":
        return f"{torch.cpu.get_capabilities().get('cpu_name') or 'CPU'}, {torch.get_num_threads()} thread(s)"
    return torch.cuda.get_device_name(device) if device.type == "cuda" else device.type


def note_training(model: Any, args: Any, state: Any) -> None:
    """Record a finished run. Earlier results no longer describe the weights, and are dropped."""
    facts = _facts(model.config)
    source = model.config.encoder_config.name_or_path
    if source and not Path(source).exists():  # a folder's path says nothing to the card's readers
        facts.setdefault("base_model", source)
    facts["name"] = Path(args.output_dir).resolve().name
    facts["results"] = []
    facts["settings"] = model_settings(model.config) | {name: getattr(args, name) for name in REPORTED_ARGUMENTS}
    facts["settings"] |= {
        "epochs": round(state.epoch or 0, 2),
        "best_step": state.best_global_step or state.global_step,
        "hardware": _hardware(args.device),
    }


def note_data(config: Any, name: str, credit: str = "the model's author", terms: str = "not stated") -> None:
    """Add a training corpus to those that the weights have already seen."""
    if name in CORPORA:
        credit, terms = CORPORA[name].credit, CORPORA[name].terms
    entry = {"name": name, "credit": credit, "terms": terms}
    if entry not in _facts(config).setdefault("data", []):
        config.provenance["data"].append(entry)


def note_raw_texts(config: Any, name: str) -> None:
    """Add texts that a teacher has labelled. A named corpus keeps its credit and its terms."""
    credit, terms = "model-labelled by the teacher", "those of its texts"
    if name in CORPORA:
        credit, terms = f"{credit}; texts from {CORPORA[name].credit}", CORPORA[name].terms
    note_data(config, f"{name}, as raw text", credit, terms)


def note_result(config: Any, dataset: str, split: str, metrics: dict[str, float]) -> None:
    rounded = {name: round(value, 6) for name, value in metrics.items() if name != "runtime"}
    _facts(config).setdefault("results", []).append({"dataset": dataset, "split": split, "metrics": rounded})


def note_languages(config: Any, corpora: Iterable[Sequence[Record]]) -> None:
    """Add the corpora's languages, unless the model has had other training, in languages that it does not record."""
    facts = _facts(config)
    if "language" in facts or "settings" not in facts:
        samples = (records[:: len(records) // SAMPLE + 1] for records in corpora)
        found = (languages_of(record["text"] for record in sample) for sample in samples)
        facts["language"] = sorted(set(facts.get("language", ())).union(*found))
