"""Cutting raw texts into statements of the lengths that feedback comes in."""

import random
import re
from collections.abc import Iterator

from ..corpora.records import Record

KEPT_WHOLE = 160  # characters
LONGEST_RUN = 400  # characters, of several sentences together
SENTENCES_TOGETHER = (1, 1, 1, 2, 3)
CLAUSES_SHARE = 0.1  # of the longer texts, which are cut at commas too
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
CLAUSE_END = re.compile(r"(?<=[.!?,;])\s+")


def _pieces(text: str) -> Iterator[str]:
    rng = random.Random(text)
    waiting = (CLAUSE_END if rng.random() < CLAUSES_SHARE else SENTENCE_END).split(text)[::-1]
    while waiting:
        piece = waiting.pop()
        for _ in range(rng.choice(SENTENCES_TOGETHER) - 1):
            if waiting and len(piece) + len(waiting[-1]) < LONGEST_RUN:
                piece += " " + waiting.pop()
        yield piece


def as_statements(records: list[Record]) -> list[Record]:
    """The distinct statements of records that have no marks. A text is always cut in the same way."""
    statements = {
        (piece, record.get("question")): record | {"text": piece}
        for record in records
        for piece in ([record["text"]] if len(record["text"]) <= KEPT_WHOLE else _pieces(record["text"]))
        if piece
    }
    return list(statements.values())
