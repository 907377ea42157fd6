"""Writing rows as JSON Lines, CSV, TSV, xlsx or Parquet. A file appears under its name only when it is whole."""

import csv
import datetime
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from .cells import Row, matching_columns
from .destinations import whole_file
from .escapes import ROW, XLSX_CELL_CHARACTERS, encodable, fits_xlsx, guard_formula, shorten_repeats, xlsx_text
from .workbooks import results_sheet

XLSX_ROWS = 1_048_576
FIRST_XLSX_MONTH = (
    1900,
    3,
)  # Excel has no dates before 1900, and spreadsheets disagree on that year's first two months
Types = Mapping[str, set[type]]  # the columns in order, each with the `value_type`s of its values


class _WideInt(int):
    """A whole number that a float would round."""


def value_type(value: Any) -> type:
    """The type that can store a value exactly. A whole number of over 64 bits needs text."""
    if type(value) is int and abs(value) > 2**53:
        return _WideInt if abs(value) < 2**63 else str
    return type(value)


def _json_value(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, Mapping):
        return {key: _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_json_value, value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value if isinstance(value, str | int | float | None) else str(value)


def json_line(value: Any) -> str:
    """Strict JSON. A lone surrogate, which UTF-8 cannot hold, comes out as its JSON escape."""
    return json.dumps(_json_value(value), ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def cell_text(value: Any) -> str:
    value = _json_value(value)
    return "" if value is None else json_line(value).rstrip() if isinstance(value, list | dict) else str(value)


def _stored(types: Types, rows: Iterable[Row], keeps: Callable[[str, Any], bool]) -> Iterator[Row]:
    """The rows with text in place of the values that a format cannot keep, and with no long cell repeated."""
    rows = (
        {c: v if isinstance(v, str | None) or keeps(c, v) else cell_text(v) for c, v in row.items()} for row in rows
    )
    for row in shorten_repeats(rows) if matching_columns(types, [ROW]) else rows:
        yield {column: encodable(value) if isinstance(value, str) else value for column, value in row.items()}


def write_delimited(file: TextIO, types: Types, rows: Iterable[Row], delimiter: str = ",") -> None:
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(guard_formula(encodable(column)) for column in types)
    for row in _stored(types, rows, lambda column, value: False):
        writer.writerow([guard_formula(row.get(column) or "") for column in types])


def _write_workbook(path: Path, types: Types, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def keeps(column: str, value: Any) -> bool:
        if isinstance(value, datetime.date) and (value.year, value.month) < FIRST_XLSX_MONTH:
            return False
        if isinstance(value, datetime.date | datetime.time):
            return not getattr(value, "tzinfo", None)
        return isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)  # Excel's precision

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not fits_xlsx(value):
            raise ValueError(f"An xlsx cell holds {XLSX_CELL_CHARACTERS:,} characters at most. Write another format.")
        result = WriteOnlyCell(sheet, xlsx_text(value))
        result.data_type = "s"  # never a formula or an error code
        return result

    def new_sheet() -> Any:
        page = book.create_sheet(results_sheet(len(book.worksheets) + 1))
        page.freeze_panes = "A2"
        return page

    book = Workbook(write_only=True)
    sheet = new_sheet()
    sheet.append(list(map(cell, types)))
    for index, row in enumerate(_stored(types, rows, keeps)):
        if index and index % (XLSX_ROWS - 1) == 0:
            sheet = new_sheet()
            sheet.append(list(map(cell, types)))
        sheet.append([cell(row.get(column)) for column in types])
    book.save(path)


def _write_parquet(path: Path, types: Types, rows: Iterable[Row], known: Any) -> None:
    """A column keeps its type if it came from Parquet or has only one; otherwise it is written as text."""
    import pyarrow
    from pyarrow import parquet

    simple = {bool: "bool", int: "int64", float: "float64", datetime.datetime: "timestamp[us]"}
    typed = {column: simple[kind] for column, kinds in types.items() for kind in simple if kinds == {kind}}
    typed |= {column: pyarrow.int64() for column, kinds in types.items() if kinds - {int} == {_WideInt}}
    typed |= {column: pyarrow.float64() for column, kinds in types.items() if kinds == {int, float}}
    typed |= {field.name: field.type for field in known or ()}
    schema = pyarrow.schema([(column, typed.get(column, pyarrow.string())) for column in types])
    converted = _stored(types, rows, lambda column, value: column in typed)
    with parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(converted, 4096)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def write_rows(path: Path, types: Types, rows: Iterable[Row], schema: Any = None, overwrite: bool = False) -> None:
    """Write in the format of `path`'s suffix. `schema` holds the Parquet types of columns that have them."""
    suffix = path.suffix.lower()
    with whole_file(path, overwrite=overwrite) as scratch:
        if suffix == ".xlsx":
            _write_workbook(scratch, types, rows)
        elif suffix == ".parquet":
            _write_parquet(scratch, types, rows, schema)
        elif suffix == ".jsonl":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                file.writelines(map(json_line, rows))
        else:  # without the byte-order mark, Excel would not read the file as UTF-8
            with scratch.open("w", encoding="utf-8-sig", newline="") as file:
                write_delimited(file, types, rows, "\t" if suffix == ".tsv" else ",")
