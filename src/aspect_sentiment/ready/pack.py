"""Packing a run as a ready model: `python -m aspect_sentiment.ready.pack RUN_FOLDER MODEL_FOLDER`."""

import json
import shutil
import sys
from pathlib import Path

from huggingface_hub import model_info
from safetensors.torch import load_file, save_file
from transformers import AutoConfig

from .adapter import ADAPTER_WEIGHTS, rounded


def pack_adapter(run: Path, target: Path, revision: str | None) -> None:
    """Write a LoRA run's adapter and heads, and its config with the encoder pinned to `revision`."""
    config = AutoConfig.from_pretrained(run)
    config.provenance["base_revision"] = revision
    config.save_pretrained(target)
    save_file(rounded(load_file(run / ADAPTER_WEIGHTS)), target / ADAPTER_WEIGHTS, {"format": "pt"})


def pack_whole(run: Path, target: Path) -> None:
    """Write a run's weights, tokenizer and config. The package has the code, so the config points to no copy of it."""
    target.mkdir(parents=True, exist_ok=True)
    config = json.loads((run / "config.json").read_bytes())
    del config["auto_map"], config["custom_pipelines"]
    (target / "config.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    for path in run.glob("tokenizer*.json"):
        shutil.copyfile(path, target / path.name)
    weights = {name: weight.half() for name, weight in load_file(run / "model.safetensors").items()}
    save_file(weights, target / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    run, target = map(Path, sys.argv[1:])
    if (run / ADAPTER_WEIGHTS).is_file():
        pack_adapter(run, target, model_info(AutoConfig.from_pretrained(run).provenance["base_model"]).sha)
    else:
        pack_whole(run, target)
