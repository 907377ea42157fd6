"""The table of reviews that a command reads."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..processing.text_requests import MAX_CHARACTERS, is_missing
from ..tables.cells import is_figure
from ..tables.reading import TEXT_NAMES, Row, Table, TableFile, matching_columns
from ..tables.text_files import DEFAULT_ENCODING
from ..tables.writing import value_type

TextColumns = str | Sequence[str] | None
_NO_TEXT = {"", "-", "true", "false", "yes", "no", "y", "n", "na", "n/a", "#n/a", "nan", "null", "none"}
_ABOVE_THE_HEADER = "If those are not the names in its header, delete the rows above that."


@dataclass
class Survey:
    """What one pass over a table found: its size, each column's Python types, and its longest cell."""

    rows: int = 0
    types: dict[str, set[type]] = field(default_factory=dict)
    longest: tuple[int, int] = (0, 0)  # characters, line
    schema: Any = None


def find_column(columns: Sequence[str], name: str, flag: str, source: object) -> str:
    """The column that `name` means: itself, or the only one that differs from it in case and spacing alone."""
    found = [name] if name in columns else matching_columns(columns, [name])
    if len(found) != 1:
        listed = ", ".join(map(repr, columns))
        raise ValueError(f"{flag}: {source} has no single column {name!r}. It has {listed}. {_ABOVE_THE_HEADER}")
    return found[0]


def _text_columns(columns: Sequence[str], names: Sequence[str], source: object) -> list[str]:
    if names:
        return list(dict.fromkeys(find_column(columns, name, "--text-column", source) for name in names))
    found = matching_columns(columns, ["text"]) or matching_columns(columns, TEXT_NAMES)
    if len(found) != 1:
        cause = "several columns that could hold the texts" if found else "no column named like 'text' or 'review'"
        listed = ", ".join(f"{column!r:.40}" for column in found or columns) or "none"
        advice = "Repeat it for several." if found else _ABOVE_THE_HEADER
        raise ValueError(f"{source} has {cause} ({listed}). Name one with --text-column. {advice}")
    return found


def _open(
    path: Path, names: Sequence[str], encoding: str | None, delimiter: str | None, sheet: str | None
) -> TableFile:
    if not path.is_file():
        raise FileNotFoundError(f"{path} is not a file.")
    try:
        codec = DEFAULT_ENCODING if codecs.lookup(encoding or "utf-8").name == "utf-8" else str(encoding)
    except LookupError:
        raise ValueError(f"--encoding: {encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None
    separator = "\t" if delimiter in ("tab", "\\t") else delimiter
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise ValueError(f"--delimiter must be one character or 'tab', and no quotation mark, but is {delimiter!r}.")
    return TableFile(path, lambda cells: bool(matching_columns(cells, names or TEXT_NAMES)), codec, separator, sheet)


def column_names(
    path: Path, encoding: str | None = None, delimiter: str | None = None, sheet: str | None = None
) -> list[str]:
    """A file's columns, whether or not one of them is known to hold the texts."""
    return _open(path, (), encoding, delimiter, sheet).read().columns


class Reviews:
    """A table with columns of texts. `open_table` reads it from the start, so that no pass has to keep it.

    It takes what `TableFile.read` takes. `text_column` and `text` are those of the first column of texts.
    """

    def __init__(self, name: object, open_table: Callable[..., Table], text_columns: Sequence[str] = ()) -> None:
        self.name, self.open_table = name, open_table
        self.columns = open_table().columns
        self.text_columns = _text_columns(self.columns, text_columns, name)
        self.text_column = self.text_columns[0]

    @classmethod
    def from_file(
        cls,
        path: Path,
        text_column: TextColumns = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> "Reviews":
        names = [text_column] if isinstance(text_column, str) else text_column or ()
        reviews = cls(path, _open(path, names, encoding, delimiter, sheet).read, names)
        for column in reviews.text_columns:
            reviews._check_for_words(column)
        return reviews

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> "Reviews":
        return cls("The input", lambda *_: Table(["text"], ((n, {"text": text}) for n, text in enumerate(texts, 1))))

    def _check_for_words(self, column: str) -> None:
        """A name such as `feedback` is also given to ratings and flags."""
        example = None
        for row in self.rows():
            text = self.texts(row)[column].strip()
            if text.lower() not in _NO_TEXT and not is_figure(text):
                return
            example = example or text
        if example is not None:
            cause = f"holds no texts, only values such as {example!r:.40}" if example else "is empty"
            others = ", ".join(f"{other!r:.40}" for other in self.columns if other != column)
            advice = f" Name another with --text-column: {others}." if others else ""
            raise ValueError(f"{self.name}: the column {column!r} {cause}.{advice}")

    def rows(self) -> Iterator[Row]:
        return (row for _, row in self.open_table().rows)

    def numbered(self) -> Iterator[tuple[int, Row]]:
        """Each row with the number that a spreadsheet shows beside it, or with its line where there is no header."""
        return self.open_table(True).rows

    def texts(self, row: Row) -> dict[str, str]:
        """A row's texts by column. A spreadsheet may have stored one as a number or a date."""
        return {column: "" if is_missing(row.get(column)) else str(row[column]) for column in self.text_columns}

    def text(self, row: Row) -> str:
        return self.texts(row)[self.text_column]

    def all_texts(self, rows: Iterable[Row] | None = None) -> Iterator[str]:
        """The texts of `rows`, by default the whole table's, row by row."""
        return (text for row in (self.rows() if rows is None else rows) for text in self.texts(row).values())

    def survey(self) -> Survey:
        """Read the whole table once, so that a bad row is refused before any model runs."""
        table = self.open_table()
        survey = Survey(types={column: set() for column in table.columns}, schema=table.schema)
        for line, row in table.rows:
            survey.rows += 1
            for column, text in self.texts(row).items():
                if isinstance(row.get(column), list | dict | bytes):
                    raise ValueError(f"{self.name}, line {line}: {column!r} is not a text.")
                if len(text) > MAX_CHARACTERS:
                    raise ValueError(
                        f"{self.name}, line {line}: the text is over the limit of {MAX_CHARACTERS:,} characters."
                    )
            for column, value in row.items():
                types = survey.types.setdefault(column, set())
                if value is not None:
                    types.add(value_type(value))
                    survey.longest = max(survey.longest, (len(str(value)), line))
        return survey
