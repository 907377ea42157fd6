"""Reading a coding as people keep it: a row for each code, several codes in a cell, or a column for each code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..processing.topic_requests import name_key
from ..reviews.names import names_texts
from ..reviews.options import ReadingOptions
from ..reviews.sources import open_source
from ..tables.cells import TEXT_NAMES, Row, find_column, is_blank, listed, matching_columns, name_words, squashed
from ..tables.escapes import unguard_formula
from ..tables.writing import cell_text

REVIEW, CHECKED = "review", "checked"
_TOPIC = r"topics?|themes?|codes?|category|categories|tags?"
_SUBTOPIC_COLUMN = re.compile(rf"sub(?:{_TOPIC})(\d*)")
_TOPIC_COLUMN = re.compile(rf"(?:{_TOPIC})(\d*)")
_LABEL_COLUMN = re.compile(r"(?:labels?|sentiments?|polarity)(\d*)")
_BETWEEN_CODES = re.compile(r"([;,|/\n])")
_WITH_LABEL = re.compile(r"(.*\S)\s*[(:\-]\s*(\w+)\)?", re.DOTALL)
_YES = {"yes", "y", "x", "1", "1.0", "true", "ok", "done", "checked", "✓", "✔"}
_NO = {"", "no", "n", "0", "0.0", "false", "-"}
_NO_TOPIC = {"", "none", "no topic", "n/a", "-", "[]"}
MOST_PARTS = 8  # of a topic's name that holds separators

Codes = list[tuple[int, str | None]]  # a topic's id, and a label or none
Identity = tuple[int | None, str | None, str | None]  # a review's number, key and text
NO_IDENTITY: Identity = (None, None, None)


@dataclass
class Coding:
    """What a source says of one review, which it knows by its number, its key or its text."""

    place: str
    review: int | None
    key: str | None
    text: str | None
    codes: Codes = field(default_factory=list)
    is_checked: bool = False


@dataclass
class Codings:
    """`topics` are those that the source speaks of, where it has a column for each."""

    name: str
    checked: list[Coding]
    unmarked: int
    has_marks: bool
    topics: list[int] | None


@dataclass(frozen=True)
class Vocabulary:
    """What the cells of a coding may say, and the columns by which an analysis knows its reviews."""

    topics: Mapping[str, int]  # by `name_key`
    labels: Sequence[str]
    text_columns: Sequence[str] = ()
    key_column: str | None = None

    def label(self, word: str) -> str | None:
        """A label, or the start of just one, as "neg"."""
        key = name_key(word)
        found = [label for label in self.labels if name_key(label) == key]
        found = found or [label for label in self.labels if len(key) >= 3 and name_key(label).startswith(key)]
        return found[0] if len(found) == 1 else None

    def _code(self, words: str) -> tuple[int, str | None] | None:
        """As "price", "price (negative)" or "price: negative", or one of a list in brackets and quotes."""
        for bare in (words.strip(), words.strip("[]'\" ")):
            if name_key(bare) in self.topics:
                return self.topics[name_key(bare)], None
            if (match := _WITH_LABEL.fullmatch(bare)) and name_key(match[1]) in self.topics and self.label(match[2]):
                return self.topics[name_key(match[1])], self.label(match[2])
        return None

    def codes(self, cell: str) -> Iterator[tuple[int, str | None]]:
        """A name may hold a separator itself, so the longest that the codebook has is taken."""
        parts, start = _BETWEEN_CODES.split(cell), 0
        if name_key(cell) in _NO_TOPIC and name_key(cell) not in self.topics:
            return
        while start < len(parts):
            ends = range(min(len(parts), start + 2 * MOST_PARTS - 1), start, -2)
            end, code = next(((e, c) for e in ends if (c := self._code("".join(parts[start:e])))), (start + 1, None))
            if code:
                yield code
            elif parts[start].strip():
                raise ValueError(
                    f"the codebook has no topic {parts[start].strip()!r:.60} to code with. Add it, or change the cell"
                )
            start = end + 1


def _words(cell: Any) -> str:
    """A spreadsheet may give a whole number as a float, and a data frame a list of codes."""
    if isinstance(cell, list | tuple | set):
        return ";".join(map(_words, cell))
    return unguard_formula(cell_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)).strip()


def _numbered(columns: Sequence[str], pattern: re.Pattern[str]) -> dict[str, str]:
    """The columns with such a name, each with the number that it ends in, if any."""
    return {column: match[1] for column in columns if (match := pattern.fullmatch(squashed(column)))}


def _is_yes(cell: Any, column: str) -> bool:
    if (word := name_key(_words(cell))) not in _YES | _NO:
        raise ValueError(f"{column!r:.60} has {_words(cell)!r:.60}, which is neither yes nor no")
    return word in _YES


class _Columns:
    """Which columns of a coding hold what."""

    def __init__(self, columns: list[str], rows: Sequence[Row], known: Vocabulary, named: Sequence[str]) -> None:
        self.known = known
        self.checked = next(iter(matching_columns(columns, [CHECKED])), None)
        self.key = next(iter(matching_columns(columns, [known.key_column or ""])), None)
        numbers = (column for column in matching_columns(columns, [REVIEW]) if column != self.key)
        self.review = next((c for c in numbers if all((_words(row.get(c)) or "0").isdecimal() for row in rows)), None)
        rest = [column for column in columns if column not in (self.checked, self.key, self.review)]
        self.texts = list(named) or self._texts(rest)
        rest = [column for column in rest if column not in self.texts]
        subtopics, topics = _numbered(rest, _SUBTOPIC_COLUMN), _numbered(rest, _TOPIC_COLUMN)
        # Of "theme" and "code", or of a product's "category" and "topic", the one that the codebook knows best.
        self.topics = self._most_known({**subtopics, **topics}, rows)
        self.labels = {number: column for column, number in _numbered(rest, _LABEL_COLUMN).items()}
        self.marks = {column: known.topics[name_key(column)] for column in rest if name_key(column) in known.topics}
        if self.topics and (len(self.marks) < 2 or self._count_known(self.topics, rows)):
            self.marks = {}
        elif self.marks:
            self.topics = {}

    def _texts(self, columns: list[str]) -> list[str]:
        own = [column for name in self.known.text_columns for column in matching_columns(columns, [name])]
        if own and len(own) == len(self.known.text_columns):
            return own
        usual = [column for name in TEXT_NAMES for column in matching_columns(columns, [name])]
        others = (c for c in columns if names_texts([c]) and name_key(c) not in self.known.topics)
        return [*usual, *others][:1]

    def _count_known(self, columns: Mapping[str, str], rows: Sequence[Row]) -> int:
        cells = (_words(row.get(column)) for row in rows for column in columns)
        names = (name for cell in cells for name in (cell, re.split(r"[;,|\n(:]", cell)[0]))
        return sum(name_key(name) in self.known.topics for name in names)

    def _most_known(self, columns: dict[str, str], rows: Sequence[Row]) -> dict[str, str]:
        kinds: dict[str, dict[str, str]] = {}
        for column, number in columns.items():
            kinds.setdefault("".join(filter(str.isalpha, name_words(column))), {})[column] = number
        return max(kinds.values(), key=lambda kind: self._count_known(kind, rows), default={})

    def _label(self, cell: Any) -> str | None:
        if name_key(word := _words(cell)) in ("", "any", "mention"):
            return None
        if (label := self.known.label(word)) is None:
            raise ValueError(f"{word!r:.60} is no label. Write {', '.join(self.known.labels)} or nothing")
        return label

    def codes(self, row: Row) -> Iterator[tuple[int, str | None]]:
        for column, number in self.topics.items():
            for topic, label in self.known.codes(_words(row.get(column))):
                yield topic, label or self._label(row.get(self.labels.get(number, self.labels.get("", ""))))
        for column, topic in self.marks.items():
            if (label := self.known.label(_words(row.get(column)))) or _is_yes(row.get(column), column):
                yield topic, label

    def identity(self, row: Row) -> Identity:
        number, key = (_words(row.get(column)) if column else "" for column in (self.review, self.key))
        text = "\n".join(cell_text(row[column]) for column in self.texts if not is_blank(row.get(column)))
        return int(number) if number else None, key or None, text or None


def _rows_with_reviews(numbered: Sequence[tuple[int, Row]], columns: _Columns) -> Iterator[tuple[int, Row, Identity]]:
    """A row with codes alone, as below merged cells, is about the review above. One with cells of its own where every
    review has one, as an id, is a respondent who wrote nothing.
    """
    identities = [columns.identity(row) for _, row in numbered]
    known = [row for (_, row), identity in zip(numbered, identities, strict=True) if identity != NO_IDENTITY]
    coding = {*columns.topics, *columns.labels.values(), columns.checked}
    own = [c for c in (known[0] if known else ()) if c not in coding and not any(is_blank(r.get(c)) for r in known)]
    above, latest = Row(), NO_IDENTITY
    for (number, row), identity in zip(numbered, identities, strict=True):
        if identity != NO_IDENTITY:
            above, latest = row, identity
        elif columns.marks or any(not is_blank(row.get(c)) and row[c] != above.get(c) for c in own):
            latest = NO_IDENTITY
        if latest != NO_IDENTITY:
            yield number, row, latest


def read_codings(source: Any, known: Vocabulary, options: ReadingOptions) -> Codings:
    """Rows for the same review are joined."""
    key = [known.key_column] if known.key_column else []
    opened = open_source(source, options, lambda cells: bool(matching_columns(cells, key)))
    table = opened.read(True)
    numbered = list(table.rows)
    named = [find_column(table.columns, name, "text_column", opened.name) for name in options.text_columns]
    columns = _Columns(table.columns, [row for _, row in numbered], known, named)
    if not (columns.texts or columns.review or columns.key):
        raise ValueError(f"{opened.name} has no column of texts. It has {listed(table.columns)}. Give `text_column`.")
    if not (columns.topics or columns.marks):
        raise ValueError(
            f"{opened.name} has no column named like 'topic' or 'code', and none that is named after a topic. "
            f"It has {listed(table.columns)}."
        )
    codings: dict[tuple[int, str], Coding] = {}
    own_rows: dict[tuple[int, str], list[tuple[str, Row]]] = {}
    for number, row, identity in _rows_with_reviews(numbered, columns):
        place = f"{opened.name}, row {number}"
        known_as = next((kind, " ".join(str(own).split())) for kind, own in enumerate(identity) if own is not None)
        codings.setdefault(known_as, Coding(place, *identity))
        own_rows.setdefault(known_as, []).append((place, row))
    for known_as, coding in codings.items():
        _fill(coding, own_rows[known_as], columns)
    checked = [coding for coding in codings.values() if coding.is_checked]
    topics = list(columns.marks.values()) or None
    return Codings(opened.name, checked, len(codings) - len(checked), columns.checked is not None, topics)


def _fill(coding: Coding, rows: Sequence[tuple[str, Row]], columns: _Columns) -> None:
    """Where a source has marks, a review without one is not read, as nobody may have looked at it."""
    place = coding.place
    try:
        mark = columns.checked
        coding.is_checked = mark is None or any(_is_yes(row.get(mark), mark) for _, row in rows)
        for place, row in rows if coding.is_checked else ():  # noqa: B007
            coding.codes += columns.codes(row)
    except ValueError as error:
        raise ValueError(f"{place}: {error}.") from None
