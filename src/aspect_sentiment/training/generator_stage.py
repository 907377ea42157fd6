"""RILGNet's first stage: fine-tuning a language model to write a text from its aspects and their labels."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, EarlyStoppingCallback, TrainingArguments

from ..corpora.records import Record, labelled
from ..hub.folder import staged_folder
from ..modeling.guidance import MAX_PROMPT_TOKENS, write_prompt
from ..processing.processor import pad
from ..processing.tagging import IGNORED
from .checkpoints import (
    PREPARED,
    check_same_run,
    checkpoint_to_resume,
    fingerprint,
    note_fingerprint,
    noted_fingerprint,
    remove_checkpoints,
)
from .options import ModelOptions
from .ordering import OrderedTrainer
from .stopwatch import Stopwatch

Labelled = tuple[Sequence[Record], Sequence[Record]]  # for training, and for validation
FINE_TUNED_MARK = "aspect_prompts"  # a field of the generator's config
MAX_TOKENS = 100  # of a sentence, as in the paper
EVALUATIONS_PER_EPOCH = 2
SHARED_ARGUMENTS = (
    "seed", "use_cpu", "bf16", "fp16", "ddp_backend", "disable_tqdm", "gradient_accumulation_steps",
    "save_on_each_node", "activation_checkpointing", "train_sampling_strategy",
)  # fmt: skip


def is_fine_tuned(generator: str | Path) -> bool:
    return bool(getattr(AutoConfig.from_pretrained(generator), FINE_TUNED_MARK, False))


def _examples(records: Sequence[Record], tokenizer: Any, aspects_per_prompt: int, room: int) -> list[dict[str, Any]]:
    """Prompt, text, end mark. The loss is on the text alone."""
    examples = []
    for record in records:
        text, aspects = record["text"], labelled(record)
        for index in range(0, len(aspects), aspects_per_prompt):
            group = aspects[index : index + aspects_per_prompt]
            prompt = write_prompt((text[a["start"] : a["end"]], str(a["label"])) for a in group)
            target = " " + text[: MAX_TOKENS * 20].strip()
            before, after = tokenizer([prompt, target], add_special_tokens=False).input_ids
            before = before[-min(MAX_PROMPT_TOKENS, room // 2) :]
            after = [*after, tokenizer.eos_token_id][: min(MAX_TOKENS, room - len(before))]
            examples.append({"input_ids": before + after, "labels": [IGNORED] * len(before) + after})
    return examples


def _collate(examples: Sequence[dict[str, Any]], padding: int) -> dict[str, torch.Tensor]:
    return {
        "input_ids": pad([example["input_ids"] for example in examples], padding),
        "attention_mask": pad([[1] * len(example["input_ids"]) for example in examples], 0),
        "labels": pad([example["labels"] for example in examples], IGNORED),
    }


def fine_tune_generator(
    options: ModelOptions, main: Any, data: Labelled, aspects_per_prompt: int, folder: Path, resume: bool
) -> None:
    """Fine-tune `options.generator` into `folder`.

    It stops early on the validation loss: a generator that knows the training sentences by heart would reproduce them
    exactly when the predicted labels are right, which leaks the label in training only.
    """
    own = fingerprint(data)
    check_same_run(noted_fingerprint(folder / PREPARED), own, folder)
    if main.should_save:
        note_fingerprint(folder / PREPARED, own)
    tokenizer: Any = AutoTokenizer.from_pretrained(options.generator)
    model = AutoModelForCausalLM.from_pretrained(options.generator, dtype=torch.float32)
    model.get_input_embeddings().requires_grad_(False)  # half of a small GPT-2's weights, and its output layer too
    room = model.config.max_position_embeddings
    train_set, validation_set = (_examples(part, tokenizer, aspects_per_prompt, room) for part in data)
    step_size = options.generator_batch_size * main.world_size * main.gradient_accumulation_steps
    interval = -(-len(train_set) // (step_size * EVALUATIONS_PER_EPOCH))
    args = TrainingArguments(
        output_dir=str(folder),
        num_train_epochs=options.generator_epochs,
        max_steps=main.max_steps,
        learning_rate=options.generator_learning_rate,
        per_device_train_batch_size=options.generator_batch_size,
        warmup_steps=0.05,
        eval_strategy="steps" if validation_set else "no",
        eval_steps=interval,
        save_steps=interval,
        save_total_limit=2,
        load_best_model_at_end=bool(validation_set),
        restore_callback_states_from_checkpoint=True,
        prediction_loss_only=True,
        logging_steps=main.logging_steps,
        ddp_find_unused_parameters=False,
        dataloader_pin_memory=False,
        **{name: getattr(main, name) for name in SHARED_ARGUMENTS},
    )
    trainer = OrderedTrainer(
        model,
        args,
        data_collator=partial(_collate, padding=tokenizer.eos_token_id),
        train_dataset=train_set,
        eval_dataset=sorted(validation_set, key=lambda example: len(example["input_ids"])) or None,
        callbacks=[EarlyStoppingCallback(EVALUATIONS_PER_EPOCH)] if validation_set else [],
    )
    trainer.add_callback(Stopwatch(main))
    trainer.train(checkpoint_to_resume(folder) if resume else None)
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        setattr(model.config, FINE_TUNED_MARK, True)
        with staged_folder(folder, main.overwrite) as stage:
            model.save_pretrained(stage)
            tokenizer.save_pretrained(stage)
        remove_checkpoints(folder)
    trainer.accelerator.wait_for_everyone()
