"""The progress of long work, and the way to stop it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..analysis.listener import Advance, Listener


class Stopped(ValueError):
    """The user has cancelled the work, or the workbench is closing."""


@dataclass
class Job:
    title: str
    keeps_others_out: bool = False  # it can take hours, so other changes are refused and do not wait
    task: str | None = None
    done: int = 0
    total: int = 0
    is_stopping: bool = False
    messages: list[str] = field(default_factory=list)

    def stop_if_asked(self) -> None:
        if self.is_stopping:
            raise Stopped(f"Cancelled: {self.title}.")


class JobListener(Listener):
    """Tells the job that is running. Nothing about a review goes to the terminal."""

    job: Job | None = None

    def say(self, message: str) -> None:
        if self.job:
            self.job.messages.append(message)

    @contextmanager
    def progress(self, task: str, total: int) -> Iterator[Advance]:
        job = self.job or Job(task)

        def advance(steps: int) -> None:
            job.done += steps
            if job.done < job.total:
                job.stop_if_asked()

        job.stop_if_asked()
        job.task, job.done, job.total = task, 0, total
        try:
            yield advance
        finally:
            job.task, job.done, job.total = None, 0, 0
