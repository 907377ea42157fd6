"""A bounded queue in front of a thread that works through it in batches."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

GATHERING_SECONDS = 0.002


class Lane(Generic[Job, Answer]):
    """Runs `work` on up to `max_batch` waiting jobs at a time, in their order, away from the event loop."""

    def __init__(self, work: Callable[[list[Job]], Sequence[Answer]], max_queue: int, max_batch: int = 1) -> None:
        self.work, self.max_queue, self.max_batch = work, max_queue, max_batch
        self.waiting: deque[tuple[Job, asyncio.Future[Answer]]] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    async def submit(self, job: Job) -> Answer:
        """The job's answer, or its own error. Raises `asyncio.QueueFull` at once if `max_queue` jobs are waiting."""
        if len(self.waiting) >= self.max_queue:
            raise asyncio.QueueFull
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self.waiting.append((job, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await asyncio.shield(answer)

    async def _drain(self) -> None:
        while self.waiting:
            seen = 0
            while seen < len(self.waiting) < min(self.max_batch, self.max_queue):  # for as long as more keep coming
                seen = len(self.waiting)
                await asyncio.sleep(GATHERING_SECONDS)
            await self._run([self.waiting.popleft() for _ in range(min(self.max_batch, len(self.waiting)))])

    async def _run(self, batch: list[tuple[Job, asyncio.Future[Answer]]]) -> None:
        try:
            answers = await asyncio.wrap_future(self._thread.submit(self.work, [job for job, _ in batch]))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:
                for member in batch:  # alone, so that only the one at fault fails
                    await self._run([member])
        else:
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
