"""The one way from a source to its reviews."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ..processing.text_requests import is_missing
from ..tables.cells import SAMPLED_ROWS, Row, find_column, listed
from ..tables.escapes import XLSX_CELL_CHARACTERS, has_offsets
from ..tables.writing import cell_text
from .contents import Contents, Tally, with_leaves
from .date_columns import Dated, date_tallies, find_date_column, read_date_column
from .marks import StatedScale, given_scale
from .names import question_of
from .options import FIND_ALL, NO_COLUMN, ReadingOptions
from .rating_columns import Rated, find_rating_column, rating_tallies, read_rating_column
from .ratings import runs_against_texts
from .records import Reading, Review, Text
from .sources import Source, open_source
from .text_columns import check_text_columns, find_text_columns, passed_over, question_column
from .texts import decoded, own_words

ROWS_FOR_RATINGS = 2000
MAX_LEFT_OUT_LINES = 3


def _column_names(columns: Sequence[str], rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(chain(columns, *map(with_leaves, rows))))


def _key(cell: Any) -> str | None:
    """pandas turns a column of whole numbers into floats if one is missing."""
    return cell_text(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip() or None


class ReviewTable:
    """A source that has been checked whole. Each pass reads it from the start, so that none has to keep it."""

    def __init__(self, source: Source, options: ReadingOptions) -> None:
        self._source, self._options, self.name = source, options, source.name
        table = source.read(False)
        self.schema, self._labels = table.schema, table.labels
        head = list(islice(table.rows, SAMPLED_ROWS))
        first_rows = [with_leaves(row) for _, row in head]
        names = _column_names(table.columns, first_rows)
        # Offsets that were saved belong to the texts as they are.
        self._is_saved = has_offsets(names) or any(isinstance(row.get("predictions"), list) for row in first_rows)

        given = given_scale(options.rating_scale) if options.rating_scale else None
        rating_names = self._candidates(names, options.rating_column, "rating_column")
        ratings = rating_tallies(rating_names, self._labels, bool(options.rating_column))
        date_names = self._candidates(names, options.date_column, "date_column")
        dates = date_tallies(date_names, self._labels, first_rows, options.date_format, bool(options.date_column))
        self._contents = Contents(table.columns, chain(head, table.rows), [*ratings, *dates])

        self.text_columns = self._choose_texts()
        self.reading = Reading(self.name, self._contents.rows, [], self._questions())
        self.reading.left_out = table.left_out[:MAX_LEFT_OUT_LINES]
        if more := len(table.left_out[MAX_LEFT_OUT_LINES:]):
            self.reading.left_out.append(f"{more:,} more such lines")
        if options.question is None and len(self.text_columns) == 1:
            others = {name: column for name, column in self._contents.columns.items() if name not in self.text_columns}
            self.reading.question_column = question_column(others)
        self.reading.key_column = self._find(options.key_column, "key_column") if options.key_column else None
        self._nested = self._nested_among(self.text_columns)
        self._rated: Rated | None = None
        self._dated: Dated | None = None
        self._take_ratings([tally for tally in ratings if tally.column not in self.text_columns], given)
        self._take_dates(dates)
        self._note_other_texts()
        self._list_columns()

    def _find(self, name: str, setting: str) -> str:
        return find_column(list(self._contents.columns), name, setting, self.name, self._labels)

    def _candidates(self, names: list[str], named: str | None, setting: str) -> list[str]:
        if named is None:
            return names
        return [] if named == NO_COLUMN else [find_column(names, named, setting, self.name, self._labels)]

    def _choose_texts(self) -> list[str]:
        columns = self._contents.columns
        chosen = list(dict.fromkeys(self._find(name, "text_column") for name in self._options.text_columns))
        chosen = chosen or find_text_columns(self.name, columns, self._labels)
        check_text_columns(self.name, columns, chosen, needs_words=bool(self._source.file and self._contents.rows))
        return chosen

    def _questions(self) -> dict[str, str | None]:
        asked = self._options.question
        if isinstance(asked, str):
            return dict.fromkeys(self.text_columns, asked.strip() or None)
        questions = {name: question_of(self._labels.get(name, "")) or question_of(name) for name in self.text_columns}
        for name, question in (asked or {}).items():
            questions[find_column(self.text_columns, name, "question", self.name, self._labels)] = question or None
        return questions

    def _note_other_texts(self) -> None:
        reading = self.reading
        taken = [*self.text_columns, reading.question_column, reading.rating_column, reading.date_column]
        others = passed_over(self._contents.columns, self._labels, taken)
        if others and not self._is_saved:
            self.reading.left_out.append(f"the texts in {listed(others[:5])} (see `text_column`)")

    def _take_ratings(self, tallies: list[Tally], given: StatedScale | None) -> None:
        """A fault is an error where the user asked for ratings, and a note where we only looked for them."""
        try:
            if self._options.rating_column and tallies:
                rated = read_rating_column(tallies[0], self._labels, given) if tallies[0].counts else None
            else:
                rated = find_rating_column(tallies, self._labels, given, self._first_rows)
        except ValueError as error:
            if self._options.rating_column or given:
                raise ValueError(f"{self.name}: {error}") from None
            self.reading.notes.append(f"There are no ratings. {error}")
            return
        if rated is None:
            if given and not tallies and self._options.rating_column is None:
                self.reading.notes.append("No column is named like ratings. Name one with `rating_column`.")
            return
        self._rated = rated
        if not rated.ratings.is_sure and runs_against_texts(self._rated_texts()):
            self._rated = rated = rated._replace(ratings=rated.ratings.turned())
            self.reading.notes.append("The low ratings go with the texts that praise. If not, give `rating_scale`.")
        self.reading.rating_column, self.reading.rating_scale = rated.tally.column, rated.ratings.scale
        self.reading.left_out += rated.left_out()

    def _first_rows(self) -> Iterator[Row]:
        return (with_leaves(row) for _, row in islice(self._source.read(False).rows, ROWS_FOR_RATINGS))

    def _rated_texts(self) -> Iterator[tuple[float, str]]:
        for row in self._first_rows():
            if (rating := self._rating(row)) is not None:
                yield rating, " ".join(cell_text(row.get(column))[:500] for column in self.text_columns)

    def _take_dates(self, tallies: list[Tally]) -> None:
        date_format = self._options.date_format
        try:
            if self._options.date_column:
                self._dated = read_date_column(tallies[0], date_format) if tallies[0].counts else None
            else:
                self._dated = find_date_column(tallies, self._labels, date_format)
        except ValueError as error:
            if self._options.date_column or date_format:
                raise ValueError(f"{self.name}: {error}") from None
            self.reading.notes.append(f"There are no dates. {error}")
        if self._dated:
            self.reading.date_column = self._dated.tally.column
            self.reading.left_out += self._dated.left_out()

    def _nested_among(self, names: Sequence[str | None]) -> list[str]:
        return [name for name in names if name and self._contents.columns[name].is_nested]

    def _list_columns(self) -> None:
        """A field inside an object becomes a column only if it has a job."""
        reading = self.reading
        self._nested += self._nested_among([reading.key_column, reading.rating_column, reading.date_column])
        kept = {name: c for name, c in self._contents.columns.items() if not c.is_nested or name in self._nested}
        self.types = {name: column.types for name, column in kept.items()}
        self.columns = reading.columns = list(kept)

    def check_fits_xlsx(self) -> None:
        if line := self._contents.beyond_xlsx_at:
            raise ValueError(
                f"{self.name}, line {line}: a cell is over the {XLSX_CELL_CHARACTERS:,} characters that xlsx can hold, "
                "where an emoji counts as two. Write CSV, JSON Lines or Parquet."
            )

    @property
    def rating_words(self) -> dict[str, float]:
        return self._rated.words() if self._rated else {}

    def _rating(self, row: Row) -> float | None:
        return self._rated.ratings.values.get(self._rated.tally.key_in(row)) if self._rated else None

    def _review(self, number: int, row: Row) -> Review:
        reading, cells = self.reading, dict(row)
        if self._nested:
            inner = with_leaves(row)
            cells |= {name: inner.get(name) for name in self._nested}
        own_question = question_of(cell_text(cells.get(reading.question_column))) if reading.question_column else None
        texts = []
        for column, question in reading.questions.items():
            cell = cells.get(column)
            if isinstance(cell, str):
                text = cells[column] = cell if self._is_saved else decoded(cell)
            else:  # a spreadsheet may have stored a text as a number or a date
                text = "" if is_missing(cell) else str(cell)
            texts.append(Text(column, own_question or question, text, own_words(text)))
        day = self._dated.dates.get(self._dated.tally.key_in(cells)) if self._dated else None
        key = _key(cells.get(reading.key_column)) if reading.key_column else None
        return Review(tuple(texts), self._rating(cells), day, key, cells, self._source.file, number)

    def __len__(self) -> int:
        return self.reading.rows

    def __iter__(self) -> Iterator[Review]:
        return (self._review(number, row) for number, row in self._source.read(True).rows)

    def texts(self) -> Iterator[str]:
        """What the model is to read, row by row."""
        return (text.own_words for review in self for text in review.texts)


def read_reviews(source: Any, options: ReadingOptions = FIND_ALL) -> ReviewTable:
    """`source` is a path, a DataFrame, a `Dataset`, or an iterable of texts or of mappings."""
    return ReviewTable(open_source(source, options), options)


def preview(source: Any, options: ReadingOptions = FIND_ALL, rows: int = 10) -> tuple[list[str], list[Row]]:
    """The columns that can be named and the first rows, whether or not a column is known to hold the texts."""
    table = open_source(source, options).read(False)
    first = [with_leaves(row) for _, row in islice(table.rows, max(rows, SAMPLED_ROWS))]
    return _column_names(table.columns, first), first[:rows]
