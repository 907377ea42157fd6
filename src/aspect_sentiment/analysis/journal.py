"""Predictions saved as they come, so that an interrupted run can go on and several processes can share one."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..tables.writing import json_line

CHECKSUM_BYTES = 8


def _checksum(number: int, content: bytes) -> bytes:
    """It covers the line's number too, so a line that is lost or doubled shows in the next."""
    return b"%08x" % zlib.crc32(content, number)


def _is_sound(number: int, line: bytes) -> bool:
    return line[:CHECKSUM_BYTES] == _checksum(number + 1, line[CHECKSUM_BYTES:])


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)


class Journal:
    """A hidden file for each process, with a line for each of its rows. Row `i` belongs to process `i % processes`.

    The names hold a hash of `job`, which has to cover all that the predictions depend on.
    """

    def __init__(self, output: Path, job: object, processes: int) -> None:
        self.folder, self.prefix = output.parent, f".{output.name}.unfinished-"
        digest = hashlib.sha256(ascii((job, processes)).encode()).hexdigest()[:12]
        self.paths = [self.folder / f"{self.prefix}{digest}-{rank}" for rank in range(processes)]

    def recover(self, rank: int) -> int:
        """The number of rows that this process has done. From a damaged line on, they are done again."""
        done = size = 0
        with suppress(FileNotFoundError), open(self.paths[rank], "r+b", opener=_private) as file:
            for line in file:
                if not _is_sound(done, line):
                    break
                done, size = done + 1, size + len(line)
            file.truncate(size)
        return done

    def extend(self, rank: int, done: int, results: Iterable[Any]) -> None:
        with open(self.paths[rank], "ab", buffering=0, opener=_private) as file:
            for number, result in enumerate(results, done):
                content = json_line(result).encode()
                file.write(_checksum(number + 1, content) + content)

    def merged(self) -> Iterator[Any]:
        """Every row's result, in the input's order."""
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("rb")) for path in self.paths]
            for index in count():
                number, rank = divmod(index, len(files))
                if not (line := files[rank].readline()):
                    return
                if not _is_sound(number, line):
                    raise ValueError(f"{self.paths[rank]} was damaged during the run. Run the command again.")
                yield json.loads(line[CHECKSUM_BYTES:])

    def remove(self) -> None:
        """Remove the journals of this output, those of abandoned jobs too."""
        for path in list(self.folder.iterdir()):
            if path.name.startswith(self.prefix):
                path.unlink()
