"""How long a run has taken, over all of its parts if it was killed and resumed."""

import time
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from .checkpoints import PREPARED


class Stopwatch(TrainerCallback):
    """Goes on from the time noted at the last checkpoint in `args.output_dir`. Work lost to a kill is not counted."""

    def __init__(self, args: Any, started: float | None = None) -> None:
        self.path, self.writes = Path(args.output_dir, PREPARED, "seconds"), args.should_save
        self.started = time.perf_counter() if started is None else started
        try:
            self.earlier = float(self.path.read_bytes())
        except (OSError, ValueError):  # not there yet, or cut short by a kill
            self.earlier = 0.0

    def seconds(self) -> float:
        return self.earlier + time.perf_counter() - self.started

    def note(self) -> None:
        if self.writes:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text(str(self.seconds()), encoding="utf-8")

    def on_save(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        self.note()
