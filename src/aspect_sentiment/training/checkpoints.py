"""Finding and removing the checkpoints of a run."""

import json
import os
import shutil
from pathlib import Path


def _checkpoints(folder: str | os.PathLike[str]) -> list[Path]:
    found = [path for path in Path(folder).glob("checkpoint-*") if path.name.partition("-")[2].isdigit()]
    return sorted(found, key=lambda path: int(path.name.partition("-")[2]))


def checkpoint_to_resume(folder: str | os.PathLike[str]) -> str | None:
    """The newest checkpoint that a kill did not cut short. The trainer's state is the last file to be written."""
    for path in reversed(_checkpoints(folder)):
        try:
            json.loads((path / "trainer_state.json").read_bytes())
        except (OSError, ValueError):
            continue
        return str(path)
    return None


def remove_checkpoints(folder: str | os.PathLike[str]) -> None:
    for path in _checkpoints(folder):
        shutil.rmtree(path)
