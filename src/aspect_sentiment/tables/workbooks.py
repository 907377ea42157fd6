"""Excel and OpenDocument workbooks, through calamine: which sheet to read, and its cells as they are shown."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from .cells import Table, matching_columns
from .headers import Header, HeaderTest, Line, Top, filled
from .workbook_xml import Place, ods_merges, xlsx_errors

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def results_sheet(number: int) -> str:
    """The name of a sheet that `write_rows` fills. Where one cannot hold all the rows, they go on in the next."""
    return "Results" if number == 1 else f"Results {number}"


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, load_workbook

    try:
        with path.open("rb") as file, load_workbook(file) as book:  # by its content, as many an .xls is an .xlsx
            yield book
    except (CalamineError, BadZipFile, KeyError, ParseError, ZlibError) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). It may be damaged, locked or of another kind: "
            "open it in a spreadsheet and save it as .xlsx or .csv."
        ) from None


def _shown_sheets(book: Any) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or sheets]


def sheet_names(path: Path) -> list[str]:
    """The worksheets that are not hidden. Empty for a file that is no workbook."""
    if path.suffix.lower() not in WORKBOOKS:
        return []
    with _opened(path) as book:
        return _shown_sheets(book)


def _value(cell: Any) -> Any:
    """Calamine gives every number as a float, and midnight as a date. A column should have one type."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell


class _Sheet:
    def __init__(self, cells: Any) -> None:
        self.cells, self.merges = cells, cells.merged_cell_ranges or []
        self.errors: dict[Place, str] = {}

    def complete(self, path: Path) -> None:
        if is_zipfile(path):
            with ZipFile(path) as archive:
                is_ods = "content.xml" in archive.namelist()
            if is_ods:
                self.merges = list(ods_merges(path, self.cells.name))
            else:
                self.errors = xlsx_errors(path, self.cells.name)

    def lines(self) -> Iterator[Line]:
        """A cell that is merged downwards gives its value to each of its rows that has cells of its own."""
        margin = [None] * (self.cells.start or (0, 0))[1]
        ends = {first: last[0] for first, last in self.merges if last[0] > first[0]}
        merged: dict[int, tuple[int, Any]] = {}
        for number, values in enumerate(self.cells.iter_rows()):
            row = [*margin, *map(_value, values)]
            if self.errors:
                row = [self.errors.get((number, column), cell) for column, cell in enumerate(row)]
            if ends and filled(row):
                merged |= {c: (ends[number, c], cell) for c, cell in enumerate(row) if (number, c) in ends}
                for column, (end, cell) in merged.items():
                    row[column] = cell if number <= end else row[column]
            yield number + 1, row


def _choose_sheets(path: Path, book: Any, is_header: HeaderTest, asked: str | None) -> list[_Sheet]:
    """The sheet that was asked for, or the only one that fits if it holds over twice the cells of any other."""
    names = _shown_sheets(book)
    if asked is not None:
        found = [asked] if asked in book.sheet_names else matching_columns(book.sheet_names, [asked])
        if len(found) != 1:
            raise ValueError(f"{path} has only the sheets {', '.join(names)}. Name one with --sheet.")
        names = found
    sheets = [_Sheet(book.get_sheet_by_name(name)) for name in names]
    tops = {sheet: Top(path, sheet.lines()) for sheet in sheets}
    is_numbered = names == [results_sheet(number + 1) for number in range(len(names))]
    if len(sheets) < 2 or (is_numbered and all(top.rows[:1] == tops[sheets[0]].rows[:1] for top in tops.values())):
        return sheets
    sizes = {sheet: sum(map(filled, sheet.cells.iter_rows())) for sheet in sheets}
    fitting = [sheet for sheet in sheets if tops[sheet].named_header(is_header) is not None]
    best = max(fitting or sheets, key=sizes.__getitem__)
    rivals = [sheet for sheet in sheets if sheet in fitting or 2 * sizes[sheet] >= sizes[best] > 0]
    if len(rivals) > 1:
        raise ValueError(
            f"{path} has several sheets that could hold the table ({', '.join(s.cells.name for s in rivals)}). "
            "Name one with --sheet, or save it as a file of its own."
        )
    return [best]


class WorkbookFile:
    """Holds its sheet in memory."""

    def __init__(self, path: Path, is_header: HeaderTest, sheet: str | None) -> None:
        with _opened(path) as book:
            self.sheets = _choose_sheets(path, book, is_header, sheet)
            for each in self.sheets:
                each.complete(path)
        self.header = Header.find(Top(path, self._lines()), is_header)

    def _lines(self) -> Iterator[Line]:
        return chain.from_iterable(sheet.lines() for sheet in self.sheets)

    def read(self) -> Table:
        return Table(list(self.header.columns.values()), self.header.rows(self._lines()))
