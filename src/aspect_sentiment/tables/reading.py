"""Opening a table by its suffix: CSV, TSV, a workbook, JSON, Parquet or plain text.

Empty rows are skipped, and so is a title above the header. What `write_rows` did to a cell is undone.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from .cells import TEXT_NAMES, Row, Table, column_key, is_blank, matching_columns, table_of_rows
from .delimited import DelimitedFile, has_tabbed_header
from .escapes import holds_results, restore_repeats, unguard_formula
from .headers import HeaderTest
from .json_files import JsonFile
from .limits import MAX_ROW_CHARACTERS, check_packing
from .text_files import COMPRESSED, DEFAULT_ENCODING, text_lines
from .workbooks import WORKBOOKS, WorkbookFile, sheet_names

__all__ = [
    "SUFFIXES", "TEXT_NAMES", "Row", "Table", "TableFile", "column_key", "is_blank", "matching_columns", "read_table",
    "sheet_names", "table_of_rows",
]  # fmt: skip

JSON = (".jsonl", ".ndjson", ".json")
TEXT_FILES = (".csv", ".tsv", *JSON, ".txt")
SUFFIXES = (*TEXT_FILES, COMPRESSED, *WORKBOOKS, ".parquet")
ROWS_BETWEEN_CHECKS = 32


def _read_parquet(path: Path) -> Table:
    from pyarrow import ArrowInvalid, parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
    except ArrowInvalid as error:
        raise ValueError(f"{path} is not a Parquet file ({error}).") from None
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    unpacked = sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
    check_packing(path, path.stat().st_size, unpacked)
    if any(chunk.total_uncompressed_size > MAX_ROW_CHARACTERS * max(chunk.num_values, 1) for chunk in chunks):
        raise ValueError(f"{path}: a row is over the limit of {MAX_ROW_CHARACTERS:,} characters.")
    rows = (row for batch in file.iter_batches(batch_size=128) for row in batch.to_pylist())
    return Table(file.schema_arrow.names, enumerate(rows, 1), file.schema_arrow)


def _read_lines(path: Path, encoding: str) -> Table:
    """One text on each line that is not blank."""
    lines = enumerate(text_lines(path, encoding), 1)
    return Table(["text"], ((number, {"text": line.rstrip("\r\n")}) for number, line in lines if line.strip()))


def _unguarded(table: Table) -> Table:
    if not holds_results(table.columns):
        return table
    names = {column: unguard_formula(column) for column in table.columns}
    rows = ((n, {names[c]: cell and unguard_formula(cell) for c, cell in row.items()}) for n, row in table.rows)
    return replace(table, columns=list(names.values()), rows=rows)


def _reader(
    path: Path, is_header: HeaderTest, encoding: str, delimiter: str | None, sheet: str | None
) -> Callable[[bool], Table]:
    suffix = path.suffix.lower()
    if suffix == COMPRESSED and (inner := Path(path.stem).suffix.lower()) in TEXT_FILES:
        suffix = inner
    if suffix == ".txt" and not delimiter and not has_tabbed_header(path, encoding, is_header):
        return lambda _: _read_lines(path, encoding)
    if suffix in JSON:
        document = JsonFile(path, is_header, encoding)
        return lambda _: document.read()
    if suffix in TEXT_FILES:
        file = DelimitedFile(path, is_header, encoding, delimiter, "," if suffix == ".csv" else "\t")
        return lambda as_in_a_spreadsheet: _unguarded(file.read(as_in_a_spreadsheet))
    if suffix in WORKBOOKS:
        book = WorkbookFile(path, is_header, sheet)
        return lambda _: book.read()
    if suffix == ".parquet":
        return lambda _: _read_parquet(path)
    raise ValueError(
        f"Cannot read {path}: its name must end in one of {', '.join(WORKBOOKS)}, .parquet, "
        f"or, with or without {COMPRESSED}, {', '.join(TEXT_FILES)}."
    )


class TableFile:
    """A file whose layout is worked out once. Every pass gives the same rows, or fails because the file has changed.

    `is_header` tells the header, by its cells, from a title above it.
    """

    def __init__(
        self,
        path: Path,
        is_header: HeaderTest,
        encoding: str = DEFAULT_ENCODING,
        delimiter: str | None = None,
        sheet: str | None = None,
    ) -> None:
        self.path = path
        self._opened_as = self._version()
        self._read = _reader(path, is_header, encoding, delimiter, sheet)

    def _version(self) -> tuple[int, int, int]:
        status = self.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns

    def _check(self) -> None:
        if not self.path.exists() or self._version() != self._opened_as:
            raise ValueError(f"{self.path} changed while it was in use. Run the command again.")

    def _checked(self, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        """No row is given out before the file is known not to have changed up to the moment that it was read."""
        while True:
            try:
                batch = list(islice(rows, ROWS_BETWEEN_CHECKS))
            finally:
                self._check()
            if not batch:
                return
            yield from batch

    def read(self, as_in_a_spreadsheet: bool = False) -> Table:
        """A pass from the start. Rows have the number of their first line, or the one that a spreadsheet shows."""
        self._check()
        table = self._read(as_in_a_spreadsheet)
        if holds_results(table.columns):
            table.rows = restore_repeats(self.path, lambda: self._read(as_in_a_spreadsheet).rows)
        return replace(table, rows=self._checked(table.rows))


def read_table(
    path: Path,
    is_header: HeaderTest,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Table:
    """One pass over a `TableFile`."""
    return TableFile(path, is_header, encoding, delimiter, sheet).read()
