"""LoRA on the encoder, through peft, and a model that is stored as its adapter and heads.

Such a folder holds the trained weights, and `config.json`, whose `provenance` names the encoder and its revision.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from ..modeling.modeling_base import AspectSentimentModel
from ..processing.processor import AspectSentimentProcessor
from .resolve import ADAPTER_WEIGHTS

LORA_SCALE = 2  # alpha / rank
STEPS = ".steps"  # after the name of a matrix that is stored in 8 bits: what one step is worth in each of its rows
LEAST_ROUNDED = 10_000  # numbers in a matrix


def add_lora(model: AspectSentimentModel, rank: int) -> None:
    """Freeze the encoder and give each of its linear layers an adapter."""
    from peft import LoraConfig, get_peft_model

    settings = LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules="all-linear")
    model.encoder = get_peft_model(model.encoder, settings)


def has_lora(model: AspectSentimentModel) -> bool:
    return hasattr(model.encoder, "merge_and_unload")


def merge_lora(model: AspectSentimentModel) -> None:
    model.encoder = model.encoder.merge_and_unload().requires_grad_(True)


@contextmanager
def merged_copy(model: AspectSentimentModel) -> Iterator[None]:
    """Within the block the model is an ordinary one. A copy is merged, since unmerging would round the weights."""
    encoder = model.encoder
    if has_lora(model):
        model.encoder = copy.deepcopy(encoder).merge_and_unload()
    try:
        yield
    finally:
        model.encoder = encoder


def rounded(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The weights as they are packed: large matrices in 8 bits, and the rest in float16."""
    packed: dict[str, torch.Tensor] = {}
    for name, weight in weights.items():
        if weight.dim() == 2 and weight.numel() >= LEAST_ROUNDED:
            steps = (weight.float().abs().amax(dim=1, keepdim=True) / 127).clamp(min=1e-7).half()
            packed |= {name: (weight / steps).round().clamp(-127, 127).to(torch.int8), name + STEPS: steps}
        else:
            packed[name] = weight.half()
    return packed


def unrounded(packed: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    names = [name for name in packed if not name.endswith(STEPS)]
    return {name: packed[name].float() * packed.get(name + STEPS, 1) for name in names}


def load_adapter(folder: Path) -> Any:
    """The model of an adapter folder, with the adapter still apart from its encoder, so that it can learn more."""
    config, trained = AutoConfig.from_pretrained(folder), unrounded(load_file(folder / ADAPTER_WEIGHTS))
    name, revision = config.provenance["base_model"], config.provenance.get("base_revision")
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would warn of a pooler and a language-model head, neither of which is used
    try:
        pretrained = AutoModel.from_pretrained(name, revision=revision).state_dict()
    finally:
        logging.set_verbosity(verbosity)
    model = AutoModel.from_config(config, dtype=torch.float32)
    model.encoder.load_state_dict({key: pretrained[key] for key in model.encoder.state_dict()})
    add_lora(model, config.provenance["settings"]["lora_rank"])
    model.load_state_dict({key: weight for key, weight in model.state_dict().items() if ".lora_" not in key} | trained)
    model.processor = AspectSentimentProcessor(AutoTokenizer.from_pretrained(name, revision=revision), config)
    return model.eval()


def merge_adapter(folder: Path) -> Any:
    """The ordinary model that an adapter folder stands for."""
    model = load_adapter(folder)
    merge_lora(model)
    return model
