"""Where a file is written: checked before the work, by one run at a time, and replaced only when it is whole."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..hub.ownership import WouldLoseWork, digest_of, foreign_files, free_name, note_written, refuse_to_replace

OUTPUT_SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx", ".parquet")


def _target(path: Path) -> Path:
    """The file itself, where `path` is a link to it."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is {'a folder' if target.is_dir() else 'not an ordinary file'}.")
    return target


def check_output(
    path: Path, *inputs: Path | None, suffixes: Iterable[str] = OUTPUT_SUFFIXES, overwrite: bool = False
) -> None:
    """Refuse a destination before the work that would fill it. Not even `overwrite` allows one of the `inputs`."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path}: its name must end in one of {', '.join(suffixes)}.")
    if path.exists() and any(source is not None and source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input too. Write the results to another file.")
    target = _target(path)
    folder = target.parent
    if not overwrite:
        refuse_to_replace(folder, foreign_files(folder, [target.name]))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"Cannot write {path}: no file can be made in {folder} ({error.strerror}).") from None


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Keep other runs from writing `path`. The system lifts the lock of a run that is killed."""
    target = _target(path)
    name = target.with_name(f".{target.name}.lock")
    lock = FileLock(name, blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"Another run is writing {path}. Wait for it, or write to another file.") from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows cannot remove an open file, and there the release does it
                name.unlink()
        lock.release()


@contextmanager
def whole_file(path: Path, overwrite: bool = False) -> Iterator[Path]:
    """A scratch file that then becomes `path`, with the old one's mode. The next run clears up after a killed one.

    Someone may have edited `path` during the work. Then both are kept, and the error says where the new file is.
    """
    target = _target(path)
    scratch = target.with_name(f".{target.name}.writing")
    with reserved(path):
        try:
            scratch.unlink(missing_ok=True)
            scratch.touch(0o600 if target.exists() else 0o666)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            is_foreign = not overwrite and foreign_files(target.parent, [target.name])
            written = free_name(target) if is_foreign else target
            note_written(written.parent, {written.name: digest_of(scratch)})
            scratch.replace(written)
        finally:
            scratch.unlink(missing_ok=True)
    if is_foreign:
        raise WouldLoseWork(f"{path} holds someone's changes, and was left as it is. The new file is {written}.")
