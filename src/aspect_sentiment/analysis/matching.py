"""Which reviews of an export the analysis has already."""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from enum import Enum
from typing import Any, NamedTuple

from ..reviews.records import Review
from ..store.database import Database
from ..store.reviews import (
    next_review,
    read_exports,
    read_layout,
    read_stored,
    set_keys,
    texts_digest,
    was_removed,
)
from ..tables.escapes import encodable
from ..tables.writing import cell_text
from .exports import Incoming

# What a spreadsheet adds to a whole number or to a day, and a CSV of the same export does not.
_FORMATTING = re.compile(r"(?<=\d)(?:\.0+|[T ]00:00(?::00)?)$")
_TIME_MARK = re.compile(r"(?<=^\d{4}-\d\d-\d\d)T")
LONG_TEXT = 80  # characters, which two people do not write alike by chance


class State(Enum):
    NEW = "new"
    KNOWN = "known"
    RETOLD = "its texts changed"
    UPDATED = "only its other cells changed"
    REMOVED = "removed"


class Match(NamedTuple):
    state: State
    review: int = -1  # its number, if it is to be written
    has_twin: bool = False  # it is new, but a stored review has the same long text


class Added(NamedTuple):
    """How many reviews were new, were known, had changed, and were left out since they had been removed."""

    new: int = 0
    known: int = 0
    changed: int = 0
    removed: int = 0

    @classmethod
    def of(cls, states: Counter[State]) -> "Added":
        changed = states[State.RETOLD] + states[State.UPDATED]
        return cls(states[State.NEW], states[State.KNOWN], changed, states[State.REMOVED])

    def __str__(self) -> str:
        removed = f", and {self.removed:,} left out as removed" if self.removed else ""
        return f"{self.new:,} new, {self.known:,} known, {self.changed:,} changed{removed}"


def _comparable(cell: Any) -> str:
    text = " ".join(encodable(cell_text(cell)).split())
    return _TIME_MARK.sub(" ", _FORMATTING.sub("", text.upper()))


def _signature(review: Review, columns: Collection[str]) -> tuple[str, ...]:
    return tuple(_comparable(review.cells.get(column)) for column in columns)


def give_keys(database: Database, column: str) -> None:
    """Let reviews that were stored without keys be known by one of their columns from now on."""
    keys: dict[str, int] = {}
    for number, _, review in read_stored(database):
        key = cell_text(review.cells.get(column)).strip()
        if not key or keys.setdefault(key, number) != number:
            raise ValueError(
                f"`key_column`: {column!r} is empty or repeats among the stored reviews, so it cannot tell them apart. "
                "Leave it out, or start a new store."
            )
    set_keys(database, ((number, key) for key, number in keys.items()))


class Matcher:
    """With a key column, a review is known by its key. Without, by its texts and by all the cells that both exports
    have. Equal rows are different reviews, so each stored review matches one row at most.
    """

    def __init__(self, database: Database, incoming: Incoming) -> None:
        self.database, self.incoming = database, incoming
        exports, texts = read_exports(database).values(), incoming.layout.text_columns
        self.shared = {e.id: [c for c in incoming.columns if c in e.columns and c not in texts] for e in exports}
        self.was_added = any(export.digest == incoming.digest and export.is_finished for export in exports)
        self.columns = read_layout(database).text_columns
        self.next_review = next_review(database)
        self.keys: set[str] = set()
        self.unmatched: dict[bytes, dict[int, dict[tuple[str, ...], deque[tuple[int, Review]]]]] = {}

    def __iter__(self) -> Iterator[Match]:
        for review in self.incoming:
            if review.key is not None and was_removed(self.database, review.key):
                yield Match(State.REMOVED)
            elif self.was_added:  # so that an old export does not undo the changes of a later one
                yield Match(State.KNOWN)
            else:
                yield self._by_cells(review) if review.key is None else self._by_key(review, review.key)

    def _new(self, has_twin: bool = False) -> Match:
        self.next_review += 1
        return Match(State.NEW, self.next_review - 1, has_twin)

    def _compared(self, review: Review, number: int, stored: Review, has_same_cells: bool) -> Match:
        """The same cells may have been read in another way, with another format of dates or another question."""
        questions = {text.column: text.question for text in stored.texts}
        if any(text.question != questions.get(text.column) for text in review.texts if text.text.strip()):
            return Match(State.RETOLD, number)
        is_read_alike = review.rating in (None, stored.rating) and review.date in (None, stored.date)
        return Match(State.KNOWN if has_same_cells and is_read_alike else State.UPDATED, number)

    def _by_key(self, review: Review, key: str) -> Match:
        if key in self.keys:
            return Match(State.KNOWN)
        self.keys.add(key)
        for number, export, stored in read_stored(self.database, "key = ?", encodable(key), columns=self.columns):
            if texts_digest(stored) != texts_digest(review):
                return Match(State.RETOLD, number)
            shared = self.shared[export]
            return self._compared(review, number, stored, _signature(review, shared) == _signature(stored, shared))
        return self._new()

    def _by_cells(self, review: Review) -> Match:
        digest = texts_digest(review)
        if digest not in self.unmatched:
            self.unmatched[digest] = {}
            for number, export, stored in read_stored(self.database, "digest = ?", digest, columns=self.columns):
                by_cells = self.unmatched[digest].setdefault(export, {})
                by_cells.setdefault(_signature(stored, self.shared[export]), deque()).append((number, stored))
        for export, by_cells in self.unmatched[digest].items():
            if alike := by_cells.get(_signature(review, self.shared[export])):
                return self._compared(review, *alike.popleft(), has_same_cells=True)
        is_long = sum(len(text.text) for text in review.texts) >= LONG_TEXT
        return self._new(has_twin=is_long and bool(self.unmatched[digest]))
