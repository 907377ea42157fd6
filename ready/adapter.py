"""A model stored as its LoRA adapter and heads, over an encoder from the Hub.

The folder holds `config.json`, whose `provenance` names the encoder and its revision, and the trained weights under
peft's names. Merging is one product for each layer, so using the model does not need peft.
"""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from ..processing.processor import AspectSentimentProcessor

ADAPTER_WEIGHTS = "lora_and_heads.safetensors"
LORA_SCALE = 2  # alpha / rank
_PEFT_PREFIX, _DOWN, _UP = "encoder.base_model.model.", ".lora_A.default.weight", ".lora_B.default.weight"


def merge_adapter(folder: Path) -> Any:
    """The ordinary model that an adapter folder stands for: `W + scale * B A` in each adapted layer."""
    config = AutoConfig.from_pretrained(folder)
    name, revision = config.provenance["base_model"], config.provenance.get("base_revision")
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would warn of a pooler and a language-model head, neither of which is used
    try:
        encoder = AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    finally:
        logging.set_verbosity(verbosity)
    model = AutoModel.from_config(config, dtype=torch.float32)
    weights = {f"encoder.{key}": value for key, value in encoder.state_dict().items()}
    trained = {key: value.float() for key, value in load_file(folder / ADAPTER_WEIGHTS).items()}
    for key, value in trained.items():
        if key.endswith(_DOWN):
            layer = key.removesuffix(_DOWN)
            weights[f"encoder.{layer.removeprefix(_PEFT_PREFIX)}.weight"] += LORA_SCALE * trained[layer + _UP] @ value
        elif not key.endswith(_UP):
            weights[key] = value
    model.load_state_dict({key: weights[key] for key in model.state_dict()})
    model.processor = AspectSentimentProcessor(AutoTokenizer.from_pretrained(name, revision=revision), config)
    return model.eval()
