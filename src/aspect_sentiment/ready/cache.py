"""Checkpoints that are made on first use, and kept under `HF_HOME`."""

import atexit
import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from ..hub.ownership import is_intact

logger = logging.getLogger(__name__)


def cache_root() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "aspect-sentiment", "models", "default").expanduser().resolve()


@cache
def _temporary_root() -> Path:
    folder = tempfile.mkdtemp(prefix="aspect-sentiment-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _make(target: Path, save: Callable[[Path], None], scratch: Path) -> None:
    if target.exists() and not is_intact(target):
        logger.warning("The cached model in %s is damaged, and is made again.", target)
        with suppress(FileNotFoundError):  # another process has noticed too
            target.rename(scratch / "damaged")
    save(scratch / "new")
    try:
        (scratch / "new").rename(target)
    except OSError:
        if not is_intact(target):  # otherwise another process got there first
            raise


def cached_folder(name: str, content: Iterable[bytes], save: Callable[[Path], None]) -> Path:
    """A checkpoint that is made from `content` and named after it. It is made again if it is damaged.

    Where the cache cannot be written, the checkpoint lasts as long as the process.
    """
    digest = hashlib.sha256()
    for part in content:
        digest.update(part)
    name = f"{name}-{digest.hexdigest()[:16]}"
    for root in (cache_root, _temporary_root):
        target = root() / name
        if is_intact(target):
            return target
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            writing = tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent)
        except OSError as error:
            logger.warning("The model is prepared anew for each run, unless HF_HOME is a folder to write in: %s", error)
            continue
        with writing as scratch:
            _make(target, save, Path(scratch))
        return target
    raise OSError("There is no folder to prepare the model in. Set HF_HOME to one that can be written.")
