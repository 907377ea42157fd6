"""Predictions saved as they come, so that an interrupted run can go on and several processes can share one."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Any

from ..tables.writing import json_line


class Journal:
    """A hidden file for each process, with a line for each of its rows. Row `i` belongs to process `i % processes`.

    The names hold a hash of `job`, which has to cover all that the predictions depend on.
    """

    def __init__(self, output: Path, job: object, processes: int) -> None:
        self.folder, self.prefix = output.parent, f".{output.name}.unfinished-"
        digest = hashlib.sha256(repr((job, processes)).encode(errors="backslashreplace")).hexdigest()[:12]
        self.paths = [self.folder / f"{self.prefix}{digest}-{rank}" for rank in range(processes)]

    def recover(self, rank: int) -> int:
        """The number of rows that this process has done. A last line that was cut short is dropped."""
        done = size = 0
        with suppress(FileNotFoundError), self.paths[rank].open("r+b") as file:
            for line in file:
                if line.endswith(b"\n"):
                    done, size = done + 1, size + len(line)
            file.truncate(size)
        return done

    def extend(self, rank: int, results: Iterable[Any]) -> None:
        with self.paths[rank].open("a", encoding="utf-8", newline="", buffering=1) as file:
            for result in results:
                file.write(json_line(result))

    def merged(self) -> Iterator[Any]:
        """Every row's result, in the input's order."""
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("rb")) for path in self.paths]
            for index in count():
                if not (line := files[index % len(files)].readline()):
                    return
                yield json.loads(line)

    def remove(self) -> None:
        """Remove the journals of this output, those of abandoned jobs too."""
        for path in list(self.folder.iterdir()):
            if path.name.startswith(self.prefix):
                path.unlink()
