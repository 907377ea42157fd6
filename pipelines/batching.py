"""Grouping texts into pools that bound memory, and encoder inputs into batches with little padding."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

from ..processing.text_requests import Request

POOL_TEXTS = 1024
POOL_CHARACTERS = 250_000
POOL_MENTIONS = 8192
CPU_BATCH_TOKENS = 1024
UNPADDED_BATCH_TOKENS = 512  # few enough for one core's cache
ACCELERATOR_BATCH_TOKENS = 32_768
PADDING_SHARE = 0.02  # of the token budget, in one batch

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Called before each batch, on the caller's thread. A server raises in it to stop work that nobody waits for.
before_batch: ContextVar[Callable[[], None]] = ContextVar("before_batch", default=lambda: None)


def pools(requests: Iterable[Request]) -> Iterator[list[Request]]:
    """Consecutive runs of requests. If the source raises, the requests before the error still come out."""
    pool: list[Request] = []
    characters = mentions = 0
    try:
        for request in requests:
            pool.append(request)
            characters += len(request.text)
            mentions += sum(1 + len(aspect.mentions) for aspect in request.aspects or ())
            if len(pool) >= POOL_TEXTS or characters >= POOL_CHARACTERS or mentions >= POOL_MENTIONS:
                yield pool
                pool, characters, mentions = [], 0, 0
    except Exception:
        if pool:
            yield pool
        raise
    if pool:
        yield pool


def batches_by_length(
    lengths: Sequence[int], device_type: str, max_rows: int | None = None, padded: bool = True
) -> Iterator[list[int]]:
    """Indices in batches, longest first. A batch closes at the device's token budget, or when padding adds up."""
    on_cpu = device_type == "cpu"
    budget = CPU_BATCH_TOKENS if on_cpu else ACCELERATOR_BATCH_TOKENS
    allowed_padding = budget * PADDING_SHARE if on_cpu else budget
    if not padded:
        budget, allowed_padding = UNPADDED_BATCH_TOKENS, 0
    batch: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            width = lengths[batch[0]]
            padding += width - lengths[index]
            if width * (len(batch) + 1) > budget or padding > allowed_padding or len(batch) == max_rows:
                yield batch
                batch, padding = [], 0
        batch.append(index)
    if batch:
        yield batch


def map_on_threads(work: Callable[[Item], Outcome], items: Iterable[Item], threads: int) -> Iterator[Outcome]:
    """`map`, which draws only a few items ahead, so that an error or an interruption ends it soon."""
    if threads <= 1:
        yield from map(work, items)
        return
    started: deque[Future[Outcome]] = deque()
    executor = ThreadPoolExecutor(threads)
    try:
        for item in items:
            started.append(executor.submit(work, item))
            if len(started) >= 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
