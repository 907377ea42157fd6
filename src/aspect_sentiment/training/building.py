"""Building the model of a run from its options."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer, set_seed

from ..configuration.configuration_base import AspectSentimentConfig
from ..configuration.configuration_rilgnet import RilgnetConfig
from ..configuration.default_labels import DEFAULT_LABELS
from ..corpora.records import Record, opinions_of
from ..modeling.modeling_aclt import AcltForAspectSentiment
from ..modeling.modeling_rilgnet import RilgnetForAspectSentiment
from ..pipelines.phrases import embed_phrases
from ..ready.adapter import ADAPTER_WEIGHTS, load_adapter
from ..ready.resolve import load_model
from .generator_stage import Labelled, fine_tune_generator, is_fine_tuned
from .label_sets import adopt_labels, check_spelling, labels_of
from .options import DEFAULT_ENCODER, Options

logger = logging.getLogger(__name__)

ARCHITECTURES: dict[str, Any] = {"aclt": AcltForAspectSentiment, "rilgnet": RilgnetForAspectSentiment}
# Settings that add or remove no weights, and so may change when a trained model is trained further.
FREE_SETTINGS = {
    "max_length", "tag_loss_weight", "class_weights", "root_loss_weight", "guidance_scale", "opinion_threshold",
    "topic_threshold", "few_topics_step", "questions", "normalise",
}  # fmt: skip
# These can be added to a trained model, and this is what the data has to mark for each.
ADDABLE_HEADS = {"opinions": "opinion words", "topics": "opinions with topics", "codes": "opinions with topics"}
HEADS = {"tagger", *ADDABLE_HEADS}
COMPARED_TEXTS = 100
MAX_MEAN_COSINE = 0.75  # between unrelated words: all-mpnet-base-v2 has 0.2, and roberta-base 0.97
WIDEST_UNSCALED = 512  # of ACLT's edge scorer


def _chosen_settings(options: Options) -> dict[str, Any]:
    return {name: value for name, value in asdict(options.config).items() if value is not None}


def _teachable(records: Sequence[Record]) -> dict[str, bool]:
    """Which of `ADDABLE_HEADS` the records can train."""
    worded = any(each["opinion_start"] is not None for record in records for each in opinions_of(record))
    topical = any(record.get("topics") for record in records)
    return {"opinions": worded, "topics": topical, "codes": topical}


def _check_new_heads(wanted: dict[str, Any], records: Sequence[Record]) -> None:
    for head, possible in _teachable(records).items():
        if wanted.get(head) and not possible:
            raise ValueError(f"--{head} needs training texts that mark {ADDABLE_HEADS[head]}.")


def _trained_model(name: str, lora_rank: int) -> Any:
    """A packed adapter is trained further as it is, so that the result is again one adapter over the same encoder."""
    if not Path(name, ADAPTER_WEIGHTS).is_file() or Path(name, "tokenizer.json").is_file():
        return load_model(name)
    model = load_adapter(Path(name))
    if lora_rank != (own := model.config.provenance["settings"]["lora_rank"]):
        raise ValueError(f"{name} is an adapter of rank {own}, so it needs --lora_rank {own}.")
    return model


def _go_on_from(name: str, options: Options, labels: list[str], train: list[Record]) -> tuple[Any, bool]:
    """A trained model, and whether it keeps its labels. A head that is turned off stays, and is not taught."""
    if options.model.encoder:
        raise ValueError("Give --encoder for a new model or --model to go on from a trained one, but not both.")
    model = _trained_model(name, options.training.lora_rank)
    config, settings = model.config, _chosen_settings(options)
    settings = {key: value for key, value in settings.items() if key not in HEADS or value}
    asked = settings | {"model_type": options.model.architecture or config.model_type}
    changed = [key for key, value in asked.items() if getattr(config, key, None) != value]
    added = {head: True for head in ADDABLE_HEADS if head in changed and asked[head]}
    _check_new_heads(added, train)
    if fixed := [key for key in changed if key not in FREE_SETTINGS | added.keys()]:
        raise ValueError(f"{name} is already built, so `{fixed[0]}` cannot change.")
    config.update({"class_weights": None} | settings)
    keeps_labels = adopt_labels(model, labels, name)
    config.check()
    old = set(model.children())
    model.add_heads()
    for head in [child for child in model.children() if child not in old]:
        head.apply(model._init_weights)
    for head, possible in _teachable(train).items():
        if possible and head != "codes" and not getattr(config, head):
            logger.warning("The data has %s, but %s has no head for them. To add it, pass --%s true.", head, name, head)
    return model, keeps_labels


def _generator(options: Options, config: RilgnetConfig, data: Labelled, resume: bool) -> str:
    """A fine-tuned generator: the one given, the one that this run has already made, or a new one."""
    if options.model.generator_epochs == 0 or is_fine_tuned(options.model.generator):
        return options.model.generator
    folder = Path(str(options.training.output_dir), "generator")
    is_whole = all((folder / name).is_file() for name in ("config.json", "model.safetensors", "tokenizer.json"))
    if not (resume and is_whole):
        fine_tune_generator(options.model, options.training, data, config.max_prompt_aspects, folder, resume)
    return str(folder)


def _new_model(options: Options, labels: list[str], train: list[Record], validation: list[Record], resume: bool) -> Any:
    architecture, encoder = (options.model.architecture or "aclt").lower(), options.model.encoder or DEFAULT_ENCODER
    if architecture not in ARCHITECTURES:
        raise ValueError(f"--architecture must be {' or '.join(ARCHITECTURES)}, but is {architecture!r}.")
    model_class, settings = ARCHITECTURES[architecture], _chosen_settings(options)
    if foreign := settings.keys() - model_class.config_class.__dataclass_fields__.keys():
        raise ValueError(f"--{min(foreign)} is not a setting of {architecture}.")
    if len(labels) < 2:
        raise ValueError(f"Training needs two or more different labels, but the data has {labels}.")
    encoder_config = AutoConfig.from_pretrained(encoder)
    if isinstance(encoder_config, AspectSentimentConfig):
        raise ValueError(f"{encoder} is a trained model, not a bare encoder. Pass it as --model.")
    check_spelling(labels, [label for label in labels if label in DEFAULT_LABELS])
    can_tag = settings.get("encoding") != "pair" and any(record["exhaustive"] and record["aspects"] for record in train)
    if settings.setdefault("tagger", can_tag) and not can_tag:
        raise ValueError("--tagger needs the shared encoding, and training texts in which every aspect is marked.")
    _check_new_heads(settings, train)
    teachable = _teachable(train)
    settings.setdefault("opinions", teachable["opinions"] and settings.get("encoding") != "pair")
    settings.setdefault("topics", teachable["topics"] and settings["opinions"])
    settings.setdefault("codes", settings["topics"] and any(record.get("codebook") for record in train))
    settings.setdefault("questions", any(record.get("question") for record in train))
    if architecture == "aclt":  # the unscaled scores of a wide scorer grow until the trees stop learning
        settings.setdefault("scale_edges", settings.get("edge_size", encoder_config.hidden_size) > WIDEST_UNSCALED)
    tokenizer = AutoTokenizer.from_pretrained(encoder)  # a cased encoder is far less accurate on text in capitals
    settings.setdefault("lowercase", tokenizer("SERVICE").input_ids != tokenizer("service").input_ids)
    settings["id2label"] = dict(enumerate(labels))
    config = model_class.config_class(encoder_config=encoder_config, **settings)  # fails before any training
    if isinstance(config, RilgnetConfig) and config.uses_generator:
        settings["generator"] = _generator(options, config, (train, validation), resume)
    set_seed(options.training.seed)
    return model_class.from_encoder(encoder, **settings)


def _check_phrases_differ(model: Any, records: Sequence[Record]) -> None:
    texts = list(dict.fromkeys(record["text"] for record in records[:: len(records) // COMPARED_TEXTS + 1]))
    vectors = embed_phrases(model, sorted({word for text in texts for word in text.split()[:3]}))
    if (cosine := float(np.square(vectors.mean(axis=0)).sum())) > MAX_MEAN_COSINE:
        logger.warning(
            "This encoder gives all phrases much the same vector (mean cosine %.2f), so it may learn no topic at all. "
            "Use a sentence encoder such as sentence-transformers/all-mpnet-base-v2, or pass --topics false.",
            cosine,
        )


def build_model(options: Options, train: list[Record], validation: list[Record], resume: bool) -> tuple[Any, bool]:
    """The model to train, and whether it can judge already. For a guided RILGNet, the generator's stage runs first."""
    labels = labels_of(train + validation)
    set_seed(options.training.seed)
    if options.model.model:
        model, can_judge = _go_on_from(options.model.model, options, labels, train)
    else:
        model, can_judge = _new_model(options, labels, train, validation, resume), False
    if model.config.topics and not options.model.model:
        _check_phrases_differ(model, train)
    if options.training.bf16 and options.training.device.type == "cpu":
        model.encoder.set_attn_implementation("eager")  # the fused backward pass takes a third of a step there
    if (rate := options.model.encoder_dropout) is not None:
        for module in model.encoder.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = rate
    return model, can_judge
