"""Writing rows as JSON Lines, CSV, TSV, xlsx or Parquet. A file appears under its name only when it is whole."""

import csv
import datetime
import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from .reading import Row

OUTPUT_SUFFIXES = (".jsonl", ".csv", ".tsv", ".xlsx", ".parquet")
XLSX_CELL_CHARACTERS = 32_767
XLSX_ROWS = 1_048_576
Types = Mapping[str, set[type]]  # the columns in order, each with the types of its values

# What a spreadsheet would run as a formula. A plain signed number is not one.
_FORMULA = re.compile(r"(?![+-]?[\d.,]*(?:[eE][+-]?\d+)?%?\Z)\s*[=+\-@]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_output(path: Path, *inputs: Path | None, suffixes: Iterable[str] = OUTPUT_SUFFIXES) -> None:
    """Refuse a destination before the work that would fill it."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Cannot write {path}: its name must end in one of {', '.join(suffixes)}.")
    if path.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder.")
    if path.exists() and any(source is not None and source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input too. Write the results to another file.")
    path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    scratch = path.with_name(f"{path.name}.{os.getpid()}.writing")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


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


def guard_formula(text: str) -> str:
    """CSV has no types, so a leading apostrophe is the only way to stop a spreadsheet from running a cell."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def write_delimited(file: TextIO, types: Types, rows: Iterable[Row], delimiter: str = ",") -> None:
    writer = csv.writer(file, delimiter=delimiter)
    writer.writerow(map(guard_formula, types))
    writer.writerows([guard_formula(cell_text(row.get(column))) for column in types] for row in rows)


def _write_workbook(path: Path, types: Types, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(value: Any) -> Any:
        is_number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**15)  # Excel's precision
        is_date = isinstance(value, datetime.date | datetime.time) and getattr(value, "tzinfo", None) is None
        if value is None or is_number or is_date:
            return value
        text = _NOT_IN_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", cell_text(value))
        if len(text) > XLSX_CELL_CHARACTERS:
            raise ValueError(f"An xlsx cell holds {XLSX_CELL_CHARACTERS:,} characters at most. Write another format.")
        result = WriteOnlyCell(sheet, text)
        result.data_type = "s"  # never a formula or an error code
        return result

    def new_sheet() -> Any:
        page = book.create_sheet(f"Results {len(book.worksheets) + 1}".removesuffix(" 1"))
        page.freeze_panes = "A2"
        return page

    book = Workbook(write_only=True)
    sheet = new_sheet()
    sheet.append(list(map(cell, types)))
    for index, row in enumerate(rows):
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
    typed |= {column: pyarrow.float64() for column, kinds in types.items() if kinds == {int, float}}
    typed |= {field.name: field.type for field in known or ()}
    schema = pyarrow.schema([(column, typed.get(column, pyarrow.string())) for column in types])
    converted = ({c: v if c in typed or v is None else cell_text(v) for c, v in row.items()} for row in rows)
    with parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(converted, 4096)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def write_rows(path: Path, types: Types, rows: Iterable[Row], schema: Any = None) -> None:
    """Write in the format of `path`'s suffix. `schema` holds the Parquet types of columns that have them."""
    suffix = path.suffix.lower()
    with whole_file(path) as scratch:
        if suffix == ".xlsx":
            _write_workbook(scratch, types, rows)
        elif suffix == ".parquet":
            _write_parquet(scratch, types, rows, schema)
        elif suffix == ".jsonl":
            with scratch.open("w", encoding="utf-8", newline="") as file:
                file.writelines(map(json_line, rows))
        else:  # without the byte-order mark, Excel would not read the file as UTF-8
            with scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
                write_delimited(file, types, rows, "\t" if suffix == ".tsv" else ",")
