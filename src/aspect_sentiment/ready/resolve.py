"""Turning a model's name into its folder."""

import hashlib
import logging
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id
from transformers import AutoConfig, AutoModel

from ..configuration.configuration_base import AspectSentimentConfig
from ..hub.ownership import is_intact
from .adapter import ADAPTER_WEIGHTS, merge_adapter

logger = logging.getLogger(__name__)

HERE = Path(__file__).parent
READY_MODELS = ("small", "base", "multilingual")


def ready_model(name: str = "small") -> str:
    """The folder of a model that needs no training, for `pipeline` or `AutoModel`.

    `small` is inside the package. The first use of `base` or `multilingual` downloads an encoder of under 500 MB from
    the Hub, and merges the package's adapter into a cached checkpoint. Later uses need no network.
    """
    if name not in READY_MODELS:
        raise ValueError(f"There is no ready model named {name!r}. Choose from: {', '.join(READY_MODELS)}.")
    folder = HERE / name
    return str(merged_checkpoint(folder) if (folder / ADAPTER_WEIGHTS).is_file() else folder)


def cached_folder(name: str, content: Iterable[bytes | memoryview], save: Callable[[Path], None]) -> Path:
    """A checkpoint that is made from `content` and named after it. It is made again if it is damaged."""
    digest, cache = hashlib.sha256(), cached_assets_path("aspect-sentiment", "models")
    for part in content:
        digest.update(part)
    target = cache / f"{name}-{digest.hexdigest()[:16]}"
    if is_intact(target):
        return target
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=cache) as scratch:
        if target.exists() and not is_intact(target):
            logger.warning("The cached model in %s is damaged, and is made again.", target)
            with suppress(FileNotFoundError):  # another process has noticed too
                target.rename(Path(scratch, "damaged"))
        save(Path(scratch, "new"))
        try:
            Path(scratch, "new").rename(target)
        except OSError:
            if not is_intact(target):  # otherwise another process got there first
                raise
    return target


def merged_checkpoint(adapter: Path) -> Path:
    content = ((adapter / name).read_bytes() for name in (ADAPTER_WEIGHTS, "config.json"))
    return cached_folder(adapter.name, content, lambda folder: merge_adapter(adapter).save_pretrained(folder))


def load_model(name: str, **kwargs: Any) -> Any:
    """Load a ready model, a folder or a Hub id with the installed classes. No remote code runs.

    `ID@REVISION` names a branch, a tag or a commit on the Hub.
    """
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
