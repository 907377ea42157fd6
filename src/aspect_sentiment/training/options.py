"""The flags and recipes of `train.py`."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, make_dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, NoReturn

from transformers import HfArgumentParser

from ..configuration.configuration_aclt import AcltConfig
from ..configuration.configuration_base import AspectSentimentConfig, option
from ..configuration.configuration_rilgnet import RilgnetConfig
from ..tables.yaml_files import load_yaml
from .arguments import AspectSentimentTrainingArguments

logger = logging.getLogger(__name__)

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass
class ModelOptions:
    """What to train."""

    architecture: str | None = option(None, "aclt (the default) or rilgnet.")
    encoder: str | None = option(None, f"The pretrained encoder, a Hub id or folder. By default {DEFAULT_ENCODER}.")
    model: str | None = option(None, "Go on from a trained model instead: a ready one, a folder or a Hub id.")
    encoder_dropout: float | None = option(None, "Replaces every dropout rate of the encoder.")
    generator: str = option("openai-community/gpt2", "RILGNet's generator. One that this script fine-tuned is reused.")
    generator_epochs: float = option(1.0, "Passes to fine-tune the generator for, at most. 0 uses it as it is.")
    generator_learning_rate: float = option(1.5e-4, "The generator's learning rate.")
    generator_batch_size: int = option(8, "The generator's batch size.")
    teacher: str | None = option(None, "Distil from this model: a ready one such as base, a folder or a Hub id.")
    teacher_weight: float = option(0.5, "The teacher's share of the target, where there is a gold label too.")
    teacher_temperature: float = option(2.0, "Softens the teacher's probabilities.")
    cpu_threads: int | None = option(None, "Threads for training on a CPU. By default, one for each core.")
    keep_checkpoints: bool = option(False, "Keep the checkpoints of a finished run.")


def _config_flags() -> Iterator[tuple[str, Any, Any]]:
    """The options that the configs declare. A flag that is left out is `None`, and keeps the model's own value."""
    for owner, config in (("", AspectSentimentConfig), ("ACLT: ", AcltConfig), ("RILGNet: ", RilgnetConfig)):
        for name, kind in config.__annotations__.items():
            if meaning := (declared := config.__dataclass_fields__[name]).metadata.get("help"):
                yield name, kind | None, option(None, f"{owner}{meaning} The config's default is {declared.default}.")


ConfigOptions = make_dataclass("ConfigOptions", _config_flags())


@dataclass
class DataOptions:
    """What to train on."""

    dataset: list[str] | None = option(None, "Named corpora. NAME:2 is two passes in an epoch, NAME:0.3 a sample.")
    data_dir: str | None = option(None, "A local copy of the named corpora.")
    train_file: str | None = option(None, "Your own labelled data.")
    validation_file: str | None = option(None, "By default, a share of the training texts.")
    test_file: str | None = option(None, "Scored once, after training.")
    validation_size: float = option(0.1, "The share of texts to split off where there is no validation data.")
    max_validation_texts: int | None = option(None, "Validate on at most this many texts of each corpus.")
    skip_test: bool = option(False, "Score no test set, as when comparing settings.")
    classify_only: list[str] | None = option(None, "Corpora of the mix that do not train the tagger.")
    gold_only: list[str] | None = option(None, "Corpora of the mix that the teacher does not label.")
    unlabelled: list[str] | None = option(None, "Text files (a text a line) or NAME:SHARE, for the teacher to label.")
    join_share: float = option(0.0, "The share of training texts that are joined in pairs, to resemble whole reviews.")


@dataclass
class Options:
    model: ModelOptions
    config: Any  # `ConfigOptions`
    data: DataOptions
    training: AspectSentimentTrainingArguments
    given: frozenset[str] = frozenset()  # the options that a flag or the recipe named


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)  # the stock usage text runs to pages


def _recipe_flags(name: str, known: set[str]) -> list[str]:
    """A recipe as flags, so that both are parsed and checked alike. A bare name is an installed recipe."""
    installed = files("aspect_sentiment.recipes").joinpath(Path(name).stem + ".yaml")
    source = Path(name) if Path(name).is_file() or len(Path(name).parts) > 1 else installed
    if not source.is_file():
        raise FileNotFoundError(f"The recipe {name} does not exist.")
    recipe = load_yaml(source.read_bytes(), name)
    if not isinstance(recipe, dict):
        raise ValueError(f"{name} must map option names to values.")
    if unknown := recipe.keys() - known:
        raise ValueError(f"{name} has an unknown option: {', '.join(sorted(map(str, unknown)))}.")
    flags = []
    for key, value in recipe.items():
        if value is not None:
            values = value if isinstance(value, list) else [json.dumps(value) if isinstance(value, dict) else value]
            flags += [f"--{key}", *map(str, values)]
    return flags


def _names(flags: Sequence[str]) -> list[str]:
    named = (flag[2:].partition("=")[0].replace("-", "_") for flag in flags if flag.startswith("--"))
    return [name.removeprefix("no_") for name in named]


def _check_repeats(flags: Sequence[str]) -> None:
    """argparse keeps only the last value. That may override a setting, but never drop data or a model."""
    sources = {field.name for field in fields(DataOptions) if "str" in str(field.type)}
    sources |= {"model", "encoder", "teacher", "generator", "output_dir"}
    for name, count in Counter(_names(flags)).items():
        if count > 1 and name in sources:
            raise ValueError(f"--{name} is given {count} times. Give it once, with all its values if it takes several.")
        if count > 1:
            logger.warning("--%s is given %d times, and the last value counts.", name, count)


def parse_options(argv: Sequence[str]) -> Options:
    """Parse `[RECIPE] [--flag VALUE]...`. Flags override the recipe."""
    groups: Any = (ModelOptions, ConfigOptions, DataOptions, AspectSentimentTrainingArguments)
    flags = list(argv)
    _check_repeats(flags)
    if flags and not flags[0].startswith("-"):
        flags[:1] = _recipe_flags(flags[0], {field.name for group in groups for field in fields(group)})
    parser = _Parser(groups, usage="%(prog)s [RECIPE.yaml] [--option VALUE]...", allow_abbrev=False)
    if (parser.parse_known_args(flags)[0].architecture or "").lower() == "rilgnet":
        parser.set_defaults(per_device_train_batch_size=32)  # a generated sentence is far cheaper in a larger batch
    *parsed, unknown = parser.parse_args_into_dataclasses(
        flags, return_remaining_strings=True, look_for_args_file=False
    )
    if unknown:
        raise ValueError(f"Unknown option: {' '.join(unknown)}. See --help.")
    model, config, data, training = parsed
    return Options(model, config, data, training, frozenset(_names(flags)))
