"""The `Trainer` of both models."""

import logging
import time
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sized
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from safetensors.torch import load_file, save_file
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import EarlyStoppingCallback
from transformers.trainer_utils import PredictionOutput

from ..corpora.records import Record, labelled, labels_in, text_key
from ..evaluation.calibration import rescale
from ..evaluation.outcomes import Outcome, check_labels, gold_and_given, label_keys, predict_records
from ..evaluation.scoring import score_outcomes
from ..hub.upload import check_repository, require_token
from ..modeling.modeling_base import LOSSES, count_targets
from ..ready.adapter import ADAPTER_WEIGHTS, add_lora, has_lora, merge_lora, merged_copy
from .arguments import AspectSentimentTrainingArguments
from .checkpoints import check_same_run, checkpoint_to_resume, fingerprint, note_fingerprint, noted_fingerprint
from .collating import Collator
from .features import Example, make_examples
from .ordering import OrderedTrainer
from .output_folder import check_output_dir
from .partial_labels import for_classifying, is_partial
from .provenance import note_result, note_training
from .starting_point import StartingPoint, was_trained
from .temperature import refit_temperature

logger = logging.getLogger(__name__)

# Not cuDNN's, which plans anew for each shape of batch. Ours vary, so it would plan for most steps.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class AspectSentimentTrainer(OrderedTrainer):
    """Trains ACLT or RILGNet on records from `load_aspect_dataset`.

    Example:
        >>> data = load_aspect_dataset("labels.csv")
        >>> model = AcltForAspectSentiment.from_encoder("sentence-transformers/all-MiniLM-L6-v2", tagger=True)
        >>> args = AspectSentimentTrainingArguments("runs/mine")
        >>> trainer = AspectSentimentTrainer(model, args, train_dataset=data["train"], eval_dataset=data["validation"])
        >>> trainer.train()
        >>> trainer.save_model()
    """

    args: Any
    model: Any
    eval_dataset: Any

    def __init__(self, model: Any, args: Any = None, *, train_dataset: Any = None, **kwargs: Any) -> None:
        args = args or AspectSentimentTrainingArguments()
        if not isinstance(args, AspectSentimentTrainingArguments):
            raise TypeError(f"`args` must be AspectSentimentTrainingArguments, but is {type(args).__name__}.")
        if kwargs.get("compute_metrics") or kwargs.get("compute_loss_func"):
            raise ValueError("This trainer computes its own loss and metrics. For other metrics, use `predict`.")
        if train_dataset is not None:
            train_dataset = train_dataset if isinstance(train_dataset, Sized) else list(train_dataset)
            self._prepare_model(model, args, train_dataset)
        kwargs.setdefault("data_collator", Collator(model.processor))
        super().__init__(model, args, train_dataset=train_dataset, **kwargs)
        self.model_accepts_loss_kwargs = True  # the loss is already divided by the whole step's aspects
        self.adapter: dict[str, torch.Tensor] | None = None
        self.kept_start = False  # whether the last run was worse than its start, and so was undone
        if train_dataset is not None and (was_trained(model) or args.partial_labels):
            self._teach_no_false_absence()
        if args.early_stopping_patience and args.load_best_model_at_end:
            self.add_callback(EarlyStoppingCallback(args.early_stopping_patience))

    @property
    def _validates(self) -> bool:
        return self.eval_dataset is not None and not isinstance(self.eval_dataset, dict)

    def _teach_no_false_absence(self) -> None:
        if is_partial(self.model, self._records(), "The training data", self.args.partial_labels):
            self.train_dataset = list(map(for_classifying, self._records()))
            if self._validates:
                self.eval_dataset = list(map(for_classifying, self.eval_dataset))

    @staticmethod
    def _prepare_model(model: Any, args: Any, records: Iterable[Record]) -> None:
        labels, counts = label_keys(model.config), Counter(a["label"] for r in records for a in labelled(r))
        if not (found := set(labels_in(records))):
            raise ValueError("The training data has no labelled aspect.")
        check_labels(found, labels)
        if args.balance_classes:
            share = counts.total() / max(len(counts), 1)
            model.config.class_weights = [share / counts[label] if counts[label] else 1.0 for label in labels]
        if args.activation_checkpointing and not model.encoder.supports_gradient_checkpointing:
            logger.warning("This encoder lacks activation checkpointing, and trains without it. Try smaller batches.")
            args.activation_checkpointing = args.gradient_checkpointing = False
        if args.learning_rate is None:
            rate = 5e-4 if args.lora_rank else 1e-4 if model.width <= 512 else 3e-5
            args.learning_rate = rate * 1.5 if args.per_device_train_batch_size >= 32 else rate
        if not args.lora_rank:
            model.get_input_embeddings().requires_grad_(not args.freeze_embeddings)
        elif not has_lora(model):
            torch.manual_seed(args.seed)
            add_lora(model, args.lora_rank)

    def get_train_dataloader(self) -> Any:
        """Batches of encoder inputs. `train_dataset` itself stays records, which `evaluate` takes too."""
        records = self.train_dataset
        self.train_dataset = records and make_examples(records, self.model.processor)
        try:
            return super().get_train_dataloader()
        finally:
            self.train_dataset = records

    def _token_ids(self, example: Example) -> list[int]:
        return example.row.input_ids

    def _kind(self, example: Example) -> Hashable:
        """A batch embeds the topics of all its texts, so texts with the same topics go together."""
        if not self.model.config.topics:
            return None
        if example.cosines:
            return example.cosines.phrases
        return example.topics.names if example.topics else None

    def create_optimizer(self, model: Any = None) -> Any:
        """The usual optimizer, with a rate of their own for the layers above the encoder."""
        if self.optimizer is None:
            decayed = set(self.get_decay_parameter_names(self.model))
            groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
            for name, parameter in self.model.named_parameters():
                if parameter.requires_grad:
                    rate = self.args.learning_rate if name.startswith("encoder.") else self.args.head_learning_rate
                    groups.setdefault((rate, self.args.weight_decay * (name in decayed)), []).append(parameter)
            build, settings = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(self.args, self.model)
            listed = [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
            self.optimizer = build(listed, **settings)
        return self.optimizer

    def get_batch_samples(self, epoch_iterator: Iterator[Any], num_batches: int, device: torch.device) -> Any:
        """The batches of one step, and what each of its losses is divided by over all processes."""
        batches = [batch for _, batch in zip(range(num_batches), epoch_iterator, strict=False)]
        counts = torch.tensor([[0] * len(LOSSES), *map(count_targets, batches)], device=device).sum(dim=0)
        return batches, tuple(self.accelerator.reduce(counts, reduction="sum").tolist())

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        # accelerate puts autocast into the model's `forward` for good, where it would change validation and later use.
        if vars(self.model).pop("_original_forward", None):
            del self.model.forward
        with self.accelerator.autocast():
            outputs = model(**inputs, num_items_in_batch=num_items_in_batch, return_dict=True)
        # Replicas' gradients are averaged, but each holds a share of one sum.
        replicas = self.accelerator.num_processes * max(self.args.n_gpu, 1) if num_items_in_batch else 1
        return (outputs.loss * replicas, outputs) if return_outputs else outputs.loss * replicas

    def train(self, resume_from_checkpoint: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Train, then keep the best weights, merge LoRA and calibrate. `True` resumes the last whole checkpoint."""
        check_output_dir(self.args)
        if resume_from_checkpoint is True:
            resume_from_checkpoint = checkpoint_to_resume(self.args.output_dir)
        if self.args.lora_rank and not has_lora(self.model):  # an earlier call has merged its adapters
            add_lora(self.model, self.args.lora_rank)
            self.optimizer = self.lr_scheduler = None
        start = None
        if self._validates and was_trained(self.model) and not self.args.keep_worse:
            start = StartingPoint(self.model, self._scores(self._outcomes(self.eval_dataset)))
        temperature, self.model.config.temperature = self.model.config.temperature, 1.0
        with sdpa_kernel(ATTENTION_KERNELS):
            output = super().train(resume_from_checkpoint, *args, **kwargs)

        outcomes = self._outcomes(self.eval_dataset) if self._validates else []
        self.kept_start = start is not None and start.is_better_than(self._scores(outcomes))
        if start and self.kept_start:
            start.restore(self.model, self._scores(outcomes))
            outcomes = self._outcomes(self.eval_dataset)
        elif outcomes and self.args.calibrate:
            temperature = refit_temperature(outcomes, label_keys(self.model.config), temperature)
        if has_lora(self.model):
            self.adapter = None if self.kept_start else self._trained_weights()
            merge_lora(self.model)
        self.model.config.temperature = temperature
        outcomes = rescale(outcomes, temperature)
        if outcomes:
            output.metrics.update({f"eval_{name}": value for name, value in self._scores(outcomes).items()})
        if not self.kept_start:
            self._note_run(outcomes)
        return output

    def _note_run(self, outcomes: list[Outcome]) -> None:
        """The card gives a validation score only for texts that were really held out."""
        note_training(self.model, self.args, self.state)
        trained = {text_key(record["text"]) for record in self._records()} if outcomes else set()
        held_out = [outcome for outcome in outcomes if text_key(outcome.record["text"]) not in trained]
        if any(outcome.given for outcome in held_out):
            note_result(self.model.config, "held-out texts", "validation", self._scores(held_out))

    def _records(self) -> list[Record]:
        return list(self.train_dataset or ())

    def _scores(self, outcomes: list[Outcome]) -> dict[str, float]:
        return score_outcomes(outcomes, label_keys(self.model.config))

    def _outcomes(self, dataset: Iterable[Record]) -> list[Outcome]:
        """Each process judges its own share of the records, so each is counted exactly once."""
        records, processes = list(dataset), self.accelerator.num_processes
        own = predict_records(self.model.eval(), records[self.accelerator.process_index :: processes])
        shares = gather_object([own])
        return [shares[index % processes][index // processes] for index in range(len(records))]

    def predict(self, test_dataset: Any, ignore_keys: Any = None, metric_key_prefix: str = "test") -> PredictionOutput:
        """Probabilities `[aspects, classes]`, label ids and metrics, for the labelled aspects in the records' order."""
        started, labels = time.perf_counter(), label_keys(self.model.config)
        outcomes = self._outcomes(test_dataset)
        scores = score_outcomes(outcomes, labels) | {"runtime": round(time.perf_counter() - started, 2)}
        pairs = [pair for outcome in outcomes for pair in gold_and_given(outcome)]
        return PredictionOutput(
            torch.tensor([probabilities for _, probabilities in pairs]).numpy(),
            torch.tensor([labels.index(str(aspect["label"])) for aspect, _ in pairs]).numpy(),
            {f"{metric_key_prefix}_{name}": value for name, value in scores.items()},
        )

    def evaluate(self, eval_dataset: Any = None, ignore_keys: Any = None, metric_key_prefix: str = "eval") -> Any:
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        if dataset is None:
            raise ValueError("Evaluation needs an `eval_dataset`.")
        named = {f"_{name}": part for name, part in dataset.items()} if isinstance(dataset, dict) else {"": dataset}
        metrics: dict[str, float] = {}
        for suffix, part in named.items():
            metrics |= self.predict(part, metric_key_prefix=metric_key_prefix + suffix).metrics or {}
        self.log(dict(metrics))
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _trained_weights(self) -> dict[str, torch.Tensor]:
        return {name: weight.detach().cpu() for name, weight in self.model.named_parameters() if weight.requires_grad}

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        if not self.args.should_save:
            return
        folder = Path(output_dir or self.args.output_dir)
        is_checkpoint = self.is_in_train and folder.name == f"checkpoint-{self.state.global_step}"
        if is_checkpoint:
            note_fingerprint(folder, fingerprint(self._records()))
        with merged_copy(self.model):
            self.model.save_pretrained(folder, state_dict=state_dict, overwrite=self.args.overwrite or is_checkpoint)
        if has_lora(self.model) and is_checkpoint:
            save_file(self._trained_weights(), folder / ADAPTER_WEIGHTS)

    def _load_from_checkpoint(self, resume_from_checkpoint: str, model: Any = None) -> None:
        """Restore the weights that train. The frozen ones, a generator's too, are as they were at the start."""
        noted = noted_fingerprint(Path(resume_from_checkpoint))
        check_same_run(noted, fingerprint(self._records()), resume_from_checkpoint)
        name = ADAPTER_WEIGHTS if has_lora(self.model) else "model.safetensors"
        weights = load_file(Path(resume_from_checkpoint, name))
        trained = self._trained_weights()
        if any(name not in weights or weights[name].shape != trained[name].shape for name in trained):
            raise ValueError(f"{resume_from_checkpoint} was saved by a run with other model settings.")
        self.model.load_state_dict({name: weights[name] for name in trained}, strict=False)

    def _load_best_model(self) -> None:
        self.accelerator.wait_for_everyone()
        self._load_from_checkpoint(str(self.state.best_model_checkpoint))

    def save_pretrained(self, save_directory: Any) -> None:
        """Write the same complete folder as the model's `save_pretrained`."""
        self._save(str(save_directory))

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        """Only check, before training, that the push will be allowed. The repository is made by the push."""
        require_token(token or self.args.hub_token)
        if not self.args.overwrite and self.is_world_process_zero():
            check_repository(self._repo_id(), token or self.args.hub_token, self.args.hub_revision)

    def _repo_id(self) -> str:
        return str(self.args.hub_model_id or Path(self.args.output_dir).resolve().name)

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """Push nothing during training: the stock push would leave out the code and upload pickles."""

    def _finish_current_push(self) -> None:
        """No push runs in the background."""

    def push_to_hub(self, commit_message: str | None = "End of training", **kwargs: Any) -> Any:  # type: ignore[override]
        """Save to `output_dir` and upload the complete folder. `args.hub_*` give the defaults of `kwargs`."""
        args = self.args
        self._save()
        if not self.is_world_process_zero():
            return None
        defaults = {"token": args.hub_token, "private": args.hub_private_repo, "revision": args.hub_revision}
        defaults["overwrite"] = args.overwrite
        options = defaults | {name: value for name, value in kwargs.items() if value is not None and name != "blocking"}
        repo_id = options.pop("repo_id", None) or self._repo_id()
        with merged_copy(self.model):
            return self.model.push_to_hub(repo_id, commit_message=commit_message, **options)
