"""One training run, from options to a saved and scored model."""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil
import torch
from safetensors.torch import save_file
from transformers import TrainerCallback

from ..corpora.records import Record, labels_in
from ..evaluation.outcomes import check_labels, label_keys
from ..hub.upload import require_token
from ..ready.adapter import ADAPTER_WEIGHTS
from ..ready.resolve import load_model
from . import few_labels
from .building import build_model
from .checkpoints import checkpoint_to_resume, prepared, remove_checkpoints
from .comparison import HEADLINES, comparison_lines, starting_scores
from .distillation import Teacher
from .label_sets import labels_of
from .mixing import RunData, load_run_data, one_epoch
from .options import Options, parse_options
from .partial_labels import for_heads, warn_of_unmarked
from .provenance import note_data, note_languages, note_result
from .stopwatch import Stopwatch
from .trainer import AspectSentimentTrainer


def _resume_point(args: Any) -> bool | str:
    """`True` to go on from wherever the run got to, a checkpoint's path, or `False` to start afresh."""
    folders = (Path(args.output_dir), Path(args.output_dir, "generator"))
    choice = args.resume_from_checkpoint
    if choice is None and any(map(checkpoint_to_resume, folders)):
        raise ValueError(
            f"{args.output_dir} holds the checkpoints of an earlier run. "
            "Pass --resume_from_checkpoint true to go on with it, or false to discard them."
        )
    if str(choice).lower() in ("none", "false"):
        with args.main_process_first(local=args.save_on_each_node):
            for folder in folders if args.should_save else ():
                remove_checkpoints(folder)
        return False
    if str(choice).lower() != "true" and not Path(choice, "trainer_state.json").is_file():
        raise ValueError(f"--resume_from_checkpoint must be true, false or a checkpoint's folder, but is {choice}.")
    return str(choice).lower() == "true" or str(choice)


def _distil(options: Options, data: RunData, student: Any) -> None:
    """Rewrite `data` with the teacher's targets. The student inherits the terms of the teacher's data."""
    chosen = options.model
    dtype = torch.bfloat16 if options.training.bf16 else torch.float32
    model = load_model(str(chosen.teacher), dtype=dtype).to(options.training.device)
    names = {name for source in data.sources for record in source.records for name in record.get("topics") or ()}
    heads = student.config.opinions, sorted(names) if student.config.topics else []
    teacher = Teacher(model, label_keys(student.config), chosen.teacher_weight, chosen.teacher_temperature, *heads)
    for corpus in (model.config.provenance or {}).get("data", ()):
        note_data(student.config, **corpus)

    def taught(teach: Callable[[list[Record]], list[Record]], records: list[Record]) -> list[Record]:
        inputs = [chosen.teacher, teacher.labels, teacher.weight, teacher.temperature, heads, teach.__name__, records]
        return prepared(str(options.training.output_dir), inputs, lambda: teach(records))

    for source in data.unlabelled:
        source.records = taught(teacher.label, source.records)
        note_data(student.config, f"{source.name}, as raw text", "model-labelled by the teacher", "those of its texts")
    for source in data.sources:
        if not source.gold_only:
            source.records = taught(teacher.soften, source.records)


def _use_cores(args: Any, threads: int | None) -> None:
    """`accelerate launch` sets OMP_NUM_THREADS to 1, which would leave a lone CPU process on one core."""
    if threads is not None and threads < 1:
        raise ValueError(f"--cpu_threads must be at least 1, but is {threads}.")
    launched_alone = "ACCELERATE_MIXED_PRECISION" in os.environ and args.world_size == 1
    if threads is None and launched_alone and args.device.type == "cpu" and torch.get_num_threads() == 1:
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = min(psutil.cpu_count(logical=False) or allowed, allowed)
    if threads is not None:
        torch.set_num_threads(threads)


def run(options: Options, callbacks: Sequence[TrainerCallback] = ()) -> dict[str, float]:
    """Train, test, save and perhaps push. Returns the metrics, which also go to `all_results.json`."""
    args: Any = options.training
    started = time.perf_counter()
    if options.data.unlabelled and not options.model.teacher:
        raise ValueError("--unlabelled needs a --teacher to label the texts.")
    if args.push_to_hub:
        require_token(args.hub_token)
    _use_cores(args, options.model.cpu_threads)
    data = load_run_data(options.data, args.seed)
    few_labels.apply_defaults(options, sum(len(source.records) for source in data.sources))
    if options.model.model:
        data.validation = [for_heads(record, options.config) for record in data.validation]
        for source in data.sources:
            source.records = [for_heads(record, options.config) for record in source.records]
    if not data.validation and args.eval_strategy != "no":
        raise ValueError("There is no validation data. Raise --validation_size, or pass --eval_strategy no.")
    gold = [record for source in data.sources for record in source.records]
    counts = Counter(labels_in(gold))
    if args.should_log:
        print("Training labels:", ", ".join(f"{label} {count:,}" for label, count in counts.most_common(20)))
    tested = [label for test in data.tests.values() for label in labels_in(test)]
    if not options.model.model:
        check_labels(tested, labels_of(gold + data.validation))
    resume = _resume_point(args)
    stopwatch = Stopwatch(args, started)
    model, can_judge = build_model(options, gold, data.validation, bool(resume))
    check_labels(tested, label_keys(model.config))
    is_fine_tuning = can_judge and bool(options.data.train_file)
    if is_fine_tuning and args.should_log:
        warn_of_unmarked(model, data.sources[-1].records, data.sources[-1].name)
    for source in data.sources:
        note_data(model.config, source.name)
    note_languages(model.config, (source.records for source in data.sources))
    if options.model.teacher:
        _distil(options, data, model)
        stopwatch.note()  # a resumed run reads the teacher's targets back

    records = one_epoch(data.sources + data.unlabelled, options.data.join_share, args.seed)
    trainer = AspectSentimentTrainer(
        model, args, train_dataset=records, eval_dataset=data.validation or None, callbacks=[*callbacks, stopwatch]
    )
    prefixes = {name: "test" if len(data.tests) == 1 else f"test_{name}" for name in data.tests}
    compared = {prefixes[name]: (name, test) for name, test in data.tests.items()}
    if data.validation:
        compared = {"eval": ("the validation texts", data.validation)} | compared
    if not is_fine_tuning:
        compared = {}
    before = starting_scores(trainer, {prefix: records for prefix, (_, records) in compared.items()})
    metrics: dict[str, float] = before | trainer.train(resume).metrics
    if writer := getattr(model, "writer", None):
        metrics["prompt_cache_hit_rate"] = writer.counts["hits"] / max(writer.counts.total(), 1)
    for name, test in data.tests.items():
        scores = {key.removeprefix("test_"): value for key, value in (trainer.predict(test).metrics or {}).items()}
        note_result(model.config, name, "test", scores)
        metrics |= {f"{prefixes[name]}_{key}": value for key, value in scores.items()}

    metrics["total_runtime"] = round(stopwatch.seconds(), 1)
    trainer.save_pretrained(args.output_dir)
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        Path(args.output_dir, "all_results.json").write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
        if trainer.adapter:
            save_file(trainer.adapter, Path(args.output_dir, ADAPTER_WEIGHTS))
        if not options.model.keep_checkpoints:
            remove_checkpoints(args.output_dir)
        headline = {key: value for key, value in metrics.items() if key.endswith(HEADLINES)}
        lines = [line for prefix, (title, _) in compared.items() for line in comparison_lines(metrics, prefix, title)]
        print(*(lines or (f"{key}: {100 * value:.2f}" for key, value in headline.items())), sep="\n")
        print(f"Saved to {args.output_dir}")
    if args.push_to_hub:
        trainer.push_to_hub()
    return metrics


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point of `train.py` and `aspect-sentiment train`."""
    try:
        run(parse_options(sys.argv[1:] if argv is None else argv))
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
