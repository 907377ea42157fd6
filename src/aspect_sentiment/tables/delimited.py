"""CSV and TSV: the separator, and quotation marks. Cells stay the strings that they are."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import util
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from .broken_rows import are_joined_rows, without_cut_texts, without_split_rows
from .cells import Line, Table, is_question, is_question_id, is_spaced, reach
from .escapes import has_offsets
from .grids import grid_table
from .headers import Header, HeaderTest, Top
from .limits import MAX_CELL_CHARACTERS, MAX_COLUMNS, MAX_ROW_CHARACTERS
from .text_files import BYTE_ORDER_MARK, text_lines

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # a first line for Excel, which does not show it

# The limit on a cell is a state of the `_csv` module. An instance of our own leaves that of the process alone.
_SPEC: Any = util.find_spec("_csv")
csv: Any = util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(csv)
csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    spaced: bool = False  # typed as `a, b, c`
    tabbed: bool = False

    def typed_cells(self, line: str) -> list[str] | None:
        """The cells of a line where one begins with a quotation, as `"Great" staff` does. `None` if that stays open."""
        mark, space = re.escape(self.delimiter), " *" * self.spaced
        found = re.findall(f'{space}(?:"((?:[^"]|"")*+)"|([^{mark}]*)){mark}', line.rstrip("\r\n") + self.delimiter)
        if any(plain.startswith('"') and plain.count('"') % 2 for _, plain in found):
            return None
        return [plain or quoted.replace('""', '"') for quoted, plain in found]


class _Fit(NamedTuple):
    """How well a separator suits a file, the weightiest first."""

    finds_the_names: bool
    has_columns: bool
    rows_agree: bool
    earliness: int
    columns: int
    is_table: bool
    is_default: bool


def has_tabbed_header(path: Path, encoding: str, is_header: HeaderTest) -> bool:
    """Whether a text file begins as Excel's "Text (Tab delimited)" does."""
    first, *below = [line.rstrip("\r\n").split("\t") for line in islice(text_lines(path, encoding), 2)] or [[]]
    asks = any(is_question(cell) or is_question_id(cell) for cell in first) and list(map(len, below)) == [len(first)]
    return reach(first) > 1 and (is_header(first) or asks)


class DelimitedFile:
    def __init__(self, path: Path, is_header: HeaderTest, encoding: str, delimiter: str | None, default: str) -> None:
        self.path, self.encoding, self.is_header = path, encoding, is_header
        self.is_vouched_for = delimiter is not None
        declared = _DECLARATION.fullmatch(next(text_lines(path, encoding), ""))
        self.hidden_lines = 1 if declared else 0
        delimiter = delimiter or self._choose_delimiter(declared[1] if declared else DELIMITERS, default)
        self.dialect = Dialect(delimiter, tabbed=(default if delimiter == NO_DELIMITER else delimiter) == "\t")
        self.header = Header.find(Top(path, self._lines()), is_header)
        if is_spaced(self.header.rows[0][: reach(self.header.rows[0])]):
            self.dialect = replace(self.dialect, spaced=True)
            self.header = Header.find(Top(path, self._lines()), is_header)

    def _text(self, taken: list[str]) -> Iterator[str]:
        """The lines of text. They are added to `taken`, which the caller empties before each row."""
        size = 0
        for line in islice(text_lines(self.path, self.encoding), self.hidden_lines, None):
            size = size + len(line) if taken else len(line)
            if size > MAX_ROW_CHARACTERS:
                raise ValueError(f"{self.path}: a row is over the limit of {MAX_ROW_CHARACTERS:,} characters.")
            taken.append(line if taken else line.removeprefix(BYTE_ORDER_MARK))  # joined files have one each
            yield taken[-1]

    def _trial_lines(self, delimiter: str) -> Iterator[Line]:
        """The rows under a separator that may be the wrong one, so that odd quotes are no error yet."""
        taken: list[str] = []
        with suppress(csv.Error):
            for number, cells in enumerate(csv.reader(self._text(taken), delimiter=delimiter)):
                taken.clear()
                yield number, cells[:MAX_COLUMNS]

    def _fit(self, delimiter: str, default: str) -> _Fit:
        top = Top(self.path, self._trial_lines(delimiter))
        if not top.rows:
            return _Fit(False, False, False, 0, 0, False, delimiter == default)
        index = top.header(self.is_header)
        header, *body = top.rows[index:]
        widths = Counter(len(row) for row in body if len(row) > 1 and not is_spaced(row))
        return _Fit(
            finds_the_names=top.named_header(self.is_header) is not None,
            has_columns=len(header) > 1,
            rows_agree=2 * widths[len(header)] > len(body),
            earliness=-index,
            columns=len(header),
            is_table=max(widths.values(), default=0) > max(len(body) / 2, 1),
            is_default=delimiter == default,
        )

    def _choose_delimiter(self, delimiters: str, default: str) -> str:
        fits = {delimiter: self._fit(delimiter, default) for delimiter in delimiters}
        best = max(fits, key=fits.__getitem__)
        # In a file of one column, commas are text. But over the rows of a table, a lone name is a title.
        return NO_DELIMITER if fits[best].columns == 1 and not fits[best].is_table else best

    def _lines(self, refuses_joined_rows: bool = False) -> Iterator[Line]:
        path, dialect = self.path, self.dialect
        taken: list[str] = []
        reader = csv.reader(
            self._text(taken), delimiter=dialect.delimiter, strict=True, skipinitialspace=dialect.spaced
        )
        while True:
            number = reader.line_num + 1 + self.hidden_lines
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
            if len(cells) > MAX_COLUMNS:
                raise ValueError(f"{path}, line {number} is over the limit of {MAX_COLUMNS:,} columns.")
            is_suspect = refuses_joined_rows and len(taken) > 1
            if is_suspect and are_joined_rows(taken, dialect.delimiter, len(cells), dialect.tabbed):
                raise ValueError(
                    f"{path}, lines {number} to {number + len(taken) - 1} look like rows, but quotation marks join "
                    "them into one. If they are rows, remove the first mark. If they are one, save the file as .xlsx."
                )
            yield number, cells

    def _checked(self, lines: Iterator[Line]) -> Iterator[Line]:
        lines = without_split_rows(self.path, max(self.header.columns) + 1, lines)
        may_cut = self.dialect.delimiter in ",;" and not self.dialect.spaced and not self.is_vouched_for
        return without_cut_texts(self.path, self.dialect.delimiter, lines) if may_cut else lines

    def read(self, as_in_a_spreadsheet: bool = False) -> Table:
        is_ours = has_offsets(self.header.columns.values())  # and so soundly quoted
        lines = self._lines(refuses_joined_rows=not is_ours)
        if as_in_a_spreadsheet:
            lines = enumerate((cells for _, cells in lines), 1)
        hint = f" If a text holds {self.dialect.delimiter!r}, put it in quotes. For reviews, see also `delimiter`."
        return grid_table(self.header, self.is_header, lines, iter if is_ours else self._checked, hint)
