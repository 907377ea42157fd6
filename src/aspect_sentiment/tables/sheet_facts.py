"""How large a workbook's sheets are.

Calamine holds a sheet as a full rectangle, and ends the process if that does not fit. So the size must be known before.
"""

import re
import struct
from dataclasses import dataclass, field
from pathlib import Path

from .limits import MAX_SHEET_CELLS, MAX_SHEET_CHARACTERS, MAX_SPARSE_CELLS

Place = tuple[int, int]  # row and column, from 0


@dataclass
class SheetFacts:
    """The extent of a sheet's cells that have values, and what calamine does not tell of them."""

    name: str
    filled: int = 0
    characters: int = 0
    rows: int = 0
    columns: int = 0
    errors: dict[Place, str] = field(default_factory=dict)  # such as `#N/A`
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    uncomputed: Place | None = None  # the first formula that has no saved value

    def add(self, last: Place, characters: int, count: int = 1) -> None:
        self.filled += count
        self.characters += characters * count
        if last[0] >= self.rows:
            self.rows = last[0] + 1
        if last[1] >= self.columns:
            self.columns = last[1] + 1

    @property
    def area(self) -> int:
        return self.rows * self.columns

    @property
    def max_area(self) -> int:
        return MAX_SPARSE_CELLS if 20 * self.filled < self.area else MAX_SHEET_CELLS

    @property
    def is_too_large(self) -> bool:
        return self.area > self.max_area or self.characters > MAX_SHEET_CHARACTERS

    def refusal(self, path: Path) -> ValueError:
        if self.characters > MAX_SHEET_CHARACTERS:
            cause = f"is over the limit of {MAX_SHEET_CHARACTERS:,} characters. Save it as CSV"
        else:
            cause = (
                f"reaches to {cell_name((self.rows - 1, self.columns - 1))}, which is over the limit of "
                f"{self.max_area:,} cells. Delete any stray cell out there, or save the table as CSV"
            )
        return ValueError(f"{path}: the sheet {self.name!r} {cause}.")


def cell_name(place: Place) -> str:
    from openpyxl.utils.cell import get_column_letter

    return f"{get_column_letter(min(place[1] + 1, 18278))}{place[0] + 1}"


def check_together(path: Path, sheets: list[SheetFacts]) -> None:
    """Calamine loads every sheet of an .ods or .xls as it opens the file."""
    area, characters = sum(sheet.area for sheet in sheets), sum(sheet.characters for sheet in sheets)
    if area > MAX_SHEET_CELLS or characters > MAX_SHEET_CHARACTERS:
        raise max(sheets, key=lambda sheet: (sheet.is_too_large, sheet.area)).refusal(path)


def check_xls(path: Path) -> None:
    """Each sheet of an .xls states its extent in a DIMENSIONS record."""
    if path.stat().st_size > MAX_SHEET_CHARACTERS:
        raise ValueError(f"{path} is over the limit of {MAX_SHEET_CHARACTERS:,} bytes. Save it as CSV.")
    records = re.findall(rb"\x00\x02\x0e\x00(.{12})\x00\x00", path.read_bytes(), re.DOTALL)
    extents = [struct.unpack("<4xI2xH", record) for record in records]
    extents = [(rows, columns) for rows, columns in extents if rows <= 65_536 and columns <= 256]
    check_together(path, [SheetFacts(f"number {n}", rows=r, columns=c) for n, (r, c) in enumerate(extents, 1)])
