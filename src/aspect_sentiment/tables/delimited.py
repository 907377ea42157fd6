"""CSV and TSV: the separator, and quotation marks. Cells stay the strings that they are."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import util
from pathlib import Path
from typing import Any

from .cells import Table, is_figure
from .headers import Header, HeaderTest, Line, Top, is_spaced, names_in, reach
from .text_files import BYTE_ORDER_MARK, text_lines

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
MAX_CELL_CHARACTERS = 4_000_000  # past the limit of a text, so that the text's own error is the one reported

# The limit on a cell is a state of the `_csv` module. An instance of our own leaves that of the process alone.
_SPEC: Any = util.find_spec("_csv")
csv: Any = util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(csv)
csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    spaced: bool = False  # typed as `a, b, c`
    tabbed: bool = False  # many writers of such files quote nothing

    def typed_cells(self, line: str) -> list[str] | None:
        """The cells of a line where one begins with a quotation, as `"Great" staff` does. `None` if that stays open."""
        mark, space = re.escape(self.delimiter), " *" * self.spaced
        found = re.findall(f'{space}(?:"((?:[^"]|"")*+)"|([^{mark}]*)){mark}', line.rstrip("\r\n") + self.delimiter)
        if any(plain.startswith('"') and plain.count('"') % 2 for _, plain in found):
            return None
        return [plain or quoted.replace('""', '"') for quoted, plain in found]

    def are_rows(self, lines: list[str], width: int) -> bool:
        """Whether the lines that quotes join into one row would each be a whole row without them."""
        rows = [line.split(self.delimiter) for line in lines if line.strip()]
        if len(rows) < 2 or any(len(row) != width for row in rows):
            return False
        return self.tabbed or (width > 1 and all(is_figure(row[0]) for row in rows))


def _lines(path: Path, encoding: str, dialect: Dialect) -> Iterator[Line]:
    taken: list[str] = []

    def source() -> Iterator[str]:
        for line in text_lines(path, encoding):
            taken.append(line if taken else line.removeprefix(BYTE_ORDER_MARK))  # joined files have one each
            yield taken[-1]

    reader = csv.reader(source(), delimiter=dialect.delimiter, strict=True, skipinitialspace=dialect.spaced)
    while True:
        number = reader.line_num + 1
        taken.clear()
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error as error:
            if len(taken) > 1 or (cells := dialect.typed_cells(taken[0])) is None:
                raise ValueError(
                    f"{path}, line {number}: a quotation mark is not closed or not doubled ({error}). "
                    'Write a cell that begins with one as """like"" this".'
                ) from None
        if len(taken) > 1 and dialect.are_rows(taken, len(cells)):
            raise ValueError(
                f"{path}, lines {number} to {reader.line_num} look like rows, but quotation marks join them into one. "
                "If they are rows, remove the first mark. If they are one, save the file as .xlsx."
            )
        yield number, cells


def _top(path: Path, encoding: str, delimiter: str) -> Top:
    """The first rows under a separator that may be the wrong one, so that odd quotes are no error yet."""

    def lines() -> Iterator[Line]:
        unmarked = (line.removeprefix(BYTE_ORDER_MARK) for line in text_lines(path, encoding))
        with suppress(csv.Error):
            yield from enumerate(csv.reader(unmarked, delimiter=delimiter))

    return Top(path, lines())


def _choose_delimiter(path: Path, encoding: str, is_header: HeaderTest, default: str) -> str:
    """The separator under which a header of several columns appears first."""

    def fit(delimiter: str) -> tuple[bool, bool, int, int, bool, bool]:
        top = _top(path, encoding, delimiter)
        if not top.rows:
            return False, False, 0, 0, False, delimiter == default
        header, *body = top.rows[(index := top.header(is_header)) :]
        widths = Counter(len(row) for row in body if len(row) > 1 and not is_spaced(row))
        is_table = max(widths.values(), default=0) > max(len(body) / 2, 1)
        return is_header(names_in(header)), len(header) > 1, -index, len(header), is_table, delimiter == default

    fits = {delimiter: fit(delimiter) for delimiter in DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    *_, columns, is_table, _ = fits[best]
    # In a file of one column, commas are text. But over the rows of a table, a lone name is a title.
    return NO_DELIMITER if columns == 1 and not is_table else best


def has_tabbed_header(path: Path, encoding: str, is_header: HeaderTest) -> bool:
    """Whether a text file begins as Excel's "Text (Tab delimited)" does."""
    cells = next(text_lines(path, encoding), "").rstrip("\r\n").split("\t")
    return reach(cells) > 1 and is_header(cells)


class DelimitedFile:
    def __init__(self, path: Path, is_header: HeaderTest, encoding: str, delimiter: str | None, default: str) -> None:
        self.path, self.encoding = path, encoding
        delimiter = delimiter or _choose_delimiter(path, encoding, is_header, default)
        self.dialect = Dialect(delimiter, tabbed=(default if delimiter == NO_DELIMITER else delimiter) == "\t")
        self.header = Header.find(Top(path, self._lines()), is_header)
        if is_spaced(self.header.cells):
            self.dialect = replace(self.dialect, spaced=True)
            self.header = Header.find(Top(path, self._lines()), is_header)

    def _lines(self) -> Iterator[Line]:
        return _lines(self.path, self.encoding, self.dialect)

    def read(self, as_in_a_spreadsheet: bool = False) -> Table:
        lines = enumerate((cells for _, cells in self._lines()), 1) if as_in_a_spreadsheet else self._lines()
        hint = (
            f" If a text holds {self.dialect.delimiter!r}, put it in quotes; `predict` and `report` take --delimiter."
        )
        return Table(list(self.header.columns.values()), self.header.rows(lines, hint))
