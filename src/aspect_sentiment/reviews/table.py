"""The one way from a source to its reviews."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from ..processing.text_requests import MAX_CHARACTERS, is_missing
from ..tables.cells import ABOVE_THE_HEADER, Row, find_column, is_blank, is_figure, listed, matching_columns
from ..tables.dates import date_column, parse_dates
from ..tables.reading import TEXT_NAMES
from ..tables.writing import XLSX_CELL_CHARACTERS, cell_text, value_type
from .options import FIND_ALL, NO_COLUMN, ReadingOptions
from .ratings import parse_ratings, rating_column
from .records import Reading, Review, Text
from .sources import Source, open_source, split_sources

_NO_TEXT = {"", "-", "true", "false", "yes", "no", "y", "n", "na", "n/a", "#n/a", "nan", "null", "none"}


def _text(cell: Any) -> str:
    return "" if is_missing(cell) else str(cell)


def _hashable(cell: Any) -> Any:
    return cell if isinstance(cell, date) else cell_text(cell)


class ReviewTable:
    """A source that has been checked whole. Each pass reads it from the start, so that none has to keep it."""

    def __init__(self, source: Source, options: ReadingOptions) -> None:
        self._source, self.name = source, source.name
        table = source.read(False)
        self.columns, self.schema = table.columns, table.schema
        self.text_columns = self._text_columns(options)
        asked = options.question
        questions = {c: (asked if isinstance(asked, str | None) else asked.get(c)) or None for c in self.text_columns}
        self.reading = reading = Reading(self.name, 0, self.columns, questions)
        reading.key_column = self._chosen(options.key_column, "key_column", None)
        rated = self._chosen(options.rating_column, "rating_column", rating_column(self.columns))
        dated = self._chosen(options.date_column, "date_column", date_column(self.columns))
        self.types: dict[str, set[type]] = {column: set() for column in self.columns}
        self._longest = (0, 0)
        cells: dict[str, list[Any]] = {column: [] for column in (rated, dated) if column}
        for line, row in table.rows:
            reading.rows += 1
            self._check(line, row)
            for column, values in cells.items():
                if not is_blank(row.get(column)):
                    values.append(_hashable(row[column]))
        for column in self.text_columns if source.file else ():
            self._check_for_words(column)
        self._ratings: dict[Any, float] = {}
        self._dates: dict[Any, date] = {}
        try:
            if rated:
                self._ratings, reading.rating_scale = parse_ratings(set(cells[rated]), rated)
                reading.rating_column = rated
        except ValueError as error:
            if options.rating_column:
                raise
            reading.notes.append(f"There are no ratings. {error}")
        try:
            if dated:
                dates = parse_dates(cells[dated], dated, options.date_format)
                if not dates:
                    raise ValueError(f"{dated!r} holds no dates.")
                self._dates = {cell: day for cell, day in dates.items() if day != date(1970, 1, 1)}
                reading.date_column = dated
        except ValueError as error:
            if options.date_column or options.date_format:
                raise
            reading.notes.append(f"There are no dates. {error}")

    def _chosen(self, name: str | None, setting: str, found: str | None) -> str | None:
        if name is None:
            return found
        return None if name == NO_COLUMN else find_column(self.columns, name, setting, self.name)

    def _text_columns(self, options: ReadingOptions) -> list[str]:
        if names := options.text_columns:
            return list(dict.fromkeys(find_column(self.columns, name, "text_column", self.name) for name in names))
        found = matching_columns(self.columns, ["text"]) or matching_columns(self.columns, TEXT_NAMES)
        if len(found) != 1:
            cause = "several columns that could hold the texts" if found else "no column named like 'text' or 'review'"
            advice = "Repeat it for several." if found else ABOVE_THE_HEADER
            raise ValueError(
                f"{self.name} has {cause} ({listed(found or self.columns)}). Name one with `text_column`. {advice}"
            )
        return found

    def _check(self, line: int, row: Row) -> None:
        for column in self.text_columns:
            if isinstance(row.get(column), list | dict | bytes):
                raise ValueError(f"{self.name}, line {line}: {column!r} is not a text.")
            if len(_text(row.get(column))) > MAX_CHARACTERS:
                raise ValueError(
                    f"{self.name}, line {line}: the text is over the limit of {MAX_CHARACTERS:,} characters."
                )
        for column, value in row.items():
            types = self.types.setdefault(column, set())
            if value is not None:
                types.add(value_type(value))
                self._longest = max(self._longest, (len(str(value)), line))

    def _check_for_words(self, column: str) -> None:
        example = None
        for _, row in self._source.read(False).rows:
            text = _text(row.get(column)).strip()
            if text.lower() not in _NO_TEXT and not is_figure(text):
                return
            example = example or text
        if example is not None:
            cause = f"holds no texts, only values such as {example!r:.40}" if example else "is empty"
            others = [other for other in self.columns if other != column]
            advice = f" Name another with `text_column`: {listed(others)}." if others else ""
            raise ValueError(f"{self.name}: the column {column!r} {cause}.{advice}")

    def check_fits_xlsx(self) -> None:
        if self._longest[0] > XLSX_CELL_CHARACTERS:
            raise ValueError(
                f"{self.name}, line {self._longest[1]}: a cell is over the {XLSX_CELL_CHARACTERS:,} characters that "
                "xlsx can hold. Write CSV, JSON Lines or Parquet."
            )

    def __len__(self) -> int:
        return self.reading.rows

    def __iter__(self) -> Iterator[Review]:
        reading = self.reading
        for number, row in self._source.read(True).rows:
            texts = tuple(Text(c, q, _text(row.get(c)), _text(row.get(c))) for c, q in reading.questions.items())
            rating = self._ratings.get(_hashable(row.get(reading.rating_column or "")))
            day = self._dates.get(_hashable(row.get(reading.date_column or "")))
            key = cell_text(row.get(reading.key_column or "")).strip() or None
            yield Review(texts, rating, day, key, row, self._source.file, number)

    def texts(self) -> Iterator[str]:
        """What the model is to read, row by row."""
        return (text.own_words for review in self for text in review.texts)


def read_reviews(source: Any, options: ReadingOptions = FIND_ALL) -> ReviewTable:
    """`source` is a path, a DataFrame, a `Dataset`, or an iterable of texts or of mappings."""
    return ReviewTable(open_source(source, options), options)


def read_sources(source: Any, options: ReadingOptions = FIND_ALL) -> list[ReviewTable]:
    """As `read_reviews`, but several paths are taken too."""
    return [read_reviews(each, options) for each in split_sources(source)]


def preview(source: Any, options: ReadingOptions = FIND_ALL, rows: int = 10) -> tuple[list[str], list[Row]]:
    """The columns and the first rows, whether or not a column is known to hold the texts."""
    table = open_source(source, options).read(False)
    return table.columns, [row for _, row in islice(table.rows, rows)]
