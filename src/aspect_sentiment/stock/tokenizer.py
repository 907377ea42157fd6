"""A model's tokenizer, in files that transformers 4 and 5 both read."""

import copy
import json
from pathlib import Path
from typing import Any

from tokenizers import Regex, normalizers
from transformers import PreTrainedTokenizerFast

SPECIAL_TOKENS = ("cls_token", "sep_token", "pad_token", "unk_token", "mask_token")


def _settings(teacher: Any) -> dict[str, Any]:
    encoder, special = teacher.config.encoder_config, teacher.processor.tokenizer.special_tokens_map
    first_position = 0 if encoder.model_type == "bert" else encoder.pad_token_id + 1
    return {name: special[name] for name in SPECIAL_TOKENS if name in special} | {
        "model_max_length": encoder.max_position_embeddings - first_position,
        "model_input_names": ["input_ids", "attention_mask"],
    }


def stock_tokenizer(teacher: Any) -> Any:
    """It does to a text what the model's processor would, as far as a tokenizer can."""
    backend = copy.deepcopy(teacher.processor.tokenizer.backend_tokenizer)
    backend.no_truncation()
    backend.no_padding()
    swaps = {"[\u2018\u2019]": "'", "[\u201c\u201d]": '"', r"\s": " "}
    if teacher.config.normalise:
        swaps[r"(?<=\S)\.\s*\z"] = " "
    steps: list[Any] = [normalizers.Replace(Regex(pattern), plain) for pattern, plain in swaps.items()]
    steps.append(normalizers.Strip())
    if backend.normalizer:
        steps.append(backend.normalizer)
    if teacher.config.lowercase:
        steps.append(normalizers.Lowercase())
    backend.normalizer = normalizers.Sequence(steps)
    return PreTrainedTokenizerFast(tokenizer_object=backend, **_settings(teacher))


def save_tokenizer(teacher: Any, folder: Path) -> None:
    """`save_pretrained` would name a class that transformers 4 lacks."""
    stock_tokenizer(teacher).backend_tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast"} | _settings(teacher)
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
