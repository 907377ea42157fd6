"""Packing a LoRA run as a ready model: `python -m aspect_sentiment.ready.pack RUN_FOLDER ready/NAME`."""

import sys
from pathlib import Path

from huggingface_hub import model_info
from safetensors.torch import load_file, save_file
from transformers import AutoConfig

from .adapter import ADAPTER_WEIGHTS


def pack(run: Path, target: Path, revision: str | None) -> None:
    """Write the run's adapter and heads in float16, and its config with the encoder pinned to `revision`."""
    config = AutoConfig.from_pretrained(run)
    config.provenance["base_revision"] = revision
    config.save_pretrained(target)
    save_file({name: w.half() for name, w in load_file(run / ADAPTER_WEIGHTS).items()}, target / ADAPTER_WEIGHTS)


if __name__ == "__main__":
    run, target = map(Path, sys.argv[1:])
    pack(run, target, model_info(AutoConfig.from_pretrained(run).provenance["base_model"]).sha)
