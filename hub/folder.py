"""Writing a checkpoint folder."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import transformers

from ..configuration.configuration_base import AspectSentimentConfig
from .model_card import render_card
from .remote_code import export_code


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """A scratch folder whose files replace `target`'s only once all of them are written."""
    if target.is_file():
        raise NotADirectoryError(f"{target} is a file, and a checkpoint is a folder.")
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target) as name:
        stage = Path(name)
        yield stage
        files = [path.relative_to(stage) for path in stage.rglob("*") if path.is_file()]
        for file in files:
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            os.replace(stage / file, target / file)
        if Path("model.safetensors.index.json") in files:
            (target / "model.safetensors").unlink(missing_ok=True)  # an older single file would outrank the shards


def write_code_and_card(folder: Path, config: AspectSentimentConfig, widget_scores: Sequence[Sequence[float]]) -> None:
    """Add what lets the checkpoint run without this package, and its model page."""
    export_code(folder)
    render_card(config, widget_scores).save(folder / "README.md")
    # The code that a checkpoint carries cannot follow later releases, so an endpoint gets the one that saved it.
    (folder / "requirements.txt").write_text(f"transformers=={transformers.__version__}\n", encoding="utf-8")
