"""Excel and OpenDocument workbooks, through calamine: which sheet to read, and its cells as they are shown."""

import datetime
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from .cells import Line, Table, filled, matching_columns
from .grids import grid_table
from .headers import Header, HeaderTest, Top
from .sheet_facts import SheetFacts, cell_name, check_xls
from .workbook_xml import ZippedWorkbook

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def results_sheet(number: int) -> str:
    """The name of a sheet that `write_rows` fills. Where one cannot hold all the rows, they go on in the next."""
    return "Results" if number == 1 else f"Results {number}"


def _value(cell: Any) -> Any:
    """Calamine gives every number as a float, and midnight as a date. A column should have one type."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return None if cell == "" else cell


@dataclass
class _Sheet:
    cells: Any
    facts: SheetFacts

    def lines(self) -> Iterator[Line]:
        """A cell that is merged downwards gives its value to each of its rows that has cells of its own."""
        margin, errors = [None] * (self.cells.start or (0, 0))[1], self.facts.errors
        merges = self.cells.merged_cell_ranges or self.facts.merges
        ends = {first: last[0] for first, last in merges if last[0] > first[0]}
        merged: dict[int, tuple[int, Any]] = {}
        for number, values in enumerate(self.cells.iter_rows()):
            if not errors and values.count("") == len(values):
                yield number + 1, ()
                continue
            row = [*margin, *map(_value, values)]
            if errors:
                row = [errors.get((number, column), cell) for column, cell in enumerate(row)]
            if ends and filled(row):
                merged |= {c: (ends[number, c], cell) for c, cell in enumerate(row) if (number, c) in ends}
                for column, (end, cell) in merged.items():
                    row[column] = cell if number <= end else row[column]
            yield number + 1, row


@dataclass
class _Book:
    path: Path
    calamine: Any
    zipped: ZippedWorkbook | None

    def shown_sheets(self) -> list[str]:
        from python_calamine import SheetTypeEnum, SheetVisibleEnum

        sheets = [sheet for sheet in self.calamine.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        return [sheet.name for sheet in visible or sheets]

    def facts(self, name: str) -> SheetFacts:
        if self.zipped:
            return self.zipped.facts(name)
        return SheetFacts(name, sum(map(filled, self.calamine.get_sheet_by_name(name).iter_rows())))

    def load(self, facts: SheetFacts) -> _Sheet:
        if facts.is_too_large:
            raise facts.refusal(self.path)
        return _Sheet(self.calamine.get_sheet_by_name(facts.name), facts)

    def top(self, facts: SheetFacts) -> Top:
        """A few cells that lie far apart are no table, and are not worth loading to see that."""
        is_strewn = facts.area > max(1_000_000, 1000 * facts.filled)
        return Top(self.path, () if facts.is_too_large or is_strewn else self.load(facts).lines())


@contextmanager
def _opened(path: Path) -> Iterator[_Book]:
    from python_calamine import CalamineError, load_workbook

    try:
        with ExitStack() as stack:  # by its content, as many an .xls is an .xlsx
            file = stack.enter_context(path.open("rb"))
            is_zipped = file.peek(2).startswith(b"PK")  # `is_zipfile` would also find the theme inside an .xls
            zipped = ZippedWorkbook(path, stack.enter_context(ZipFile(path))) if is_zipped else None
            if zipped is None:
                check_xls(path)
            yield _Book(path, stack.enter_context(load_workbook(file)), zipped)
    except (CalamineError, BadZipFile, LookupError, ExpatError, ParseError, ZlibError) as error:
        raise ValueError(
            f"{path} cannot be read as a workbook ({error}). It may be damaged, locked or of another kind: "
            "open it in a spreadsheet and save it as .xlsx or .csv."
        ) from None


def sheet_names(path: Path) -> list[str]:
    """The worksheets that are not hidden. Empty for a file that is no workbook."""
    if path.suffix.lower() not in WORKBOOKS:
        return []
    with _opened(path) as book:
        return book.shown_sheets()


def _choose_sheets(book: _Book, is_header: HeaderTest, asked: str | None) -> list[SheetFacts]:
    """The sheet that was asked for, or the only one that fits if it holds over twice the cells of any other."""
    names, all_names = book.shown_sheets(), book.calamine.sheet_names
    if asked is not None:
        found = [asked] if asked in all_names else matching_columns(all_names, [asked])
        if len(found) != 1:
            raise ValueError(f"{book.path} has only the sheets {', '.join(names)}. Name one with `sheet`.")
        names = found
    sheets = [book.facts(name) for name in names]
    if len(sheets) < 2:
        return sheets
    tops = [book.top(sheet) for sheet in sheets]
    is_numbered = names == [results_sheet(number + 1) for number in range(len(names))]
    if is_numbered and all(top.rows[:1] == tops[0].rows[:1] for top in tops):
        return sheets
    fitting = [sheet for sheet, top in zip(sheets, tops, strict=True) if top.named_header(is_header) is not None]
    best = max(fitting or sheets, key=lambda sheet: sheet.filled)
    rivals = [sheet.name for sheet in sheets if sheet in fitting or 2 * sheet.filled >= best.filled > 0]
    if len(rivals) > 1:
        raise ValueError(
            f"{book.path} has several sheets that could hold the table ({', '.join(rivals)}). "
            "Name one with `sheet`, or save it as a file of its own."
        )
    return [best]


class WorkbookFile:
    """Holds its sheet in memory."""

    def __init__(self, path: Path, is_header: HeaderTest, sheet: str | None) -> None:
        with _opened(path) as book:
            self.sheets = [book.load(facts) for facts in _choose_sheets(book, is_header, sheet)]
        for facts in (each.facts for each in self.sheets):
            if facts.uncomputed:
                raise ValueError(
                    f"{path}, sheet {facts.name!r}: the formula in {cell_name(facts.uncomputed)} has no saved value. "
                    "Open the workbook in a spreadsheet and save it, or store the cell as text."
                )
        self.is_header = is_header
        self.header = Header.find(Top(path, self._lines()), is_header)

    def _lines(self) -> Iterator[Line]:
        return chain.from_iterable(sheet.lines() for sheet in self.sheets)

    def read(self) -> Table:
        return grid_table(self.header, self.is_header, self._lines())
