"""The table of reviews that a command reads."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..processing.text_requests import MAX_CHARACTERS, is_missing
from ..tables.reading import TEXT_NAMES, Row, Table, matching_columns, read_table
from ..tables.text_files import DEFAULT_ENCODING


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
        raise ValueError(f"{flag}: {source} has no single column {name!r}. It has {', '.join(map(repr, columns))}.")
    return found[0]


class Reviews:
    """A table with a column of texts. `open_table` reads it from the start, so that no pass has to keep it."""

    def __init__(self, name: object, open_table: Callable[[], Table], text_column: str | None = None) -> None:
        self.name, self.open_table = name, open_table
        self.columns = columns = open_table().columns
        if text_column is not None:
            self.text_column = find_column(columns, text_column, "--text-column", name)
            return
        found = matching_columns(columns, ["text"]) or matching_columns(columns, TEXT_NAMES)
        if len(found) != 1:
            cause = "several columns that could hold the texts" if found else "no column named like 'text' or 'review'"
            listed = ", ".join(f"{column!r:.40}" for column in found or columns) or "none"
            raise ValueError(f"{name} has {cause} ({listed}). Name one from its header row with --text-column.")
        self.text_column = found[0]

    @classmethod
    def from_file(
        cls,
        path: Path,
        text_column: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> "Reviews":
        if not path.is_file():
            raise FileNotFoundError(f"{path} is not a file.")
        try:
            codec = DEFAULT_ENCODING if codecs.lookup(encoding or "utf-8").name == "utf-8" else str(encoding)
        except LookupError:
            raise ValueError(f"--encoding: {encoding!r} is unknown. Try utf-8, cp1252 or utf-16.") from None
        separator = "\t" if delimiter in ("tab", "\\t") else delimiter
        if separator is not None and len(separator) != 1:
            raise ValueError(f"--delimiter must be one character or 'tab', but is {delimiter!r}.")
        wanted = TEXT_NAMES if text_column is None else [text_column]

        def is_header(cells: list[str]) -> bool:
            return bool(matching_columns(cells, wanted))

        return cls(path, lambda: read_table(path, is_header, codec, separator, sheet), text_column)

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> "Reviews":
        return cls("The input", lambda: Table(["text"], ((n, {"text": text}) for n, text in enumerate(texts, 1))))

    def rows(self) -> Iterator[Row]:
        return (row for _, row in self.open_table().rows)

    def text(self, row: Row) -> str:
        """A row's text. A spreadsheet may have stored it as a number or a date."""
        value = row.get(self.text_column)
        return "" if is_missing(value) else str(value)

    def survey(self) -> Survey:
        """Read the whole table once, so that a bad row is refused before any model runs."""
        table = self.open_table()
        survey = Survey(types={column: set() for column in table.columns}, schema=table.schema)
        for line, row in table.rows:
            survey.rows += 1
            if isinstance(row.get(self.text_column), list | dict | bytes):
                raise ValueError(f"{self.name}, line {line}: {self.text_column!r} is not a text.")
            if len(self.text(row)) > MAX_CHARACTERS:
                raise ValueError(
                    f"{self.name}, line {line}: the text is over the limit of {MAX_CHARACTERS:,} characters."
                )
            for column, value in row.items():
                types = survey.types.setdefault(column, set())
                if value is not None:
                    types.add(type(value))
                    survey.longest = max(survey.longest, (len(str(value)), line))
        return survey
