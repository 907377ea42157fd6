"""The defaults for fine-tuning a trained model on a user's small file. docs/results.md has their evidence."""

from transformers import IntervalStrategy
from transformers.trainer_utils import SaveStrategy

from .options import Options

MAX_TEXTS = 1000
DEFAULTS = {"per_device_train_batch_size": 8, "num_train_epochs": 4.0, "head_learning_rate": 5e-4}
WITHOUT_LORA = {"learning_rate": 3e-5}
# A tenth of a small file is too little to pick an epoch by, so the run ends with its last weights.
KEEP_LAST = {
    "eval_strategy": IntervalStrategy.NO, "save_strategy": SaveStrategy.STEPS, "save_steps": 100,
    "load_best_model_at_end": False, "metric_for_best_model": None,
}  # fmt: skip
ASK_TO_PICK = {
    "eval_strategy",
    "eval_steps",
    "load_best_model_at_end",
    "metric_for_best_model",
    "early_stopping_patience",
}


def apply_defaults(options: Options, texts: int) -> None:
    """Set the training arguments that no flag or recipe gave, if this run is such a fine-tuning."""
    if not options.model.model or options.data.dataset or texts > MAX_TEXTS:
        return
    defaults = DEFAULTS | ({} if options.training.lora_rank else WITHOUT_LORA)
    for name, value in (defaults | (KEEP_LAST if options.given.isdisjoint(ASK_TO_PICK) else {})).items():
        if name not in options.given:
            setattr(options.training, name, value)
