"""Which reviews of an export the analysis has already."""

import re
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

from ..processing.words import plain
from ..reviews.names import changes_later
from ..reviews.records import Review
from ..store.database import Database
from ..store.reviews import (
    Layout,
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

_NUMBER = re.compile(r"[+-]?\d{1,30}(?:\.\d{1,30})?(?:[eE][+-]?\d{1,2})?")
_TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)")
LONG_TEXT = 80  # characters, which two people do not write alike by chance
LEAST_RENUMBERED = 3  # long texts with another running number, from which it is taken to have moved


class State(Enum):
    NEW = "new"
    KNOWN = "known"
    RETOLD = "its texts changed"
    UPDATED = "only its other cells changed"
    WIDENED = "known, with cells in further columns"
    REMOVED = "removed"


REWRITTEN = (State.RETOLD, State.UPDATED, State.WIDENED)


class Match(NamedTuple):
    state: State
    review: int = -1  # its number, if it is to be written
    differs_in: str | None = None  # it is new only by this column, as a stored review has the same long text


class Added(NamedTuple):
    """How many reviews were new, were known, had changed, and were left out since they had been removed."""

    new: int = 0
    known: int = 0
    changed: int = 0
    removed: int = 0

    @classmethod
    def of(cls, states: Counter[State]) -> "Added":
        changed = states[State.RETOLD] + states[State.UPDATED]
        return cls(states[State.NEW], states[State.KNOWN] + states[State.WIDENED], changed, states[State.REMOVED])

    def __str__(self) -> str:
        removed = f", and {self.removed:,} left out as removed" if self.removed else ""
        return f"{self.new:,} new, {self.known:,} known, {self.changed:,} changed{removed}"


Signature = tuple[Any, ...]


def _comparable(cell: Any) -> Any:
    """A cell without what a spreadsheet changes when it saves the same export again."""
    text = " ".join(plain(cell_text(cell)).split()).casefold()
    if _NUMBER.fullmatch(text):
        return Decimal(text)
    if match := _TIMESTAMP.fullmatch(text.upper()):
        return match[1] if set(match[2]) == {"0", ":"} else match.groups()
    return text


def _signatures(review: Review, columns: Sequence[str], layout: Layout) -> list[Signature]:
    """Its cells as they are written, and again with its date and its rating as they were read.

    Two rows are the same if either agrees: an export may write dates in another way, or be read in another.
    """
    written = tuple(_comparable(review.cells.get(column)) for column in columns)
    read = {layout.date_column: review.date, layout.rating_column: review.rating}
    meant = tuple(cell if read.get(c) is None else read[c] for c, cell in zip(columns, written, strict=True))
    return [written, meant]


@dataclass
class _SameTexts:
    """The stored reviews of one export that have the same texts, under each of their signatures."""

    first: Review
    by_signature: dict[Signature, deque[tuple[int, Review]]] = field(default_factory=dict)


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


def _numbers_the_rows(incoming: Incoming, column: str) -> bool:
    cells = [_comparable(review.cells.get(column)) for review in incoming]
    return any(cells == list(range(first, first + len(cells))) for first in (0, 1))


class Matcher:
    """With a key column, a review is known by its key. Without, by its texts and by the cells that both exports have,
    less those that do not belong to it for good: replies, votes, and a running number that is seen to have moved.
    Equal rows are different reviews, so each stored review matches one row at most.
    """

    def __init__(self, database: Database, incoming: Incoming, renumbered: Collection[str] = ()) -> None:
        self.database, self.incoming = database, incoming
        exports, layout = read_exports(database).values(), incoming.layout
        ignored = {*layout.text_columns, *renumbered}
        ignored |= set(filter(changes_later, incoming.columns)) - {layout.rating_column, layout.date_column}
        self.shared = {e.id: [c for c in incoming.columns if c in e.columns and c not in ignored] for e in exports}
        self.was_added = any(export.digest == incoming.digest and export.is_finished for export in exports)
        self.columns = read_layout(database).text_columns
        self.next_review = next_review(database)
        self.keys: set[str] = set()
        self.by_texts: dict[bytes, dict[int, _SameTexts]] = {}
        self.matched: set[int] = set()

    def __iter__(self) -> Iterator[Match]:
        matches = list(self._matches())
        moved = Counter(match.differs_in for match in matches if match.differs_in)
        often = [column for column, count in moved.items() if count >= LEAST_RENUMBERED]
        if renumbered := [column for column in often if _numbers_the_rows(self.incoming, column)]:
            return Matcher(self.database, self.incoming, renumbered)._matches()
        return iter(matches)

    def _matches(self) -> Iterator[Match]:
        for review in self.incoming:
            if review.key is not None and was_removed(self.database, review.key):
                yield Match(State.REMOVED)
            elif self.was_added:  # so that an old export does not undo the changes of a later one
                yield Match(State.KNOWN)
            else:
                yield self._by_cells(review) if review.key is None else self._by_key(review, review.key)

    def _new(self, differs_in: str | None = None) -> Match:
        self.next_review += 1
        return Match(State.NEW, self.next_review - 1, differs_in)

    def _compared(self, review: Review, number: int, stored: Review, has_same_cells: bool) -> Match:
        """The same cells may have been read in another way, with another format of dates or another question."""
        questions = {text.column: text.question for text in stored.texts}
        if any(text.question != questions.get(text.column) for text in review.texts if text.text.strip()):
            return Match(State.RETOLD, number)
        is_read_alike = review.rating in (None, stored.rating) and review.date in (None, stored.date)
        if not (has_same_cells and is_read_alike):
            return Match(State.UPDATED, number)
        further = review.cells.keys() - stored.cells.keys() - {text.column for text in review.texts}
        return Match(State.WIDENED if further else State.KNOWN, number)

    def _by_key(self, review: Review, key: str) -> Match:
        if key in self.keys:
            return Match(State.KNOWN)
        self.keys.add(key)
        for number, _, stored in read_stored(self.database, "key = ?", encodable(key), columns=self.columns):
            if texts_digest(stored) != texts_digest(review):
                return Match(State.RETOLD, number)
            shared, layout = [column for column in review.cells if column in stored.cells], self.incoming.layout
            pairs = zip(_signatures(review, shared, layout), _signatures(stored, shared, layout), strict=True)
            return self._compared(review, number, stored, any(one == other for one, other in pairs))
        return self._new()

    def _signatures(self, review: Review, export: int) -> list[Signature]:
        return _signatures(review, self.shared[export], self.incoming.layout)

    def _with_texts(self, digest: bytes) -> dict[int, _SameTexts]:
        if digest not in self.by_texts:
            by_export = self.by_texts.setdefault(digest, {})
            for number, export, stored in read_stored(self.database, "digest = ?", digest, columns=self.columns):
                same = by_export.setdefault(export, _SameTexts(stored))
                for signature in self._signatures(stored, export):
                    same.by_signature.setdefault(signature, deque()).append((number, stored))
        return self.by_texts[digest]

    def _by_cells(self, review: Review) -> Match:
        by_export, differs_in = self._with_texts(texts_digest(review)), None
        for export, same in by_export.items():
            for signature in self._signatures(review, export):
                alike = same.by_signature.get(signature)
                while alike:
                    number, stored = alike.popleft()
                    if number not in self.matched:
                        self.matched.add(number)
                        return self._compared(review, number, stored, has_same_cells=True)
            if sum(len(text.text) for text in review.texts) >= LONG_TEXT:
                cells = (self._signatures(each, export)[-1] for each in (review, same.first))
                differs_in = next((c for c, a, b in zip(self.shared[export], *cells, strict=True) if a != b), None)
        return self._new(differs_in)
