"""Streaming the rows of a table: CSV, TSV, xlsx, JSON Lines, Parquet or plain text.

Cells of delimited files stay the strings that they are. Empty rows are skipped, and so is a title above the header.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import util
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from .text_files import DEFAULT_ENCODING, text_lines

Row = dict[str, Any]
Cells = tuple[int, Sequence[Any]]  # a line number, and that line's cells
HeaderTest = Callable[[list[str]], bool]

DELIMITED = (".csv", ".tsv")
JSON_LINES = (".jsonl", ".ndjson", ".json")
SUFFIXES = (*DELIMITED, ".xlsx", *JSON_LINES, ".parquet", ".txt")
TEXT_NAMES = (
    "text", "review", "reviews", "review_text", "review_body", "sentence", "comment", "comments", "feedback", "body",
    "content",
)  # fmt: skip
DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"
SAMPLED_ROWS = 30
MAX_CELL_CHARACTERS = 4_000_000  # past the limit of a text, so that the text's own error is the one reported

# The limit on a cell is a state of the `_csv` module. An instance of our own leaves that of the process alone.
_SPEC: Any = util.find_spec("_csv")
csv: Any = util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(csv)
csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass
class Table:
    """`rows` yields `(line number, row)` once. `columns` are the first rows' keys where the format has no header."""

    columns: list[str]
    rows: Iterator[tuple[int, Row]]
    schema: Any = None  # Parquet's own column types


def column_key(name: str) -> str:
    """Column names compare without regard to case, spaces, hyphens and underscores."""
    return "_".join(name.lower().replace("-", " ").replace("_", " ").split())


def matching_columns(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    keys = set(map(column_key, names))
    return [column for column in columns if column_key(column) in keys]


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _names(cells: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell) for cell in cells]


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _header_index(sample: Sequence[Cells], is_header: HeaderTest) -> int | None:
    """The first row that names the wanted columns. A lone title such as "Reviews" yields to a fuller row after it."""
    found = [index for index, (_, cells) in enumerate(sample) if is_header(_names(cells))]
    if len(found) > 1 and _filled(sample[found[0]][1]) == 1 and _filled(sample[found[1]][1]) > 1:
        return found[1]
    return found[0] if found else None


def _from_cells(path: Path, lines: Iterator[Cells], is_header: HeaderTest, hint: str = "") -> Table:
    lines = (line for line in lines if _filled(line[1]))
    sample = list(islice(lines, SAMPLED_ROWS))
    if not sample:
        raise ValueError(f"{path} is empty.")
    start = _header_index(sample, is_header)
    if start is None:  # the caller says which column it misses
        start = max(range(len(sample)), key=lambda index: _filled(sample[index][1]))
    header, body = _names(sample[start][1]), sample[start + 1 :]
    # A column without a name is kept if it has values, as a saved index does.
    used = [i for i, name in enumerate(header) if name.strip() or any(_filled(cells[i : i + 1]) for _, cells in body)]
    columns = {index: header[index] if header[index].strip() else f"column_{index + 1}" for index in used}
    if len(set(columns.values())) < len(columns):
        repeated = next(name for name in columns.values() if list(columns.values()).count(name) > 1)
        raise ValueError(f"{path}, line {sample[start][0]}: two columns are named {repeated!r}. Rename one.")

    def rows() -> Iterator[tuple[int, Row]]:
        for number, cells in chain(body, lines):
            if any(index not in columns and not is_blank(cell) for index, cell in enumerate(cells)):
                raise ValueError(f"{path}, line {number}: a cell has no column name above it.{hint}")
            yield number, {name: cells[index] if index < len(cells) else None for index, name in columns.items()}

    return Table(list(columns.values()), rows())


def _delimited_lines(path: Path, encoding: str, delimiter: str, spaced: bool = False) -> Iterator[Cells]:
    reader = csv.reader(text_lines(path, encoding), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {number}: a quotation mark is not closed or not doubled ({error}). "
            'Write a cell that begins with one as """like"" this".'
        ) from None


def _choose_delimiter(path: Path, encoding: str, is_header: HeaderTest) -> str:
    """The separator under which a header appears, and with the most columns."""
    default = "\t" if path.suffix.lower() == ".tsv" else ","
    filled = (line for line in text_lines(path, encoding) if line.strip(DELIMITERS + " \r\n"))
    lines = [line[:50_000].rstrip("\r\n") for line in islice(filled, SAMPLED_ROWS)]

    def fit(delimiter: str) -> tuple[bool, int, bool, bool]:
        cells: list[list[str]] = [next(csv.reader([line], delimiter=delimiter), []) for line in lines]
        index = _header_index(list(enumerate(cells)), is_header)
        header, *body = map(len, cells[index or 0 :] or [[]])
        return index is not None, header, len(body) > 1 and min(body) == max(body) > 1, delimiter == default

    best = max(DELIMITERS, key=fit)
    _, columns, has_regular_rows, _ = fit(best)
    # In a file of one column, commas are text. But if every row has as many, the "header" may be a title.
    return NO_DELIMITER if columns == 1 and not has_regular_rows else best


def _read_workbook(path: Path, is_header: HeaderTest, sheet: str | None) -> Table:
    from openpyxl import load_workbook

    try:
        book = load_workbook(path, read_only=True, data_only=True)
    except (BadZipFile, KeyError) as error:
        raise ValueError(f"{path} is not an xlsx workbook ({error}).") from None

    def lines(name: str) -> Iterator[Cells]:
        book[name].reset_dimensions()  # some writers record a wrong size
        return enumerate(book[name].iter_rows(values_only=True), 1)

    names = [page.title for page in book.worksheets]
    if sheet is not None:
        chosen = matching_columns(names, [sheet])
    else:
        chosen = [
            name for name in names if _header_index(list(islice(lines(name), SAMPLED_ROWS)), is_header) is not None
        ]
        chosen = chosen or names[:1]
    if len(chosen) != 1:
        cause = f"several sheets that fit ({', '.join(chosen)})" if chosen else f"only the sheets {', '.join(names)}"
        raise ValueError(f"{path} has {cause}. Name one with --sheet, or save it as a file of its own.")
    return _from_cells(path, lines(chosen[0]), is_header)


def _read_parquet(path: Path) -> Table:
    from pyarrow import ArrowInvalid, parquet

    try:
        file = parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
    except ArrowInvalid as error:
        raise ValueError(f"{path} is not a Parquet file ({error}).") from None
    rows = (row for batch in file.iter_batches(batch_size=1024) for row in batch.to_pylist())
    return Table(file.schema_arrow.names, enumerate(rows, 1), file.schema_arrow)


def _json_rows(source: object, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                row = json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(
                    f"{source}, line {number}: expected one JSON object on each line ({error.msg})."
                ) from None
            if not isinstance(row, dict):
                raise ValueError(f"{source}, line {number}: expected a JSON object, but found a {type(row).__name__}.")
            yield number, row


def table_of_rows(rows: Iterator[tuple[int, Row]]) -> Table:
    sample = list(islice(rows, SAMPLED_ROWS))
    return Table(list(dict.fromkeys(key for _, row in sample for key in row)), chain(sample, rows))


def table_of_lines(lines: Iterable[str]) -> Table:
    """One text on each line that is not blank."""
    return Table(["text"], ((n, {"text": line.rstrip("\r\n")}) for n, line in enumerate(lines, 1) if line.strip()))


def read_table(
    path: Path,
    is_header: HeaderTest,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Open a table by its suffix. `is_header` tells the header, by its cells, from a title above it."""
    suffix = path.suffix.lower()
    if suffix in DELIMITED:
        delimiter = delimiter or _choose_delimiter(path, encoding, is_header)
        hint = f" If a text holds {delimiter!r}, put it in quotes; `predict` and `report` also take --delimiter."
        table = _from_cells(path, _delimited_lines(path, encoding, delimiter), is_header, hint)
        if table.columns[1:] and all(column.startswith(" ") for column in table.columns[1:]):  # typed as `a, b, c`
            return _from_cells(path, _delimited_lines(path, encoding, delimiter, spaced=True), is_header, hint)
        return table
    if suffix == ".xlsx":
        return _read_workbook(path, is_header, sheet)
    if suffix == ".parquet":
        return _read_parquet(path)
    if suffix in JSON_LINES:
        return table_of_rows(_json_rows(path, text_lines(path, encoding)))
    if suffix == ".txt":
        return table_of_lines(text_lines(path, encoding))
    raise ValueError(f"Cannot read {path}: its name must end in one of {', '.join(SUFFIXES)}.")
