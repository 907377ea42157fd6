"""Telling models apart by their weights."""

import hashlib
from typing import Any

import torch


def weights_digest(model: Any) -> str:
    """A hash of all of a model's weights."""
    digest = hashlib.sha256()
    for _, weight in sorted(model.state_dict().items()):
        digest.update(weight.cpu().flatten().view(torch.uint8).numpy().data)
    for _, content in sorted(getattr(model.encoder, "files", {}).items()):  # an ONNX export's
        digest.update(content)
    return digest.hexdigest()[:32]


def source_digest(model: Any) -> str:
    """The hash that stores and taught topics name. An export has its source's, since their vectors mean the same."""
    return getattr(model.config.encoder_config, "source_digest", None) or weights_digest(model)
