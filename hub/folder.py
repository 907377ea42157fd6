"""Writing a checkpoint folder."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

import transformers

from ..configuration.configuration_base import TASK, AspectSentimentConfig
from .model_card import render_card
from .ownership import RECORD, digest_of, foreign_files, note_written, read_record, refuse_to_replace
from .remote_code import code_files, export_code, export_handler

CARD = "README.md"
EDITABLE_FILES = (CARD, "handler.py", "requirements.txt")  # written for their owner to improve
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
# The files that one checkpoint may have and the next lack. Left behind, they would be loaded with it or in its place.
OPTIONAL_FILES = (
    *WEIGHTS,
    "model-?????-of-?????.safetensors",
    "encoder.onnx",
    "encoder.onnx.data",
    "head-*.onnx",
    "added_tokens.json",
    "special_tokens_map.json",
    "generator_tokenizer/*",
    "handler.py",
    "requirements.txt",
)


def files_in(folder: Path) -> list[str]:
    """The paths of all files, as a repository on the Hub would name them."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def digests_in(folder: Path) -> dict[str, str]:
    return {name: digest_of(folder / name) for name in files_in(folder) if name != RECORD}


def _matching(folder: Path, patterns: Iterable[str]) -> list[str]:
    return sorted(
        {path.relative_to(folder).as_posix() for own in patterns for path in folder.glob(own) if path.is_file()}
    )


def stale_files(present: Iterable[str], written: Collection[str]) -> list[str]:
    """What remains of an earlier checkpoint in a folder or a repository. Its owner's other files are not listed."""
    if not any(name in written for name in WEIGHTS):
        return []  # a `variant` of the weights is saved beside the checkpoint, and does not replace it
    return [name for name in present if name not in written and any(fnmatchcase(name, own) for own in OPTIONAL_FILES)]


def _require_folder(target: Path) -> None:
    if target.is_file():
        raise NotADirectoryError(f"{target} is a file, and a checkpoint is a folder.")


def check_folder(target: Path, *more: str) -> None:
    """Refuse, before the work, a folder in which a new checkpoint or `more` files would replace somebody's work."""
    _require_folder(target)
    names = (*EDITABLE_FILES, *OPTIONAL_FILES, "config.json", "tokenizer.json", "tokenizer_config.json", *code_files())
    refuse_to_replace(target, foreign_files(target, _matching(target, (*names, *more))))


def _edits_to_keep(target: Path, new: Mapping[str, str], stale: Sequence[str]) -> set[str]:
    """An edited file stays where this package has nothing new to put there. Any other loss is refused."""
    foreign = [name for name in foreign_files(target, [*new, *stale]) if digest_of(target / name) != new.get(name)]
    written = read_record(target / RECORD)
    kept = {name for name in foreign if name in EDITABLE_FILES and (name, new.get(name)) in written}
    refuse_to_replace(target, [name for name in foreign if name not in kept])
    return kept


@contextmanager
def staged_folder(target: Path, overwrite: bool = False) -> Iterator[Path]:
    """A scratch folder whose files replace the checkpoint in `target` only once all of them are written."""
    _require_folder(target)
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=target) as name:
        stage, probe = Path(name, "checkpoint"), Path(name, "probe")
        stage.mkdir()
        probe.touch()
        yield stage
        new = digests_in(stage)
        stale = stale_files(_matching(target, OPTIONAL_FILES), new)
        kept = set() if overwrite else _edits_to_keep(target, new, stale)
        note_written(target, new)
        for file in sorted(new.keys() - kept):
            with suppress(PermissionError):  # some mounted stores have no modes to set
                shutil.copymode(probe, stage / file)  # that of any new file: safetensors writes for the owner alone
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            os.replace(stage / file, target / file)
        for file in stale:
            (target / file).unlink()


def write_code_and_card(folder: Path, config: AspectSentimentConfig, widget_scores: Sequence[Sequence[float]]) -> None:
    """Add what lets the checkpoint run without this package, and its model page."""
    export_code(folder)
    render_card(config, widget_scores).save(folder / CARD)
    if config.encoder_config.model_type.startswith(TASK):
        return  # only this package can load an encoder of its own, such as an ONNX one, and a handler lacks it
    export_handler(folder)
    # The code that a checkpoint carries cannot follow later releases, so an endpoint gets the one that saved it.
    (folder / "requirements.txt").write_text(f"transformers=={transformers.__version__}\n", encoding="utf-8")
