"""Choosing the texts that a report holds, where all would make it too large. Its figures are always of all."""

import json
import random
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

PAGE_BYTES = 22_000_000
LEAST_TEXT_BYTES = 2_000_000
MARK_BYTES = 20  # for the offsets of one result


def page_json(value: Any) -> str:
    """Compact JSON that cannot end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def page_bytes(value: Any) -> int:
    return len(page_json(value).encode(errors="backslashreplace"))


def choose_texts(texts: Sequence[str], kinds: Sequence[Iterable[Hashable]], marks: Counter[int], used: int) -> set[int]:
    """The reviews that fit beside `used` bytes. Each of the `kinds` that reviews are listed under gets its turn."""
    order, turns = list(range(len(texts))), {}
    random.Random(0).shuffle(order)
    seen: Counter[Hashable] = Counter()
    for review in order:
        turns[review] = min((seen[kind] for kind in kinds[review]), default=0)
        seen.update(kinds[review])
    room, chosen = max(PAGE_BYTES - used, LEAST_TEXT_BYTES), set()
    # Beyond a few of each kind the sample is even, so that a search or a filter sees the texts in proportion.
    for review in sorted(order, key=lambda review: min(turns[review], 5)):
        if (size := page_bytes(texts[review]) + MARK_BYTES * marks[review]) <= room:
            room -= size
            chosen.add(review)
    return chosen
