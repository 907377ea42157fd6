"""What a run keeps on disk in order to resume: finding it, and removing it."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

PREPARED = "checkpoint-data"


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


def prepared(folder: str | os.PathLike[str], inputs: Any, compute: Callable[[], Any]) -> Any:
    """`compute()`, which a resumed run with the same `inputs` reads back. Both have to fit JSON."""
    path = Path(folder, PREPARED, hashlib.sha256(json.dumps(inputs).encode()).hexdigest())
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
        shutil.rmtree(path)
