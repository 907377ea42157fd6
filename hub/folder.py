"""Writing a checkpoint folder."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

import transformers

from ..configuration.configuration_base import TASK, AspectSentimentConfig
from .model_card import render_card
from .remote_code import export_code, export_handler

WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
# The files that one checkpoint may have and the next lack. Left behind, they would be loaded with it or in its place.
OPTIONAL_FILES = (
    *WEIGHTS,
    "model-?????-of-?????.safetensors",
    "encoder.onnx",
    "encoder.onnx.data",
    "added_tokens.json",
    "special_tokens_map.json",
    "generator_tokenizer/*",
    "handler.py",
)


def files_in(folder: Path) -> list[str]:
    """The paths of all files, as a repository on the Hub would name them."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def stale_files(present: Iterable[str], written: Collection[str]) -> list[str]:
    """What remains of an earlier checkpoint in a folder or a repository. Its owner's other files are not listed."""
    if not any(name in written for name in WEIGHTS):
        return []  # a `variant` of the weights is saved beside the checkpoint, and does not replace it
    return [name for name in present if name not in written and any(fnmatchcase(name, own) for own in OPTIONAL_FILES)]


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """A scratch folder whose files replace the checkpoint in `target` only once all of them are written."""
    if target.is_file():
        raise NotADirectoryError(f"{target} is a file, and a checkpoint is a folder.")
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target) as name:
        stage, probe = Path(name, "checkpoint"), Path(name, "probe")
        stage.mkdir()
        probe.touch()
        yield stage
        files = files_in(stage)
        for file in files:
            with suppress(PermissionError):  # some mounted stores have no modes to set
                shutil.copymode(probe, stage / file)  # that of any new file: safetensors writes for the owner alone
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            os.replace(stage / file, target / file)
        present = [path for own in OPTIONAL_FILES for path in target.glob(own) if path.is_file()]
        for file in stale_files([path.relative_to(target).as_posix() for path in present], files):
            (target / file).unlink()


def write_code_and_card(folder: Path, config: AspectSentimentConfig, widget_scores: Sequence[Sequence[float]]) -> None:
    """Add what lets the checkpoint run without this package, and its model page."""
    export_code(folder)
    render_card(config, widget_scores).save(folder / "README.md")
    if config.encoder_config.model_type.startswith(TASK):
        return  # only this package can load an encoder of its own, such as an ONNX one, and a handler lacks it
    export_handler(folder)
    # The code that a checkpoint carries cannot follow later releases, so an endpoint gets the one that saved it.
    (folder / "requirements.txt").write_text(f"transformers=={transformers.__version__}\n", encoding="utf-8")
