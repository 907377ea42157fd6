"""What writing does to a cell so that a table is safe and small, and how reading undoes it.

A table of results is known by its column `row`, which numbers the input rows, or by its offsets. The cells of other
tables are left alone.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .cells import Row, matching_columns

ROW = "row"
XLSX_CELL_CHARACTERS = 32_767
ALWAYS_FITS_XLSX = XLSX_CELL_CHARACTERS // len("_x0000_")
REPEATED_CHARACTERS = 4_000  # a longer cell is not written again in the next row

# What a spreadsheet would run as a formula, which a plain signed number is not. Apostrophes that are there already
# count as part of it, so that no two texts are written alike.
_FORMULA = re.compile(r"'*+(?![+-]?[\d.,]*(?:[eE][+-]?\d+)?%?\Z)\s*[=+\-@]")
# What XML cannot hold or a reader would drop, and an underscore that would be taken for such an escape.
_NOT_IN_XLSX = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})|\A\s(?=\s*\Z)")
_SHORTENED = re.compile(r".{60}… \[in full in another row: ([0-9a-f]{16})\]", re.DOTALL)
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def has_offsets(columns: Iterable[str]) -> bool:
    """Whether a table marks places in its texts. A program wrote it, and its cells have to stay as they are."""
    names = list(columns)
    return all(matching_columns(names, [name]) for name in ("aspect", "start", "label"))


def holds_results(columns: Iterable[str]) -> bool:
    names = list(columns)
    return bool(matching_columns(names, [ROW])) or has_offsets(names)


def encodable(text: str) -> str:
    """Half an emoji, which UTF-8 cannot hold, is replaced one for one, so that offsets hold."""
    return _SURROGATE.sub("\ufffd", text)


def guard_formula(text: str) -> str:
    """CSV has no types, so a leading apostrophe is the only way to stop a spreadsheet from running a cell."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def xlsx_text(text: str) -> str:
    return _NOT_IN_XLSX.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def fits_xlsx(text: str) -> bool:
    """Excel counts UTF-16 units, so an emoji is two. An escape takes seven."""
    if len(text) <= ALWAYS_FITS_XLSX:
        return True
    return len(xlsx_text(encodable(text)).encode("utf-16-le")) <= 2 * XLSX_CELL_CHARACTERS


def _is_long(cell: Any) -> bool:
    return isinstance(cell, str) and len(cell) > REPEATED_CHARACTERS


def _digest(text: str) -> str:
    return hashlib.sha256(encodable(text).encode()).hexdigest()[:16]


def shorten_repeats(rows: Iterable[Row]) -> Iterator[Row]:
    """Where an input row takes several rows, a long cell is whole in the first, and the others refer to it.

    The reference is to the content, so it survives sorting and joining.
    """
    number, whole, short = None, Row(), Row()
    for row in rows:
        if row.get(ROW) != number or any(row.get(column) != cell for column, cell in whole.items()):
            whole, short = {}, {}
        number, new = row.get(ROW), {c: cell for c, cell in row.items() if c not in whole and _is_long(cell)}
        yield row | short
        whole |= new
        short |= {c: f"{cell[:60]}… [in full in another row: {_digest(cell)}]" for c, cell in new.items()}


def restore_repeats(source: object, read: Callable[[], Iterator[tuple[int, Row]]]) -> Iterator[tuple[int, Row]]:
    """Undo `shorten_repeats`. Only where the rows are out of order are all the long cells held."""
    latest: dict[str, tuple[str, str]] = {}
    everywhere: dict[str, str] = {}

    def whole(number: int, column: str, cell: Any) -> Any:
        if _is_long(cell):
            latest[column] = _digest(cell), cell
        elif isinstance(cell, str) and (match := _SHORTENED.fullmatch(cell)):
            if column in latest and latest[column][0] == match[1]:
                return latest[column][1]
            if not everywhere:
                everywhere.update((_digest(c), c) for _, row in read() for c in row.values() if _is_long(c))
            if match[1] not in everywhere:
                raise ValueError(
                    f"{source}, line {number}: the row that held all of this {column!r} was deleted or changed. "
                    "Put it back, or paste the whole text here."
                )
            return everywhere[match[1]]
        return cell

    for number, row in read():
        yield number, {column: whole(number, column, cell) for column, cell in row.items()}
