"""LoRA on the encoder, through peft."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..ready.adapter import LORA_SCALE


def add_lora(model: Any, rank: int) -> None:
    """Freeze the encoder and give each of its linear layers an adapter."""
    from peft import LoraConfig, get_peft_model

    model.encoder = get_peft_model(
        model.encoder, LoraConfig(r=rank, lora_alpha=LORA_SCALE * rank, target_modules="all-linear")
    )


def has_lora(model: Any) -> bool:
    return hasattr(model.encoder, "merge_and_unload")


def merge_lora(model: Any) -> None:
    if has_lora(model):
        model.encoder = model.encoder.merge_and_unload().requires_grad_(True)


@contextmanager
def merged_copy(model: Any) -> Iterator[None]:
    """Within the block the model is an ordinary one. A copy is merged, since unmerging would round the weights."""
    encoder = model.encoder
    if has_lora(model):
        model.encoder = copy.deepcopy(encoder).merge_and_unload()
    try:
        yield
    finally:
        model.encoder = encoder
