"""One open analysis, with what the workbench keeps beside it: its history, its proposal and the work under way."""

import json
import logging
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..analysis.analyser import Analyser
from ..analysis.analysis import Analysis
from ..store.database import Database
from .history import History, Part, Step
from .jobs import Job, JobListener
from .wording import Conflict

FAILED = "The workbench failed at this. The terminal that it runs in shows the cause."
STALE = {
    "codebook": "The codebook has just changed, perhaps in another tab, so this was not saved. Look, and try again.",
    "check": "This review or the codebook was changed in another tab or program, so this was not saved. Look again.",
}


@dataclass
class Outcome:
    """What became of the last work in the background. With `upload`, the file is still there for another try."""

    lines: list[str]
    is_failure: bool = False
    upload: str | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


def _last(steps: list[Step]) -> dict[str, Any] | None:
    return next(({"id": step.id, "title": step.title, "kind": step.part.kind} for step in reversed(steps)), None)


class Desk:
    """Changes are made one at a time. Reading needs no turn, as each read is a transaction."""

    def __init__(self, path: Path, notes: Path, create: bool = False) -> None:
        self.path, self._notes = path, notes
        self._database, self._listener = Database(path, create), JobListener()
        self.analysis = Analysis(self._database, Analyser(), self._listener)
        self.history, self.outcome = History(), Outcome([])
        self.pending: dict[str, Any] | None = None  # the work to take up again after a restart
        self.proposal: dict[str, Any] | None = None
        self.report: tuple[str, str] | None = None  # the last page, after the revision that it shows
        self.is_closing = False
        self._turn, self._changes = threading.Lock(), 0
        if not create:
            self._read_notes()

    def _read_notes(self) -> None:
        """Notes that are lost or damaged cost the history, and nothing of the analysis."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            notes = json.loads(self._notes.read_bytes())
            self.history = History(
                *([Step.of(step, self.analysis) for step in notes[name]] for name in ("done", "undone"))
            )
            self.pending, self.proposal = notes["pending"], notes["proposal"]

    def write_notes(self) -> None:
        notes = vars(self.history) | {"pending": self.pending, "proposal": self.proposal}
        scratch = self._notes.with_suffix(".writing")
        scratch.write_text(json.dumps(notes, default=vars), encoding="ascii")
        scratch.replace(self._notes)

    def use_model(self, model: Any) -> None:
        """`None` is the analysis's own."""
        self.analysis = Analysis(self._database, Analyser(model), self._listener)

    @property
    def job(self) -> Job | None:
        return self._listener.job

    @property
    def revision(self) -> str:
        """Differs after any change, another program's too."""
        return f"{self._changes}-{self.path.stat().st_mtime_ns}"

    def status(self) -> dict[str, Any]:
        """Reads nothing from the analysis, so it answers however busy that is."""
        job = self.job
        return {
            "revision": self.revision,
            "job": job and asdict(job) | {"can_stop": bool(self.pending or job.total)},
            "outcome": asdict(self.outcome),
            "undo": _last(self.history.done),
            "redo": _last(self.history.undone),
        }

    def _begin(self, job: Job) -> None:
        while not self._turn.acquire(timeout=0.1):
            if (other := self.job) and other.keeps_others_out:
                raise Conflict(f"Nothing can be changed during this work: {other.title}. Wait for it, or cancel it.")
        self._listener.job = job

    def _end(self) -> None:
        try:
            self.write_notes()
        finally:
            self._changes += 1
            self._listener.job = None
            self._turn.release()

    @contextmanager
    def working(self, title: str) -> Iterator[Job]:
        self._begin(job := Job(title))
        try:
            yield job
        finally:
            self._end()

    @contextmanager
    def changing(self, part: Part, seen: str) -> Iterator[Step]:
        """A change that is made whole or not at all, and only to the version that the user has `seen`.

        The caller gives the step its title.
        """
        with self.working("Saving"):
            if part.version(self.analysis) != seen:
                raise Conflict(STALE[part.kind])
            before = part.read(self.analysis)
            step = Step("", part, before, before)
            try:
                yield step
            except Exception:
                if part.read(self.analysis) != before:
                    part.write(self.analysis, before)
                raise
            step.after = part.read(self.analysis)
            self.history.record(step)
            self.outcome = Outcome([])

    def start(self, job: Job, work: Callable[[Job], None], pending: dict[str, Any] | None = None) -> None:
        """Work in the background. `pending` stays in the notes until it has ended, or the user has cancelled it."""
        self._begin(job)
        if pending:
            self.pending, self.outcome = pending, Outcome([])
        threading.Thread(target=self._run, args=(job, work), daemon=True).start()

    def _run(self, job: Job, work: Callable[[Job], None]) -> None:
        upload, failure = (self.pending or {}).get("upload"), None
        try:
            self.write_notes()
            work(job)
        except (OSError, ValueError) as error:
            failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("%s failed", job.title)
            failure = FAILED
        if not (failure and self.is_closing):
            self.pending = None
        if failure or job.messages:
            self.outcome = Outcome([failure], True, upload) if failure else Outcome(job.messages)
        self._end()

    def cancel(self) -> None:
        if job := self.job:
            job.is_stopping = True

    def close(self, seconds: float) -> None:
        """Work that has not stopped by then ends with the process, and loses no more than its last batch."""
        self.is_closing = True
        self.cancel()
        if self._turn.acquire(timeout=seconds):
            self.analysis.close()
