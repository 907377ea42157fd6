"""A run's `output_dir`: what the run may replace or go on from, and writing the result."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import save_file

from ..hub.folder import check_folder, staged_folder
from ..hub.ownership import WouldLoseWork, free_name, refuse_to_replace
from ..ready.adapter import ADAPTER_WEIGHTS
from .checkpoints import (
    PREPARED,
    check_same_run,
    checkpoint_to_resume,
    foreign_checkpoints,
    note_fingerprint,
    noted_fingerprint,
    remove_checkpoints,
)
from .options import Options

RESULTS = "all_results.json"
GENERATOR = "generator"


def check_output_dir(args: Any) -> None:
    """Refuse a folder in which training would replace or remove somebody's work."""
    if not args.overwrite:
        check_folder(Path(args.output_dir))
        refuse_to_replace(args.output_dir, foreign_checkpoints(args.output_dir))


def check_run_folder(options: Options) -> None:
    """`check_output_dir`, and the same for all else that a run reads or writes."""
    folder, chosen = Path(str(options.training.output_dir)), options.model
    if options.training.overwrite:
        return
    for name in (chosen.model, chosen.encoder, chosen.teacher):
        if name and Path(name).is_dir() and folder.is_dir() and folder.samefile(name):
            raise WouldLoseWork(
                f"{folder} holds a model that this run reads, and the result would replace it. "
                "Choose another --output_dir, or allow it with --overwrite."
            )
    check_output_dir(options.training)
    check_folder(folder, RESULTS, ADAPTER_WEIGHTS)
    if (chosen.architecture or "").lower() == "rilgnet" and Path(chosen.generator) != folder / GENERATOR:
        check_folder(folder / GENERATOR)
        refuse_to_replace(folder / GENERATOR, foreign_checkpoints(folder / GENERATOR))


def resume_point(args: Any, own: str) -> bool | str:
    """`True` to go on from wherever the run got to, a checkpoint's path, or `False` to start afresh.

    `own` is the fingerprint of this run's data and starting model.
    """
    folders = (Path(args.output_dir), Path(args.output_dir, GENERATOR))
    choice = args.resume_from_checkpoint
    word, noted = str(choice).lower(), noted_fingerprint(folders[0] / PREPARED)
    checkpoint = next(filter(None, map(checkpoint_to_resume, folders)), None)
    if choice is None and checkpoint:
        raise ValueError(
            f"{args.output_dir} holds the checkpoints of an earlier run. "
            "Pass --resume_from_checkpoint true to go on with it, or false to discard them."
        )
    resume: bool | str = False
    if word == "true":
        check_same_run(noted if checkpoint else None, own, checkpoint)
        resume = bool(checkpoint) or noted == own
    elif word not in ("none", "false"):
        if not Path(choice, "trainer_state.json").is_file():
            raise ValueError(f"--resume_from_checkpoint must be true, false or a checkpoint's folder, but is {choice}.")
        resume = str(choice)
    if args.world_size > 1:  # every process has looked before the first one removes anything
        args.distributed_state.wait_for_everyone()
    with args.main_process_first(local=args.save_on_each_node):
        if args.should_save and not resume:
            for folder in folders:
                remove_checkpoints(folder)
    return resume


def note_run(args: Any, own: str) -> None:
    """Say whose checkpoints the folder is about to get."""
    folder = Path(args.output_dir, PREPARED)
    if args.should_save and noted_fingerprint(folder) is None:
        note_fingerprint(folder, own)


def _write(trainer: Any, metrics: Mapping[str, float], folder: Path) -> None:
    trainer.save_pretrained(folder)
    with staged_folder(folder, trainer.args.overwrite) as stage:
        (stage / RESULTS).write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
        if trainer.adapter:
            save_file(trainer.adapter, stage / ADAPTER_WEIGHTS)


def save_result(trainer: Any, metrics: Mapping[str, float]) -> None:
    """Write the model and its metrics. If someone has edited the folder during the run, both are kept."""
    folder = Path(trainer.args.output_dir)
    try:
        _write(trainer, metrics, folder)
    except WouldLoseWork:
        other = free_name(folder.resolve())
        _write(trainer, metrics, other)
        raise WouldLoseWork(f"Someone changed {folder} during the run, so the new model is in {other}.") from None
