"""The rule against lost work: replace only what this package wrote and nobody has changed since.

A folder's `RECORD` lists the name and the hash of each file that was written there, one JSON pair to a line. It
travels with the folder, to another machine or to the Hub. Lines are only added, and before their files appear, so
neither a kill nor a second run can make a file of ours look foreign.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

RECORD = ".aspect-sentiment-written"
NAMES_SHOWN = 5

Written = set[tuple[str, str]]  # pairs of a file's name and its hash


class WouldLoseWork(FileExistsError):
    """Writing would replace something that cannot be made again. The setting `overwrite` allows it."""


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record_lines(digests: Mapping[str, str]) -> str:
    return "".join(json.dumps([name, digest]) + "\n" for name, digest in digests.items())


def read_record(path: Path) -> Written:
    """What a record vouches for. A missing record, or a damaged line, vouches for nothing."""
    written: Written = set()
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                name, digest = json.loads(line)
                written.add((name, digest))
    return written


def note_written(folder: Path, digests: Mapping[str, str]) -> None:
    """Record files that are about to appear. Where that is not allowed, the next run asks for `overwrite`."""
    known = read_record(folder / RECORD)
    new = {name: digest for name, digest in digests.items() if (name, digest) not in known}
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
    with suppress(OSError), open(os.open(folder / RECORD, flags, 0o666), "ab") as record:
        record.write(record_lines(new).encode())


def foreign_files(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that hold somebody's work. An empty file holds none."""
    written = read_record(folder / RECORD)
    present = [name for name in names if (folder / name).is_file() and (folder / name).stat().st_size]
    return [name for name in present if (name, digest_of(folder / name)) not in written]


def is_intact(folder: Path) -> bool:
    """Whether a folder that was written once still holds all of its files, unchanged."""
    written = read_record(folder / RECORD)
    return bool(written) and all((folder / n).is_file() and digest_of(folder / n) == digest for n, digest in written)


def free_name(path: Path) -> Path:
    """Where a result can go if its own place has been taken during the work."""
    names = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(name for name in names if not os.path.lexists(name))


def refuse_to_replace(place: object, foreign: Sequence[str]) -> None:
    """Raise, if there are any `foreign` files in the folder or the repository `place`."""
    if not foreign:
        return
    names = ", ".join(foreign[:NAMES_SHOWN])
    if len(foreign) > NAMES_SHOWN:
        names += f" and {len(foreign) - NAMES_SHOWN} more"
    raise WouldLoseWork(
        f"This would replace {names} in {place}, which aspect-sentiment did not write or someone has changed since. "
        "Write somewhere else, or allow it with `overwrite`."
    )
