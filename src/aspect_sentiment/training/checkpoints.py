"""What a run keeps on disk in order to resume: finding it, checking that it is this run's, and removing it."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..hub.ownership import RECORD

PREPARED = ".aspect-sentiment-run"
FINGERPRINT = "training_data.sha256"


def _checkpoints(folder: str | os.PathLike[str]) -> list[Path]:
    found = [path for path in Path(folder).glob("checkpoint-*") if path.name.partition("-")[2].isdigit()]
    return sorted(found, key=lambda path: int(path.name.partition("-")[2]))


def foreign_checkpoints(folder: str | os.PathLike[str]) -> list[str]:
    """What is named like a checkpoint, so that training would remove it, but was not written by a trainer."""

    def is_foreign(path: Path) -> bool:
        marks = (RECORD, FINGERPRINT, "trainer_state.json")
        return not path.is_dir() or (any(path.glob("[!.]*")) and not any((path / mark).exists() for mark in marks))

    return [path.name for path in _checkpoints(folder) if is_foreign(path)]


def checkpoint_to_resume(folder: str | os.PathLike[str]) -> str | None:
    """The newest checkpoint that a kill did not cut short. The trainer's state is the last file to be written."""
    for path in reversed(_checkpoints(folder)):
        try:
            json.loads((path / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(path)
    return None


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def note_fingerprint(folder: Path, own: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FINGERPRINT).write_text(own, encoding="utf-8")


def noted_fingerprint(folder: Path) -> str | None:
    return (folder / FINGERPRINT).read_text(encoding="utf-8") if (folder / FINGERPRINT).is_file() else None


def check_same_run(noted: str | None, own: str, checkpoint: object) -> None:
    if noted and noted != own:
        raise ValueError(
            f"{checkpoint} is from a run with other data or another starting model, so this run cannot go on from it. "
            "Give the same ones again, or start afresh with --resume_from_checkpoint false."
        )


def prepared(folder: str | os.PathLike[str], inputs: Any, compute: Callable[[], Any]) -> Any:
    """`compute()`, which a resumed run with the same `inputs` reads back. Both have to fit JSON."""
    path = Path(folder, PREPARED, fingerprint(inputs))
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):  # not there yet, or cut short by a kill
        result = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(result), encoding="utf-8")
    return result


def remove_checkpoints(folder: str | os.PathLike[str]) -> None:
    shutil.rmtree(Path(folder, PREPARED), ignore_errors=True)
    for path in _checkpoints(folder):
        if path.name not in foreign_checkpoints(folder):
            shutil.rmtree(path)
