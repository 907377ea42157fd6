"""One training run, from options to a saved and scored model."""

import copy
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

import psutil
import torch
from transformers import TrainerCallback

from ..corpora.records import Record, labels_in
from ..evaluation.outcomes import check_labels, label_keys
from ..hub.upload import require_token
from ..ready.resolve import load_model
from ..tables.settings import worded
from ..threads import usable_cores
from . import few_labels
from .arguments import AspectSentimentTrainingArguments
from .building import build_model
from .checkpoints import fingerprint, prepared, remove_checkpoints
from .comparison import HEADLINES, comparison_lines, starting_scores
from .distillation import Teacher
from .label_sets import labels_of
from .mixing import RunData, load_run_data, one_epoch
from .options import Options, parse_options
from .output_folder import check_run_folder, note_run, resume_point, save_result
from .partial_labels import check_complete, for_classifying, for_heads, is_partial
from .provenance import note_data, note_languages, note_raw_texts, note_result
from .stopwatch import Stopwatch
from .trainer import AspectSentimentTrainer


def _teach_no_absence(options: Options, data: RunData) -> None:
    """Keep the user's own file, which is the last source, away from the heads that find aspects and opinions."""
    data.sources[-1].records = list(map(for_classifying, data.sources[-1].records))
    if not options.data.dataset:
        data.validation = list(map(for_classifying, data.validation))


def _distil(options: Options, data: RunData, student: Any) -> None:
    """Rewrite `data` with the teacher's targets. The student inherits the terms of the teacher's data."""
    chosen = options.model
    dtype = torch.bfloat16 if options.training.bf16 else torch.float32
    model = load_model(str(chosen.teacher), dtype=dtype).to(options.training.device)
    names = {name for source in data.sources for record in source.records for name in record.get("topics") or ()}
    heads = student.config.opinions, sorted(names) if student.config.topics else []
    labels, raw_texts = label_keys(student.config), sum(len(source.records) for source in data.unlabelled)
    teacher = Teacher(model, labels, chosen.teacher_weight, chosen.teacher_temperature, *heads, raw_texts)
    for corpus in (model.config.provenance or {}).get("data", ()):
        note_data(student.config, **corpus)

    def taught(teach: Callable[[list[Record]], list[Record]], records: list[Record]) -> list[Record]:
        inputs = [chosen.teacher, teacher.labels, teacher.weight, teacher.temperature, heads, teach.__name__, records]
        return prepared(str(options.training.output_dir), inputs, lambda: teach(records))

    for source in data.unlabelled:
        source.records = taught(teacher.label, source.records)
        note_raw_texts(student.config, source.name)
    for source in data.sources:
        if not source.gold_only:
            source.records = taught(teacher.soften, source.records)


def _use_cores(args: Any, threads: int | None) -> None:
    """`accelerate launch` sets OMP_NUM_THREADS to 1, which would leave a lone CPU process on one core."""
    if threads is not None and threads < 1:
        raise ValueError(f"--cpu_threads must be at least 1, but is {threads}.")
    launched_alone = "ACCELERATE_MIXED_PRECISION" in os.environ and args.world_size == 1
    if threads is None and launched_alone and args.device.type == "cpu" and torch.get_num_threads() == 1:
        allowed = usable_cores()
        threads = min(psutil.cpu_count(logical=False) or allowed, allowed)
    if threads is not None:
        torch.set_num_threads(threads)


def run(options: Options, callbacks: Sequence[TrainerCallback] = ()) -> dict[str, float]:
    """Train, test, save and perhaps push. Returns the metrics, which also go to `all_results.json`."""
    args: Any = options.training
    started = time.perf_counter()
    if options.data.unlabelled and not options.model.teacher:
        raise ValueError("--unlabelled needs a --teacher to label the texts.")
    check_run_folder(options)
    if args.push_to_hub:
        require_token(args.hub_token)
    _use_cores(args, options.model.cpu_threads)
    data = load_run_data(options.data, args.seed)
    few_labels.apply_defaults(options, sum(len(source.records) for source in data.sources))
    if options.model.model:
        data.validation = [for_heads(record, options.config) for record in data.validation]
        for source in data.sources:
            source.records = [for_heads(record, options.config) for record in source.records]
    if options.data.train_file and args.partial_labels:
        _teach_no_absence(options, data)
    if not data.validation and args.eval_strategy != "no":
        raise ValueError("There is no validation data. Raise --validation_size, or pass --eval_strategy no.")
    gold = [record for source in data.sources for record in source.records]
    counts = Counter(labels_in(gold))
    if args.should_log:
        print("Training labels:", ", ".join(f"{label} {count:,}" for label, count in counts.most_common(20)))
    tested = [label for test in data.tests.values() for label in labels_in(test)]
    if not options.model.model:
        check_labels(tested, labels_of(gold + data.validation))
        learns_to_tag = options.config.tagger is not False and options.config.encoding != "pair"
        if learns_to_tag and options.data.train_file and args.partial_labels is None:
            check_complete(data.sources[-1].records, data.sources[-1].name)
    identity = fingerprint([gold, options.model.model, options.model.encoder])
    resume = resume_point(args, identity)
    stopwatch = Stopwatch(args, started)
    model, can_judge = build_model(options, gold, data.validation, bool(resume))
    check_labels(tested, label_keys(model.config))
    note_run(args, identity)
    is_fine_tuning = can_judge and bool(options.data.train_file)
    if options.model.model and options.data.train_file:
        own = data.sources[-1]
        if is_partial(model, own.records, own.name, args.partial_labels):
            _teach_no_absence(options, data)
    # Both are settled here, where each source is still known. A run on named corpora is to show what its recipe gives.
    args.partial_labels, args.keep_worse = False, args.keep_worse or not is_fine_tuning
    provenance = copy.deepcopy(model.config.provenance)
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
    if trainer.kept_start:  # these weights have not seen the new data
        model.config.provenance = provenance
    if writer := getattr(model, "writer", None):
        metrics["prompt_cache_hit_rate"] = writer.counts["hits"] / max(writer.counts.total(), 1)
    for name, test in data.tests.items():
        scores = {key.removeprefix("test_"): value for key, value in (trainer.predict(test).metrics or {}).items()}
        note_result(model.config, name, "test", scores)
        metrics |= {f"{prefixes[name]}_{key}": value for key, value in scores.items()}

    metrics["total_runtime"] = round(stopwatch.seconds(), 1)
    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        save_result(trainer, metrics)
        if not options.model.keep_checkpoints:
            remove_checkpoints(args.output_dir)
        headline = {key: value for key, value in metrics.items() if key.endswith(HEADLINES)}
        lines = [line for prefix, (title, _) in compared.items() for line in comparison_lines(metrics, prefix, title)]
        print(*(lines or (f"{key}: {100 * value:.2f}" for key, value in headline.items())), sep="\n")
        print(f"Saved {'the starting model, unchanged, ' if trainer.kept_start else ''}to {args.output_dir}")
    trainer.accelerator.wait_for_everyone()
    if args.push_to_hub:
        trainer.push_to_hub()
    return metrics


def main(argv: Sequence[str] | None = None) -> None:
    """The entry point of `train.py` and `aspect-sentiment train`."""
    try:
        run(parse_options(sys.argv[1:] if argv is None else argv))
    except (OSError, ValueError) as error:
        flags = {field.name for field in fields(AspectSentimentTrainingArguments)}
        sys.exit(f"Error: {worded(str(error), lambda name: f'--{name}', flags)}")
