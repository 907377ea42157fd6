"""The rows of a workbook's one long sheet, written as XML, since XlsxWriter is slow over millions of cells.

XlsxWriter writes all the rest, with that sheet's header. A cell without an address follows the one before it.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from ..tables.escapes import encodable, xlsx_text
from .contents import Flags

DAY_ZERO = date(1899, 12, 30)
ZIP64_ROWS = 100_000  # a longer sheet may pass 2 GB. Not every spreadsheet opens the form of zip that allows that
_FLAG_CELLS = np.array([b"<c><v>0</v></c>", b"<c><v>1</v></c>"])


def _cell(value: Any, date_style: int) -> str:
    if value is None:
        return "<c/>"
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t xml:space="preserve">{escape(xlsx_text(encodable(value)))}</t></is></c>'
    if isinstance(value, date):
        return f'<c s="{date_style}"><v>{(value - DAY_ZERO).days}</v></c>'
    return f"<c><v>{value:.16G}</v></c>"


def xml_rows(rows: Iterable[tuple[Sequence[Any], Flags]], date_style: int) -> Iterator[bytes]:
    """From the second row on: each row's values, and then its flags as 1 or 0."""
    for number, (values, flags) in enumerate(rows, 2):
        cells = "".join(_cell(value, date_style) for value in values).encode()
        yield b'<row r="%d">%b%b</row>' % (number, cells, _FLAG_CELLS[flags.astype(int)].tobytes())


def copy_with_rows(workbook: IO[bytes], path: Path, sheet: int, rows: Iterable[bytes], count: int) -> None:
    """Save `workbook` as `path`, with `count` rows below the header of a sheet, which is numbered from 1."""
    with ZipFile(workbook) as source, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            if name != f"xl/worksheets/sheet{sheet}.xml":
                target.writestr(name, source.read(name))
                continue
            head, end, tail = source.read(name).partition(b"</sheetData>")
            with target.open(name, "w", force_zip64=count > ZIP64_ROWS) as file:
                file.write(re.sub(rb'(<dimension ref="A1:[A-Z]+)1"', rb'\g<1>%d"' % (count + 1), head))
                file.writelines(rows)
                file.write(end + tail)
