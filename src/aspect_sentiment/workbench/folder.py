"""The folder whose analyses the workbench shows."""

import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..analysis.analysis import Analysis
from ..store.database import STORE_SUFFIXES
from .background import resume
from .desk import Desk
from .uploads import MAX_NAME_BYTES, UNSAFE_IN_NAMES, Uploads
from .wording import on_screen

PRIVATE = ".aspect-sentiment-workbench"
CLOSING_SECONDS = 2


class Folder:
    """Histories and uploads are kept in `PRIVATE`. `model` is offered for new analyses, and `opened` is listed too."""

    def __init__(self, path: Path, model: str | None = None, opened: str | None = None) -> None:
        self.path, self.model, self._opened = path.resolve(), model, opened
        self._private = self.path / PRIVATE
        try:
            self._private.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise OSError(f"The workbench cannot write in {self.path}: {error.strerror}.") from None
        self._claim = FileLock(self._private / "lock", blocking=False, thread_local=False)
        try:
            self._claim.acquire()
        except Timeout:
            raise ValueError(
                f"A workbench is running for {self.path} already. Use the address that it printed."
            ) from None
        (self._private / ".gitignore").write_text("*\n")
        self.uploads = Uploads(self._private / "uploads")
        self._desks: dict[str, Desk] = {}
        self._lock = threading.Lock()
        for notes in self._private.glob("*.json"):
            with suppress(OSError, ValueError):  # the list of analyses says what is wrong with one
                resume(self.desk(notes.stem), self.uploads)
        self._discard_idle_uploads()

    def _discard_idle_uploads(self) -> None:
        self.uploads.discard_all_but([(desk.pending or {}).get("upload", "") for desk in self._desks.values()])

    def _names(self) -> list[str]:
        """The last changed comes first."""
        files = [
            file for file in self.path.iterdir() if file.suffix.lower() in STORE_SUFFIXES or file.name == self._opened
        ]
        return [file.name for file in sorted(filter(Path.is_file, files), key=lambda file: -file.stat().st_mtime)]

    def worded(self, message: object) -> str:
        return on_screen(message, (str(self.uploads.folder), str(self.path)))

    def listing(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "changed": (self.path / name).stat().st_mtime, **self._facts(name)} for name in self._names()
        ]

    def _facts(self, name: str) -> dict[str, Any]:
        if (desk := self._desks.get(name)) and (job := desk.job) and job.keeps_others_out:
            return {"note": job.title}
        try:
            with closing(Analysis.open(self.path / name)) as analysis:
                return {"reviews": len(analysis), "topics": len(analysis.topics or ())}
        except (OSError, ValueError) as error:
            return {"problem": self.worded(error)}

    def desk(self, name: str) -> Desk:
        with self._lock:
            if name in self._desks and not self._desks[name].path.exists():
                self._desks.pop(name).close(0)
            if name not in self._desks:
                if name not in self._names():
                    raise FileNotFoundError(f"There is no analysis named {name} in this folder.")
                self._desks[name] = Desk(self.path / name, self._private / f"{name}.json")
            return self._desks[name]

    def create(self, title: str) -> Desk:
        title = title.strip()
        if not title or title.startswith(".") or UNSAFE_IN_NAMES.search(title) or len(title.encode()) > MAX_NAME_BYTES:
            raise ValueError(
                '“Name” has to suit a file: not empty or very long, no dot first, and none of / \\ : * ? " < > |'
            )
        name = title if title.lower().endswith(STORE_SUFFIXES) else f"{title}.db"
        with self._lock:
            if (self.path / name).exists():
                raise ValueError(
                    f"There is a {name} already. Choose another “Name”, or open it and add the file there."
                )
            self._desks[name] = Desk(self.path / name, self._private / f"{name}.json", create=True)
            return self._desks[name]

    def close(self) -> None:
        for desk in self._desks.values():
            desk.close(CLOSING_SECONDS)
        self._discard_idle_uploads()
        self._claim.release()
