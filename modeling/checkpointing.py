"""Creating, loading, saving and pushing a model together with its tokenizer, code and card."""

import os
import tempfile
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from ..hub.folder import staged_folder, write_code_and_card
from ..hub.model_card import WIDGET_EXAMPLES
from ..hub.upload import upload_checkpoint
from ..processing.processor import AspectSentimentProcessor

HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


class AspectSentimentPreTrainedModel(PreTrainedModel):
    """A model that carries its own processor, so that every way of saving it writes a complete checkpoint.

    A sub-module with files of its own defines `load_files(source, **hub_arguments)` and `save_files(folder)`.
    """

    config: Any
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _supports_flash_attn = True
    _processor: AspectSentimentProcessor | None = None
    _home: Path | None = None  # the folder that it was last loaded from or saved to

    @property
    def processor(self) -> AspectSentimentProcessor:
        if self._processor is None:
            raise ValueError(
                "This model was built from a config and has no tokenizer. "
                "Set `model.processor = AspectSentimentProcessor(tokenizer, model.config)`."
            )
        return self._processor

    @processor.setter
    def processor(self, processor: AspectSentimentProcessor) -> None:
        self._processor = processor

    @classmethod
    def from_encoder(cls, encoder: str | os.PathLike[str], **settings: Any) -> Any:
        """A model to train: a pretrained encoder under new heads. `settings` are fields of the config."""
        backbone = AutoModel.from_pretrained(encoder, dtype=torch.float32)
        return cls._around(backbone, AutoTokenizer.from_pretrained(encoder), settings)

    @classmethod
    def _around(cls, backbone: Any, tokenizer: Any, settings: dict[str, Any], **parts: Any) -> Any:
        config_class: Any = cls.config_class
        if unknown := settings.keys() - config_class.__dataclass_fields__.keys() - {"num_labels"}:
            raise ValueError(f"{config_class.__name__} has no setting named {', '.join(sorted(unknown))}.")
        for pretrained in (backbone, *parts.values()):
            for module in pretrained.modules():
                module._is_hf_initialized = True  # keeps `post_init` away from the pretrained weights
        model = cls(config_class(encoder_config=backbone.config, **settings), backbone, **parts)
        model.processor = AspectSentimentProcessor(tokenizer, model.config)
        return model.eval()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a whole checkpoint or raise. It computes in float32, however stored, unless `dtype` says otherwise."""
        source = pretrained_model_name_or_path
        dtype = kwargs.get("dtype")
        kwargs["dtype"] = torch.float32 if dtype in (None, "auto") else dtype
        wants_info = kwargs.pop("output_loading_info", False)
        try:
            loaded: Any = super().from_pretrained(source, *args, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise OSError(f"The weights of {source} are damaged or cut short: {error}") from error
        model, info = loaded
        if missing := sorted(info["missing_keys"]):
            raise OSError(
                f"{source} lacks {len(missing)} of this model's weights, such as {missing[0]}. "
                "To start from a plain encoder, use `from_encoder`."
            )
        for name, weight in model.named_parameters():
            if weight.numel() and not weight.is_meta and not all(end.isfinite() for end in weight.detach().aminmax()):
                raise OSError(f"The weights of {source} are damaged: {name} holds NaN or infinity.")
        hub_arguments = {name: kwargs[name] for name in HUB_ARGUMENTS if kwargs.get(name) is not None}
        encoder_config = model.config.encoder_config
        model.processor = AspectSentimentProcessor(load_tokenizer(source, encoder_config, hub_arguments), model.config)
        for module in model.modules():
            if hasattr(module, "load_files"):
                module.load_files(source, **hub_arguments)
        if Path(source).is_dir():
            model._home = Path(source, kwargs.get("subfolder") or "").resolve()
        return (model, info) if wants_info else model

    def save_pretrained(self, save_directory: Any, is_main_process: bool = True, **kwargs: Any) -> None:  # type: ignore[override]
        """Write config, weights, tokenizers, remote code, card and endpoint handler. A failure changes no file.

        Files that this package did not write, or that were changed since, are replaced only with `overwrite=True`.
        """
        if not is_main_process:
            return
        push, overwrite = kwargs.pop("push_to_hub", False), kwargs.pop("overwrite", False)
        names = ("repo_id", "token", "private", "revision", "commit_message", "create_pr")
        upload = {"repo_id": Path(save_directory).name} | {name: kwargs.pop(name) for name in names if name in kwargs}
        with staged_folder(Path(save_directory), overwrite) as folder:
            self._write_checkpoint(folder, **kwargs)
        self._home = Path(save_directory).resolve()
        if push:
            self.push_to_hub(**upload, overwrite=overwrite)

    def _write_checkpoint(self, folder: Path, **kwargs: Any) -> None:
        tokenizer = self.processor.tokenizer
        kwargs.setdefault("save_original_format", False)
        super().save_pretrained(folder, **kwargs)
        tokenizer.save_pretrained(folder)
        for module in self.modules():
            if save_files := getattr(module, "save_files", None):
                save_files(folder)
        write_code_and_card(folder, self.config, self._widget_scores())

    @torch.no_grad()
    def _widget_scores(self) -> list[list[float]]:
        """This model's label probabilities for each of the card's examples."""
        training = self.training
        self.eval()
        try:
            batches = (self.processor(text, aspects=aspect).to(self.device) for text, aspect in WIDGET_EXAMPLES)
            logits = torch.stack([self(**batch, return_dict=True).logits[0, 0] for batch in batches])
        finally:
            self.train(training)
        return (logits.float() / self.config.temperature).softmax(dim=1).tolist()

    def push_to_hub(self, repo_id: str, *, max_shard_size: int | str = "50GB", **kwargs: Any) -> Any:  # type: ignore[override]
        """Upload what `save_pretrained` writes, as one commit, with the edits in the model's folder.

        A new repository is private unless `private=False`. Takes `token`, `revision`, `overwrite` and the like.
        """
        with tempfile.TemporaryDirectory() as folder:
            self._write_checkpoint(Path(folder), max_shard_size=max_shard_size)
            return upload_checkpoint(Path(folder), repo_id, home=self._home, **kwargs)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoModel") -> None:
        """Do nothing: `save_pretrained` exports the code itself."""


def load_tokenizer(source: Any, config: Any, hub_arguments: dict[str, Any]) -> Any:
    """The tokenizer of the sub-model with `config`. Given no files, transformers would build an empty one."""
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(source, config=config, **hub_arguments)
    except (ImportError, OSError):
        raise
    except Exception as error:  # the tokenizers library raises nothing narrower
        raise OSError(f"The tokenizer files of {source} are damaged or missing: {error!r:.300}") from error
    if tokenizer.vocab_size <= len(tokenizer.all_special_tokens):
        raise OSError(f"{source} lacks its tokenizer files.")
    return tokenizer
