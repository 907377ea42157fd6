"""The training arguments, with defaults that suit this task."""

from dataclasses import dataclass

from transformers import TrainingArguments

from ..configuration.configuration_base import option


@dataclass
class AspectSentimentTrainingArguments(TrainingArguments):
    """`transformers.TrainingArguments`, with other defaults and a few more fields."""

    learning_rate: float | None = option(  # type: ignore[assignment]
        None,
        "The encoder's rate. By default 1e-4 up to a width of 512, 3e-5 above it, and 5e-4 with LoRA; "
        "half as much again for batches of 32 or more.",
    )
    head_learning_rate: float = option(5e-4, "The rate of the layers above the encoder.")
    freeze_embeddings: bool = option(True, "Leave the word embeddings as they are, which saves time and memory.")
    lora_rank: int = option(0, "Train LoRA adapters of this rank in place of the encoder. They are merged on save.")
    balance_classes: bool = option(False, "Weight each label's loss by the inverse of its frequency.")
    early_stopping_patience: int = option(3, "Stop after this many evaluations without a new best. 0 never stops.")
    calibrate: bool = option(True, "Fit the temperature of the scores on the validation data, after training.")
    partial_labels: bool | None = option(
        None, "Whether the texts leave aspects unmarked, and so must not teach absence. By default a model checks."
    )
    keep_worse: bool = option(False, "Take the trained weights even if the starting model does better in validation.")
    overwrite: bool = option(False, "Replace files that aspect-sentiment did not write, or that were changed since.")

    num_train_epochs: float = option(5.0, "Passes over the training data.")
    per_device_train_batch_size: int = option(16, "Encoder inputs in one batch on one device; 32 for RILGNet.")
    train_sampling_strategy: str = option("group_by_length", "Or random, sequential or batch_rebalance.")
    warmup_steps: float = option(0.06, "Steps of warm-up, or their share if below 1.")
    weight_decay: float = option(0.01, "AdamW's weight decay.")
    eval_strategy: str = option("epoch", "When to evaluate: no, steps or epoch.")
    save_strategy: str = option("epoch", "When to save a checkpoint: no, steps or epoch.")
    save_total_limit: int | None = option(2, "Checkpoints to keep, the best one included.")
    load_best_model_at_end: bool = option(True, "End with the best checkpoint on the validation data.")
    metric_for_best_model: str | None = option("macro_f1", "The validation metric that picks the best checkpoint.")
    restore_callback_states_from_checkpoint: bool = option(True, "Resume early stopping's count too.")
    logging_steps: float = option(50, "Steps between two logs of the loss.")
    ddp_find_unused_parameters: bool | None = option(False, "Every trained weight is used in every step.")

    def __post_init__(self) -> None:
        if self.eval_strategy == "no" or self.save_strategy == "no":
            self.load_best_model_at_end = False
        if self.eval_strategy == "no":
            self.metric_for_best_model = None
        if self.greater_is_better is None and self.metric_for_best_model:
            self.greater_is_better = not self.metric_for_best_model.endswith(("loss", "error"))
        if self.label_smoothing_factor:
            raise ValueError("`label_smoothing_factor` is not supported; the scores are calibrated after training.")
        if self.lora_rank < 0:
            raise ValueError(f"`lora_rank` must be at least 0, but is {self.lora_rank}.")
        super().__post_init__()
        self.dataloader_pin_memory = self.dataloader_pin_memory and self.device.type == "cuda"
