"""Rows of a delimited file that are not what their writer meant, as quotation marks are missing or astray.

Each is valid CSV, so it is known only by how it differs from a sound row.
"""

from collections import Counter
from collections.abc import Iterator

from .cells import Cells, Line, is_figure, is_spaced, is_wording

SOUND_AFTER_QUOTED_CELLS = 3  # a writer that quoted so many separators quotes them all


def are_joined_rows(lines: list[str], delimiter: str, width: int, is_tabbed: bool) -> bool:
    """Whether the lines that quotation marks join into one row would each be a whole row without them."""
    rows = [line.rstrip("\r\n").split(delimiter) for line in lines if line.strip()]
    if len(rows) < 2 or any(len(row) != width for row in rows):
        return False
    if is_tabbed or width == 1:  # many writers of tabbed files quote nothing
        return is_tabbed
    has_figures = any(all(map(is_figure, column)) for column in zip(*rows, strict=True))
    is_prose = any(cell.startswith(" ") for row in rows for cell in row[1:]) or not all(row[-1] for row in rows)
    return has_figures or (not is_prose and len(rows) + width > 4)


def _goes_on(above: Cells, row: Cells, width: int) -> bool:
    """Whether a line is the rest of the row above it. A row may also be short as its last cells are empty."""
    if not is_wording(row[0]) or not is_wording(above[-1]):
        return False
    is_short, adds_up = len(row) < width, len(above) + len(row) - 1 == width
    if is_short and is_figure(above[0]):
        return True
    if not adds_up:
        return False
    is_shifted = is_short and any(is_wording(a) and is_figure(b) for a, b in zip(above, row, strict=False))
    is_mid_sentence = row[0].lstrip()[0].islower() and not above[0].lstrip()[:1].islower()
    return is_shifted or is_mid_sentence or (is_short and len(row[0].split()) > 2 >= len(above[0].split()))


def without_split_rows(source: object, width: int, lines: Iterator[Line]) -> Iterator[Line]:
    """Refuse a text that has a line break and no quotation marks."""
    before, above = 0, None
    for number, cells in lines:
        if above and min(len(above), len(cells)) < width and _goes_on(above, cells, width):
            raise ValueError(
                f"{source}, line {number} looks like the rest of line {before}. Put a text of several lines in "
                "quotation marks. If it is a row of its own, give both rows a separator for each column."
            )
        before, above = number, cells
        yield number, cells


def _cut_at(cells: Cells) -> int | None:
    """The first cell that reads on from the one before it, as " bad wifi" does from "Nice room"."""
    if len(cells) > 2 and is_spaced(cells):
        return None
    for index in range(1, len(cells)):
        cell = cells[index]
        if cell[:1] == " " and cell[1:2].isalpha() and cell[-1] != " " and " " in cells[index - 1].strip():
            return index if is_wording(cells[index - 1]) else None
    return None


def without_cut_texts(source: object, delimiter: str, lines: Iterator[Line]) -> Iterator[Line]:
    """Refuse a text that has a separator and no quotation marks, where the row still has no cell too many.

    The error comes after the last row, since only the whole file shows how it was written.
    """
    quoted = rows = 0
    first_lines: dict[int, int] = {}
    spaced: Counter[int] = Counter()
    for number, cells in lines:
        rows += 1
        if quoted < SOUND_AFTER_QUOTED_CELLS:
            joined = delimiter.join(cells)
            quoted += joined.count(delimiter) >= len(cells)
            if f"{delimiter} " in joined:
                spaced.update(index for index, cell in enumerate(cells) if cell.startswith(" "))
                if (index := _cut_at(cells)) is not None:
                    first_lines.setdefault(index, number)
        yield number, cells
    odd = [number for index, number in first_lines.items() if spaced[index] < max(3, 0.9 * rows)]
    if odd and quoted < SOUND_AFTER_QUOTED_CELLS:
        raise ValueError(
            f"{source}, line {min(odd)}: a text seems to go on past a {delimiter!r} into the next column. Put it in "
            "quotation marks. If the cells are right, remove the space after the separator, or give `delimiter`."
        )
