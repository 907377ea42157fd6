"""Turning a model's name into its folder. torch and transformers are imported only to load or to merge one."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .cache import cached_folder

HERE = Path(__file__).parent
ADAPTER_WEIGHTS = "lora_and_heads.safetensors"
READY_MODELS = ("small", "base", "large", "multilingual")
# Those that int8 costs at most 0.3 points of accuracy and of topic F1, by `benchmarks/int8_loss.py`.
INT8_BY_DEFAULT = ("small", "base", "large", "multilingual")


def ready_model(name: str = "small") -> str:
    """The folder of a model that needs no training, for `pipeline` or `AutoModel`.

    `small` is inside the package. The first use of any other downloads its encoder from the Hub, 1.4 GB for `large` and
    else under 500 MB, and merges the package's adapter into a cached checkpoint. Later uses need no network.
    """
    if name not in READY_MODELS:
        raise ValueError(f"There is no ready model named {name!r}. Choose from: {', '.join(READY_MODELS)}.")
    folder = HERE / name
    return str(merged_checkpoint(folder) if (folder / ADAPTER_WEIGHTS).is_file() else folder)


def ready_name(model: str) -> str | None:
    """The ready model that `model` is the name or the packaged folder of."""
    if model in READY_MODELS:
        return model
    name = Path(model).resolve().name
    return name if name in READY_MODELS and os.path.isdir(model) and os.path.samefile(model, HERE / name) else None


def packaged_files(name: str) -> Iterator[bytes]:
    """All that a ready model is made from."""
    return (path.read_bytes() for path in sorted((HERE / name).iterdir()) if path.is_file())


def merged_checkpoint(adapter: Path) -> Path:
    from .adapter import merge_adapter

    content = ((adapter / name).read_bytes() for name in (ADAPTER_WEIGHTS, "config.json"))
    return cached_folder(adapter.name, content, lambda folder: merge_adapter(adapter).save_pretrained(folder))


def load_model(name: str, **kwargs: Any) -> Any:
    """Load a ready model, a folder or a Hub id with the installed classes. No remote code runs.

    `ID@REVISION` names a branch, a tag or a commit on the Hub.
    """
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id
    from transformers import AutoConfig, AutoModel

    from ..configuration.configuration_base import AspectSentimentConfig

    source, revision = ready_model(name) if name in READY_MODELS else name, kwargs.pop("revision", None)
    if not Path(source).is_dir() and "@" in source:
        source, _, revision = source.partition("@")
        if not revision or source in READY_MODELS or Path(source).is_dir():
            raise ValueError(f"{name} names no model. Only a Hub id takes a revision, as in your-name/your-model@v2.")
    if not Path(source).is_dir():
        try:
            validate_repo_id(source)
        except HFValidationError:
            raise FileNotFoundError(f"The model {name} is not a ready model, an existing folder or a Hub id.") from None
    elif not Path(source, "config.json").is_file():
        raise FileNotFoundError(f"The folder {name} holds no model: it has no config.json.")
    config = AutoConfig.from_pretrained(source, revision=revision, trust_remote_code=False)
    if not isinstance(config, AspectSentimentConfig):
        raise ValueError(
            f"{name} is not an aspect-sentiment model. A stock export runs in transformers' token-classification "
            "pipeline. To train a model over a plain encoder, pass it as --encoder."
        )
    return AutoModel.from_pretrained(source, revision=revision, trust_remote_code=False, **kwargs)
