"""What the configs of both models share."""

import dataclasses
from collections.abc import Collection
from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from .default_labels import DEFAULT_LABELS

FORMAT_VERSION = 1
TASK = "aspect-sentiment"
ENTRY_MODULE = "remote_entry"
IS_REMOTE_CODE = __name__.startswith("transformers_modules")


def as_config(value: Any) -> Any:
    """Build a sub-config from its saved dictionary; pass anything else through."""
    return AutoConfig.for_model(**value) if isinstance(value, dict) else value


def option(default: Any, help: str) -> Any:
    """A dataclass field that is also a flag of `train.py`."""
    return dataclasses.field(default=default, metadata={"help": help})


class AspectSentimentConfig(PreTrainedConfig):
    """Settings common to `AcltConfig` and `RilgnetConfig`."""

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}
    model_class_name: ClassVar[str] = ""

    encoder_config: Any = None  # BERT base by default
    max_length: int = option(128, "Tokens in one encoder input, special ones included. Longer texts take several.")
    lowercase: bool = option(False, "Read texts in lower case. Training does so if the encoder tells cases apart.")
    dropout: float = option(0.1, "Dropout in the layers above the encoder.")
    tagger: bool = option(False, "The head that finds aspects. Training adds it if the data and the encoding allow.")
    tag_loss_weight: float = option(1.0, "Weight of the tagger's loss, beside 1 for the sentiment loss.")
    tag_threshold: float = 0.5  # the probability from which the tagger takes a word for part of an aspect
    opinions: bool = option(False, "The heads that find opinions and link them to aspects. Added as the tagger is.")
    opinion_threshold: float = option(0.5, "The probability from which words are taken for an opinion.")
    topics: bool = option(False, "The head that gives each opinion a topic vector. Added as the tagger is.")
    topic_threshold: float = option(0.35, "The cosine that a topic has to reach to fit an opinion.")
    few_topics_step: float = option(0.0, "With `codes`, raises that threshold once for 5 topics, up to thrice for 3.")
    codes: bool = option(False, "Also judge each text as a whole, tell requests, and let an opinion take two topics.")
    questions: bool = option(False, "Read the question that a text answers. Training adds it if the data has any.")
    normalise: bool = option(False, "Read unknown emoji by their Unicode names, and pass over a final full stop.")
    class_weights: list[float] | None = option(None, "A loss weight for each label, in the order of `id2label`.")
    temperature: float = 1.0  # divides the logits before the pipeline's softmax; training fits it on validation data
    provenance: dict[str, Any] | None = None  # how the model was trained and what it scored, for its card
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This checkpoint has format version {self.format_version}, and this release of aspect-sentiment "
                f"reads up to version {FORMAT_VERSION}. Upgrade aspect-sentiment to open it."
            )
        self.encoder_config = as_config(self.encoder_config or {"model_type": "bert"})
        if self.id2label is None and kwargs.get("num_labels", len(DEFAULT_LABELS)) == len(DEFAULT_LABELS):
            self.id2label = dict(enumerate(DEFAULT_LABELS))
        if not IS_REMOTE_CODE:
            # This field outranks the registered task and would make `pipeline` ask for `trust_remote_code`.
            kwargs.pop("custom_pipelines", None)
        # Without an explicit choice, the base class would reset the one that a loaded sub-model has made.
        kwargs.setdefault("attn_implementation", {})
        super().__post_init__(**kwargs)
        self.label2id = {label: index for index, label in enumerate(self.labels)}
        self.check()

    @property
    def labels(self) -> list[str]:
        """The label names, in the order of the logits."""
        return [label for _, label in sorted((self.id2label or {}).items())]

    @property
    def one_aspect_per_row(self) -> bool:
        """Whether each aspect gets an encoder input of its own, which names it after the text."""
        return False

    @property
    def judges_aspects_apart(self) -> bool:
        """Whether an aspect's label stays the same whichever others are judged beside it."""
        return False

    def check(self) -> None:
        """Raise a `ValueError` that names the first field with an unusable value."""
        labels = self.labels
        self._require("id2label", len(set(labels)) == len(labels) >= 2, "two or more distinct labels")
        self._require("max_length", self.max_length >= 16, "at least 16")
        positions = getattr(self.encoder_config, "max_position_embeddings", self.max_length)
        # The RoBERTa family numbers its positions from the padding id onwards.
        if "roberta" in self.encoder_config.model_type or self.encoder_config.model_type in ("mpnet", "camembert"):
            positions -= self.encoder_config.pad_token_id + 1
        self._require("max_length", self.max_length <= positions, f"at most the encoder's {positions} positions")
        self._require("dropout", 0 <= self.dropout < 1, "at least 0 and below 1")
        self._require("tag_loss_weight", self.tag_loss_weight >= 0, "at least 0")
        for field in ("tag_threshold", "opinion_threshold", "topic_threshold"):
            self._require(field, 0 < getattr(self, field) < 1, "between 0 and 1")
        self._require("few_topics_step", 0 <= self.few_topics_step < 1, "at least 0 and below 1")
        self._require("temperature", self.temperature > 0, "above 0")
        for field in ("tagger", "opinions") if self.one_aspect_per_row else ():
            self._require(field, not getattr(self, field), "off when the input names the aspect")
        self._require("topics", self.opinions or not self.topics, "off without `opinions`")
        self._require("codes", self.topics or not self.codes, "off without `topics`")
        if self.class_weights is not None:
            fits = len(self.class_weights) == len(labels) and min(self.class_weights) >= 0
            self._require("class_weights", fits, f"{len(labels)} numbers, none negative")

    def _require(self, field: str, holds: bool, expected: str) -> None:
        if not holds:
            raise ValueError(f"`{field}` must be {expected}, but is {getattr(self, field)!r}.")

    def _require_choice(self, field: str, choices: Collection[str]) -> None:
        self._require(field, getattr(self, field) in choices, "one of " + ", ".join(map(repr, choices)))

    def to_dict(self) -> dict[str, Any]:
        """Serialise, pointing the Auto classes and the task at the code that a checkpoint carries."""
        fields = super().to_dict()
        for name in self.sub_configs:
            (fields.get(name) or {}).pop("_name_or_path", None)  # it may be a private folder
        classifier = self.model_class_name.replace("AspectSentiment", "SequenceClassification")
        return fields | {
            "auto_map": {
                "AutoConfig": f"{ENTRY_MODULE}.{type(self).__name__}",
                "AutoModel": f"{ENTRY_MODULE}.{self.model_class_name}",
                "AutoModelForSequenceClassification": f"{ENTRY_MODULE}.{classifier}",
            },
            "custom_pipelines": {TASK: {"impl": f"{ENTRY_MODULE}.AspectSentimentPipeline", "pt": ["AutoModel"]}},
        }

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoConfig") -> None:
        """Do nothing: the stock export that this turns on would split the code over several entry modules."""
