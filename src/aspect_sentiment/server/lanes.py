"""A bounded queue in front of a thread that works through it in batches."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

GATHERING_SECONDS = 0.002

_running = threading.local()  # `batch`, in a lane's thread


class Abandoned(Exception):
    """Nobody waits for the running batch any more."""


def stop_if_abandoned() -> None:
    """For long work to call now and then, since a thread cannot be stopped from outside."""
    batch = getattr(_running, "batch", ())
    if batch and all(ticket.answer.cancelled() for ticket in batch):
        raise Abandoned


@dataclass(eq=False)
class _Ticket(Generic[Job, Answer]):
    job: Job
    answer: asyncio.Future[Answer]


class Lane(Generic[Job, Answer]):
    """Runs `work` on up to `max_batch` waiting jobs at a time, in their order, away from the event loop."""

    def __init__(
        self,
        work: Callable[[list[Job]], Sequence[Answer]],
        max_queue: int,
        max_batch: int = 1,
        thread: ThreadPoolExecutor | None = None,
    ) -> None:
        self.work, self.max_queue, self.max_batch = work, max_queue, max_batch
        self.waiting: deque[_Ticket[Job, Answer]] = deque()
        self.thread = thread or ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> Answer:
        """The job's answer, or its own error. Raises `asyncio.QueueFull` at once if `max_queue` jobs are waiting.

        Cancelling this call gives up the job's place, and stops it if it runs.
        """
        if len(self.waiting) >= self.max_queue:
            raise asyncio.QueueFull
        ticket: _Ticket[Job, Answer] = _Ticket(job, asyncio.get_running_loop().create_future())
        self.waiting.append(ticket)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        try:
            return await ticket.answer
        except asyncio.CancelledError:
            if ticket in self.waiting:
                self.waiting.remove(ticket)
            raise

    async def _drain(self) -> None:
        while self.waiting:
            seen = 0
            while seen < len(self.waiting) < min(self.max_batch, self.max_queue):  # for as long as more keep coming
                seen = len(self.waiting)
                await asyncio.sleep(GATHERING_SECONDS)
            await self._run([self.waiting.popleft() for _ in range(min(self.max_batch, len(self.waiting)))])

    def _work_on(self, batch: list[_Ticket[Job, Answer]]) -> Sequence[Answer]:
        _running.batch = batch
        try:
            return self.work([ticket.job for ticket in batch])
        finally:
            _running.batch = ()

    async def _run(self, tickets: list[_Ticket[Job, Answer]]) -> None:
        batch = [ticket for ticket in tickets if not ticket.answer.cancelled()]
        if not batch:
            return
        try:
            answers = await asyncio.wrap_future(self.thread.submit(self._work_on, batch))
        except Exception as error:
            if len(batch) > 1:
                for ticket in batch:  # alone, so that only the one at fault fails
                    await self._run([ticket])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
        else:
            for ticket, answer in zip(batch, answers, strict=True):
                if not ticket.answer.cancelled():
                    ticket.answer.set_result(answer)
